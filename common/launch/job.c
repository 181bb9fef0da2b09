#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "launch/control.h"
#include "launch/deadline.h"
#include "probes/probes.h"

static int64_t time_barrier(void)
{
    int64_t start = clock_now();
    MPI_Barrier(MPI_COMM_WORLD);
    return clock_now() - start;
}

static int64_t count_connections(ProbeSet *probes)
{
    int64_t values[MAX_COUNTERS];
    probes_search(probes);
    probes_read(probes, values);
    return values[counter_named("connections")];
}

static Timing time_first_contact(void)
{
    Timing timing = {0};
    ProbeSet *probes = probes_open(&(ProbeSetup){"", &(AddressBook){0}}, false);
    timing.first_barrier_connections = -count_connections(probes);
    timing.first_barrier_ns = time_barrier();
    timing.later_barrier_ns = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        int64_t time_ns = time_barrier();
        timing.later_barrier_ns = MIN_OF(timing.later_barrier_ns, time_ns);
    }
    timing.first_barrier_connections += count_connections(probes);
    probes_close(probes);
    /* A rank that comes late finds the connection made, so ask the one that had to wait for it. */
    MPI_Allreduce(MPI_IN_PLACE, &timing.first_barrier_ns, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &timing.first_barrier_connections, 1, MPI_INT64_T, MPI_SUM,
                  MPI_COMM_WORLD);
    return timing;
}

static void find_layout(Job *job)
{
    MPI_Comm_split_type(job->control, MPI_COMM_TYPE_SHARED, job->rank, MPI_INFO_NULL, &job->host);
    MPI_Comm_rank(job->host, &job->host_rank);
    MPI_Comm_size(job->host, &job->host_ranks);
    int leader = job->rank, *leader_of = allocate(job->ranks, sizeof *leader_of);
    MPI_Bcast(&leader, 1, MPI_INT, 0, job->host);
    MPI_Allgather(&leader, 1, MPI_INT, leader_of, 1, MPI_INT, job->control);
    job->layout = layout_create(leader_of, job->ranks);
    free(leader_of);
}

/* Every watchdog may have to name any host. */
static void find_host_names(Job *job)
{
    enum { NAME_BYTES = MPI_MAX_PROCESSOR_NAME };
    int length, hosts = job->layout.hosts;
    char *names = allocate(hosts, NAME_BYTES);
    if (job->host_rank == 0)
        MPI_Get_processor_name(names + (size_t)job->layout.host_of[job->rank] * NAME_BYTES,
                               &length);
    MPI_Allreduce(MPI_IN_PLACE, names, hosts * NAME_BYTES, MPI_BYTE, MPI_BOR, job->control);
    for (size_t host = 0; host < (size_t)hosts; host++)
        array_push(job->host_names, text_copy(names + host * NAME_BYTES));
    free(names);
}

static void find_host_addresses(Job *job)
{
    size_t count = (size_t)job->layout.hosts * HOST_ADDRESSES;
    job->addresses = (AddressBook){job->layout.hosts, allocate(count, sizeof(uint64_t))};
    if (job->host_rank == 0)
        host_addresses(job->addresses.keys +
                       (size_t)job->layout.host_of[job->rank] * HOST_ADDRESSES);
    MPI_Allreduce(MPI_IN_PLACE, job->addresses.keys, (int)count, MPI_UINT64_T, MPI_BOR,
                  job->control);
}

Job *job_start(int64_t timeout_ns)
{
    /* The watchdog's thread never calls MPI, and declaring it would turn on locks in the library
     * that the application being modelled does not pay for. */
    MPI_Init(NULL, NULL);
    Job *job = allocate(1, sizeof *job);
    MPI_Comm_rank(MPI_COMM_WORLD, &job->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job->ranks);
    deadline_set(job->timeout_ns = timeout_ns, job->ranks,
                 "in the ranks' first contact. Check the firewall, and that the library uses an "
                 "interface that reaches the other hosts.");
    job->timing = time_first_contact();
    MPI_Comm_dup(MPI_COMM_WORLD, &job->control);
    find_layout(job);
    find_host_names(job);
    find_host_addresses(job);
    deadline_clear();
    return job;
}

void job_end(Job *job)
{
    /* A launcher kills the job at the first failing exit, so none may exit before rank 0 is heard.
     */
    fflush(NULL);
    barrier_dozing(job);
    deadline_set(job->timeout_ns, job->ranks, "in MPI_Finalize");
    MPI_Comm_free(&job->host);
    MPI_Comm_free(&job->control);
    MPI_Finalize();
    deadline_clear();
    free(job->addresses.keys);
    layout_free(&job->layout);
    texts_free(&job->host_names);
    free(job);
}

int job_rank(const Job *job)
{
    return job->rank;
}

const Layout *job_layout(const Job *job)
{
    return &job->layout;
}

static void add_rank_context(const Job *job, int rank, Error *error)
{
    error_add_context(error, "rank %d on %s", rank,
                      job->host_names.items[job->layout.host_of[rank]]);
}

bool job_agree(const Job *job, bool ok, Error *error)
{
    int culprit = ok || error->status == STATUS_DONE ? job->ranks : job->rank;
    MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, job->control);
    if (culprit == job->ranks)
        return true;
    MPI_Bcast(error, sizeof *error, MPI_BYTE, culprit, job->control);
    if (culprit > 0)
        add_rank_context(job, culprit, error);
    return false;
}

void job_abort(const Job *job, Error *error)
{
    add_rank_context(job, job->rank, error);
    error_print(error);
    MPI_Abort(MPI_COMM_WORLD, STATUS_FAILED);
    _exit(STATUS_FAILED);
}

void job_broadcast(const Job *job, void *data, size_t bytes)
{
    MPI_Bcast(data, (int)bytes, MPI_BYTE, 0, job->control);
}

void job_broadcast_integers(const Job *job, Integers *integers)
{
    job_broadcast(job, &integers->count, sizeof integers->count);
    array_reserve(*integers, integers->count);
    job_broadcast(job, integers->items, integers->count * sizeof *integers->items);
}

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

void barrier_while(MPI_Comm ranks, void (*meanwhile)(void *context), void *context)
{
    /* Each test may advance only one of the barrier's rounds. */
    enum { TESTS_IN_A_ROW = 4 };
    MPI_Request barrier;
    MPI_Ibarrier(ranks, &barrier);
    for (int done = 0, tests = 1; !done; tests = tests % TESTS_IN_A_ROW + 1) {
        MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
        if (!done && tests == TESTS_IN_A_ROW)
            meanwhile(context);
    }
}

static void doze(void *duration_ns)
{
    clock_sleep(*(int64_t *)duration_ns);
}

/* Where dozens share a core, even waking up now and then keeps it busy. */
void barrier_dozing(const Job *job)
{
    int64_t ranks_a_cpu = job->host_ranks / MAX_OF(sysconf(_SC_NPROCESSORS_ONLN), 1);
    barrier_while(job->control, doze, &(int64_t){MAX_OF(ranks_a_cpu / 2, 2) * MILLISECOND});
}

void job_funnel(const Job *job, const void *records, size_t count, size_t record_size,
                void (*take)(void *records, size_t count, void *context), void *context)
{
    int own_bytes = (int)(count * record_size), most_bytes;
    MPI_Allreduce(&own_bytes, &most_bytes, 1, MPI_INT, MPI_MAX, job->control);
    if (most_bytes == 0)
        return;
    int group = (int)MIN_OF(MAX_OF(4 * MIB / most_bytes, 1), job->ranks);
    size_t listed = job->rank == 0 ? (size_t)job->ranks : 0;
    int *all_bytes = allocate(listed, sizeof(int)), *bytes = allocate(listed, sizeof(int));
    int *offsets = allocate(listed, sizeof(int));
    void *received = allocate(listed ? group : 0, most_bytes);
    MPI_Gather(&own_bytes, 1, MPI_INT, all_bytes, 1, MPI_INT, 0, job->control);

    for (int turn = 0; turn * group < job->ranks; turn++) {
        int total = 0;
        for (int rank = 0; rank < (int)listed; rank++) {
            offsets[rank] = total;
            total += bytes[rank] = rank / group == turn ? all_bytes[rank] : 0;
        }
        MPI_Gatherv(records, job->rank / group == turn ? own_bytes : 0, MPI_BYTE, received, bytes,
                    offsets, MPI_BYTE, 0, job->control);
        if (total > 0)
            take(received, total / record_size, context);
    }
    free(all_bytes);
    free(bytes);
    free(offsets);
    free(received);
}
