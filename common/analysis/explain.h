/* Puts the findings of causes.c into words. */
#ifndef P2PBENCH_ANALYSIS_EXPLAIN_H
#define P2PBENCH_ANALYSIS_EXPLAIN_H

#include "analysis/evidence.h"
#include "analysis/findings.h"

/* What was charged to one cause. */
typedef struct {
    /* Slow trials. */
    int64_t trials;
    double moved[COUNTER_KINDS];
    double lost_ns, held_ns; /* what they lost, and how long their rank was held up */
    /* Ranks that lost time outside slow trials, and the worst of them. */
    int steady_ranks, steady_rank;
    double steady_ns;
    double local_tcp_bytes;
} Tally;

/* Writes the finding's summary, evidence and advice. */
void explain_finding(const Run *run, const Evidence *evidence, const Tally *tally,
                     Finding *finding);

#endif
