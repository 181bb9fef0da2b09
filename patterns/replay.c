#include "plan/benchmark.h"

typedef struct {
    const char *graph;
} ReplayOptions;

static const ReplayOptions initial;

static const Option options[] = {
    {"graph", "FILE", "rows of source, destination and, if wanted, bytes", &text_value,
     .offset = offsetof(ReplayOptions, graph)},
    {0},
};

static const char *graph_path(const Pattern *pattern)
{
    return ((const ReplayOptions *)pattern->own)->graph;
}

static bool configure(Pattern *pattern, Error *error)
{
    const GraphTotals *totals = &pattern->graph.totals;
    if (totals->edges == 0)
        return refuse(error, "replay needs --graph FILE, with a row for each message: source, "
                             "destination and, if wanted, bytes");
    pattern->description =
        phrase("%s from a graph, %lld of them sized by -m",
               format_count(totals->edges, "message").text, (long long)totals->swept_edges);
    return true;
}

static void build(const Pattern *pattern, int rank, int round, Plan *plan)
{
    (void)round;
    plan_begin_step(plan, NONBLOCKING);
    array_each (const Edge, edge, pattern->graph.edges) {
        Operation receive = {.kind = OP_RECEIVE, .peer = edge->source, .bytes = edge->bytes};
        if (edge->destination == rank)
            plan_add(plan, receive, pattern->messages);
    }
    array_each (const Edge, edge, pattern->graph.edges) {
        Operation send = {.kind = OP_SEND, .peer = edge->destination, .bytes = edge->bytes};
        if (edge->source == rank)
            plan_add(plan, send, pattern->messages);
    }
}

const Benchmark replay_benchmark = {
    .name = "replay",
    .summary = "an application's own messages, from an edge list",
    .options = OWN_OPTIONS(options, initial),
    .default_sizes = PATTERN_SWEEP,
    .default_messages = 1,
    .default_start = START_BARRIER,
    .graph_path = graph_path,
    .configure = configure,
    .build = build,
};
