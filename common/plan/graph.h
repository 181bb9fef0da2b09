/* An application's own messages, as an edge list. docs/benchmarks.md gives the file's form. */
#ifndef P2PBENCH_PLAN_GRAPH_H
#define P2PBENCH_PLAN_GRAPH_H

#include "base/array.h"
#include "base/error.h"

#define MAX_EDGES 10000000

typedef struct {
    int source, destination;
    int64_t bytes; /* or SWEPT_SIZE */
} Edge;

typedef ARRAY(Edge) Edges;

/* Of the whole file, also where a rank holds only some of its edges. */
typedef struct {
    int64_t edges, swept_edges;
    int64_t largest_bytes;
    uint64_t checksum; /* tells two files with different messages apart */
} GraphTotals;

typedef struct {
    Edges edges; /* in file order; a repeated row is another message */
    GraphTotals totals;
} Graph;

/* Fills an all-zero graph with at least one edge between ranks below `ranks`. */
bool graph_read(const char *path, int ranks, Graph *graph, Error *error);

#endif
