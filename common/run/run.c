#include "run/run.h"

#include "store/table.h"

StallRule stall_rule_override(StallRule rule, StallRule changes)
{
    return (StallRule){changes.factor < 0 ? rule.factor : changes.factor,
                       changes.floor_ns < 0 ? rule.floor_ns : changes.floor_ns};
}

Run run_create(void)
{
    Run run = {.stall_rule = DEFAULT_STALL_RULE, .work = {.size_divisor = 1}};
    texts_intern(&run.experiments, "-");
    return run;
}

void run_free(Run *run)
{
    char *texts[] = {run->path,    run->benchmark, run->version,       run->label,
                     run->started, run->command,   run->rerun,         run->pattern,
                     run->memory,  run->ucx_lanes, run->counters_path, run->messages_path};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    texts_free(&run->hosts);
    texts_free(&run->notes);
    texts_free(&run->experiments);
    settings_free(&run->options);
    settings_free(&run->libraries);
    settings_free(&run->environment);
    settings_free(&run->experiment_options);
    array_free(run->skipped_sizes);
    array_free(run->rank_info);
    array_free(run->trials);
    array_free(run->logged);
}

void runs_free(Runs *runs)
{
    array_each (Run, run, *runs)
        run_free(run);
    array_free(*runs);
}

static Setting *settings_find(const Settings *settings, const char *name)
{
    array_each (Setting, setting, *settings)
        if (text_equal(setting->name, name))
            return setting;
    return NULL;
}

void settings_set(Settings *settings, const char *name, const char *value)
{
    char *copy = text_copy(value);
    Setting *setting = settings_find(settings, name);
    if (setting) {
        free(setting->value);
        setting->value = copy;
    } else {
        array_push(*settings, (Setting){text_copy(name), copy});
    }
}

const char *settings_get(const Settings *settings, const char *name)
{
    const Setting *setting = settings_find(settings, name);
    return setting ? setting->value : NULL;
}

void settings_free(Settings *settings)
{
    array_each (Setting, setting, *settings) {
        free(setting->name);
        free(setting->value);
    }
    array_free(*settings);
}

int run_find_experiment(const Run *run, const char *name)
{
    for (size_t i = 0; i < run->experiments.count; i++)
        if (text_equal(run->experiments.items[i], name))
            return (int)i;
    return -1;
}

const char *run_title(const Run *run)
{
    return run->label ? run->label : run->benchmark;
}

typedef struct {
    const Run *run;
    void (*visit_interval)(const CounterInterval *, void *);
    void (*visit_message)(const Message *, void *);
    void *context;
} Stream;

static bool check_rank(const Run *run, int rank, Error *error)
{
    return (rank >= 0 && rank < run->ranks) || refuse(error, "the run has no rank %d", rank);
}

static bool pass_interval(const void *record, void *context, Error *error)
{
    const Stream *stream = context;
    const CounterInterval *interval = record;
    if (!check_rank(stream->run, interval->rank, error))
        return false;
    stream->visit_interval(interval, stream->context);
    return true;
}

static bool pass_message(const void *record, void *context, Error *error)
{
    const Stream *stream = context;
    Message message = *(const Message *)record;
    if (!check_rank(stream->run, message.source, error) ||
        !check_rank(stream->run, message.destination, error))
        return false;
    if (message.due_ns == UNAVAILABLE)
        message.due_ns = message.send_posted_ns;
    if (message.send_waiting_ns == UNAVAILABLE)
        message.send_waiting_ns = message.send_returned_ns;
    if (message.recv_waiting_ns == UNAVAILABLE)
        message.recv_waiting_ns = message.recv_posted_ns;
    if (message.payload_bytes == UNAVAILABLE)
        message.payload_bytes = message.bytes;
    stream->visit_message(&message, stream->context);
    return true;
}

static bool stream_table(const char *path, const Schema *schema, RecordVisitor *pass,
                         Stream *stream, Error *error)
{
    /* A killed job may have traced an experiment that has no trial on record. */
    Texts experiments = {0};
    array_each (char *, name, stream->run->experiments)
        array_push(experiments, text_copy(*name));
    bool cut_short = false;
    bool ok = !path || table_read(path, schema, &experiments, pass, stream, &cut_short, error);
    texts_free(&experiments);
    return ok;
}

bool run_each_interval(const Run *run, void (*visit)(const CounterInterval *, void *context),
                       void *context, Error *error)
{
    Stream stream = {.run = run, .visit_interval = visit, .context = context};
    return stream_table(run->counters_path, &counter_schema, pass_interval, &stream, error);
}

bool run_each_message(const Run *run, void (*visit)(const Message *, void *context), void *context,
                      Error *error)
{
    Stream stream = {.run = run, .visit_message = visit, .context = context};
    return stream_table(run->messages_path, &message_schema, pass_message, &stream, error);
}
