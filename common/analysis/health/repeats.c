#include "analysis/health/repeats.h"

#include <math.h>

int repeats_compare_pairs(const Repeat *first, const Repeat *second)
{
    int order = ORDER_OF(first->from, second->from);
    return order ? order : ORDER_OF(first->to, second->to);
}

static int compare_passes(const Repeat *first, const Repeat *second)
{
    int order = repeats_compare_pairs(first, second);
    return order ? order : ORDER_OF(first->pass, second->pass);
}

static int compare_costs(const void *a, const void *b)
{
    const Repeat *first = a, *second = b;
    int order = compare_passes(first, second);
    return order ? order : ORDER_OF(first->cost, second->cost);
}

static int compare_trials(const void *a, const void *b)
{
    const Repeat *first = a, *second = b;
    int order = compare_passes(first, second);
    return order ? order : ORDER_OF(first->trial, second->trial);
}

Repeats repeats_read_flows(const Run *run, const char *name, Metric metric, const int *switch_of)
{
    int experiment = run_find_experiment(run, name);
    Repeats trials = {0};
    if (experiment < 0)
        return trials;
    trials_each (trial, run->trials) {
        if (trial->experiment != experiment || trial->warmup || trial->pair.first == NO_RANK)
            continue;
        double bytes = metric == METRIC_LATENCY ? 1 : HEALTH_WINDOW * fmax((double)trial->bytes, 1);
        int from = run_host_of(run, trial->pair.first), to = run_host_of(run, trial->pair.second);
        array_push(trials, (Repeat){switch_of ? switch_of[from] : from,
                                    switch_of ? switch_of[to] : to, trial->pass, 1, trial->pair,
                                    .cost = fmax((double)trial->time_ns, 1) / bytes,
                                    .trial = trial->trial, .place = trials.count});
    }
    return trials;
}

void repeats_join_flows(Repeats *trials)
{
    array_sort(*trials, compare_trials);
    size_t kept = 0;
    array_each (const Repeat, flow, *trials) {
        Repeat *last = kept > 0 ? &trials->items[kept - 1] : NULL;
        if (last && compare_trials(last, flow) == 0) {
            last->cost = fmax(last->cost, flow->cost);
            last->flows++;
        } else {
            trials->items[kept++] = *flow;
        }
    }
    trials->count = kept;
    array_each (Repeat, trial, *trials)
        trial->cost /= trial->flows;
}

Repeats repeats_read(const Run *run, const char *name, Metric metric, const int *switch_of)
{
    Repeats trials = repeats_read_flows(run, name, metric, switch_of), repeats = {0};
    if (switch_of)
        repeats_join_flows(&trials);
    array_sort(trials, compare_costs);
    for (size_t first = 0, end = 0; first < trials.count; first = end) {
        double total = 0;
        while (end < trials.count && compare_passes(&trials.items[end], &trials.items[first]) == 0)
            total += trials.items[end++].cost;
        array_push(repeats, trials.items[metric == METRIC_LATENCY ? (first + end - 1) / 2 : first]);
        array_last(repeats).fastest = trials.items[first].cost;
        array_last(repeats).mean = total / (double)(end - first);
    }
    array_free(trials);
    return repeats;
}
