/* Gives each rank its part of a graph that rank 0 has read. */
#include "launch/control.h"

/* Sorts copies of the edges by the ranks that they touch, and keeps the file's order within each.
 */
static Edge *deal_edges(const Edges *edges, int ranks, int *bytes, int *offsets)
{
    Edge *dealt = allocate(2 * edges->count, sizeof *dealt);
    array_each (const Edge, edge, *edges) {
        bytes[edge->source] += sizeof *edge;
        bytes[edge->destination] += edge->destination != edge->source ? sizeof *edge : 0;
    }
    for (int rank = 0, end = 0; rank < ranks; rank++)
        offsets[rank] = end += bytes[rank];
    for (size_t i = edges->count; i-- > 0;) {
        Edge edge = edges->items[i];
        dealt[(offsets[edge.source] -= sizeof edge) / sizeof edge] = edge;
        if (edge.destination != edge.source)
            dealt[(offsets[edge.destination] -= sizeof edge) / sizeof edge] = edge;
    }
    return dealt;
}

void job_share_graph(const Job *job, Graph *graph)
{
    int *bytes = allocate(job->ranks, sizeof *bytes),
        *offsets = allocate(job->ranks, sizeof *offsets);
    Edge *dealt = deal_edges(&graph->edges, job->ranks, bytes, offsets);
    int own_bytes;
    job_broadcast(job, &graph->totals, sizeof graph->totals);
    MPI_Scatter(bytes, 1, MPI_INT, &own_bytes, 1, MPI_INT, 0, job->control);
    array_free(graph->edges);
    array_reserve(graph->edges, own_bytes / sizeof(Edge));
    graph->edges.count = own_bytes / sizeof(Edge);
    MPI_Scatterv(dealt, bytes, offsets, MPI_BYTE, graph->edges.items, own_bytes, MPI_BYTE, 0,
                 job->control);
    free(dealt);
    free(bytes);
    free(offsets);
}
