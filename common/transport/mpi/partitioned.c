/* MPI 4's persistent requests whose sender marks each part of a message as ready. */
#include "transport/mpi/calls.h"

typedef struct {
    int partitions;
} PartitionOptions;

static const PartitionOptions initial;

static const Option options[] = {
    {"partitions", "N",
     "for --method partitioned: cut a message into N equal parts, or the most that divide it",
     &int_value, offsetof(PartitionOptions, partitions), "8", .least = 1, .most = 4096,
     .traits = OPTION_SAVED_IF_GIVEN | OPTION_ADVANCED | OPTION_NOT_FOR_COLLECTIVES},
    {0},
};

/* Open MPI 5 has these calls, but does not claim all of MPI 4. */
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)

typedef struct {
    Requests *requests;
    int *partitions; /* by transfer */
} Parts;

/* Open MPI sets these calls up at their first use, by a collective of all ranks. Those that have
 * nothing to send would hold the others up for ever, so every rank sends a byte to itself. */
static void open_method(const Transport *self)
{
    const TransportSetup *setup = &self->setup;
    char in, out = 0;
    MPI_Request receive, send;
    MPI_Precv_init(&in, 1, 1, MPI_BYTE, setup->rank, TAG_PAYLOAD, setup->payload, MPI_INFO_NULL,
                   &receive);
    MPI_Psend_init(&out, 1, 1, MPI_BYTE, setup->rank, TAG_PAYLOAD, setup->payload, MPI_INFO_NULL,
                   &send);
    MPI_Start(&receive);
    MPI_Start(&send);
    MPI_Pready(0, send);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Request_free(&receive);
    MPI_Request_free(&send);
}

static void *prepare(const Transport *self, Step *step)
{
    const PartitionOptions *own = self->setup.method_options;
    Parts *parts = allocate(1, sizeof *parts);
    *parts = (Parts){requests_create(step), allocate(step->count, sizeof(int))};
    step->blocking = false;
    for (int i = 0; i < step->count; i++) {
        const Transfer *it = &step->transfers[i];
        int count = it->bytes ? own->partitions : 1;
        while (it->bytes % (size_t)count)
            count--;
        parts->partitions[i] = count;
        MPI_Count each = (MPI_Count)(it->bytes / (size_t)count);
        MPI_Request *request = &parts->requests->requests[i];
        if (i < step->receives)
            MPI_Precv_init(it->buffer, count, each, MPI_BYTE, it->peer, it->tag,
                           self->setup.payload, MPI_INFO_NULL, request);
        else
            MPI_Psend_init(it->buffer, count, each, MPI_BYTE, it->peer, it->tag,
                           self->setup.payload, MPI_INFO_NULL, request);
    }
    return parts;
}

static void mark_ready(const Parts *parts, int index)
{
    for (int part = 0; part < parts->partitions[index]; part++)
        MPI_Pready(part, parts->requests->requests[index]);
}

static void start(const Transport *self, const Step *step, int index, MPI_Request *request)
{
    (void)self;
    MPI_Start(request);
    if (index >= step->receives)
        mark_ready(step->state, index);
}

/* One by one, since MPI_Startall of several sends hangs on Open MPI 5.0. */
static void run(const Transport *self, const Step *step)
{
    const Parts *parts = step->state;
    transport_announce(self, AWAITS_NOTHING);
    for (int i = 0; i < step->count; i++)
        start(self, step, i, &parts->requests->requests[i]);
    wait_for_step(self, step, parts->requests);
}

static int64_t answer(const Transport *self, const Step *in, const Step *out)
{
    const Parts *reply = out->state;
    MPI_Request *send = reply->requests->requests;
    if (in)
        receive_persistent(self, in, ((const Parts *)in->state)->requests);
    start(self, out, 0, send);
    return finish_reply(self, out, send);
}

static void run_traced(const Transport *self, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    trace_posted(self, step, ((const Parts *)step->state)->requests, start, stamps, now_ns);
}

static void release(void *state)
{
    Parts *parts = state;
    requests_free(parts->requests);
    free(parts->partitions);
    free(parts);
}

const Method partitioned_method = {
    .cannot = {[NEED_PACING] = NO_PACING,
               [NEED_COLLECTIVES] = NO_COLLECTIVES,
               [NEED_ROTATION] = NO_ROTATION,
#ifdef OPEN_MPI
               [NEED_LOAD] = "Open MPI sets up partitioned calls among all ranks, and those that "
                             "make the load take no part; use --method persistent",
#endif
               [NEED_SPACING] = "partitions are equal and contiguous; leave out --datatype",
               [NEED_MATCHING] = "partitioned requests are matched once, before the trials, so "
                                 "--queue-depth would change nothing"},
    .options = OWN_OPTIONS(options, initial),
    .open = open_method,
    .prepare = prepare,
    .run = run,
    .run_traced = run_traced,
    .answer = answer,
    .release = release,
};

#else

const Method partitioned_method = {
    .cannot = {[NEED_LIBRARY] = "--method partitioned needs MPI 4, and this library lacks it; "
                                "MPICH 4 and Open MPI 5 have it"},
    .options = OWN_OPTIONS(options, initial),
};

#endif
