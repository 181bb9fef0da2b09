#include "analysis/health/fan_out.h"

#include <math.h>

#include "analysis/health/repeats.h"

/* By switch. The caller frees them. */
static FanOut *best_fan_outs(const Run *run, const Switches *switches)
{
    Repeats trials = repeats_read_flows(run, EXPERIMENT_FAN_OUT, METRIC_UPLINK, switches->of_host);
    array_each (Repeat, flow, trials)
        flow->to = flow->from; /* wherever they go, they count together */
    repeats_join_flows(&trials);
    FanOut *best = allocate(switches->count, sizeof *best);
    for (int leaf = 0; leaf < switches->count; leaf++)
        best[leaf].cost = INFINITY;
    array_each (const Repeat, it, trials)
        if (it->cost < best[it->from].cost)
            best[it->from] = (FanOut){it->flows, it->cost};
    array_free(trials);
    return best;
}

static double best_cost_to_one(const PairTests *loaded, int leaf)
{
    double cost = NAN;
    array_each (PairTest *const, test, loaded->of_host[leaf])
        if ((*test)->from == leaf)
            cost = fmin(cost, fmin((*test)->alone, (*test)->together));
    return cost;
}

int count_gaining_switches(const Run *run, const Switches *switches, const PairTests *loaded,
                           int *leaf, FanOut *best)
{
    int count = 0;
    if (loaded->hosts == 0)
        return 0;
    FanOut *own = best_fan_outs(run, switches);
    for (int each = 0; each < loaded->hosts; each++)
        if (best_cost_to_one(loaded, each) >= loaded->slow_ratio * own[each].cost) {
            count++;
            *leaf = each;
            *best = own[each];
        }
    free(own);
    return count;
}
