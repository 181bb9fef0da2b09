#include "analysis/health/pair_tests.h"

#include <math.h>

#include "analysis/health/repeats.h"
#include "analysis/pairs/pairs.h"
#include "stats/quantiles.h"

/* NVIDIA's ClusterKit allows latency this ratio to the best pair's. */
#define SLOW_LATENCY_RATIO 2.1

/* Memory on another socket may halve a sound host's rate, as SLOW_WITHIN_HOST says. A host that has
 * lost half of that again must be found, so the limit lies between. */
#define SLOW_LOCAL_RATIO 3.0

/* Flows that share an uplink fall unevenly on its cables, so less is asked of it than of a host.
 * One that has lost a cable in four, and so takes 1.33 times as long, must be found. */
#define SLOW_UPLINK_RATIO 1.25

/* Under normal noise, the median difference between two repeats is 0.95 standard deviations. A
 * sound pair is then this many of them slow in 1 repeat of 500, and it takes several to fail. */
#define NOISE_FACTOR 3

/* No second partner bears a slow link out, and 2,000 hosts have 4 million links. One repeat of each
 * has one that is this far out in 1 run of 50. */
#define LINK_NOISE_FACTOR 6

/* One slow host in three spoils two pairs in three, so the median will not do as typical. */
#define TYPICAL_SHARE 0.25

static Repeats read_repeats(const Run *run, const PairTests *tests, const int *switch_of,
                            bool alone)
{
    Phrase experiment = metric_experiment(tests->metric, tests->card, alone);
    return tests->hosts > 0 ? repeats_read(run, experiment.text, tests->metric, switch_of)
                            : (Repeats){0};
}

static bool is_of(const Repeats *repeats, size_t place, const PairTest *test)
{
    return place < repeats->count && repeats->items[place].from == test->from &&
           repeats->items[place].to == test->to;
}

/* Merges the two lists, which are in the same order. */
static void list_pairs(PairTests *tests, const Repeats *together, Repeats *alone)
{
    array_reserve(tests->pairs, together->count + alone->count); /* so that none moves */
    tests->of_host = allocate(tests->hosts, sizeof *tests->of_host);
    for (size_t i = 0, k = 0; i < together->count || k < alone->count;) {
        bool was_together = i < together->count &&
                            (k == alone->count ||
                             repeats_compare_pairs(&together->items[i], &alone->items[k]) <= 0);
        const Repeat *first = was_together ? &together->items[i] : &alone->items[k];
        array_push(tests->pairs, (PairTest){first->from, first->to, first->ranks,
                                            was_together ? first->cost : NAN, 0, NAN, NAN, NAN, NAN,
                                            NAN, .design = 1, .flows = first->flows});
        PairTest *test = &array_last(tests->pairs);
        while (is_of(together, i, test))
            i++;
        while (is_of(alone, k, test))
            alone->items[k++].test = test;
        array_push(tests->of_host[test->from], test);
        if (test->to != test->from)
            array_push(tests->of_host[test->to], test);
    }
}

/* Whether it is the last repeat of its pair. */
static bool is_last(const Repeats *alone, const Repeat *repeat)
{
    return repeat == &array_last(*alone) || repeats_compare_pairs(repeat, repeat + 1) != 0;
}

static double percentile_and_free(Reals *values, double share)
{
    reals_sort(values);
    double value = percentile_of(values->items, values->count, share);
    array_free(*values);
    return value;
}

static void summarize_repeats(const Repeats *alone)
{
    Reals costs = {0};
    array_each (const Repeat, repeat, *alone) {
        PairTest *test = repeat->test;
        array_push(costs, repeat->cost);
        test->repeats++;
        test->alone = fmin(test->alone, repeat->cost);
        test->fastest = fmin(test->fastest, repeat->fastest);
        if (!is_last(alone, repeat))
            continue;
        test->median = costs.count > 1 ? reals_median(&costs) : NAN;
        test->quartile = percentile_and_free(&costs, TYPICAL_SHARE);
    }
    array_each (const Repeat, repeat, *alone)
        repeat->test->dipped |= repeat->mean >= SLOW_BETWEEN_HOSTS * repeat->test->alone;
    array_free(costs);
}

/* By host and side, for the caller to free: the least of its pairs' medians, or else of their least
 * costs. */
static void *least_costs(const PairTests *tests, bool of_medians)
{
    double(*least)[PAIR_SIDES] = allocate(tests->hosts, sizeof *least);
    for (int host = 0; host < tests->hosts; host++)
        least[host][SENDING] = least[host][RECEIVING] = NAN;
    array_each (const PairTest, test, tests->pairs) {
        double cost = of_medians ? test->median : test->alone;
        least[test->from][SENDING] = fmin(least[test->from][SENDING], cost);
        least[test->to][RECEIVING] = fmin(least[test->to][RECEIVING], cost);
    }
    for (int host = 0; !metric_is_directed(tests->metric) && host < tests->hosts; host++)
        least[host][SENDING] = least[host][RECEIVING] =
            fmin(least[host][SENDING], least[host][RECEIVING]);
    return least;
}

/* The other pairs that are tested alone are no fair sample. */
static double ring_cost(const PairTests *tests, const Repeats *alone)
{
    const int *switch_of =
        switches_tell_uplinks(&tests->switches, tests->hosts) ? tests->switches.of_host : NULL;
    Reals costs = {0};
    array_each (const Repeat, repeat, *alone)
        if (repeat->pass < RING_PASSES &&
            (!switch_of || switch_of[repeat->from] == switch_of[repeat->to]))
            array_push(costs, repeat->cost);
    return percentile_and_free(&costs, TYPICAL_SHARE);
}

/* A host that is slow both ways spoils two pairs of the ring, so a few can spoil them all. The
 * other hosts then do better with each other. A switch counts once for each host that sent. */
static double cost_with_best_partners(const PairTests *tests)
{
    double(*least)[PAIR_SIDES] = least_costs(tests, true);
    Reals costs = {0};
    for (int host = 0; host < tests->hosts; host++) {
        int flows = 0;
        array_each (PairTest *const, test, tests->of_host[host])
            flows = MAX_OF(flows, (*test)->flows);
        for (int i = 0; i < PAIR_SIDES * flows; i++)
            if (!isnan(least[host][i % PAIR_SIDES]))
                array_push(costs, least[host][i % PAIR_SIDES]);
    }
    free(least);
    return percentile_and_free(&costs, TYPICAL_SHARE);
}

static double noise_of(const Repeats *alone)
{
    Reals differences = {0};
    array_each (const Repeat, repeat, *alone)
        if (!is_last(alone, repeat))
            array_push(differences, fabs(log(repeat[1].cost / repeat->cost)));
    return percentile_and_free(&differences, 0.5);
}

/* What a typical pair would have cost in a repeat's pass, going by its control. NAN without one. */
static double control_cost(const PairTests *tests, const Repeats *alone, const Repeat *repeat)
{
    if (repeat->pass < RING_PASSES)
        return NAN;
    const Repeat *control = repeat;
    array_each (const Repeat, other, *alone)
        control = other->pass == repeat->pass && other->place < control->place ? other : control;
    if (control == repeat)
        return NAN;
    return control->cost / fmax(control->test->alone / tests->typical, 1);
}

static void set_ratios(const PairTests *tests, const Repeats *alone)
{
    Reals over_control = {0};
    array_each (const Repeat, repeat, *alone) {
        PairTest *test = repeat->test;
        double ratio = repeat->cost / control_cost(tests, alone, repeat);
        if (!isnan(ratio))
            array_push(over_control, ratio);
        if (!is_last(alone, repeat))
            continue;
        test->ratio = fmin(test->quartile / tests->typical, reals_median(&over_control));
        over_control.count = 0;
    }
    array_free(over_control);
}

/* Beside others a pair can only be slower, so one that was fast then needs no test alone. */
static void infer_switches(PairTests *tests)
{
    PairTable table = {tests->hosts, !metric_is_directed(tests->metric), .typical = tests->typical};
    array_each (const PairTest, test, tests->pairs)
        array_push(table.cells,
                   (PairCell){test->from, test->to, fmin(test->together, test->alone)});
    tests->switches = switches_infer(&table, tests->slow_ratio);
    array_free(table.cells);
}

/* The fit finds for itself what crossing costs, but knows nothing of flows. */
static PairCell cell_of(const PairTests *tests, const PairTest *test, double ratio)
{
    return (PairCell){test->from, test->to,
                      test_crosses(tests, test) ? ratio : ratio / test->design};
}

/* Too few flows to fill an uplink do not show that it is sound. */
static bool is_telling(const PairTests *tests, const PairTest *test)
{
    return test->repeats > 0 &&
           (test->design < tests->tolerated || test->ratio >= tests->tolerated * test->design);
}

static void fit_pairs(PairTests *tests)
{
    const Switches *switches = &tests->switches;
    PairTable table = {tests->hosts, !metric_is_directed(tests->metric),
                       switches_tell_uplinks(switches, tests->hosts) ? switches->of_host : NULL,
                       switches->has_rest, .typical = 1};
    array_each (const PairTest, test, tests->pairs)
        if (is_telling(tests, test))
            array_push(table.cells, cell_of(tests, test, test->ratio));
    tests->fit = pair_fit(&table, tests->slow_ratio);
    array_each (PairTest, test, tests->pairs) {
        test->design = test_crosses(tests, test) ? tests->fit.crossing : test->design;
        test->slow_link = pair_fit_link_is_slow(&tests->fit, cell_of(tests, test, test->ratio),
                                                tests->link_ratio);
    }
    array_free(table.cells);
}

double metric_tolerated_ratio(Metric metric, double tolerance)
{
    double asked = 1 / (1 - tolerance);
    const double ratios[METRICS] = {SLOW_LATENCY_RATIO, asked, SLOW_LOCAL_RATIO,
                                    fmax(asked, SLOW_UPLINK_RATIO)};
    return ratios[metric];
}

PairTests pair_tests_read(const Run *run, PairKind kind, double tolerance)
{
    Switches known = switches_of_run(run);
    bool of_switches = kind.metric == METRIC_UPLINK;
    bool of_hosts = !of_switches && kind.metric != METRIC_LOCAL;
    PairTests tests = {kind.metric, kind.card, of_switches ? known.count : (int)run->hosts.count,
                       .switches = of_hosts ? known : (Switches){0}};
    const int *switch_of = of_switches ? known.of_host : NULL;
    Repeats together = read_repeats(run, &tests, switch_of, false),
            alone = read_repeats(run, &tests, switch_of, true);
    list_pairs(&tests, &together, &alone);
    summarize_repeats(&alone);
    tests.costs = least_costs(&tests, false);
    tests.noise = noise_of(&alone);
    tests.tolerated = metric_tolerated_ratio(kind.metric, tolerance);
    tests.slow_ratio = fmax(tests.tolerated, exp(NOISE_FACTOR * tests.noise));
    tests.link_ratio = fmax(tests.tolerated, exp(LINK_NOISE_FACTOR * tests.noise));
    tests.ring_cost = ring_cost(&tests, &alone);
    tests.typical = fmin(tests.ring_cost, cost_with_best_partners(&tests));
    for (size_t i = 0; of_switches && i < tests.pairs.count; i++)
        tests.pairs.items[i].design =
            fmax(kind.host_cost / tests.pairs.items[i].flows / tests.typical, 1);
    set_ratios(&tests, &alone);
    if (of_hosts && known.count == 0)
        infer_switches(&tests);
    fit_pairs(&tests);
    if (!of_hosts)
        switches_free(&known);
    array_free(together);
    array_free(alone);
    return tests;
}

void pair_tests_free(PairTests *tests)
{
    for (int host = 0; host < tests->hosts; host++)
        array_free(tests->of_host[host]);
    free(tests->of_host);
    array_free(tests->pairs);
    free(tests->costs);
    switches_free(&tests->switches);
    pair_fit_free(&tests->fit);
}

/* The ratio that a pair must stay under. Where chance could move its figure by more than the
 * tolerance, it must make up for the excess. Chance shrinks with the root of the repeats. */
static double passing_ratio(const PairTests *tests, int repeats)
{
    double chance = exp(NOISE_FACTOR * tests->noise / sqrt(repeats));
    return tests->tolerated / fmax(chance / tests->tolerated, 1);
}

bool test_is_open(const PairTests *tests, const PairTest *test)
{
    PairCell together = cell_of(tests, test, test->together / tests->typical);
    return test->repeats == 0 && !test_has_slow_uplink(tests, test) &&
           pair_fit_link_is_slow(&tests->fit, together, passing_ratio(tests, 1));
}

bool test_is_in_doubt(const PairTests *tests, const PairTest *test)
{
    return test->repeats > 0 && !test_is_slow(tests, test) &&
           test->quartile / tests->typical >= test->design * passing_ratio(tests, test->repeats);
}
