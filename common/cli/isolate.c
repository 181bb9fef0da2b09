/* --isolate: takes the size that stalled most, and finds out which of its messages it takes. */
#include <math.h>
#include <stdio.h>

#include "analysis/isolation.h"
#include "base/clock.h"
#include "cli/experiments.h"

/* Enough trials to expect a dozen stalls, so that seeing none means something. */
enum { EXPECTED_STALLS = 12, FEWEST_TRIALS = 20, MOST_TRIALS = 20000 };
#define EXPERIMENT_NS (20 * SECOND)

typedef struct {
    const Launch *launch;
    int64_t bytes; /* or -1 if nothing stalled */
    int trials;
    bool bursts; /* some rank sends more than one message in a trial */
    Error *error;
    bool failed;
} Hunt;

static void choose_size(Hunt *hunt)
{
    SizeSummaries sizes = sizes_summarize(hunt->launch->run);
    double highest = 0;
    array_each (const SizeSummary, size, sizes) {
        double rate = size->stalls / size->trials;
        if (rate > highest) {
            highest = rate;
            hunt->bytes = size->bytes;
            hunt->trials =
                (int)fmin(fmax(ceil(EXPECTED_STALLS / rate), FEWEST_TRIALS), MOST_TRIALS);
        }
    }
    array_free(sizes);
    array_each (const RankInfo, info, hunt->launch->run->rank_info)
        hunt->bursts |= info->swept_sends + info->fixed_sends > 1;
}

static Phrase filter_options(const Filter *filter)
{
    static const char *const only[] = {"", " --only within-host", " --only between-hosts"};
    Phrase all = phrase(
        "%s%s%s%s", only[filter->only], filter->one_pair ? " --one-pair" : "",
        filter->ranks_per_host ? phrase(" --ranks-per-host %d", filter->ranks_per_host).text : "",
        filter->in_flight ? phrase(" --in-flight %d", filter->in_flight).text : "");
    return phrase("%s", all.text + (*all.text == ' '));
}

static bool judge(const Run *run, const char *name)
{
    SizeSummaries sizes = sizes_summarize(run);
    Isolation isolation = isolation_summarize(run, &sizes);
    const Experiment *experiment = isolation_find(&isolation, name);
    bool stalls = experiment && experiment->still_stalls;
    isolation_free(&isolation);
    array_free(sizes);
    return stalls;
}

/* Runs one experiment and says whether it still stalls. */
static bool attempt(Hunt *hunt, const char *name, Filter filter)
{
    const Launch *launch = hunt->launch;
    Series series = {
        .experiment = name,
        .sizes = &hunt->bytes,
        .size_count = 1,
        .filter = filter,
        .trials = hunt->trials,
        .warmup = 1,
        .passes = 1,
        .time_limit_ns = EXPERIMENT_NS,
    };
    if (hunt->failed)
        return false;
    if (launch_leads(launch))
        fprintf(stderr, "Isolating the stalls at %s: %s\n", format_bytes(hunt->bytes).text, name);
    settings_set(&launch->run->experiment_options, name, filter_options(&filter).text);
    hunt->failed = !engine_save_description(launch->engine, hunt->error) ||
                   !run_experiment(launch, series, hunt->error);
    engine_pause(launch->engine);
    bool stalls = !hunt->failed && launch_leads(launch) && judge(launch->run, name);
    job_broadcast(launch->job, &stalls, sizeof stalls);
    return stalls;
}

/* Returns the filter, narrowed to the messages that stall on their own if only one kind does. */
static Filter try_routes(Hunt *hunt, Filter filter)
{
    const Workload *work = &hunt->launch->run->work;
    if (work->within_host_messages == 0 ||
        work->within_host_messages == work->swept_messages + work->fixed_messages)
        return filter;
    Filter within = filter, between = filter;
    within.only = ONLY_WITHIN_HOST;
    between.only = ONLY_BETWEEN_HOSTS;
    bool within_stalls = attempt(hunt, EXPERIMENT_WITHIN_HOST, within);
    bool between_stalls = attempt(hunt, EXPERIMENT_BETWEEN_HOSTS, between);
    return within_stalls == between_stalls ? filter : within_stalls ? within : between;
}

static void try_fewer_ranks(Hunt *hunt, Filter filter)
{
    const Layout *layout = job_layout(hunt->launch->job);
    int fewest = layout->hosts > 1 && filter.only != ONLY_WITHIN_HOST ? 1 : 2;
    filter.ranks_per_host = filter.ranks_per_host ? filter.ranks_per_host : layout->largest_host;
    while (filter.ranks_per_host > fewest) {
        filter.ranks_per_host = MAX_OF(filter.ranks_per_host / 2, fewest);
        if (!attempt(hunt, phrase(EXPERIMENT_FEWER_RANKS "%d", filter.ranks_per_host).text, filter))
            return;
    }
}

bool isolate_stalls(const Launch *launch, Error *error)
{
    const Options *options = launch->options;
    const Layout *layout = job_layout(launch->job);
    Hunt hunt = {.launch = launch, .bytes = -1, .error = error};
    engine_pause(launch->engine);
    if (launch_leads(launch))
        choose_size(&hunt);
    job_broadcast(launch->job, &hunt.bytes, sizeof hunt.bytes);
    job_broadcast(launch->job, &hunt.trials, sizeof hunt.trials);
    job_broadcast(launch->job, &hunt.bursts, sizeof hunt.bursts);
    if (hunt.bytes < 0 && launch_leads(launch))
        fprintf(stderr, "No trial stalled, so --isolate has no stalls to narrow down.\n");

    const Filter own = options->filter;
    if (hunt.bytes < 0 || !attempt(&hunt, EXPERIMENT_REPEAT, own) || options->benchmark->collective)
        return !hunt.failed;

    Filter one_pair = own, paced = own;
    one_pair.one_pair = true;
    paced.in_flight = 1;
    if (layout->ranks > 2 && !own.one_pair && !options->benchmark->round_trip)
        attempt(&hunt, EXPERIMENT_ONE_PAIR, one_pair);
    if (hunt.bursts && own.in_flight != 1 && options->engine.transport != TRANSPORT_NCCL)
        attempt(&hunt, EXPERIMENT_PACED, paced);
    if (!own.one_pair)
        try_fewer_ranks(&hunt, try_routes(&hunt, own));
    return !hunt.failed;
}
