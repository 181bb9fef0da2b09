/* The yardstick: the least that a program can do to time these messages. */
#ifndef P2PBENCH_BENCH_LOOPS_H
#define P2PBENCH_BENCH_LOOPS_H

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define HAS_PARTITIONS
#endif

/* The loops are written once, and compiled for each method with its choices already made. */
#define SPECIALIZED static inline __attribute__((always_inline))

enum { WINDOW = 64, NEIGHBORS = 26, PARTITIONS = 8, PAGE = 4096, CACHE_LINE = 64 };

typedef enum { BLOCKING, NONBLOCKING, SYNCHRONOUS, PERSISTENT, PARTITIONED, PUT, GET } Method;
typedef enum { FLUSH, FENCE, PSCW } Sync;
typedef enum { PING_PONG, STREAM, EXCHANGE, TO_SELF } Shape;

/* One rank's part in a loop. Rank 0 leads: it sends first, unless the method is GET. */
typedef struct {
    Shape shape;
    Method method;
    Sync sync;
    int rank, ranks;
    int bytes;
    char *send, *receive;
    bool on_device;
    MPI_Request sends[WINDOW], receives[WINDOW];
    MPI_Status *no_statuses; /* GCC takes MPICH's constant for an array that is too short */
    MPI_Win window;
    MPI_Group peer;
} Ends;

static inline _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "bare loop: %s\n", why);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

/* Whole pages, all of them touched. */
static inline void *host_memory(size_t bytes)
{
    size_t size = (bytes / PAGE + 1) * PAGE;
    void *memory = aligned_alloc(PAGE, size);
    if (!memory)
        give_up("out of memory");
    return memset(memory, 1, size);
}

SPECIALIZED void send_all(Ends *ends, Method method, int peer, int count)
{
    bool blocks = method == BLOCKING || (method == SYNCHRONOUS && count == 1);
    if (method == PERSISTENT)
        MPI_Startall(count, ends->sends);
    for (int i = 0; i < count; i++) {
        if (method == PARTITIONED) /* as in mpi/partitioned.c */
            MPI_Start(&ends->sends[i]);
        else if (blocks)
            (method == BLOCKING ? MPI_Send : MPI_Ssend)(ends->send, ends->bytes, MPI_BYTE, peer, 0,
                                                        MPI_COMM_WORLD);
        else if (method < PERSISTENT)
            (method == NONBLOCKING ? MPI_Isend : MPI_Issend)(
                ends->send, ends->bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &ends->sends[i]);
#ifdef HAS_PARTITIONS
        for (int part = 0; method == PARTITIONED && part < PARTITIONS; part++)
            MPI_Pready(part, ends->sends[i]);
#endif
    }
    if (!blocks)
        MPI_Waitall(count, ends->sends, ends->no_statuses);
}

/* All into one buffer. */
SPECIALIZED void receive_all(Ends *ends, Method method, int peer, int count)
{
    bool blocks = method == BLOCKING || (method == SYNCHRONOUS && count == 1);
    if (method >= PERSISTENT)
        MPI_Startall(count, ends->receives);
    for (int i = 0; method < PERSISTENT && i < count; i++) {
        if (blocks)
            MPI_Recv(ends->receive, ends->bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        else
            MPI_Irecv(ends->receive, ends->bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                      &ends->receives[i]);
    }
    if (!blocks)
        MPI_Waitall(count, ends->receives, ends->no_statuses);
}

SPECIALIZED void access_peer(const Ends *ends, Method method, Sync sync, int peer, int count)
{
    if (sync == PSCW)
        MPI_Win_start(ends->peer, 0, ends->window);
    for (int i = 0; i < count; i++) {
        if (method == PUT)
            MPI_Put(ends->send, ends->bytes, MPI_BYTE, peer, 0, ends->bytes, MPI_BYTE,
                    ends->window);
        else
            MPI_Get(ends->receive, ends->bytes, MPI_BYTE, peer, 0, ends->bytes, MPI_BYTE,
                    ends->window);
    }
    if (sync == FLUSH)
        MPI_Win_flush(peer, ends->window);
    else if (sync == FENCE)
        MPI_Win_fence(0, ends->window);
    else
        MPI_Win_complete(ends->window);
}

SPECIALIZED void expose(const Ends *ends, Sync sync)
{
    if (sync == FENCE) {
        MPI_Win_fence(0, ends->window);
    } else if (sync == PSCW) {
        MPI_Win_post(ends->peer, 0, ends->window);
        MPI_Win_wait(ends->window);
    }
}

/* So many messages, which the rank that `acts` sends, puts or gets. */
SPECIALIZED void transfer(Ends *ends, Method method, Sync sync, int rank, bool acts, int count)
{
    if (method < PUT && acts)
        send_all(ends, method, !rank, count);
    else if (method < PUT)
        receive_all(ends, method, !rank, count);
    else if (acts)
        access_peer(ends, method, sync, !rank, count);
    else
        expose(ends, sync);
}

/* A ping-pong's trial is half of a round trip, if the target can answer at all. A stream of
 * two-sided messages ends with an acknowledgement from host memory. */
SPECIALIZED double time_rank(Ends *ends, Method method, Sync sync, Shape shape, int rank,
                             long trials)
{
    bool answers = shape == PING_PONG && (method < PUT || sync != FLUSH);
    char acknowledgement = 0;
    int64_t start = clock_now();
    for (long trial = 0; trial < trials; trial++) {
        if (method >= PUT && sync == FENCE)
            MPI_Win_fence(0, ends->window);
        transfer(ends, method, sync, rank, rank == 0, shape == STREAM ? WINDOW : 1);
        if (answers)
            transfer(ends, method, sync, rank, rank == 1, 1);
        else if (method < PUT && rank == 0)
            MPI_Recv(&acknowledgement, 1, MPI_BYTE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else if (method < PUT)
            MPI_Send(&acknowledgement, 1, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
    }
    return (double)(clock_now() - start) / (double)trials / (answers ? 2 : 1);
}

SPECIALIZED double time_pair(Ends *ends, Method method, Sync sync, long trials)
{
    if (ends->shape == PING_PONG)
        return ends->rank == 0 ? time_rank(ends, method, sync, PING_PONG, 0, trials)
                               : time_rank(ends, method, sync, PING_PONG, 1, trials);
    return ends->rank == 0 ? time_rank(ends, method, sync, STREAM, 0, trials)
                           : time_rank(ends, method, sync, STREAM, 1, trials);
}

SPECIALIZED double time_one_sided(Ends *ends, Method method, long trials)
{
    return ends->sync == FLUSH   ? time_pair(ends, method, FLUSH, trials)
           : ends->sync == FENCE ? time_pair(ends, method, FENCE, trials)
                                 : time_pair(ends, method, PSCW, trials);
}

static inline double mean_of_slowest(const Ends *ends, int64_t *times, long trials)
{
    double sum = 0;
    MPI_Reduce(ends->rank == 0 ? MPI_IN_PLACE : times, times, (int)trials, MPI_INT64_T, MPI_MAX, 0,
               MPI_COMM_WORLD);
    for (long trial = 0; trial < trials; trial++)
        sum += (double)times[trial];
    return sum / (double)trials;
}

/* As near to 26 messages as equal shares for all other ranks allow, each into its own cache lines.
 * The barrier is not timed, so this loop alone reads the clock in every trial. */
static inline double time_exchange(const Ends *ends, long trials)
{
    int each = NEIGHBORS / (ends->ranks - 1), count = each * (ends->ranks - 1), peers[NEIGHBORS];
    size_t stride = ((size_t)ends->bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    MPI_Request requests[2 * NEIGHBORS];
    int64_t *times = host_memory(trials * sizeof *times);
    for (int i = 0; i < count; i++)
        peers[i] = (ends->rank + 1 + i / each) % ends->ranks;

    for (long trial = 0; trial < trials; trial++) {
        MPI_Barrier(MPI_COMM_WORLD);
        int64_t start = clock_now();
        for (int i = 0; i < count; i++)
            MPI_Irecv(ends->receive + i * stride, ends->bytes, MPI_BYTE, peers[i], 0,
                      MPI_COMM_WORLD, &requests[i]);
        for (int i = 0; i < count; i++)
            MPI_Isend(ends->send, ends->bytes, MPI_BYTE, peers[i], 0, MPI_COMM_WORLD,
                      &requests[count + i]);
        MPI_Waitall(2 * count, requests, ends->no_statuses);
        times[trial] = clock_now() - start;
    }
    double mean = mean_of_slowest(ends, times, trials);
    free(times);
    return mean;
}

/* Rank 0 sends to itself, and the other rank does nothing. */
static inline double time_to_self(const Ends *ends, long trials)
{
    MPI_Request requests[2];
    int64_t start = clock_now();
    for (long trial = 0; ends->rank == 0 && trial < trials; trial++) {
        MPI_Irecv(ends->receive, ends->bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(ends->send, ends->bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, ends->no_statuses);
    }
    return (double)(clock_now() - start) / (double)trials;
}

/* Returns the mean time of a trial in nanoseconds, on rank 0. */
static inline double time_trials(Ends *ends, long trials)
{
    if (ends->shape == EXCHANGE)
        return time_exchange(ends, trials);
    if (ends->shape == TO_SELF)
        return time_to_self(ends, trials);
    switch (ends->method) {
    case BLOCKING:
        return time_pair(ends, BLOCKING, FLUSH, trials);
    case NONBLOCKING:
        return time_pair(ends, NONBLOCKING, FLUSH, trials);
    case SYNCHRONOUS:
        return time_pair(ends, SYNCHRONOUS, FLUSH, trials);
    case PERSISTENT:
        return time_pair(ends, PERSISTENT, FLUSH, trials);
    case PARTITIONED:
        return time_pair(ends, PARTITIONED, FLUSH, trials);
    case PUT:
        return time_one_sided(ends, PUT, trials);
    default:
        return time_one_sided(ends, GET, trials);
    }
}

static inline void make_request(Ends *ends, bool sends, int index)
{
    int peer = !ends->rank;
    if (ends->method == PERSISTENT && sends)
        MPI_Send_init(ends->send, ends->bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                      &ends->sends[index]);
    else if (ends->method == PERSISTENT)
        MPI_Recv_init(ends->receive, ends->bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                      &ends->receives[index]);
#ifdef HAS_PARTITIONS
    else if (sends)
        MPI_Psend_init(ends->send, PARTITIONS, ends->bytes / PARTITIONS, MPI_BYTE, peer, 0,
                       MPI_COMM_WORLD, MPI_INFO_NULL, &ends->sends[index]);
    else
        MPI_Precv_init(ends->receive, PARTITIONS, ends->bytes / PARTITIONS, MPI_BYTE, peer, 0,
                       MPI_COMM_WORLD, MPI_INFO_NULL, &ends->receives[index]);
#endif
}

static inline void make_requests(Ends *ends)
{
    for (int i = 0; i < (ends->shape == STREAM ? WINDOW : 1); i++)
        make_request(ends, ends->rank == 0, i);
    if (ends->shape == PING_PONG)
        make_request(ends, ends->rank == 1, 0);
}

static inline void make_window(Ends *ends)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    char *memory;
    MPI_Win_allocate(ends->bytes, 1, info, MPI_COMM_WORLD, &memory, &ends->window);
    MPI_Info_free(&info);
    memset(memory, 1, ends->bytes);
    MPI_Group all;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Group_incl(all, 1, &(int){!ends->rank}, &ends->peer);
    MPI_Group_free(&all);
    if (ends->sync == FLUSH)
        MPI_Win_lock_all(0, ends->window);
}

static inline int place_of(const char *name, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    give_up("has no such benchmark, method or synchronization");
}

/* The names are p2pbench's. The buffers are left to the caller. */
static inline Ends ends_create(const char *benchmark, const char *method, const char *sync,
                               int bytes)
{
    Ends ends = {
        .shape = place_of(benchmark, (const char *[]){"latency", "bandwidth", "neighbor_exchange",
                                                      "replay", NULL}),
        .method =
            place_of(method, (const char *[]){"blocking", "nonblocking", "synchronous",
                                              "persistent", "partitioned", "put", "get", NULL}),
        .sync = place_of(sync, (const char *[]){"flush", "fence", "pscw", NULL}),
        .bytes = bytes,
        .no_statuses = MPI_STATUSES_IGNORE,
    };
    MPI_Comm_rank(MPI_COMM_WORLD, &ends.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ends.ranks);
    if (ends.ranks < 2 || ends.ranks > (ends.shape == EXCHANGE ? NEIGHBORS + 1 : 2))
        give_up("needs 2 ranks, or up to 27 for the exchange");
    return ends;
}

/* The buffers last as long as the process. */
static inline void ends_allocate(Ends *ends, void *(*allocate_bytes)(size_t))
{
    size_t receives = ends->shape == EXCHANGE ? NEIGHBORS : 1;
    ends->send = allocate_bytes(ends->bytes);
    ends->receive = allocate_bytes(receives * ((size_t)ends->bytes + CACHE_LINE));
}

/* Collective. Makes the requests or the window that the method needs. */
static inline void ends_open(Ends *ends)
{
    if (ends->method >= PUT)
        make_window(ends);
    else if (ends->method >= PERSISTENT)
        make_requests(ends);
}

/* Collective. */
static inline void ends_close(Ends *ends)
{
    if (ends->method >= PUT) {
        if (ends->sync == FLUSH)
            MPI_Win_unlock_all(ends->window);
        MPI_Win_free(&ends->window);
        MPI_Group_free(&ends->peer);
    }
}

static inline long parse_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > INT32_MAX)
        give_up("a count is a number from 1 to 2^31 - 1");
    return count;
}

#endif
