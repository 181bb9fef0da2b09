/* The yardstick: the least that a program can do to time these messages. */
#ifndef P2PBENCH_BENCH_LOOPS_H
#define P2PBENCH_BENCH_LOOPS_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

enum { WINDOW = 64, NEIGHBORS = 26, PAGE = 4096 };

typedef struct {
    int rank, ranks;
    int bytes;
    char *send, *receive;
    MPI_Status *no_statuses; /* GCC takes MPICH's constant for an array that is too short */
} Ends;

/* Returns the mean time of a trial in nanoseconds, on rank 0. */
typedef double Loop(const Ends *ends, long trials);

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

static inline Ends ends_create(int bytes, char *send, char *receive)
{
    Ends ends = {
        .bytes = bytes, .send = send, .receive = receive, .no_statuses = MPI_STATUSES_IGNORE};
    MPI_Comm_rank(MPI_COMM_WORLD, &ends.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ends.ranks);
    if (ends.ranks < 2 || ends.ranks > NEIGHBORS + 1)
        give_up("needs 2 to 27 ranks");
    return ends;
}

/* A trial is half of a round trip. */
static inline double ping_pong(const Ends *ends, long trials)
{
    int64_t start = clock_now();
    if (ends->rank == 0) {
        for (long trial = 0; trial < trials; trial++) {
            MPI_Send(ends->send, ends->bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
            MPI_Recv(ends->receive, ends->bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    } else if (ends->rank == 1) {
        for (long trial = 0; trial < trials; trial++) {
            MPI_Recv(ends->receive, ends->bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Send(ends->send, ends->bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        }
    }
    return (double)(clock_now() - start) / (double)trials / 2;
}

/* All into one buffer, and ended by an acknowledgement from host memory. */
static inline double window(const Ends *ends, long trials)
{
    MPI_Request requests[WINDOW];
    char answer = 0;
    int64_t start = clock_now();
    if (ends->rank == 0) {
        for (long trial = 0; trial < trials; trial++) {
            for (int i = 0; i < WINDOW; i++)
                MPI_Isend(ends->send, ends->bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i]);
            MPI_Waitall(WINDOW, requests, ends->no_statuses);
            MPI_Recv(&answer, 1, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    } else if (ends->rank == 1) {
        for (long trial = 0; trial < trials; trial++) {
            for (int i = 0; i < WINDOW; i++)
                MPI_Irecv(ends->receive, ends->bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[i]);
            MPI_Waitall(WINDOW, requests, ends->no_statuses);
            MPI_Send(&answer, 1, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        }
    }
    return (double)(clock_now() - start) / (double)trials;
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
static inline double exchange(const Ends *ends, long trials)
{
    int each = NEIGHBORS / (ends->ranks - 1), count = each * (ends->ranks - 1), peers[NEIGHBORS];
    size_t stride = ((size_t)ends->bytes + 63) / 64 * 64;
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

static inline Loop *loop_for(const char *benchmark)
{
    if (strcmp(benchmark, "latency") == 0)
        return ping_pong;
    if (strcmp(benchmark, "bandwidth") == 0)
        return window;
    if (strcmp(benchmark, "neighbor_exchange") == 0)
        return exchange;
    give_up("knows only latency, bandwidth and neighbor_exchange");
}

static inline Ends ends_on_host(Loop *loop, int bytes)
{
    size_t receives = loop == exchange ? NEIGHBORS : 1;
    return ends_create(bytes, host_memory(bytes), host_memory(receives * ((size_t)bytes + 64)));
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
