#include "cli/commands.h"
#include "report/text/results.h"
#include "report/text/terminal.h"

static void print_tables(const Options *options, const Analysis *analyses, size_t count,
                         bool several)
{
    for (size_t i = 0; i < count; i++) {
        if (several)
            print_folded(stdout, i ? "\n== " : "== ", analyses[i].run->path);
        print_table(stdout, &analyses[i]);
        if (options->placement)
            print_placement(stdout, analyses[i].run);
    }
}

ExitStatus apply_gates(const Options *options, const Analysis *analyses, size_t count)
{
    int64_t stalls = 0, findings = 0;
    for (size_t i = 0; i < count; i++) {
        stalls += analyses[i].stalls;
        findings += (int64_t)analyses[i].findings.count;
    }
    fflush(stdout);
    if ((options->gates & GATE_STALL) && stalls > 0)
        warn_user("--fail-on stall: %s", format_count(stalls, "stall").text);
    else if ((options->gates & GATE_FINDING) && findings > 0)
        warn_user("--fail-on finding: %s", format_count(findings, "finding").text);
    else
        return STATUS_DONE;
    return STATUS_GATE_TRIPPED;
}

ExitStatus present_results(const Options *options, const Analysis *analyses, size_t count,
                           bool several)
{
    Error error;
    for (size_t i = 0; options->format == FORMAT_OSU && i < count; i++)
        if (!check_osu_layout(analyses[i].run->benchmark, &error))
            return error_print(&error);

    if (options->format == FORMAT_JSON)
        print_json(stdout, analyses, count, several);
    else if (options->format == FORMAT_CSV)
        print_csv(stdout, analyses, count);
    else if (options->format == FORMAT_TABLE)
        print_tables(options, analyses, count, several);
    else
        for (size_t i = 0; i < count; i++)
            print_osu(stdout, &analyses[i]);
    return apply_gates(options, analyses, count);
}

ExitStatus run_report(const Options *options)
{
    RunSet set;
    Error error;
    ExitStatus status = run_set_read(options->paths[0], options->stall_rule, &set, &error)
                            ? present_results(options, set.analyses, set.runs.count, set.several)
                            : error_print(&error);
    run_set_free(&set);
    return status;
}
