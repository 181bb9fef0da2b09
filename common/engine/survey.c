/* Finds out where the ranks are and what they will send, and tells rank 0. */
#include <unistd.h>

#include "engine/internal.h"
#include "system/gpu.h"
#include "system/topology.h"

static cpu_set_t own_cpus(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}

static cpu_set_t host_cpus(const Job *job)
{
    cpu_set_t cpus = own_cpus();
    MPI_Allreduce(MPI_IN_PLACE, &cpus, sizeof cpus, MPI_BYTE, MPI_BOR, job->host);
    return cpus;
}

static bool bind_rank(const Engine *engine, const Topology *topology, cpu_set_t given, Error *error)
{
    const Job *job = engine->job;
    int *nodes = allocate(job->host_ranks, sizeof *nodes);
    MPI_Allgather(&engine->own.placement.gpu_numa_node, 1, MPI_INT, nodes, 1, MPI_INT, job->host);
    bool ok =
        topology_bind(topology, &(Seating){given, job->host_ranks, job->host_rank, nodes}, error);
    free(nodes);
    return job_agree(job, ok, error);
}

bool survey_placement(Engine *engine, Error *error)
{
    const Job *job = engine->job;
    Placement *placement = &engine->own.placement;
    *placement = (Placement){.host = job->layout.host_of[job->rank], .gpu_numa_node = -1};
    if (engine->exchange.kind != BUFFER_HOST)
        gpu_describe(placement);

    Topology *topology = topology_load(NULL);
    cpu_set_t given = host_cpus(job);
    bool ok = !engine->config->bind || bind_rank(engine, topology, given, error);
    cpu_set_t cpus = own_cpus();
    topology_describe(topology, &cpus, placement);
    topology_free(topology);
    /* Hosts that are emulated or in containers share cores without knowing it. */
    engine->oversubscribed =
        job->host_ranks > CPU_COUNT(&given) || (job->layout.hosts > 1 && CPU_COUNT(&cpus) > 1 &&
                                                job->ranks > sysconf(_SC_NPROCESSORS_ONLN));
    return ok;
}

enum { SWEPT, FIXED, FIXED_BYTES, WITHIN_HOST_SENDS, TIMED_RANKS, SUMS };

/* Adds the plan's payload messages to a rank's load. Returns how many sends stay on the host. */
static int64_t add_load(const Engine *engine, RankInfo *load)
{
    const Job *job = engine->job;
    int64_t within_host = 0;
    array_each (const Operation, operation, engine->plan.operations) {
        bool swept = operation->bytes == SWEPT_SIZE;
        int64_t count = operation->kind == OP_ALL_GATHER ? job->ranks - 1 : 1;
        if (operation->kind != OP_SEND && !operation->acknowledgement) {
            *(swept ? &load->swept_receives : &load->fixed_receives) += count;
            load->fixed_receive_bytes += swept ? 0 : operation->bytes;
        }
        if (operation->kind != OP_RECEIVE && !operation->acknowledgement) {
            *(swept ? &load->swept_sends : &load->fixed_sends) += count;
            load->fixed_send_bytes += swept ? 0 : operation->bytes;
            within_host += operation->peer == NO_RANK ? job->host_ranks > 1
                                                      : job->layout.host_of[operation->peer] ==
                                                            job->layout.host_of[job->rank];
        }
    }
    return within_host;
}

/* The largest of each, and by their negatives the smallest. */
enum { PEERS, REMOTE_PEERS, FEWEST_PEERS, FEWEST_REMOTE_PEERS, TRANSFERS, EXTREMES };

static Phrase format_span(int64_t low, int64_t high)
{
    return low == high ? phrase("%lld", (long long)low)
                       : phrase("%lld to %lld", (long long)low, (long long)high);
}

static void describe_pattern(Engine *engine)
{
    const Layout *layout = &engine->job->layout;
    Integers peers = {0};
    array_each (const Operation, operation, engine->plan.operations)
        array_push(peers, operation->peer);
    integers_make_set(&peers);
    int64_t count = (int64_t)peers.count, remote = 0;
    array_each (const int64_t, peer, peers)
        remote += *peer != NO_RANK && layout->host_of[*peer] != layout->host_of[engine->job->rank];
    array_free(peers);

    int64_t most[EXTREMES] = {count, remote, -count, -remote, engine->most_transfers};
    MPI_Allreduce(MPI_IN_PLACE, most, EXTREMES, MPI_INT64_T, MPI_MAX, engine->job->control);
    engine->most_transfers = MAX_OF(most[TRANSFERS], 1);

    char **text = &engine->run->pattern;
    text_append(text, "%s", engine->pattern->description.text);
    if (engine->benchmark->counts_neighbors)
        text_append(text, "%s%s neighbor%s a rank, %s of them on other hosts", **text ? ": " : "",
                    format_span(-most[FEWEST_PEERS], most[PEERS]).text, most[PEERS] == 1 ? "" : "s",
                    format_span(-most[FEWEST_REMOTE_PEERS], most[REMOTE_PEERS]).text);
}

/* Over all ranks, in the average round. */
static void count_messages(Engine *engine, double sums[SUMS])
{
    RankInfo load = {0};
    for (int round = 0; round < engine_rounds(engine); round++) {
        engine_plan(engine, round);
        sums[WITHIN_HOST_SENDS] += (double)add_load(engine, &load);
        sums[TIMED_RANKS] += plan_is_timed(&engine->plan);
        engine->most_transfers =
            MAX_OF(engine->most_transfers, (int64_t)engine->plan.operations.count);
    }
    sums[SWEPT] = (double)load.swept_sends;
    sums[FIXED] = (double)load.fixed_sends;
    sums[FIXED_BYTES] = (double)load.fixed_send_bytes;
    MPI_Allreduce(MPI_IN_PLACE, sums, SUMS, MPI_DOUBLE, MPI_SUM, engine->job->control);
    for (int i = 0; i < SUMS; i++)
        sums[i] /= MAX_OF(engine_rounds(engine), 1);
}

bool survey_work(Engine *engine, Error *error)
{
    double sums[SUMS] = {0};
    count_messages(engine, sums);
    if (sums[SWEPT] + sums[FIXED] == 0)
        return refuse(error,
                      "--only, --ranks-per-host and --one-pair leave no messages in this job");

    /* nccl-tests' rates assume that the whole buffer travels. */
    const Filter *filter = engine->filter;
    bool whole = filter->only == ONLY_ALL && filter->ranks_per_host == 0 && !filter->one_pair;
    const Benchmark *benchmark = engine->benchmark;
    double rows = (benchmark->by_pair ? sums[TIMED_RANKS] : 1) * (benchmark->round_trip ? 2 : 1);
    engine->traced_messages = (int64_t)(sums[SWEPT] + sums[FIXED]);
    engine->run->work = engine->work = (Workload){
        .swept_messages = sums[SWEPT] / rows,
        .fixed_messages = sums[FIXED] / rows,
        .fixed_bytes = sums[FIXED_BYTES] / rows,
        .within_host_messages = sums[WITHIN_HOST_SENDS] / rows,
        .size_divisor = engine->pattern->size_divisor,
        .buffer_parts = whole ? engine->pattern->buffer_parts * engine->pattern->messages : 0,
        .bus_factor = engine->pattern->bus_factor,
        .round_trip = benchmark->round_trip,
        .by_pair = benchmark->by_pair,
    };
    engine_plan(engine, 0);
    add_load(engine, &engine->own);
    describe_pattern(engine);
    return true;
}

static void take_rank_info(void *records, size_t count, void *context)
{
    Run *run = context;
    for (size_t i = 0; i < count; i++)
        array_push(run->rank_info, ((const RankInfo *)records)[i]);
}

void survey_ranks(Engine *engine)
{
    const ClockFit *fit = &engine->clock.fit;
    ClockReport *report = &engine->run->clock;
    engine->own.clock_offset_ns = -fit->latest.offset_ns;
    engine->own.clock_drift_ppm = 0 - fit->drift * 1e6;
    report->clocks = engine->clock.clocks;
    MPI_Reduce(&fit->bound_ns, &report->error_bound_ns, 1, MPI_INT64_T, MPI_MAX, 0,
               engine->job->control);
    engine->run->rank_info.count = 0;
    job_funnel(engine->job, &engine->own, 1, sizeof engine->own, take_rank_info, engine->run);
}
