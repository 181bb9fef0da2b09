/* Connects first and sizes the buffers afterwards, because connections take memory at first use. */
#include <stdio.h>

#include "base/clock.h"
#include "engine/internal.h"
#include "system/gpu.h"
#include "system/kernel_file.h"

static Footprint find_footprint(Engine *engine)
{
    Footprint footprint = {0};
    for (int round = 0; round < engine_rounds(engine); round++) {
        engine_plan(engine, round);
        footprint_cover(&footprint, &engine->plan, engine->job->ranks,
                        engine->config->reuse_buffer);
    }
    return footprint;
}

static Fit fit_on_host(const Engine *engine, const Footprint *footprint, const Series *series)
{
    const Job *job = engine->job;
    Claim own = {.footprint = *footprint};
    claim_add_pools(&own, engine->exchange.kind, engine->own.placement.gpu, "");
    if (engine->exchange.staged)
        claim_add_pools(&own, BUFFER_PINNED, NULL, "");
    Claim *claims = allocate(job->host_rank == 0 ? job->host_ranks : 0, sizeof *claims);
    MPI_Gather(&own, sizeof own, MPI_BYTE, claims, sizeof own, MPI_BYTE, 0, job->host);

    Fit fit = {.fitting = series->size_count};
    int64_t *bytes = allocate(series->size_count, sizeof *bytes);
    for (size_t i = 0; i < series->size_count; i++)
        bytes[i] = workload_message_bytes(&engine->work, series->sizes[i]);
    if (job->host_rank == 0)
        fit = budget_fit(claims, job->host_ranks, bytes, series->size_count,
                         engine->config->headroom);
    free(bytes);
    free(claims);
    return fit;
}

/* The host with least room decides. Ties go to the lowest rank, which is one that has judged. */
static void cut_to_fit(const Engine *engine, const Footprint *footprint, Series *series,
                       Arithmetic *arithmetic)
{
    const Job *job = engine->job;
    Fit fit = fit_on_host(engine, footprint, series);
    int least[] = {(int)fit.fitting, job->rank};
    MPI_Allreduce(MPI_IN_PLACE, least, 1, MPI_2INT, MPI_MINLOC, job->control);
    MPI_Bcast(&fit, sizeof fit, MPI_BYTE, least[1], job->control);
    snprintf(arithmetic->text, sizeof arithmetic->text, "at %s on %s, %s",
             format_bytes(series->sizes[MIN_OF(fit.fitting, series->size_count - 1)]).text,
             job->host_names.items[job->layout.host_of[least[1]]], fit.arithmetic);
    series->size_count = fit.fitting;
}

static int64_t largest_message(const Engine *engine, const Series *series)
{
    return workload_message_bytes(&engine->work, series->sizes[series->size_count - 1]);
}

bool engine_reserve(Engine *engine, Series *series, Arithmetic *arithmetic, Error *error)
{
    state_enter(engine->state, PHASE_SETTING_UP);
    engine_select(engine, series);
    Footprint footprint = find_footprint(engine);
    int holds = series->experiment &&
                exchange_holds(&engine->exchange, &footprint, largest_message(engine, series));
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_INT, MPI_LAND, engine->job->control);
    if (holds)
        return true;

    exchange_release(&engine->exchange);
    MPI_Barrier(engine->job->host); /* all have let go before any asks what is free */
    cut_to_fit(engine, &footprint, series, arithmetic);
    if (series->size_count == 0)
        return true;
    engine_allow_time_for(engine, series->sizes[series->size_count - 1]);
    bool ok =
        exchange_allocate(&engine->exchange, &footprint, largest_message(engine, series), error);
    return job_agree(engine->job, ok, error);
}

static const char crash_advice[] =
    "p2pbench: the library crashed on its first transfer of GPU memory, so it is not CUDA-aware as "
    "it is set up here. Over UCX, UCX_TLS must include cuda_copy and cuda_ipc; on a Cray, set "
    "MPICH_GPU_SUPPORT_ENABLED=1. --stage works with any library.\n";

static bool exchange_with_every_peer(Engine *engine, Error *error)
{
    bool risky = lives_on_gpu(engine->exchange.transport->setup.kind);
    if (risky)
        watchdog_set_last_words(engine->watchdog, crash_advice);
    bool ok = true;
    for (int round = 0; ok && round < engine_rounds(engine); round++) {
        ok = job_agree(engine->job, engine_prepare(engine, round, engine->series->sizes[0], error),
                       error);
        state_enter(engine->state, PHASE_CONNECTING);
        if (ok)
            batch_run_once(engine);
    }
    if (risky)
        watchdog_set_last_words(engine->watchdog, NULL);
    return ok;
}

/* Another job, or a process that an earlier one left behind, shows as a GPU fuller than the rest.
 */
static void note_crowded_gpus(Engine *engine, int64_t own_free)
{
    const Job *job = engine->job;
    int64_t *free_bytes = allocate(job->rank == 0 ? job->ranks : 0, sizeof *free_bytes);
    MPI_Gather(&own_free, 1, MPI_INT64_T, free_bytes, 1, MPI_INT64_T, 0, job->control);
    char *note = job->rank == 0 ? budget_name_crowded_gpus(engine->run, free_bytes) : NULL;
    if (note)
        array_push(engine->run->notes, note);
    free(free_bytes);
}

static void report_usage(Engine *engine)
{
    enum { RESIDENT, GPU_TAKEN, GPU_FREE };
    int64_t gpu_free = engine->exchange.kind == BUFFER_HOST ? -1 : gpu_free_bytes();
    int64_t most[] = {kernel_file_number("/proc/self", "status", "VmRSS:") * KIB,
                      engine->gpu_free_at_start - gpu_free, gpu_free};
    MPI_Allreduce(MPI_IN_PLACE, most, COUNT_OF(most), MPI_INT64_T, MPI_MAX, engine->job->control);
    text_append(&engine->run->memory, "once connected, the libraries held up to %s a rank",
                format_amount((double)most[RESIDENT]).text);
    if (most[GPU_FREE] < 0)
        return;
    text_append(&engine->run->memory, " and had taken %s more of a GPU",
                format_amount((double)MAX_OF(most[GPU_TAKEN], 0)).text);
    note_crowded_gpus(engine, gpu_free);
}

bool memory_connect(Engine *engine, Error *error)
{
    int64_t bytes = (int64_t)sizeof(double) * engine->work.size_divisor, start = clock_now();
    Series series = {.sizes = &bytes, .size_count = 1, .filter = *engine->filter};
    Arithmetic arithmetic;
    /* Without warm-up the user wants to see first contact. A GPU cannot afford that blind. */
    bool wanted = engine->config->warmup != 0 || engine->config->buffer[0] != BUFFER_HOST ||
                  engine->config->buffer[1] != BUFFER_HOST;
    /* If not even this fits, the main series will say so. */
    if (wanted && (!engine_reserve(engine, &series, &arithmetic, error) ||
                   (series.size_count > 0 && !exchange_with_every_peer(engine, error))))
        return false;
    engine->run->timing.connecting_ns = wanted ? clock_now() - start : 0;
    exchange_release(&engine->exchange);
    MPI_Barrier(engine->job->host);
    report_usage(engine);
    return true;
}
