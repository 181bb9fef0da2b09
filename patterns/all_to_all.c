#include "plan/parts.h"

/* Each rank starts with a different peer, so that all do not fall on rank 0 at once. A rank's own
 * part does not travel. */
static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    (void)round;
    int ranks = pattern->layout->ranks;
    Operation receive = {.kind = OP_RECEIVE, .bytes = SWEPT_SIZE, .slice = rank};
    Operation send = {.kind = OP_SEND, .bytes = SWEPT_SIZE};

    plan_begin_step(plan, NONBLOCKING);
    for (int distance = 1; distance < ranks; distance++) {
        receive.peer = (rank + ranks - distance) % ranks;
        plan_add(plan, receive, pattern->messages);
    }
    for (int distance = 1; distance < ranks; distance++) {
        send.peer = send.slice = (rank + distance) % ranks;
        plan_add(plan, send, pattern->messages);
    }
}

const Benchmark all_to_all_benchmark = {
    .name = "all_to_all",
    .summary = "every rank sends a part of its buffer to every other",
    .options = PARTS_OPTIONS,
    .default_sizes = PATTERN_SWEEP,
    .default_messages = 1,
    .default_start = START_BACK_TO_BACK,
    .configure = parts_configure,
    .build = build,
};
