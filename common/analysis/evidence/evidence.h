/* A run's events and counters, side by side. They are matched by time and across all ranks, because
 * the rank that counts a retransmission or sleeps is seldom the one that waits for it. */
#ifndef P2PBENCH_ANALYSIS_EVIDENCE_EVIDENCE_H
#define P2PBENCH_ANALYSIS_EVIDENCE_EVIDENCE_H

#include "analysis/events/event.h"
#include "analysis/evidence/routes.h"

typedef struct {
    float wall_ns, moved[MAX_COUNTERS];
} SampledReading;

/* Sums over some of one rank's readings. What was unavailable adds nothing. */
typedef struct {
    double wall_ns, asleep_ns;
    double moved[MAX_COUNTERS];
    size_t readings;
    ARRAY(SampledReading) sample; /* a fair one, of bounded size; only from IN_CONTROL on */
} Totals;

typedef enum {
    WHOLE_RUN,
    IN_EVENTS,       /* readings that cover a measured event, spikes apart */
    IN_CONTROL,      /* readings that no event touches, spikes apart */
    CLEAR_OF_STALLS, /* those of them in which no lagging counter can book such an event's counts */
    CLEAR_OF_SPIKES, /* those of these that cover no spike either */
    READING_SETS
} ReadingSet;

typedef struct {
    Totals totals[READING_SETS];
    double longest_pause_ns; /* asleep, within one reading of the control */
    bool available[MAX_COUNTERS];
} RankEvidence;

typedef struct {
    const Run *run;
    const Timeline *timeline;
    WaitSummary *waits; /* NULL unless the run is a recording */
    Events events;      /* by start */
    RankEvidence *ranks;
    TcpRoutes routes;
    bool available[MAX_COUNTERS]; /* on any rank */
    double ordinary_trials;
    double folded_stalls;           /* by a watch, which kept no readings of them */
    bool folded_long_spikes;        /* likewise */
    double main_trials, main_bytes; /* warm-up included; the bytes are their payload */
} Evidence;

void evidence_free(Evidence *evidence);

/* How far a counter moved on one rank; on one host; and in the whole job. */
double evidence_on_rank(const Evidence *evidence, ReadingSet set, int rank, const char *column);
double evidence_on_host(const Evidence *evidence, ReadingSet set, int host, const char *column);
double evidence_total(const Evidence *evidence, ReadingSet set, const char *column);

bool evidence_has(const Evidence *evidence, const char *column);
bool evidence_has_on_all_hosts(const Evidence *evidence, const char *column);

#endif
