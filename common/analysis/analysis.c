#include "analysis/analysis.h"

#include "analysis/causes.h"
#include "analysis/curve.h"
#include "analysis/placement.h"
#include "store/run_reader.h"

static bool analyze_trials(const Run *run, Analysis *analysis, Error *error)
{
    array_each (const SizeSummary, size, analysis->sizes) {
        analysis->trials += (int64_t)size->trials;
        analysis->stalls += (int64_t)size->stalls;
    }
    analysis->stalls_follow = size_or_time(run, &analysis->sizes);
    analysis->pairs = pairs_summarize(run);
    analysis->isolation = isolation_summarize(run, &analysis->sizes);
    pairs_add_findings(run, &analysis->pairs, &analysis->findings);
    placement_add_findings(run, &analysis->findings);

    Evidence evidence;
    bool ok = evidence_collect(run, &analysis->sizes, &evidence, error);
    if (ok)
        causes_add_findings(run, &analysis->sizes, &analysis->pairs, &evidence,
                            &analysis->findings);
    evidence_free(&evidence);
    return ok && messages_summarize(run, &analysis->sizes, &analysis->messages, error);
}

bool analyze(const Run *run, Analysis *analysis, Error *error)
{
    *analysis = (Analysis){.run = run, .sizes = sizes_summarize(run)};
    if (run->source == SOURCE_P2PBENCH && !analyze_trials(run, analysis, error))
        return false;
    curve_add_findings(run, &analysis->sizes, &analysis->findings);
    findings_finish(&analysis->findings);
    return true;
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
