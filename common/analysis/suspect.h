/* A slow trial, and what each rank's counters did meanwhile. Evidence keeps its rank and host: a
 * sum over the job would blame one host for what happened on another. */
#ifndef P2PBENCH_ANALYSIS_SUSPECT_H
#define P2PBENCH_ANALYSIS_SUSPECT_H

#include "run/run.h"

#define ANY_HOST (-1)

/* One row of counters.tsv. A run has one for each rank and stall, so its figures are floats. What
 * was unavailable is NAN. */
typedef struct {
    int rank, host;
    /* Neither running nor waiting for a CPU: after it gave the CPU up, and without having done so.
     */
    float asleep_ns, frozen_ns;
    float moved[]; /* by counter */
} Reading;

/* A reading's bearing on one suspect. Counters are not read between trials that run back to back,
 * so several suspects may share a reading: each gets an equal share of its events, and of its times
 * a share by the time that it lost. */
typedef struct {
    const Reading *reading;
    float event_share, time_share;
    bool after;     /* it was taken just after the trial, so only counters that lag count */
    bool bystander; /* its rank had no part in the trial, so only the host's counters count */
} Sighting;

typedef enum {
    SUSPECT_STALL = 1 << 0,
    SUSPECT_IDLE = 1 << 1, /* far too long for its bytes, with no healthy base to make it a stall */
    SUSPECT_FIRST = 1 << 2, /* no stall, but the run's first trial and much slower than the rest */
    SUSPECT_ASIDE =
        1 << 3, /* a slow warm-up or reference; it only has to stay out of the control */
} SuspectKind;

typedef struct {
    Trial trial;
    SuspectKind kind;
    bool opens_run;   /* no trial came before it */
    double lost_ns;   /* for a ping-pong, of the whole round trip */
    int ranks, hosts; /* how many took part */
    ARRAY(Sighting) sightings;
} Suspect;

/* The suspect's share of a reading, or 0 where that is unknown. A gauge is not shared, and is
 * negative where unknown. */
double sighting_moved(const Sighting *sighting, int counter);
double sighting_asleep_ns(const Sighting *sighting);
double sighting_frozen_ns(const Sighting *sighting);

/* How far a counter moved around the trial on one host, or on all with ANY_HOST. */
double suspect_moved(const Suspect *suspect, int host, const char *column);

/* Whether the counter was read, on some rank of one host; and wherever the trial ran. */
bool suspect_is_seen_on(const Suspect *suspect, int host, const char *column);
bool suspect_is_covered(const Suspect *suspect, const char *column);

#endif
