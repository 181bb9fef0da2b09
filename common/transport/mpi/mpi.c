/* Payloads go over MPI_COMM_WORLD, as an application's would. Its errors are fatal, so no call here
 * has a result to check. */
#include <dlfcn.h>
#include <limits.h>

#include "base/clock.h"
#include "base/units.h"
#include "transport/transport.h"

typedef struct {
    size_t bytes;
    MPI_Datatype type;
} LargeType;

typedef struct {
    Transport base;
    ARRAY(MPI_Request) requests;
    ARRAY(int) completed;
    ARRAY(LargeType) large_types;
    MPI_Status *no_statuses; /* GCC takes MPICH's constant for an array that is too short */
} MpiTransport;

static MpiTransport *as_mpi(Transport *self)
{
    return (MpiTransport *)self;
}

/* Open MPI has no large-count calls, but every MPI moves a struct of 1 GiB blocks and a rest. */
static MPI_Datatype large_type(MpiTransport *mpi, size_t bytes)
{
    array_each (const LargeType, known, mpi->large_types)
        if (known->bytes == bytes)
            return known->type;
    MPI_Datatype block, whole, exact;
    MPI_Type_contiguous((int)GIB, MPI_BYTE, &block);
    MPI_Type_create_struct(2, (int[]){(int)(bytes / GIB), (int)(bytes % GIB)},
                           (MPI_Aint[]){0, (MPI_Aint)(bytes - bytes % GIB)},
                           (MPI_Datatype[]){block, MPI_BYTE}, &whole);
    MPI_Type_create_resized(whole, 0, (MPI_Aint)bytes, &exact);
    MPI_Type_commit(&exact);
    MPI_Type_free(&whole);
    MPI_Type_free(&block);
    array_push(mpi->large_types, (LargeType){bytes, exact});
    return exact;
}

static void free_large_types(MpiTransport *mpi)
{
    array_each (LargeType, large, mpi->large_types)
        MPI_Type_free(&large->type);
    array_free(mpi->large_types);
}

static bool prepare(Transport *self, Transfer *transfers, size_t count)
{
    MpiTransport *mpi = as_mpi(self);
    free_large_types(mpi);
    array_reserve(mpi->requests, count);
    array_reserve(mpi->completed, count);
    for (Transfer *transfer = transfers; transfer < transfers + count; transfer++) {
        bool large = transfer->bytes > INT_MAX;
        transfer->count = large ? 1 : (int)transfer->bytes;
        transfer->type = large ? large_type(mpi, transfer->bytes) : MPI_BYTE;
    }
    return true;
}

/* MPI_SUM takes no derived type, so a buffer of 2^31 elements or more goes in pieces. */
static void all_reduce(const Transfer *transfer)
{
    size_t element = transfer->bytes % sizeof(float) ? 1 : sizeof(float), done = 0;
    do {
        size_t bytes = MIN_OF(transfer->bytes - done, (size_t)GIB * element);
        MPI_Allreduce(transfer->addend + done, transfer->buffer + done, (int)(bytes / element),
                      element == 1 ? MPI_UNSIGNED_CHAR : MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
        done += bytes;
    } while (done < transfer->bytes);
}

static void run_collective(const Transport *self, const Transfer *it)
{
    transport_announce(self, AWAITS_ALL);
    if (it->kind == OP_ALL_REDUCE)
        all_reduce(it);
    else
        MPI_Allgather(it->addend, it->count, it->type, it->buffer, it->count, it->type,
                      MPI_COMM_WORLD);
}

static inline void call_blocking(const Transport *self, const Step *step, const Transfer *it)
{
    transport_await(self, it);
    if (it->kind == OP_RECEIVE)
        MPI_Recv(it->buffer, it->count, it->type, it->peer, it->tag, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    else if (it->kind == OP_SEND && !step->in_flight)
        MPI_Send(it->buffer, it->count, it->type, it->peer, it->tag, MPI_COMM_WORLD);
    else if (it->kind == OP_SEND)
        MPI_Ssend(it->buffer, it->count, it->type, it->peer, it->tag, MPI_COMM_WORLD);
    else
        run_collective(self, it);
}

static inline void post_receive(const Transfer *it, MPI_Request *request)
{
    MPI_Irecv(it->buffer, it->count, it->type, it->peer, it->tag, MPI_COMM_WORLD, request);
}

static inline void post_send(const Transfer *it, MPI_Request *request)
{
    MPI_Isend(it->buffer, it->count, it->type, it->peer, it->tag, MPI_COMM_WORLD, request);
}

/* An ordinary send completes once it is buffered, which would pace nothing. */
static void post_paced(const Transfer *it, MPI_Request *request)
{
    MPI_Issend(it->buffer, it->count, it->type, it->peer, it->tag, MPI_COMM_WORLD, request);
}

/* Returns whether there was a send to wait for. */
static inline bool keep_pace(const Transport *self, const Step *step, int index,
                             MPI_Request *requests)
{
    if (!step_must_wait(step, index))
        return false;
    transport_await(self, &step->transfers[index - step->in_flight]);
    MPI_Wait(&requests[index - step->in_flight], MPI_STATUS_IGNORE);
    return true;
}

/* Among several peers, waiting for one at a time ends at the same moment as MPI_Waitall, and lets
 * the watchdog name the peer. */
static void run_nonblocking(Transport *self, const Step *shared_step)
{
    const Step step = *shared_step; /* a copy can stay in registers across the calls */
    MPI_Request *requests = as_mpi(self)->requests.items;
    transport_announce(self, AWAITS_NOTHING);
    for (int i = 0; i < step.receives; i++)
        post_receive(&step.transfers[i], &requests[i]);
    for (int i = step.receives; !step.in_flight && i < step.count; i++)
        post_send(&step.transfers[i], &requests[i]);
    for (int i = step.receives; step.in_flight && i < step.count; i++) {
        keep_pace(self, &step, i, requests);
        post_paced(&step.transfers[i], &requests[i]);
    }
    if (step.one_peer) {
        transport_await(self, step.transfers);
        MPI_Waitall(step.count, requests, as_mpi(self)->no_statuses);
        return;
    }
    for (int i = 0; i < step.count; i++) {
        transport_await(self, &step.transfers[i]);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
}

static bool run(Transport *self, const Step *steps, int count)
{
    for (const Step *step = steps; step < steps + count; step++) {
        if (!step->blocking)
            run_nonblocking(self, step);
        else
            for (const Transfer *it = step->transfers, *end = it + step->count; it < end; it++)
                call_blocking(self, step, it);
    }
    return true;
}

static void answer(Transport *self, const Transfer *in, const Transfer *out)
{
    transport_await(self, in);
    MPI_Recv(in->buffer, in->count, in->type, in->peer, in->tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(out->buffer, out->count, out->type, out->peer, out->tag, MPI_COMM_WORLD);
}

/* MPI_Waitany would report completions in index order; MPI_Waitsome reports all that it sees. */
static void stamp_completions(MpiTransport *mpi, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    MPI_Request *requests = mpi->requests.items;
    for (int first = 0;;) {
        while (first < step->count && requests[first] == MPI_REQUEST_NULL)
            first++;
        if (first == step->count)
            return;
        int done = 0;
        transport_await(&mpi->base, &step->transfers[first]);
        MPI_Waitsome(step->count - first, requests + first, &done, mpi->completed.items,
                     mpi->no_statuses);
        *now_ns = clock_now();
        for (int i = 0; i < done; i++)
            stamps[first + mpi->completed.items[i]].completed_ns = *now_ns;
    }
}

static void trace_nonblocking(MpiTransport *mpi, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    MPI_Request *requests = mpi->requests.items;
    int64_t now = *now_ns;
    transport_announce(&mpi->base, AWAITS_NOTHING);
    for (int i = 0; i < step->count; i++) {
        stamps[i].posted_ns = keep_pace(&mpi->base, step, i, requests) ? clock_now() : now;
        if (i < step->receives)
            post_receive(&step->transfers[i], &requests[i]);
        else if (step->in_flight)
            post_paced(&step->transfers[i], &requests[i]);
        else
            post_send(&step->transfers[i], &requests[i]);
        stamps[i].returned_ns = now = clock_now();
    }
    *now_ns = now;
    stamp_completions(mpi, step, stamps, now_ns);
}

static bool run_traced(Transport *self, const Step *steps, int count, Stamp *stamps,
                       int64_t *now_ns)
{
    for (const Step *step = steps; step < steps + count; stamps += step++->count) {
        if (!step->blocking)
            trace_nonblocking(as_mpi(self), step, stamps, now_ns);
        for (int i = 0; step->blocking && i < step->count; i++) {
            call_blocking(self, step, &step->transfers[i]);
            int64_t returned = clock_now();
            stamps[i] = (Stamp){*now_ns, returned, returned};
            *now_ns = returned;
        }
    }
    return true;
}

static void close_transport(Transport *self)
{
    MpiTransport *mpi = as_mpi(self);
    free_large_types(mpi);
    array_free(mpi->requests);
    array_free(mpi->completed);
    free(mpi);
}

/* True only if the library says that it has no CUDA support; many cannot say. MPICH's question goes
 * first, because MPICH 3.4 and its descendants abort on Open MPI's. */
static bool denies_cuda_support(void)
{
    enum { MPICH_CUDA = 0 };
    int (*ask_mpich)(int, int *), (*ask_open_mpi)(void), supported = 1;
    *(void **)&ask_mpich = dlsym(RTLD_DEFAULT, "MPIX_GPU_query_support");
    *(void **)&ask_open_mpi = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    if (ask_mpich)
        ask_mpich(MPICH_CUDA, &supported);
    else if (ask_open_mpi)
        supported = ask_open_mpi();
    return !supported;
}

Transport *mpi_transport_open(const TransportSetup *setup, Error *error)
{
    if (setup->kind == BUFFER_DEVICE && !setup->assume_cuda_aware && denies_cuda_support()) {
        error_set(error, STATUS_BAD_INPUT,
                  "this MPI is not CUDA-aware, so device buffers would crash it. Add --stage to "
                  "copy them through pinned memory, or use an MPI built with CUDA (on a Cray, link "
                  "libmpi_gtl_cuda and set MPICH_GPU_SUPPORT_ENABLED=1). If it does support CUDA, "
                  "add --assume-cuda-aware");
        return NULL;
    }
    MpiTransport *mpi = allocate(1, sizeof *mpi);
    mpi->no_statuses = MPI_STATUSES_IGNORE;
    mpi->base = (Transport){
        .prepare = prepare,
        .run = run,
        .answer = answer,
        .run_traced = run_traced,
        .close = close_transport,
        .setup = *setup,
    };
    return &mpi->base;
}
