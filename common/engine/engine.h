/* Times a benchmark's plans and records what happened. Every function is collective, and all ranks
 * get the same answer and the same error. The run is filled in on rank 0 only. */
#ifndef P2PBENCH_ENGINE_ENGINE_H
#define P2PBENCH_ENGINE_ENGINE_H

#include "engine/config.h"
#include "launch/job.h"
#include "plan/benchmark.h"
#include "run/run.h"

typedef struct Engine Engine;

/* Some trials of some sizes: the main measurement, or an experiment. */
typedef struct {
    const char *experiment; /* NULL for the main one */
    const int64_t *sizes;   /* ascending */
    size_t size_count;
    Filter filter;
    const RankPair *pair; /* if set, only this pair plays ping-pong */
    int trials, warmup;   /* for each size, or AUTOMATIC */
    int passes;           /* or AUTOMATIC */
    int first_pass;
    int64_t time_limit_ns; /* if not 0, a size may stop early after this long */
    void (*on_progress)(double share_done, int64_t elapsed_ns); /* on rank 0; may be NULL */
} Series;

/* The one step that comes before MPI starts: it takes a GPU if any rank needs one. Not collective.
 * A failure is kept for engine_open, since by then the rank may turn out to need none. */
void engine_before_mpi(const EngineConfig *config, Error *gpu_error);

/* The arguments must outlive the engine. Close it also after a failure. */
bool engine_open(Engine **engine, const Job *job, const Benchmark *benchmark,
                 const Pattern *pattern, const EngineConfig *config, const Filter *filter,
                 const Error *gpu_error, Run *run, Error *error);

/* Starts to record, in the next run of `folder` unless that is NULL, then connects the ranks. */
bool engine_begin(Engine *engine, const char *folder, Error *error);

/* Makes room for as many of a series' sizes as fit, and cuts the series down to those.
 * `arithmetic` explains the first that does not, or else the largest. */
typedef struct {
    char text[512];
} Arithmetic;
bool engine_reserve(Engine *engine, Series *series, Arithmetic *arithmetic, Error *error);

/* Runs a series that has been reserved. Afterwards the run has all its trials. */
bool engine_measure(Engine *engine, const Series *series, Error *error);

/* Writes run.json again, after the caller has added to the run. */
bool engine_save_description(Engine *engine, Error *error);

/* Tells the watchdog that rank 0 is about to think while the others wait. Not collective. */
void engine_pause(Engine *engine);

/* Marks the run complete. */
bool engine_finish(Engine *engine, Error *error);

/* Stops the watchdog and the transport. A run with no trial that was refused leaves no folder.
 * The run's tables can be read until engine_free. */
void engine_close(Engine *engine, bool refused);
void engine_free(Engine *engine);

#endif
