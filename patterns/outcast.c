#include "plan/star.h"

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    star_build(pattern, rank, round, OP_SEND, plan);
}

const Benchmark outcast_benchmark = {
    .name = "outcast",
    .summary = "a root sends to all ranks",
    .options = STAR_OPTIONS,
    .default_sizes = PATTERN_SWEEP,
    .default_messages = 1,
    .default_start = START_BARRIER,
    .configure = star_configure,
    .build = build,
};
