#include "plan/benchmark.h"

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    plan_star(pattern, rank, round, OP_RECEIVE, plan);
}

const Benchmark incast_benchmark = {
    .name = "incast",
    .summary = "all ranks send to a root",
    .options = "root blocking",
    .default_sizes = PATTERN_SWEEP,
    .default_messages = 1,
    .default_start = START_BARRIER,
    .configure = configure_root,
    .build = build,
};
