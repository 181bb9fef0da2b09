#include "analysis/analysis.h"

#include "analysis/diagnosis.h"
#include "store/run_reader.h"

bool analyze(const Run *run, Analysis *analysis, Error *error)
{
    *analysis = (Analysis){.run = run, .sizes = sizes_summarize(run)};
    for (size_t i = 0; !run->log_of && i < analysis->sizes.count; i++) {
        analysis->trials += (int64_t)analysis->sizes.items[i].trials;
        analysis->stalls += (int64_t)analysis->sizes.items[i].stalls;
    }
    analysis->stalls_follow = size_or_time(run, &analysis->sizes);
    analysis->pairs = pairs_summarize(run);
    analysis->isolation = isolation_summarize(run, &analysis->sizes);
    return diagnose(run, &analysis->sizes, &analysis->pairs, &analysis->findings, error) &&
           messages_summarize(run, &analysis->sizes, &analysis->messages, error);
}

void analysis_free(Analysis *analysis)
{
    array_free(analysis->sizes);
    array_free(analysis->pairs);
    findings_free(&analysis->findings);
    isolation_free(&analysis->isolation);
    message_summary_free(analysis->messages);
}

bool run_set_read(const char *path, StallRule rule, RunSet *set, Error *error)
{
    *set = (RunSet){.path = path};
    bool ok = runs_read(path, &set->runs, &set->several, error);
    set->analyses = allocate(set->runs.count, sizeof *set->analyses);
    for (size_t i = 0; ok && i < set->runs.count; i++) {
        Run *run = &set->runs.items[i];
        run->stall_rule = stall_rule_override(run->stall_rule, rule);
        ok = analyze(run, &set->analyses[i], error);
    }
    return ok;
}

void run_set_free(RunSet *set)
{
    for (size_t i = 0; i < set->runs.count; i++)
        analysis_free(&set->analyses[i]);
    free(set->analyses);
    runs_free(&set->runs);
}
