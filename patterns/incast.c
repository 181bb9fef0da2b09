#include "plan/star.h"

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    star_build(pattern, rank, round, OP_RECEIVE, plan);
}

const Benchmark incast_benchmark = {
    .name = "incast",
    .summary = "all ranks send to a root",
    .options = STAR_OPTIONS,
    .default_sizes = PATTERN_SWEEP,
    .default_messages = 1,
    .default_start = START_BARRIER,
    .configure = star_configure,
    .build = build,
};
