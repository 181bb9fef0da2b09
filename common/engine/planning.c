/* From a series and a round to this rank's plan. */
#include "engine/internal.h"

/* A trial may take as long as its bytes need at 50 MB/s a host before it counts as a hang. */
#define SLOWEST_NS_PER_BYTE 20

int engine_rounds(const Engine *engine)
{
    return engine->series->pair || engine->series->filter.one_pair ? 1 : engine->pattern->rounds;
}

static void build_filtered(Engine *engine, int round)
{
    int rank = engine->job->rank;
    plan_reset(&engine->plan);
    engine->benchmark->build(engine->pattern, rank, round, &engine->plan);
    plan_filter(&engine->plan, &engine->series->filter, engine->pattern->layout, rank);
}

void engine_select(Engine *engine, const Series *series)
{
    engine->series = series;
    engine->planned_round = -1;
    if (!series->filter.one_pair)
        return;
    build_filtered(engine, 0);
    engine->volume = plan_pair_volume(&engine->plan, engine->pattern->layout, engine->job->rank);
    MPI_Allreduce(MPI_IN_PLACE, &engine->volume, sizeof(PairVolume) / sizeof(int64_t), MPI_INT64_T,
                  MPI_SUM, engine->job->control);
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
        plan_concentrate(plan, &engine->volume, engine->pattern->layout, rank);
    } else {
        build_filtered(engine, round);
    }
}

void engine_allow_time_for(Engine *engine, double host_bytes)
{
    const double a_week_ns = 6e14;
    state_set(engine->state->extra_time_ns,
              (int64_t)MIN_OF(host_bytes * SLOWEST_NS_PER_BYTE, a_week_ns));
}

bool engine_prepare(Engine *engine, int round, int64_t bytes, Error *error)
{
    state_set(engine->state->bytes, bytes);
    state_enter(engine->state, PHASE_CHECKING);
    engine_allow_time_for(engine, workload_bytes(&engine->work, bytes) /
                                      (engine->work.by_pair ? 1 : engine->job->layout.hosts));
    engine_plan(engine, round);
    return exchange_prepare(&engine->exchange, &engine->plan,
                            workload_message_bytes(&engine->work, bytes),
                            engine->series->filter.in_flight, error);
}
