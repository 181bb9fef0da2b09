/* Lays the counters beside the slow trials. The match is by time and across all ranks, because the
 * rank that counts a retransmission or takes a nap is seldom the one that waits for it. */
#ifndef P2PBENCH_ANALYSIS_EVIDENCE_H
#define P2PBENCH_ANALYSIS_EVIDENCE_H

#include "analysis/sizes.h"

/* A delay explains a trial if it is at least this share of the time that the trial lost. */
#define EXPLAINING_SHARE 0.6

typedef enum {
    SUSPECT_STALL,
    SUSPECT_IDLE,  /* no stall, yet far too long for its bytes: there may be no healthy base */
    SUSPECT_FIRST, /* no stall, but the run's very first trial and much slower than the rest */
    SUSPECT_ASIDE, /* a slow warm-up or reference; it only has to stay out of the control */
} SuspectKind;

/* The rank that lost most time in one way, and how much. */
typedef struct {
    int rank;
    int64_t time_ns;
} Holdup;

typedef struct {
    const Trial *trial;
    SuspectKind kind;
    double lost_ns;
    double moved[COUNTER_KINDS]; /* summed over ranks */
    Holdup asleep;               /* off the CPU and its queue, after a voluntary switch */
    Holdup frozen;               /* the same without one */
    Holdup queued;
    Holdup unacknowledged; /* with data outstanding on one connection */
    int sleepers;          /* ranks whose sleep explains the trial */
} Suspect;

typedef struct {
    double wall_ns, queued_ns, asleep_ns;
} TimeShares;

typedef struct {
    TimeShares all, control;
    double throttled_periods, local_tcp_bytes;
    double stall_retransmits; /* those of SUSPECT_STALL and SUSPECT_IDLE trials, less DSACKs */
    int64_t longest_pause_ns; /* outside slow trials */
} RankEvidence;

typedef struct {
    ARRAY(Suspect) suspects; /* by start */
    RankEvidence *ranks;
    double *lost_towards; /* by host: segments resent to it in suspect trials */
    bool available[COUNTER_KINDS];
    double in_suspects[COUNTER_KINDS];
    /* The control: intervals that no slow trial touches. */
    double in_control[COUNTER_KINDS];
    double ordinary_trials;
} Evidence;

/* Free the evidence also after a failure. */
bool evidence_collect(const Run *run, const SizeSummaries *sizes, Evidence *evidence, Error *error);
void evidence_free(Evidence *evidence);

/* Retransmissions that were needed: a DSACK says that the first copy had arrived after all. */
double lost_segments(const double moved[COUNTER_KINDS]);

/* A lost last packet is usually resent by the tail-loss probe and only seldom by a timeout. */
double timer_expiries(const double moved[COUNTER_KINDS]);

#endif
