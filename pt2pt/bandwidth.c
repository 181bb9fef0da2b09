#include "plan/benchmark.h"

/* A completed send may not have left the host, so the sender's clock stops at the answer. */
static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    (void)round;
    RankPair pair = opposite_pair(pattern, rank);
    Operation answer = {.bytes = 1, .acknowledgement = true};
    if (rank == pair.first) {
        plan_begin_step(plan, NONBLOCKING);
        plan_send(plan, pair.second, pattern->messages);
        answer.kind = OP_RECEIVE;
        answer.peer = pair.second;
        plan->role = ROLE_LEADS;
    } else if (rank == pair.second) {
        plan_begin_step(plan, NONBLOCKING);
        plan_receive(plan, pair.first, pattern->messages);
        answer.kind = OP_SEND;
        answer.peer = pair.first;
        plan->role = ROLE_FOLLOWS;
    } else {
        return;
    }
    plan_begin_step(plan, BLOCKING);
    plan_add(plan, answer, 1);
}

const Benchmark bandwidth_benchmark = {
    .name = "bandwidth",
    .summary = "a window of messages, ended by the receiver's acknowledgement",
    .default_sizes = PAIR_SWEEP,
    .default_messages = 64,
    .default_start = AUTOMATIC,
    .configure = configure_opposite_pairs,
    .build = build,
};
