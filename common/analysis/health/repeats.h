/* The trials of one of a health run's experiments, as costs between hosts or between switches.
 * Costs are as in a PairTest. `switch_of` is by host, or NULL to keep the hosts. */
#ifndef P2PBENCH_ANALYSIS_HEALTH_REPEATS_H
#define P2PBENCH_ANALYSIS_HEALTH_REPEATS_H

#include "run/health.h"

/* One pair's trials in one pass; or at first, one of them. */
typedef struct {
    int from, to, pass, flows;
    RankPair ranks;
    double cost, fastest, mean;
    int64_t trial;
    size_t place;          /* in the run */
    struct PairTest *test; /* for pair_tests.c to set */
} Repeat;

typedef ARRAY(Repeat) Repeats;

/* By pair, then by pass. A repeat of latency has its median trial. The others have few, and their
 * fastest, since whatever else the hosts do can only slow them. */
Repeats repeats_read(const Run *run, const char *name, Metric metric, const int *switch_of);

/* One for each trial of each pair of ranks. */
Repeats repeats_read_flows(const Run *run, const char *name, Metric metric, const int *switch_of);

/* Makes one of the flows that a pair has in a trial. They start together, so the last to end gives
 * the cost of all their bytes. */
void repeats_join_flows(Repeats *trials);

int repeats_compare_pairs(const Repeat *first, const Repeat *second);

#endif
