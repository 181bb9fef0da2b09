#include "analysis/placement.h"

#include <sched.h>

#include "base/units.h"

typedef struct {
    int rank;
    const Placement *placement;
    cpu_set_t cores;
} Seat;

/* "0-3,8" as a set. A cpu_set_t serves for cores and NUMA nodes as well. */
static cpu_set_t parse_list(const char *list)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (char *end; *list; list = end + (*end != '\0')) {
        long first = strtol(list, &end, 10), last = first;
        if (end == list)
            break;
        if (*end == '-')
            last = strtol(end + 1, &end, 10);
        for (long member = MAX_OF(first, 0); member <= MIN_OF(last, CPU_SETSIZE - 1); member++)
            CPU_SET(member, &set);
    }
    return set;
}

static bool list_excludes(const char *list, int member)
{
    cpu_set_t set = parse_list(list);
    return CPU_COUNT(&set) > 0 && !CPU_ISSET(member, &set);
}

static bool is_subset(const cpu_set_t *part, const cpu_set_t *whole)
{
    cpu_set_t common;
    CPU_AND(&common, part, whole);
    return CPU_EQUAL(&common, part);
}

/* The first rank that shows a fault serves as its example. */
static void add(Findings *findings, Cause cause, const Seat *seat, Phrase example)
{
    static const struct {
        const char *summary, *advice;
    } texts[CAUSE_KINDS] = {
        [CAUSE_UNBOUND_RANKS] = {"Ranks are free to move between sockets, away from their memory.",
                                 "Bind them: mpirun --bind-to core (Open MPI), mpiexec -bind-to "
                                 "core (MPICH), srun --cpu-bind=cores, or add --bind."},
        [CAUSE_SHARED_CORE] = {"There are more ranks than cores where they may run.",
                               "Give each rank a core: mpirun --map-by core --bind-to core (Open "
                               "MPI), srun --ntasks-per-core=1 --cpu-bind=cores, or fewer ranks."},
        [CAUSE_SHARED_GPU] = {"Ranks share a GPU, and take turns on it.",
                              "Start one rank for each GPU: srun --gpus-per-task=1, or mpirun "
                              "--map-by ppr:N:node with N GPUs a host."},
        [CAUSE_REMOTE_NUMA] = {"Ranks run, or keep their memory, far from their GPU.",
                               "Add --bind, or match cores to GPUs: srun --gpus-per-task=1 "
                               "--gpu-bind=closest, or mpirun --cpu-set with cores near the GPUs."},
    };
    Finding *finding = findings_for(findings, cause);
    array_push(finding->ranks, seat->rank);
    array_push(finding->hosts, seat->placement->host);
    if (finding->summary)
        return;
    finding->summary = text_copy(texts[cause].summary);
    finding->evidence = text_format("Rank %d %s.", seat->rank, example.text);
    finding->advice = text_copy(texts[cause].advice);
}

static void check_alone(const Seat *seat, Findings *findings)
{
    const Placement *own = seat->placement;
    if (own->sockets > 1)
        add(findings, CAUSE_UNBOUND_RANKS, seat,
            phrase("may run on CPUs %.60s, which span %d sockets", own->cpus, own->sockets));
    if (!*own->gpu || own->gpu_numa_node < 0)
        return;
    if (list_excludes(own->numa_nodes, own->gpu_numa_node))
        add(findings, CAUSE_REMOTE_NUMA, seat,
            phrase("runs on NUMA node %s, but its GPU is on node %d", own->numa_nodes,
                   own->gpu_numa_node));
    else if (list_excludes(own->memory_nodes, own->gpu_numa_node))
        add(findings, CAUSE_REMOTE_NUMA, seat,
            phrase("has its memory bound to NUMA node %s, but its GPU is on node %d",
                   own->memory_nodes, own->gpu_numa_node));
}

static void check_sharing(const Seat *seat, const Seat *host, size_t count, Findings *findings)
{
    const Placement *own = seat->placement;
    int cores = CPU_COUNT(&seat->cores), on_cores = 0, on_gpu = 0;
    for (const Seat *other = host; other < host + count; other++) {
        on_cores += *other->placement->cores && is_subset(&other->cores, &seat->cores);
        on_gpu += *own->gpu && text_equal(own->gpu, other->placement->gpu);
    }
    if (cores > 0 && on_cores > cores)
        add(findings, CAUSE_SHARED_CORE, seat,
            phrase("is one of %d ranks confined to %s (CPUs %.60s)", on_cores,
                   format_count(cores, "core").text, own->cpus));
    if (on_gpu > 1)
        add(findings, CAUSE_SHARED_GPU, seat, phrase("is one of %d ranks on %s", on_gpu, own->gpu));
}

static int compare_seats(const void *a, const void *b)
{
    const Seat *first = a, *second = b;
    int order = ORDER_OF(first->placement->host, second->placement->host);
    return order ? order : ORDER_OF(first->rank, second->rank);
}

void placement_add_findings(const Run *run, Findings *findings)
{
    ARRAY(Seat) seats = {0};
    array_each (const RankInfo, info, run->rank_info)
        array_push(seats,
                   (Seat){(int)seats.count, &info->placement, parse_list(info->placement.cores)});
    array_sort(seats, compare_seats);
    for (size_t first = 0, end = 0; first < seats.count; first = end) {
        const Seat *host = &seats.items[first];
        while (end < seats.count && seats.items[end].placement->host == host->placement->host)
            end++;
        for (size_t i = first; i < end; i++) {
            check_alone(&seats.items[i], findings);
            check_sharing(&seats.items[i], host, end - first, findings);
        }
    }
    array_free(seats);
}
