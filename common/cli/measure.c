/* A benchmark from launch to results. Every rank takes the same path through this file. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/random.h"
#include "cli/experiments.h"
#include "cli/invocation.h"
#include "report/text/results.h"
#include "system/environment.h"

static ExitStatus give_up(const Job *job, const Error *error)
{
    return job_rank(job) == 0 ? error_print(error) : error->status;
}

ExitStatus refuse_once(const Error *error)
{
    if (launcher_rank() < 0)
        return error_print(error);
    Job *job = job_start(60 * SECOND);
    ExitStatus status = give_up(job, error);
    job_end(job);
    return status;
}

static bool check_rank_count(const Job *job, Error *error)
{
    if (job_layout(job)->ranks > 1)
        return true;
    if (launcher_size() < 2)
        return refuse(error,
                      "a benchmark needs at least 2 ranks; start it with mpirun -n 2 or more");
    return refuse(error,
                  "the launcher started %d processes, but each is an MPI job of one rank: it "
                  "belongs to another MPI than this binary. Use the mpirun beside the mpicc "
                  "that built it or, with srun, the right --mpi",
                  launcher_size());
}

static bool read_graph(const Job *job, Options *options, Error *error)
{
    const Benchmark *benchmark = options->benchmark;
    const char *path = benchmark->graph_path ? benchmark->graph_path(&options->pattern) : NULL;
    Graph *graph = &options->pattern.graph;
    if (!path)
        return true;
    bool ok = job_rank(job) > 0 || graph_read(path, job_layout(job)->ranks, graph, error);
    if (!job_agree(job, ok, error))
        return false;
    job_share_graph(job, graph);
    if (graph->totals.swept_edges > 0)
        return true;
    /* No message follows -m, so there is one size, named after the largest message. */
    if (options->sizes.count > 0 && job_rank(job) == 0)
        fprintf(stderr, "Every row of %s gives its own size, so -m has no effect.\n", path);
    options->sizes.count = 0;
    array_push(options->sizes, graph->totals.largest_bytes);
    return true;
}

/* With --total, a size smaller than the job would send nothing under a name that says it did. */
static bool drop_empty_sizes(const Job *job, Options *options, Error *error)
{
    Integers *sizes = &options->sizes;
    int parts = options->pattern.size_divisor;
    size_t kept = 0;
    array_each (const int64_t, size, *sizes)
        if (*size == 0 || *size >= parts)
            sizes->items[kept++] = *size;
    if (kept > 0 && kept < sizes->count && job_rank(job) == 0)
        fprintf(stderr,
                "Leaving out sizes under %d B, which cannot be cut into a part for each rank.\n",
                parts);
    sizes->count = kept;
    return kept > 0 ||
           refuse(error, "with --total, a size must be at least %d B, one for each rank", parts);
}

/* Replaces all that was left to the job to decide. */
static bool complete_options(const Job *job, Options *options, Error *error)
{
    EngineConfig *engine = &options->engine;
    if (engine->seed == AUTOMATIC)
        engine->seed =
            (int64_t)random_below(&(Random){(uint64_t)(clock_now() ^ getpid())}, 1000000000);
    job_broadcast(job, &engine->seed, sizeof engine->seed);
    engine->stall_floor_ns = stall_rule_override(DEFAULT_STALL_RULE, options->stall_rule).floor_ns;
    options->pattern.layout = job_layout(job);
    return check_rank_count(job, error) && read_graph(job, options, error) &&
           (options->sizes.count > 0 ||
            parse_sizes(options->benchmark->default_sizes, &options->sizes, error)) &&
           benchmark_configure(options->benchmark, &options->pattern, error) &&
           drop_empty_sizes(job, options, error);
}

/* Whole lines, since what passes through a launcher may be a terminal or a batch job's log. */
static void show_progress(double share_done, int64_t elapsed_ns)
{
    static int64_t next_ns = 3 * SECOND;
    if (elapsed_ns < next_ns || share_done <= 0 || share_done >= 1)
        return;
    next_ns = elapsed_ns + MIN_OF(MAX_OF(elapsed_ns / 4, 5 * SECOND), 60 * SECOND);
    double left_s = (double)elapsed_ns / SECOND * (1 - share_done) / share_done;
    fprintf(stderr, "%.0f %% done, about %.0f %s remaining\n", 100 * share_done,
            left_s < 120 ? left_s + 0.5 : left_s / 60, left_s < 120 ? "s" : "min");
}

static bool fit_sizes(const Launch *launch, Series *series, Error *error)
{
    Run *run = launch->run;
    const Integers *sizes = &launch->options->sizes;
    Arithmetic arithmetic;
    if (!engine_reserve(launch->engine, series, &arithmetic, error))
        return false;
    if (series->size_count == 0)
        return refuse(error, "not enough memory: %s", arithmetic.text);
    for (size_t i = series->size_count; i < sizes->count; i++)
        array_push(run->skipped_sizes, sizes->items[i]);
    if (run->skipped_sizes.count == 0) {
        text_append(&run->memory, "; %s", arithmetic.text);
        return true;
    }
    array_push(run->notes, text_format("Skipped for lack of memory: %s. That is because %s.",
                                       format_sizes(&run->skipped_sizes).text, arithmetic.text));
    if (launch_leads(launch))
        fprintf(stderr, "%s\n", array_last(run->notes));
    return true;
}

static bool run_main_series(const Launch *launch, Error *error)
{
    const Options *options = launch->options;
    Series series = {
        .sizes = options->sizes.items,
        .size_count = options->sizes.count,
        .filter = options->filter,
        .trials = options->engine.trials,
        .warmup = options->engine.warmup,
        .passes = options->engine.passes,
        .on_progress = show_progress,
    };
    if (!fit_sizes(launch, &series, error) || !engine_save_description(launch->engine, error))
        return false;
    /* The reference goes first so that a killed run has it, unless it would act as a warm-up. */
    if (options->engine.warmup == 0)
        return engine_measure(launch->engine, &series, error) && take_tiny_reference(launch, error);
    return take_tiny_reference(launch, error) && engine_measure(launch->engine, &series, error);
}

static bool run_series(const Launch *launch, Error *error)
{
    if (!run_main_series(launch, error) || !take_near_references(launch, error))
        return false;
    if (launch->options->benchmark->by_pair && !retest_pairs(launch, error))
        return false;
    return !launch->options->isolate ||
           (isolate_stalls(launch, error) && bisect_steps(launch, error));
}

/* For whoever gets the folder and has no p2pbench. Nothing reads it back. */
static bool save_results(const Analysis *analysis, Error *error)
{
    char *path = text_format("%s/results.json", analysis->run->path);
    FILE *file = fopen(path, "we");
    if (file)
        print_json(file, analysis, 1, false);
    bool ok = file ? close_written(file, path, error)
                   : fail(error, "cannot write %s: %s", path, strerror(errno));
    free(path);
    return ok;
}

static ExitStatus show_results(const Options *options, const Run *run)
{
    Analysis analysis;
    Error error;
    bool ok = analyze(run, &analysis, &error);
    ExitStatus status = ok ? present_results(options, &analysis, 1, false) : STATUS_FAILED;
    if (!ok || (run->path && !save_results(&analysis, &error)))
        status = error_print(&error);
    if (run->path)
        fprintf(stderr, "\nSaved as %s\n", run->path);
    else if (analysis.stalls > 0)
        fprintf(
            stderr,
            "\nTo save such stalls for report and plot, add -o, as in\n  mpirun -n %d %s -o runs\n",
            run->ranks, run->command);
    analysis_free(&analysis);
    return status;
}

static ExitStatus measure(const Job *job, Options *options, const Invocation *invocation,
                          const Error *gpu_error)
{
    Error error;
    if (!complete_options(job, options, &error))
        return give_up(job, &error);
    Run run = run_create();
    record_invocation(options, invocation, &run);
    Launch launch = {.options = options, .job = job, .run = &run};
    bool ok = engine_open(&launch.engine, job, options->benchmark, &options->pattern,
                          &options->engine, &options->filter, gpu_error, &run, &error) &&
              engine_begin(launch.engine, options->output, &error) && run_series(&launch, &error) &&
              engine_finish(launch.engine, &error);
    engine_close(launch.engine, !ok && error.status == STATUS_BAD_INPUT);

    ExitStatus status = !ok                     ? give_up(job, &error)
                        : launch_leads(&launch) ? show_results(options, &run)
                                                : STATUS_DONE;
    engine_free(launch.engine);
    run_free(&run);
    return status;
}

ExitStatus run_benchmark(Options *options, const Invocation *invocation)
{
    Error gpu_error;
    engine_before_mpi(&options->engine, &gpu_error);
    Job *job = job_start(options->engine.timeout_ns);
    ExitStatus status = measure(job, options, invocation, &gpu_error);
    job_end(job);
    return status;
}
