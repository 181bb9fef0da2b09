/* bare_gpu BYTES... prints for each size, on device buffers and a CUDA-aware MPI: the bytes, half
 * of a round trip in us, a window's MB/s, and the MB/s of copies within rank 0's GPU. */
#include <cuda_runtime_api.h>

#include "loops.h"

#define TIME_FOR_EACH (100 * MILLISECOND)

static void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "bare_gpu: %s\n", cudaGetErrorString(status));
    exit(1);
}

/* MPI looks for a context when it starts. */
static void open_device(void)
{
    const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"};
    const char *local_rank = NULL;
    for (size_t i = 0; !local_rank && i < sizeof names / sizeof *names; i++)
        local_rank = getenv(names[i]);
    int devices;
    check(cudaGetDeviceCount(&devices));
    check(cudaSetDevice(local_rank ? (int)(strtol(local_rank, NULL, 10) % devices) : 0));
    check(cudaFree(NULL));
}

static char *device_memory(size_t bytes)
{
    void *memory;
    check(cudaMalloc(&memory, bytes));
    check(cudaMemset(memory, 1, bytes));
    check(cudaDeviceSynchronize());
    return memory;
}

/* A window of copies, with no MPI and no second process in the way. */
static double copy(const Ends *ends, long trials)
{
    int64_t start = clock_now();
    for (long trial = 0; ends->rank == 0 && trial < trials; trial++) {
        for (int i = 0; i < WINDOW; i++)
            check(cudaMemcpyAsync(ends->receive, ends->send, ends->bytes, cudaMemcpyDeviceToDevice,
                                  NULL));
        check(cudaStreamSynchronize(NULL));
    }
    return (double)(clock_now() - start + 1) / (double)trials;
}

static double measure(Loop *loop, const Ends *ends)
{
    loop(ends, 2);
    long trials = 3 + (long)(TIME_FOR_EACH / loop(ends, 2));
    MPI_Bcast(&trials, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    return loop(ends, trials);
}

int main(int argc, char **argv)
{
    open_device();
    MPI_Init(&argc, &argv);
    if (argc < 2)
        give_up("usage: bare_gpu BYTES...");
    long largest = 0;
    for (int i = 1; i < argc; i++)
        if (parse_count(argv[i]) > largest)
            largest = parse_count(argv[i]);
    Ends ends = ends_create(0, device_memory(largest), device_memory(largest));

    for (int i = 1; i < argc; i++) {
        ends.bytes = (int)parse_count(argv[i]);
        double latency_ns = measure(ping_pong, &ends);
        double window_ns = measure(window, &ends);
        double copy_ns = measure(copy, &ends), moved = (double)WINDOW * ends.bytes;
        if (ends.rank == 0)
            printf("%d %.6g %.6g %.6g\n", ends.bytes, latency_ns / 1e3, moved / window_ns * 1e3,
                   moved / copy_ns * 1e3);
    }
    return MPI_Finalize();
}
