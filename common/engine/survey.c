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

enum { SWEPT, FIXED, FIXED_BYTES, WITHIN_HOST_SENDS, PAIRS, SUMS };

static void count_operation(Engine *engine, const Operation *operation, double sums[SUMS])
{
    const Job *job = engine->job;
    RankInfo *own = &engine->own;
    bool swept = operation->bytes == SWEPT_SIZE;
    int64_t count = operation->kind == OP_ALL_GATHER ? job->ranks - 1 : 1;
    if (operation->kind != OP_SEND) {
        *(swept ? &own->swept_receives : &own->fixed_receives) += count;
        own->fixed_receive_bytes += swept ? 0 : operation->bytes;
    }
    if (operation->kind == OP_RECEIVE)
        return;
    *(swept ? &own->swept_sends : &own->fixed_sends) += count;
    own->fixed_send_bytes += swept ? 0 : operation->bytes;
    sums[swept ? SWEPT : FIXED] += (double)count;
    sums[FIXED_BYTES] += swept ? 0 : (double)operation->bytes;
    sums[WITHIN_HOST_SENDS] += operation->peer == NO_RANK ? job->host_ranks > 1
                                                          : job->layout.host_of[operation->peer] ==
                                                                job->layout.host_of[job->rank];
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

    int64_t most[EXTREMES] = {count, remote, -count, -remote,
                              (int64_t)engine->plan.operations.count};
    MPI_Allreduce(MPI_IN_PLACE, most, EXTREMES, MPI_INT64_T, MPI_MAX, engine->job->control);
    engine->most_transfers = MAX_OF(most[TRANSFERS], 1);

    char **text = &engine->run->pattern;
    text_append(text, "%s", engine->pattern->description.text);
    if (engine->benchmark->tells_split)
        text_append(text, "%s%s neighbor%s a rank, %s of them on other hosts", **text ? ": " : "",
                    format_span(-most[FEWEST_PEERS], most[PEERS]).text, most[PEERS] == 1 ? "" : "s",
                    format_span(-most[FEWEST_REMOTE_PEERS], most[REMOTE_PEERS]).text);
}

/* Rounds differ in who sends but, filters aside, not in how much, so one stands for all. */
static bool count_messages(Engine *engine, int round, double sums[SUMS])
{
    engine_plan(engine, round);
    array_each (const Operation, operation, engine->plan.operations)
        if (!operation->acknowledgement)
            count_operation(engine, operation, sums);
    sums[PAIRS] = plan_is_timed(&engine->plan);
    MPI_Allreduce(MPI_IN_PLACE, sums, SUMS, MPI_DOUBLE, MPI_SUM, engine->job->control);
    return sums[SWEPT] + sums[FIXED] > 0;
}

bool survey_work(Engine *engine, Error *error)
{
    double sums[SUMS] = {0};
    for (int round = 0; !count_messages(engine, round, sums); round++)
        if (round + 1 == engine_rounds(engine))
            return refuse(error, "--only and --ranks-per-host leave no messages in this job");

    const Benchmark *benchmark = engine->benchmark;
    double rows = (benchmark->by_pair ? sums[PAIRS] : 1) * (benchmark->round_trip ? 2 : 1);
    engine->traced_messages = (int64_t)(sums[SWEPT] + sums[FIXED]);
    engine->run->work = engine->work = (Workload){
        .swept_messages = sums[SWEPT] / rows,
        .fixed_messages = sums[FIXED] / rows,
        .fixed_bytes = sums[FIXED_BYTES] / rows,
        .within_host_messages = sums[WITHIN_HOST_SENDS] / rows,
        .size_divisor = engine->pattern->size_divisor,
        .buffer_parts = engine->pattern->buffer_parts * engine->pattern->messages,
        .bus_factor = engine->pattern->bus_factor,
        .round_trip = benchmark->round_trip,
        .by_pair = benchmark->by_pair,
    };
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
