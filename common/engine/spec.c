#include "engine/spec.h"

Spec spec_create(const Benchmark *benchmark)
{
    return (Spec){
        .benchmark = benchmark,
        .pattern = benchmark ? pattern_create(benchmark) : (Pattern){0},
        .headroom = AUTOMATIC,
        .trials = AUTOMATIC,
        .warmup = AUTOMATIC,
        .passes = AUTOMATIC,
        .seed = AUTOMATIC,
    };
}

void spec_free(Spec *spec)
{
    array_free(spec->sizes);
    pattern_free(&spec->pattern);
}

const char *spec_limit(const Spec *spec, Need need)
{
    const char *limit = spec->transport->cannot[need];
    if (limit || !spec->method)
        return limit;
    if (need == NEED_TRACING && !spec->method->run_traced)
        return "this --method cannot give --per-message times";
    return spec->method->cannot[need];
}

static bool check_limits(const Spec *spec, bool two_way_steps, Error *error)
{
    const bool needs[NEEDS] = {
        [NEED_LIBRARY] = true,
        [NEED_TRACING] = spec->per_message,
        [NEED_HOST_MEMORY] =
            spec->stage || !lives_on_gpu(spec->buffer[0]) || !lives_on_gpu(spec->buffer[1]),
        [NEED_PACING] = spec->filter.in_flight > 0,
        [NEED_COLLECTIVES] = spec->benchmark->collective,
        [NEED_TWO_WAY_STEPS] = two_way_steps,
    };
    for (Need need = 0; need < NEEDS; need++)
        if (needs[need] && spec_limit(spec, need))
            return refuse(error, "%s", spec_limit(spec, need));
    return !spec->method || spec->transport->has_methods ||
           refuse(error,
                  "--method chooses among MPI's calls; leave it out, or use --transport mpi");
}

bool spec_check(const Spec *spec, bool two_way_steps, Error *error)
{
    const Benchmark *benchmark = spec->benchmark;
    const Filter *filter = &spec->filter;
    if (spec->stage && !lives_on_gpu(spec->buffer[0]) && !lives_on_gpu(spec->buffer[1]))
        return refuse(error, "--stage copies GPU buffers; add --buffer device");
    if (filter->one_pair && benchmark->round_trip)
        return refuse(error, "--one-pair does not apply to a ping-pong; run %s on two ranks",
                      benchmark->name);
    if (!check_limits(spec, two_way_steps, error))
        return false;
    bool singles_out = spec->per_message || filter->in_flight || !filter_keeps_all(filter);
    return !(benchmark->collective && singles_out) ||
           refuse(error,
                  "%s hides its messages inside the library, so they cannot be timed, chosen "
                  "or paced one by one; all_to_all and ring show theirs",
                  benchmark->name);
}
