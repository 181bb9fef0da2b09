#include "engine/tally.h"

Tally tally_own(const TrialSpan *spans, int index, int rank, bool back_to_back)
{
    const TrialSpan *span = &spans[index];
    return (Tally){
        .needed_ns = span->end_ns - (back_to_back ? spans : span)->start_ns,
        .end_ns = span->end_ns,
        .rank = rank,
        .total_ns = span->end_ns - span->start_ns,
        .timers = 1,
    };
}

Tally tally_merge(Tally first, Tally second)
{
    bool first_is_slower = first.needed_ns > second.needed_ns ||
                           (first.needed_ns == second.needed_ns && first.rank < second.rank);
    Tally both = first_is_slower ? first : second;
    both.total_ns = first.total_ns + second.total_ns;
    both.timers = first.timers + second.timers;
    return both;
}

Trial tally_to_trial(const Batch *batch, const Tally *tallies, int index, bool back_to_back,
                     bool round_trip)
{
    const Tally *tally = &tallies[index];
    int64_t time_ns = tally->needed_ns - (back_to_back && index > 0 ? tally[-1].needed_ns : 0);
    int64_t mean_ns = tally->timers > 1 ? tally->total_ns / tally->timers : tally->total_ns;
    return (Trial){
        .bytes = batch->bytes,
        .time_ns = round_trip ? time_ns / 2 : time_ns,
        .mean_ns = round_trip ? mean_ns / 2 : mean_ns,
        .start_ns = tally->end_ns - time_ns,
        .end_ns = tally->end_ns,
        .trial = batch->first_trial + index,
        .slowest_rank = (int)tally->rank,
        .pass = batch->pass,
        .root = batch->root,
        .pair = batch->pair,
        .experiment = batch->experiment,
        .warmup = batch->warmup,
    };
}
