/* Sizes that the user did not ask for, measured so that the stall rule has a base for those that
 * are. */
#include "analysis/sizes.h"
#include "experiments/study.h"

static bool take_references(const Study *study, const int64_t *sizes, size_t count, Error *error)
{
    Series series = {
        .experiment = EXPERIMENT_REFERENCE,
        .sizes = sizes,
        .size_count = count,
        .filter = study->spec->filter,
        .trials = 5,
        .passes = 1,
    };
    /* A graph that gives every message its size runs the same at any. */
    return count == 0 || study->run->work.swept_messages == 0 ||
           run_experiment(study, series, error);
}

bool take_tiny_reference(const Study *study, Error *error)
{
    int64_t tiny = study->run->work.size_divisor;
    return take_references(study, &tiny, study->spec->sizes.items[0] > tiny, error);
}

static Integers choose_near_references(const Run *run)
{
    enum { MOST_REFERENCES = 8 };
    Integers references = {0};
    SizeSummaries sizes = sizes_summarize(run);
    array_each (const SizeSummary, size, sizes) {
        int64_t below = size == sizes.items ? run->work.size_divisor : size[-1].bytes;
        if (size->stalls > 0 ||
            workload_whole_ns(&run->work, size->min_ns) <= (double)run->stall_rule.floor_ns)
            continue;
        for (int64_t bytes = size->bytes / 4; bytes > below && bytes >= size->bytes / 16;
             bytes /= 4)
            if (references.count < MOST_REFERENCES)
                array_push(references, bytes);
    }
    array_free(sizes);
    integers_make_set(&references);
    return references;
}

bool take_near_references(const Study *study, Error *error)
{
    launch_pause(study->launch);
    Integers sizes = study_leads(study) ? choose_near_references(study->run) : (Integers){0};
    job_broadcast_integers(study->job, &sizes);
    bool ok = take_references(study, sizes.items, sizes.count, error);
    array_free(sizes);
    return ok;
}
