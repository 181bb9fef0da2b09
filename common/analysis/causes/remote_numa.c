#include "analysis/seats.h"

static bool list_excludes(const char *list, int member)
{
    cpu_set_t set = parse_number_list(list);
    return CPU_COUNT(&set) > 0 && !CPU_ISSET(member, &set);
}

static bool is_far_from_its_gpu(const Seat *seat, const Seat *host, size_t count, Phrase *fault)
{
    (void)host, (void)count;
    const Placement *own = seat->placement;
    if (!*own->gpu || own->gpu_numa_node < 0)
        return false;
    if (list_excludes(own->numa_nodes, own->gpu_numa_node)) {
        *fault = phrase("runs on NUMA node %s, but its GPU is on node %d", own->numa_nodes,
                        own->gpu_numa_node);
        return true;
    }
    *fault = phrase("has its memory bound to NUMA node %s, but its GPU is on node %d",
                    own->memory_nodes, own->gpu_numa_node);
    return list_excludes(own->memory_nodes, own->gpu_numa_node);
}

static void describe(const Case *it, const Charges *charges, Finding *finding)
{
    (void)charges;
    describe_seats(it->run, is_far_from_its_gpu, finding);
}

const Cause remote_numa_cause = {
    .name = "remote-numa",
    .summary = "Ranks run, or keep their memory, far from their GPU.",
    .advice = "Add --bind, or match cores to GPUs: srun --gpus-per-task=1 --gpu-bind=closest, or "
              "mpirun --cpu-set with cores near the GPUs.",
    .describe = describe,
};
