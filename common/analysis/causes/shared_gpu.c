#include "analysis/seats.h"

static bool shares_its_gpu(const Seat *seat, const Seat *host, size_t count, Phrase *fault)
{
    const char *gpu = seat->placement->gpu;
    int users = 0;
    for (const Seat *other = host; *gpu && other < host + count; other++)
        users += text_equal(gpu, other->placement->gpu);
    *fault = phrase("is one of %d ranks on %s", users, gpu);
    return users > 1;
}

static void describe(const Case *it, const Charges *charges, Finding *finding)
{
    (void)charges;
    describe_seats(it->run, shares_its_gpu, finding);
}

const Cause shared_gpu_cause = {
    .name = "shared-gpu",
    .summary = "Ranks share a GPU, and take turns on it.",
    .advice = "Start one rank for each GPU: srun --gpus-per-task=1, or mpirun --map-by ppr:N:node "
              "with N GPUs a host.",
    .describe = describe,
};
