/* The bare loops in NCCL, on their own communicator. The host waits for each trial. */
#include <cuda_runtime_api.h>
#include <nccl.h>

#include "turn.h"

static ncclComm_t communicator;
static cudaStream_t stream;

static void check(ncclResult_t result)
{
    if (result != ncclSuccess)
        give_up(ncclGetErrorString(result));
}

void turn_open(Ends *ends)
{
    ncclUniqueId id = {{0}};
    if (ends->rank == 0)
        check(ncclGetUniqueId(&id));
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    check(ncclCommInitRank(&communicator, ends->ranks, id, ends->rank));
    if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess)
        give_up("cannot create a stream");
}

static void move(const Ends *ends, bool sends, int bytes, int count)
{
    ncclGroupStart();
    for (int i = 0; i < count; i++)
        if (sends)
            ncclSend(ends->send, bytes, ncclUint8, !ends->rank, communicator, stream);
        else
            ncclRecv(ends->receive, bytes, ncclUint8, !ends->rank, communicator, stream);
    check(ncclGroupEnd());
}

static double turn_to_self(const Ends *ends, long trials)
{
    int64_t start = clock_now();
    for (long trial = 0; ends->rank == 0 && trial < trials; trial++) {
        ncclGroupStart();
        ncclRecv(ends->receive, ends->bytes, ncclUint8, 0, communicator, stream);
        ncclSend(ends->send, ends->bytes, ncclUint8, 0, communicator, stream);
        check(ncclGroupEnd());
        cudaStreamSynchronize(stream);
    }
    return (double)(clock_now() - start) / (double)trials;
}

double turn_time(Ends *ends, long trials)
{
    if (ends->shape == TO_SELF)
        return turn_to_self(ends, trials);
    bool leads = ends->rank == 0, answers = ends->shape == PING_PONG;
    int64_t start = clock_now();
    for (long trial = 0; trial < trials; trial++) {
        move(ends, leads, ends->bytes, answers ? 1 : WINDOW);
        move(ends, !leads, answers ? ends->bytes : 1, 1);
        cudaStreamSynchronize(stream);
    }
    return (double)(clock_now() - start) / (double)trials / (answers ? 2 : 1);
}

void turn_close(Ends *ends)
{
    (void)ends;
    ncclCommDestroy(communicator);
    cudaStreamDestroy(stream);
}
