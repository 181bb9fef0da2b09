/* Records in, results out. A live run and its saved copy give the same analysis. */
#ifndef P2PBENCH_ANALYSIS_ANALYSIS_H
#define P2PBENCH_ANALYSIS_ANALYSIS_H

#include "analysis/findings.h"
#include "analysis/isolation.h"
#include "analysis/messages.h"
#include "analysis/pairs.h"
#include "analysis/size_or_time.h"
#include "analysis/sizes.h"

typedef struct {
    const Run *run; /* must outlive the analysis */
    SizeSummaries sizes;
    int64_t trials, stalls; /* over all sizes; 0 for a log */
    Findings findings;      /* worst first */
    SizeOrTime stalls_follow;
    PairTimes pairs;
    Isolation isolation;
    MessageSummary *messages; /* NULL without --per-message */
} Analysis;

/* Fails only if a table on disk is damaged. Free the analysis either way. */
bool analyze(const Run *run, Analysis *analysis, Error *error);
void analysis_free(Analysis *analysis);

/* All that one path on the command line stands for. */
typedef struct {
    const char *path;
    bool several; /* as in runs_read */
    Runs runs;
    Analysis *analyses; /* one for each run */
} RunSet;

/* A member of `rule` that is not negative replaces the one that each run was saved with. Free the
 * set also after a failure. */
bool run_set_read(const char *path, StallRule rule, RunSet *set, Error *error);
void run_set_free(RunSet *set);

#endif
