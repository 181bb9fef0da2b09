#include "plan/benchmark.h"

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    plan_star(pattern, rank, round, OP_SEND, plan);
}

const Benchmark outcast_benchmark = {
    .name = "outcast",
    .summary = "a root sends to all ranks",
    .options = "root blocking",
    .default_sizes = PATTERN_SWEEP,
    .default_messages = 1,
    .default_start = START_BARRIER,
    .configure = configure_root,
    .build = build,
};
