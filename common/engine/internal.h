/* The inside of an Engine, and the parts that work on it. All functions are collective unless they
 * say otherwise. */
#ifndef P2PBENCH_ENGINE_INTERNAL_H
#define P2PBENCH_ENGINE_INTERNAL_H

#include "base/clock.h"
#include "engine/engine.h"
#include "engine/exchange.h"
#include "launch/clock_sync.h"
#include "launch/sampler.h"
#include "launch/watchdog.h"
#include "store/run_writer.h"

#define MAX_BATCH_TRIALS 32768

/* Trials that run with nothing between them but their barriers. */
typedef struct {
    int64_t bytes;
    int first_trial, trials;
    int pass, root, experiment;
    bool warmup;
} Batch;

/* What the ranks agree on at the end of a batch: the maximum of each member. */
typedef struct {
    int64_t elapsed_ns;
    int64_t slowest_cycle_ns;    /* from the end of one trial to the end of the next */
    int64_t negative_closing_ns; /* so, the shortest time that closing the last batch took */
    int64_t failed;
    int64_t save_due, clock_stale;
} BatchEnd;

/* One rank's view of one trial, on its own clock. */
typedef struct {
    int64_t start_ns, end_ns;
} TrialSpan;

/* A trial on its way to rank 0, over the ranks seen so far. */
typedef struct {
    int64_t time_ns, start_ns, rank; /* of the slowest */
    int64_t total_ns, timers, fastest_ns;
} Slowest;

/* Results that wait for the next save. */
typedef struct {
    ARRAY(Batch) batches;
    ARRAY(Slowest) trials;
    ARRAY(Trial) pair_trials;    /* in place of the two above, if trials are recorded by pair */
    ARRAY(Trial) rows;           /* on rank 0, as they are put together */
    int64_t saved_ns, saving_ns; /* when the last save ended, and how long it took */
    MPI_Datatype type;
    MPI_Op keep_slowest;
} Pending;

typedef struct {
    ARRAY(Stamp) stamps; /* of the batch: trial by trial, one for each transfer */
    bool keep_all;
    int64_t kept_messages;
} Tracer;

typedef struct {
    int64_t bytes;
    int next_trial;
} TrialCounter;

struct Engine {
    const Job *job;
    const Benchmark *benchmark;
    const Pattern *pattern;
    const EngineConfig *config;
    const Filter *filter; /* the user's own */
    Run *run;
    RunWriter writer;
    RankInfo own;
    Workload work;
    bool oversubscribed;
    int64_t gpu_free_at_start; /* before the transport opened; -1 without a GPU */
    int64_t traced_messages;   /* in one trial, over all ranks */
    int64_t most_transfers;    /* in one trial, on any rank */

    Watchdog *watchdog;
    RankState *state;
    ClockSync clock;
    Sampler sampler;
    Exchange exchange;
    Pending pending;
    Tracer tracer;
    TrialSpan *spans;                   /* of the batch */
    ARRAY(TrialCounter) trial_counters; /* ascending */

    const Series *series; /* being run */
    Integers rounds;      /* the benchmark's rounds in which its filter leaves messages */
    int pair_host;        /* the host whose traffic its filter's one pair carries */
    PairVolume volume;
    Plan plan;
    int planned_round; /* or -1 */
    bool plan_is_new;

    int64_t closing_ns, agreed_closing_ns; /* what ending the last batch took: here, and at best */
    int64_t lead_ns;                       /* for an aligned start */
    bool sampler_is_stale; /* something other than trials has happened since it read */
    bool failed;           /* on this rank; the next batch's end tells the others */
    Error error;
};

/* Keeps a rank's first failure. Not collective. */
static inline void engine_note(Engine *engine, bool ok, const Error *error)
{
    if (!ok && !engine->failed)
        engine->error = *error;
    engine->failed |= !ok;
}

static inline bool engine_agree(Engine *engine, Error *error)
{
    *error = engine->error;
    return job_agree(engine->job, !engine->failed, error);
}

/* Long enough to be on the way to a stall. */
static inline int64_t engine_slow_cycle_ns(const Engine *engine)
{
    return MAX_OF(engine->config->stall_floor_ns / 2, MILLISECOND);
}

static inline bool engine_traces(const Engine *engine)
{
    return engine->config->per_message && !engine->series->experiment;
}

/* planning.c. A round is a place in engine->rounds. */
void engine_select(Engine *engine, const Series *series);
int engine_rounds(const Engine *engine);                   /* not collective */
void engine_plan(Engine *engine, int round);               /* not collective */
void engine_allow_time_for(Engine *engine, int64_t bytes); /* not collective */
/* Readies the exchange, and the watchdog, for a size. May fail on some ranks only. */
bool engine_prepare(Engine *engine, int round, int64_t bytes, Error *error);

/* survey.c */
bool survey_placement(Engine *engine, Error *error);
bool survey_work(Engine *engine, Error *error);
void survey_ranks(Engine *engine);

/* memory.c */
bool memory_connect(Engine *engine, Error *error);

/* batch.c */
BatchEnd batch_run(Engine *engine, const Batch *batch, int64_t expected_cycle_ns);
void batch_run_once(Engine *engine); /* untimed */

/* collect.c */
void collect_open(Engine *engine);
void collect_close(Engine *engine);
void collect_batch(Engine *engine, const Batch *batch); /* not collective */
bool collect_is_due(const Engine *engine);              /* not collective */
void collect_save(Engine *engine);

/* trace.c. `share_done` is of the whole series, once this batch is over. `fastest_ns` keeps
 * the size's fastest trial from call to call, and starts as 0. */
void trace_batch(Engine *engine, const Batch *batch, double share_done, int64_t *fastest_ns);

#endif
