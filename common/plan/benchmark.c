#include "plan/benchmark.h"

bool benchmark_configure(const Benchmark *benchmark, Pattern *pattern, Error *error)
{
    if (pattern->messages == AUTOMATIC)
        pattern->messages = benchmark->default_messages;
    if (pattern->start == AUTOMATIC)
        pattern->start = benchmark->default_start;
    if (pattern->start == AUTOMATIC)
        pattern->start = pattern->layout->ranks == 2 ? START_BACK_TO_BACK : START_BARRIER;
    pattern->rounds = pattern->size_divisor = 1;
    return benchmark->configure(pattern, error);
}

bool configure_opposite_pairs(Pattern *pattern, Error *error)
{
    (void)error;
    int ranks = pattern->layout->ranks;
    if (ranks == 2)
        pattern->description = phrase("rank 0 against rank 1");
    else
        pattern->description =
            phrase("%s at once, rank r against r + %d%s", format_count(ranks / 2, "pair").text,
                   ranks / 2, ranks % 2 ? "; the last rank is idle" : "");
    return true;
}

RankPair opposite_pair(const Pattern *pattern, int rank)
{
    int half = pattern->layout->ranks / 2;
    return rank < 2 * half ? (RankPair){rank % half, rank % half + half} : NO_PAIR;
}

bool configure_root(Pattern *pattern, Error *error)
{
    static const char *const calls[] = {"blocking calls", "blocking sends", "blocking receives",
                                        "nonblocking calls"};
    int ranks = pattern->layout->ranks;
    if (pattern->root >= ranks)
        return refuse(error, "--root %d: this job has ranks 0 to %d", pattern->root, ranks - 1);
    if (pattern->root == ROOT_ROTATES) {
        pattern->rounds = ranks;
        pattern->description = phrase("each rank is root in turn, %s", calls[pattern->blocking]);
    } else {
        pattern->description = phrase("root %d, %s", pattern->root, calls[pattern->blocking]);
    }
    return true;
}

void plan_star(const Pattern *pattern, int rank, int round, OperationKind at_root, Plan *plan)
{
    int root = plan->root = pattern->root == ROOT_ROTATES ? round : pattern->root;
    bool sends = (rank == root) == (at_root == OP_SEND);
    bool blocks = pattern->blocking == BLOCK_BOTH ||
                  pattern->blocking == (sends ? BLOCK_SENDS : BLOCK_RECEIVES);
    void (*add)(Plan *, int, int) = sends ? plan_send : plan_receive;

    plan_begin_step(plan, blocks ? BLOCKING : NONBLOCKING);
    if (rank != root)
        add(plan, root, pattern->messages);
    else
        for (int peer = 0; peer < pattern->layout->ranks; peer++)
            if (peer != root)
                add(plan, peer, pattern->messages);
}

bool configure_all_parts(Pattern *pattern, Error *error)
{
    (void)error;
    int ranks = pattern->layout->ranks;
    pattern->size_divisor = pattern->total ? ranks : 1;
    pattern->buffer_parts = ranks;
    pattern->bus_factor = (ranks - 1.0) / ranks;
    pattern->description = pattern->total
                               ? phrase("a size is the whole buffer, cut into %d parts", ranks)
                               : phrase("a size is one of the buffer's %d parts", ranks);
    return true;
}
