/* The adaptive work above the engine: run a series, look at it on rank 0, broadcast what to run
 * next. All functions are collective. */
#ifndef P2PBENCH_CLI_EXPERIMENTS_H
#define P2PBENCH_CLI_EXPERIMENTS_H

#include "cli/options.h"
#include "engine/engine.h"

typedef struct {
    const Options *options;
    const Job *job;
    Engine *engine;
    Run *run;
} Launch;

static inline bool launch_leads(const Launch *launch)
{
    return job_rank(launch->job) == 0;
}

/* Runs the sizes of a series that fit in memory, which may be none. */
bool run_experiment(const Launch *launch, Series series, Error *error);

/* A size at which every trial stalls needs other sizes to be judged by. The first takes a tiny one;
 * the second, after the main series, takes some closer to any slow size that stands alone. */
bool take_tiny_reference(const Launch *launch, Error *error);
bool take_near_references(const Launch *launch, Error *error);

/* Runs a pair matrix's slowest pairs, and a typical one, each alone. */
bool retest_pairs(const Launch *launch, Error *error);

/* The two halves of --isolate. */
bool bisect_steps(const Launch *launch, Error *error);
bool isolate_stalls(const Launch *launch, Error *error);

#endif
