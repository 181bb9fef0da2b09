/* From a series and a round to this rank's plan. */
#include <string.h>

#include "engine/internal.h"

int engine_rounds(const Engine *engine)
{
    return (int)engine->rounds.count;
}

static void build_filtered(Engine *engine, int64_t round)
{
    int rank = engine->job->rank;
    plan_reset(&engine->plan);
    engine->benchmark->build(engine->pattern, rank, (int)round, &engine->plan);
    plan_filter(&engine->plan, &engine->series->filter, engine->pattern->layout, rank);
}

static void find_rounds(Engine *engine)
{
    const Series *series = engine->series;
    int count = series->pair ? 1 : engine->pattern->rounds;
    int *busy = allocate(count, sizeof *busy);
    bool filtered = series->filter.only != ONLY_ALL || series->filter.ranks_per_host > 0;
    for (int round = 0; filtered && round < count; round++) {
        build_filtered(engine, round);
        busy[round] = engine->plan.operations.count > 0;
    }
    if (filtered)
        MPI_Allreduce(MPI_IN_PLACE, busy, count, MPI_INT, MPI_LOR, engine->job->control);
    engine->rounds.count = 0;
    for (int round = 0; round < count; round++)
        if (busy[round] || !filtered)
            array_push(engine->rounds, round);
    free(busy);
}

static int find_busiest_host(const Engine *engine)
{
    const Job *job = engine->job;
    int crossings_and_host[] = {0, job->layout.host_of[job->rank]};
    array_each (const Operation, operation, engine->plan.operations)
        crossings_and_host[0] += job->layout.host_of[operation->peer] != crossings_and_host[1];
    MPI_Allreduce(MPI_IN_PLACE, crossings_and_host, 1, MPI_INT, MPI_SUM, job->host);
    MPI_Allreduce(MPI_IN_PLACE, crossings_and_host, 1, MPI_2INT, MPI_MAXLOC, job->control);
    return crossings_and_host[1];
}

void engine_select(Engine *engine, const Series *series)
{
    engine->series = series;
    engine->planned_round = -1;
    find_rounds(engine);
    if (!series->filter.one_pair || engine->rounds.count == 0)
        return;
    engine->rounds.count = 1;
    build_filtered(engine, engine->rounds.items[0]);
    engine->pair_host = find_busiest_host(engine);
    engine->volume = plan_pair_volume(&engine->plan, engine->pattern->layout, engine->pair_host,
                                      engine->job->rank);
    MPI_Allreduce(MPI_IN_PLACE, &engine->volume, sizeof(PairVolume) / sizeof(int64_t), MPI_INT64_T,
                  MPI_SUM, engine->job->control);
    if (memcmp(&engine->volume, &(PairVolume){0}, sizeof(PairVolume)) == 0)
        engine->rounds.count = 0;
}

void engine_plan(Engine *engine, int round)
{
    const Series *series = engine->series;
    Plan *plan = &engine->plan;
    int rank = engine->job->rank;
    if (round == engine->planned_round)
        return;
    engine->planned_round = round;
    engine->plan_is_new = true;
    if (series->pair) {
        plan_reset(plan);
        plan->pair = *series->pair;
        plan_ping_pong(plan, plan->pair, rank, engine->pattern->messages);
    } else if (series->filter.one_pair) {
        plan_concentrate(plan, &engine->volume, engine->pattern->layout, engine->pair_host, rank);
    } else {
        build_filtered(engine, engine->rounds.items[round]);
    }
}

/* The watchdog sees only whole trials, so it allows for their bytes at 50 MB/s within a host and at
 * 5 MB/s between hosts. A root's host carries all of them, and any other at least its share. */
void engine_allow_time_for(Engine *engine, int64_t bytes)
{
    const double a_week_ns = 6e14;
    int hosts = engine->job->layout.hosts;
    bool spread = engine->plan.root == NO_RANK && !engine->work.by_pair;
    double host_bytes = workload_bytes(&engine->work, bytes) / (spread ? MAX_OF(hosts / 2, 1) : 1);
    state_set(engine->state->extra_time_ns,
              (int64_t)MIN_OF(host_bytes * (hosts > 1 ? 200 : 20), a_week_ns));
}

bool engine_prepare(Engine *engine, int round, int64_t bytes, Error *error)
{
    state_set(engine->state->bytes, bytes);
    state_enter(engine->state, PHASE_CHECKING);
    engine_plan(engine, round);
    engine_allow_time_for(engine, bytes);
    return exchange_prepare(&engine->exchange, &engine->plan,
                            workload_message_bytes(&engine->work, bytes),
                            engine->series->filter.in_flight, error);
}
