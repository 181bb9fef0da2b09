#include "plan/parts.h"

static bool configure(Pattern *pattern, Error *error)
{
    (void)error;
    pattern->buffer_parts = 1;
    pattern->bus_factor = 1;
    pattern->description = phrase("rank r sends to rank r + 1");
    return true;
}

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    (void)round;
    int ranks = pattern->layout->ranks;
    plan_begin_step(plan, NONBLOCKING);
    plan_receive(plan, (rank + ranks - 1) % ranks, pattern->messages);
    plan_send(plan, (rank + 1) % ranks, pattern->messages);
}

const Benchmark ring_benchmark = {
    .name = "ring",
    .summary = "every rank sends to the next",
    .options = PARTS_OPTIONS,
    .default_sizes = PATTERN_SWEEP,
    .default_messages = 1,
    .default_start = START_BACK_TO_BACK,
    .configure = configure,
    .build = build,
};
