#include "cli/invocation.h"

#include <inttypes.h>
#include <time.h>

#include "base/version.h"
#include "cli/option_table.h"

/* In one spelling, so that equal runs compare equal. */
static char *spell_sizes(const Integers *sizes)
{
    char *text = NULL;
    const int64_t *size = sizes->items;
    for (size_t first = 0, last; first < sizes->count; first = last + 1) {
        size_t adding = first, doubling = first;
        while (adding + 1 < sizes->count &&
               size[adding + 1] - size[adding] == size[first + 1] - size[first])
            adding++;
        while (doubling + 1 < sizes->count && size[doubling + 1] == 2 * size[doubling])
            doubling++;
        last = MAX_OF(adding, doubling) >= first + 3 ? MAX_OF(adding, doubling) : first;
        text_append(&text, "%s%" PRId64, text ? "," : "", size[first]);
        if (last > first)
            text_append(&text, ":%" PRId64, size[last]);
        if (last > first && last != doubling)
            text_append(&text, ":+%" PRId64, size[first + 1] - size[first]);
    }
    return text;
}

static char *spell_value(const Option *option, const Options *options)
{
    const void *value = (const char *)options + option->offset;
    const int *number = value;
    switch (option->type) {
    case VALUE_FLAG:
        return text_copy(*(const bool *)value ? "yes" : "no");
    case VALUE_SIZES:
        return spell_sizes(value);
    case VALUE_CHOICE:
        return text_copy(option->choices[*number]);
    case VALUE_HALVES:
        return number[0] == number[1]
                   ? text_copy(option->choices[number[0]])
                   : text_format("%s,%s", option->choices[number[0]], option->choices[number[1]]);
    case VALUE_INT:
    case VALUE_ROOT:
        return *number >= 0 ? text_format("%d", *number)
                            : text_copy(*number == AUTOMATIC ? "automatic" : "rotate");
    default:
        return text_copy(*(const char *const *)value ? *(const char *const *)value : "none");
    }
}

static void add_to_rerun(const Option *option, const char *given, char **rerun)
{
    if (option->traits & OPTION_OPTIONAL)
        text_append(rerun, " --%s=%s", option->name, given);
    else
        text_append(rerun, " --%s", option->name);
    if (option->type != VALUE_FLAG && !(option->traits & OPTION_OPTIONAL))
        text_append_word(rerun, given);
}

static void record_options(const Options *options, Run *run)
{
    for (const Option *option = option_table; option->name; option++) {
        if (!option_applies(option, COMMAND_MEASURE, options->benchmark))
            continue;
        const char *given = settings_get(&options->given, option->name);
        if (given && !(option->traits & OPTION_NOT_REPEATED))
            add_to_rerun(option, given, &run->rerun);
        if (option->traits & OPTION_SAVED) {
            char *value = spell_value(option, options);
            settings_set(&run->options, option->name, value);
            free(value);
        }
    }
    if (options->graph)
        settings_set(&run->options, "graph-checksum",
                     phrase("%016" PRIx64, options->pattern.graph.totals.checksum).text);
}

void record_invocation(const Options *options, const Invocation *invocation, Run *run)
{
    char started[32];
    struct tm utc;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    run->started = text_copy(started);
    run->version = text_copy(P2PBENCH_VERSION);
    run->benchmark = text_copy(options->benchmark->name);
    run->label = options->label ? text_as_utf8(options->label) : NULL;
    run->command = text_copy(invocation->whole);
    run->rerun = text_copy(invocation->program);
    run->seed = options->engine.seed;
    run->stall_rule = stall_rule_override(DEFAULT_STALL_RULE, options->stall_rule);
    record_options(options, run);
}
