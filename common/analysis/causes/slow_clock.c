#include "analysis/causes/cause.h"
#include "base/clock.h"
#include "system/probes/clock_source.h"

static const FactType read_fact = {
    "clock_read", UNIT_NS,
    .words = "On {hosts} a read of the clock takes {observed}[, from the source {value}]."};
static const FactType grouped_fact = {
    "timed_in_groups", UNIT_TRIAL_NS,
    .words = "Timed in groups, with few reads, a trial at {bytes} took {observed}."};
static const FactType lone_fact = {
    "timed_singly", UNIT_TRIAL_NS,
    .words = "A trial at {bytes} took {observed}, and that includes reading the clock."};

/* An older run has only rank 0's. */
static double read_ns_on(const Run *run, int host)
{
    const char *text = run_host_fact(run, host, FACT_CLOCK_READ_NS);
    double cost_ns;
    if (text && parse_real(text, &cost_ns))
        return cost_ns;
    return host == 0 ? run->clock.cost_ns : 0;
}

static bool was_grouped(const Run *run, int64_t bytes)
{
    array_each (const int64_t, grouped, run->grouped_sizes)
        if (*grouped == bytes)
            return true;
    return false;
}

static void describe(const Case *it, const EventSet *blamed, Finding *finding)
{
    (void)blamed;
    const Run *run = it->run;
    Integers hosts = {0};
    int slowest = 0;
    for (int host = 0; host < (int)run->hosts.count; host++) {
        if (read_ns_on(run, host) > SLOW_CLOCK_NS)
            array_push(hosts, host);
        slowest = read_ns_on(run, host) > read_ns_on(run, slowest) ? host : slowest;
    }
    const SizeSummary *smallest = NULL;
    double read_ns = hosts.count > 0 ? read_ns_on(run, slowest) : 0;
    array_each (const SizeSummary, size, *it->sizes)
        if (read_ns > COSTLY_SHARE * workload_whole_ns(&run->work, size->median_ns)) {
            array_push(finding->sizes, size->bytes);
            smallest = smallest ? smallest : size;
        }
    if (smallest) {
        const char *source = run_host_fact(run, slowest, FACT_CLOCK_SOURCE);
        Fact *fact = finding_add(finding, &read_fact, read_ns, NAN);
        fact->value = source ? text_copy(source) : NULL;
        array_push(fact->hosts, slowest);
        array_each (const int64_t, host, hosts)
            array_push(finding->hosts, *host);
        double trial_ns = workload_whole_ns(&run->work, smallest->median_ns);
        bool is_true = was_grouped(run, smallest->bytes) &&
                       read_ns < COSTLY_SHARE * trial_ns * (double)run->clock.largest_group;
        /* Back to back, the slow clock may be that of a rank which only answers. */
        if (is_true || !run->work.back_to_back || read_ns_on(run, 0) > SLOW_CLOCK_NS)
            finding_add(finding, is_true ? &grouped_fact : &lone_fact, trial_ns, NAN)->bytes =
                smallest->bytes;
    }
    array_free(hosts);
}

const Cause slow_clock_cause = {
    .name = "slow-clock",
    .summary =
        "Reading the clock is slow, which inflates short times and slows whatever reads it often.",
    .advice = ADVICE(
        {.words = "Have the clock source changed to tsc, or find in dmesg why Linux gave that up"},
        {.words = "If it is tsc already, look for a preloaded library or a sandbox that "
                  "stands in for clock_gettime"}),
    .needs_trials = true,
    .describe = describe,
};
