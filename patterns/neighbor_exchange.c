#include "plan/benchmark.h"

static bool configure(Pattern *pattern, Error *error)
{
    if (!pattern->grid)
        return neighbors_choose(pattern->layout, &pattern->neighbors, &pattern->remote, error);
    if (pattern->neighbors != AUTOMATIC || pattern->remote != AUTOMATIC)
        return refuse(error, "--grid decides the neighbors; leave out --neighbors and --remote");
    pattern->description = phrase("a periodic %s grid", pattern->grid);
    return grid_parse(pattern->grid, pattern->layout->ranks, &pattern->shape, error);
}

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    (void)round;
    Integers peers = {0};
    if (pattern->grid)
        grid_neighbors_of(&pattern->shape, rank, &peers);
    else
        neighbors_of(pattern->layout, pattern->neighbors, pattern->remote, rank, &peers);

    plan_begin_step(plan, NONBLOCKING);
    array_each (const int64_t, peer, peers)
        plan_receive(plan, (int)*peer, pattern->messages);
    array_each (const int64_t, peer, peers)
        plan_send(plan, (int)*peer, pattern->messages);
    array_free(peers);
}

const Benchmark neighbor_exchange_benchmark = {
    .name = "neighbor_exchange",
    .summary = "Irecv from and Isend to every neighbor, then wait for all",
    .options = "neighbors remote grid",
    .default_sizes = PATTERN_SWEEP,
    .default_messages = 1,
    .default_start = START_BARRIER,
    .counts_neighbors = true,
    .configure = configure,
    .build = build,
};
