#include "plan/benchmark.h"

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    (void)round;
    RankPair pair = opposite_pair(pattern, rank);
    if (pair.first == NO_RANK)
        return;
    int peer = rank == pair.first ? pair.second : pair.first;
    plan_begin_step(plan, NONBLOCKING);
    plan_receive(plan, peer, pattern->messages);
    plan_send(plan, peer, pattern->messages);
}

const Benchmark bibandwidth_benchmark = {
    .name = "bibandwidth",
    .summary = "a window of messages in both directions at once",
    .default_sizes = PAIR_SWEEP,
    .default_messages = 64,
    .default_start = AUTOMATIC,
    .configure = configure_opposite_pairs,
    .build = build,
};
