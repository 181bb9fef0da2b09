#include "plan/parts.h"

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    (void)rank, (void)round;
    plan_collective(plan, OP_ALL_GATHER, pattern->messages);
}

const Benchmark all_gather_benchmark = {
    .name = "all_gather",
    .summary = "the library's all-gather, as a yardstick for the patterns",
    .options = PARTS_OPTIONS,
    .default_sizes = PATTERN_SWEEP,
    .default_messages = 1,
    .default_start = START_BACK_TO_BACK,
    .collective = true,
    .configure = parts_configure,
    .build = build,
};
