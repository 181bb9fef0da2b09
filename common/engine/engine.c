/* Sets the engine up and takes it down. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "engine/internal.h"
#include "launch/features.h"
#include "system/environment.h"
#include "system/gpu.h"

void engine_before_mpi(const EngineConfig *config, Error *gpu_error)
{
    *gpu_error = (Error){STATUS_DONE, ""};
    if (config->buffer[0] != BUFFER_HOST || config->buffer[1] != BUFFER_HOST)
        gpu_open(launcher_local_rank(), gpu_error);
}

static void describe_job(const Engine *engine)
{
    Run *run = engine->run;
    run->ranks = engine->job->ranks;
    run->timing = engine->job->timing;
    run->trace.budget = engine->config->per_message ? engine->config->trace_budget : 0;
    array_each (char *, name, engine->job->host_names)
        array_push(run->hosts, text_copy(*name));
    settings_set(&run->libraries, "mpi", mpi_library_name().text);
    if (engine->exchange.kind != BUFFER_HOST)
        settings_set(&run->libraries, "cuda", gpu_versions().text);
    probes_add_facts(run);
    clock_measure(&run->clock.cost_ns, &run->clock.resolution_ns);
}

static bool open_transport(Engine *engine, Error *error)
{
    static Transport *(*const openers[])(const TransportSetup *, Error *) = {
        [TRANSPORT_MPI] = mpi_transport_open,
        [TRANSPORT_UCX] = ucx_transport_open,
        [TRANSPORT_NCCL] = nccl_transport_open,
    };
    Exchange *exchange = &engine->exchange;
    TransportSetup setup = {
        .control = engine->job->control,
        .rank = engine->job->rank,
        .ranks = engine->job->ranks,
        .kind = exchange->staged ? BUFFER_PINNED : exchange->kind,
        .assume_cuda_aware = engine->config->assume_cuda_aware,
        .oversubscribed = engine->oversubscribed,
        .awaited = &engine->state->awaited,
    };
    engine->gpu_free_at_start = exchange->kind == BUFFER_HOST ? -1 : gpu_free_bytes();
    MPI_Barrier(engine->job->host);
    state_enter(engine->state, PHASE_SETTING_UP);
    exchange->transport = openers[engine->config->transport](&setup, error);
    if (job_agree(engine->job, exchange->transport != NULL, error))
        return true;
    /* Closing is collective, so a transport that only some ranks have is left to the exit. */
    exchange->transport = NULL;
    return false;
}

static Engine *create(const Job *job, const Benchmark *benchmark, const EngineConfig *config)
{
    Engine *engine = allocate(1, sizeof *engine);
    BufferKind kind = config->buffer[job->rank >= job->ranks / 2];
    engine->job = job;
    engine->benchmark = benchmark;
    engine->config = config;
    engine->exchange = (Exchange){
        .kind = kind,
        .staged = config->stage && lives_on_gpu(kind),
        .reuse_buffer = config->reuse_buffer,
    };
    /* Written now, so that no trial takes a page fault for its own record. */
    engine->spans = memset(allocate(MAX_BATCH_TRIALS, sizeof(TrialSpan)), 1,
                           MAX_BATCH_TRIALS * sizeof(TrialSpan));
    engine->watchdog = watchdog_start(job, config->timeout_ns);
    engine->state = watchdog_state(engine->watchdog);
    clock_sync_start(&engine->clock, job);
    sampler_open(&engine->sampler, job);
    collect_open(engine);
    return engine;
}

bool engine_open(Engine **opened, const Job *job, const Benchmark *benchmark,
                 const Pattern *pattern, const EngineConfig *config, const Filter *filter,
                 const Error *gpu_error, Run *run, Error *error)
{
    Engine *engine = *opened = create(job, benchmark, config);
    engine->pattern = pattern;
    engine->filter = filter;
    engine->run = run;
    state_set(engine->state->runs_apart, pattern->start == START_BACK_TO_BACK && job->ranks > 2);
    *error = *gpu_error;
    if (!job_agree(job, engine->exchange.kind == BUFFER_HOST || error->status == STATUS_DONE,
                   error))
        return false;
    describe_job(engine);

    Series whole = {.filter = *filter};
    engine_select(engine, &whole);
    bool ok = survey_work(engine, error) && survey_placement(engine, error);
    engine->series = NULL;
    array_each (const Operation, operation, engine->plan.operations)
        engine->exchange.sums |= operation->kind == OP_ALL_REDUCE;
    return ok && open_transport(engine, error);
}

bool engine_begin(Engine *engine, const char *folder, Error *error)
{
    survey_ranks(engine);
    bool ok = engine->job->rank > 0 ||
              run_writer_open(&engine->writer, engine->run, folder, counter_columns(),
                              engine->config->per_message, error);
    return job_agree(engine->job, ok, error) && memory_connect(engine, error);
}

bool engine_save_description(Engine *engine, Error *error)
{
    Transport *transport = engine->exchange.transport;
    if (engine->job->rank == 0 && transport->describe && !engine->run->ucx_lanes)
        transport->describe(transport, engine->run);
    bool ok = engine->job->rank > 0 || run_writer_describe(&engine->writer, error);
    return job_agree(engine->job, ok, error);
}

void engine_pause(Engine *engine)
{
    state_enter(engine->state, PHASE_DECIDING);
}

bool engine_finish(Engine *engine, Error *error)
{
    state_enter(engine->state, PHASE_SAVING);
    clock_sync_refresh(&engine->clock); /* the bound covers only times before the latest reading */
    survey_ranks(engine);
    engine->run->complete = true;
    engine->run->trial_rows = (int64_t)engine->run->trials.count;
    return engine_save_description(engine, error);
}

void engine_close(Engine *engine, bool refused)
{
    Transport *transport = engine->exchange.transport;
    if (refused && engine->run->trials.count == 0)
        run_writer_discard(&engine->writer);
    if (transport)
        transport->close(transport);
    exchange_free(&engine->exchange);
    collect_close(engine);
    clock_sync_end(&engine->clock);
    watchdog_stop(engine->watchdog);
}

void engine_free(Engine *engine)
{
    run_writer_close(&engine->writer);
    sampler_close(&engine->sampler);
    plan_free(&engine->plan);
    array_free(engine->tracer.stamps);
    array_free(engine->trial_counters);
    array_free(engine->rounds);
    free(engine->spans);
    free(engine);
}
