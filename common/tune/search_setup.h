/* What a search is given. */
#ifndef P2PBENCH_TUNE_SEARCH_SETUP_H
#define P2PBENCH_TUNE_SEARCH_SETUP_H

#include "tune/race.h"
#include "tune/tuning.h"

typedef struct {
    LaunchSource launches; /* its context is also that of `propose` */

    /* What one source suggests for the command with `base`, which has been launched. */
    Changes (*propose)(void *context, CandidateSource source, const Change *base);

    double threshold; /* the smallest gain that matters: 0.05 for 5 % */
    int64_t budget_ns;
    Change bare;        /* what runs the pattern on a bare transport; may be empty */
    bool takes_sizes;   /* the command can be given other sizes */
    bool counts_trials; /* and a number of trials */
} SearchSetup;

#endif
