#include "plan/parts.h"

static bool configure(Pattern *pattern, Error *error)
{
    (void)error;
    int ranks = pattern->layout->ranks;
    pattern->buffer_parts = 1;
    pattern->bus_factor = 2 * (ranks - 1.0) / ranks;
    pattern->description = phrase("a sum of floats (of bytes, if the size is no multiple of 4)");
    return true;
}

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    (void)rank, (void)round;
    plan_collective(plan, OP_ALL_REDUCE, pattern->messages);
}

const Benchmark all_reduce_benchmark = {
    .name = "all_reduce",
    .summary = "the library's all-reduce, as a yardstick for the patterns",
    .options = PARTS_OPTIONS,
    .default_sizes = "4:64K:x4",
    .default_messages = 1,
    .default_start = START_BACK_TO_BACK,
    .collective = true,
    .configure = configure,
    .build = build,
};
