#include "run/run.h"

#include <time.h>
#include <unistd.h>

#include "base/version.h"

StallRule stall_rule_override(StallRule rule, StallRule changes)
{
    return (StallRule){changes.factor < 0 ? rule.factor : changes.factor,
                       changes.floor_ns < 0 ? rule.floor_ns : changes.floor_ns};
}

Run run_create(void)
{
    Run run = {.stall_rule = DEFAULT_STALL_RULE, .work = {.size_divisor = 1, .part_multiple = 1}};
    texts_intern(&run.experiments, "-");
    return run;
}

void run_begin(Run *run, const char *benchmark, const char *command, const char *rerun,
               const char *label)
{
    char started[32];
    struct tm utc;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    run->started = text_copy(started);
    run->version = text_copy(P2PBENCH_VERSION);
    run->benchmark = text_copy(benchmark);
    run->label = label ? text_as_utf8(label) : NULL;
    run->command = text_copy(command);
    run->rerun = text_copy(rerun);
}

void host_info_free(HostInfo *info)
{
    settings_free(&info->settings);
    settings_free(&info->facts);
}

void run_free(Run *run)
{
    char *texts[] = {run->path,         run->benchmark, run->version,       run->label,
                     run->started,      run->command,   run->rerun,         run->pattern,
                     run->memory,       run->ucx_lanes, run->tcp_interface, run->counters_path,
                     run->messages_path};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    free(run->connections_path);
    texts_free(&run->hosts);
    texts_free(&run->notes);
    texts_free(&run->experiments);
    settings_free(&run->options);
    settings_free(&run->libraries);
    settings_free(&run->environment);
    settings_free(&run->health_baseline);
    settings_free(&run->health_switches);
    array_free(run->tables);
    array_free(run->hang_clues);
    free(run->job_id);
    free(run->failure);
    settings_free(&run->experiment_options);
    array_free(run->skipped_sizes);
    array_free(run->grouped_sizes);
    array_free(run->rank_info);
    array_each (HostInfo, info, run->host_info)
        host_info_free(info);
    array_free(run->host_info);
    trial_log_free(&run->trials);
    array_free(run->watch.folds);
    texts_free(&run->recording.names);
    array_free(run->recording.calls);
    array_free(run->recording.flows);
    array_free(run->recording.functions);
    array_free(run->recording.sites);
    array_free(run->recording.pending);
    array_free(run->log.sizes);
    array_each (const int64_t, descriptor, run->temporary_files)
        close((int)*descriptor);
    array_free(run->temporary_files);
}

void runs_free(Runs *runs)
{
    array_each (Run, run, *runs)
        run_free(run);
    array_free(*runs);
}

const char *run_host_fact(const Run *run, int host, const char *name)
{
    return (size_t)host < run->host_info.count
               ? settings_get(&run->host_info.items[host].facts, name)
               : NULL;
}

Texts run_host_list(const Run *run, int host, const char *name)
{
    return text_split(run_host_fact(run, host, name), ", ");
}

int run_find_experiment(const Run *run, const char *name)
{
    for (size_t i = 0; i < run->experiments.count; i++)
        if (text_equal(run->experiments.items[i], name))
            return (int)i;
    return -1;
}

int run_option_count(const Run *run, const char *name, int otherwise)
{
    const char *text = settings_get(&run->options, name);
    int64_t count;
    return text && parse_integer(text, &count) && count >= 0 && count <= INT32_MAX ? (int)count
                                                                                   : otherwise;
}

bool option_is_about_sampling(const char *name)
{
    static const char *const names[] = {"sizes", "trials",   "warmup", "passes",
                                        "order", "duration", NULL};
    return text_position(names, name) >= 0;
}

const char *run_flaw(const Run *run)
{
    return run->log.wrong_data  ? "failed validation"
           : run->hung          ? "hung or crashed"
           : !run->complete     ? "is incomplete"
           : run->watch.stopped ? "was ended early by a signal"
                                : NULL;
}

bool run_sends_bursts(const Run *run)
{
    array_each (const RankInfo, info, run->rank_info)
        if (info->swept_sends + info->fixed_sends > 1)
            return true;
    return false;
}

const char *run_title(const Run *run)
{
    return run->label ? run->label : run->benchmark;
}

Phrase format_trial_time(const Workload *work, double time_ns)
{
    return phrase("%s%s", format_duration(workload_whole_ns(work, time_ns)).text,
                  work->round_trip ? " a round trip" : "");
}
