/* The OSU point-to-point benchmarks, versions 5 to 7, and our own --format osu. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/units.h"
#include "store/import/importer.h"

extern const Importer osu_importer;

/* Stands for the benchmark of a table that has no title, such as osu_xccl_bw prints. */
#define UNTITLED "osu"

/* The "Tail BW" columns of -z are percentiles of a rate, which a run has no place for. */
static const LogColumn figures[] = {
    {"Latency(us)", offsetof(LoggedSize, mean_ns), MICROSECOND, true},
    {"AvgLatency(us)", offsetof(LoggedSize, mean_ns), MICROSECOND, true},
    {"MinLatency(us)", offsetof(LoggedSize, min_ns), MICROSECOND, false},
    {"MaxLatency(us)", offsetof(LoggedSize, max_ns), MICROSECOND, false},
    {"P50TailLat(us)", offsetof(LoggedSize, median_ns), MICROSECOND, false},
    {"P99TailLat(us)", offsetof(LoggedSize, p99_ns), MICROSECOND, false},
    {"Bandwidth(MB/s)", offsetof(LoggedSize, bandwidth_mb_s), 1, true},
    {"Bi-Bandwidth(MB/s)", offsetof(LoggedSize, bandwidth_mb_s), 1, true},
    {"MB/s", offsetof(LoggedSize, bandwidth_mb_s), 1, true},
    {"Messages/s", offsetof(LoggedSize, messages_per_s), 1, false},
    {0},
};

typedef struct {
    const char *title; /* between the library and the version */
    const char *benchmark;
    int ranks; /* if the program runs with no other number */
    const char *variant;
} Test;

static const Test tests[] = {
    {"Latency Test", "latency", 2, NULL},
    {"Bandwidth Test", "bandwidth", 2, NULL},
    {"Bi-Directional Bandwidth Test", "bibandwidth", 2, NULL},
    {"Multi Latency Test", "latency", 0, NULL},
    {"Multiple Bandwidth / Message Rate Test", "bandwidth", 0, NULL},
    {"Latency Persistent Test", "latency", 2, "persistent"},
    {"Bandwidth Persistent Test", "bandwidth", 2, "persistent"},
    {"Bi-Directional Bandwidth Persistent Test", "bibandwidth", 2, "persistent"},
    {"Multi-threaded Latency Test", "latency", 2, "multi-threaded"},
    {"Multi-process Latency Test", "latency", 2, "multi-process"},
};

/* The library is "MPI" or "MPI-CUDA", say. "MPI_Put" and "OpenSHMEM" are not two-sided. */
static const Test *find_test(const char *library, const char *title)
{
    if (!text_equal(library, "MPI") && !text_starts_with(library, "MPI-") &&
        !strstr(library, "CCL"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (text_starts_with(title, tests[i].title))
            return &tests[i];
    return NULL;
}

/* OSU prints nothing after its last row, so only a broken row shows that a log is cut short. */
static void begin_table(Log *log, const char *benchmark)
{
    log_begin_table(log, &osu_importer, benchmark);
    log->table.run.complete = true;
}

static bool is_title(const LogLine *line)
{
    return line->count > 2 &&
           (text_equal(line->words[0], "OSU") || text_equal(line->words[0], "OSU-style")) &&
           text_position(line->words, "Test") > 0 && (line->comment || strstr(line->text, " v"));
}

static void read_title(Log *log, const LogLine *line)
{
    Phrase title = phrase("%s", line->words[2]);
    for (int i = 3; i < line->count; i++)
        title = phrase("%s %s", title.text, line->words[i]);
    const Test *test = find_test(line->words[1], title.text);
    begin_table(log, test ? test->benchmark : UNTITLED);
    log->table.foreign = test ? NULL : "an OSU benchmark that is not point-to-point";
    if (!test)
        return;

    Run *run = &log->table.run;
    const char *version = title.text + strlen(test->title);
    run->ranks = text_equal(line->words[0], "OSU") ? test->ranks : 0;
    run->version = text_starts_with(version, " v") ? text_copy(version + 2) : NULL;
    if (test->variant)
        settings_set(&run->options, "variant", test->variant);
    if (strstr(line->words[1], "CCL"))
        settings_set(&run->options, "transport", "nccl");
}

/* The table that a line above the rows belongs to. */
static LogTable *table_being_introduced(Log *log)
{
    const LogTable *table = &log->table;
    if (table->run.log_of != &osu_importer.tool || table->rows.count > 0)
        begin_table(log, UNTITLED);
    return &log->table;
}

/* Headings may be only one space apart, and have spaces within: "Latency (us)", "P50 Tail
 * Lat(us)". So words are joined by what they say. */
static bool heading_goes_on(const char *word, const char *next)
{
    static const char *const qualifiers[] = {"Avg", "Min", "Max", "Tail", "Transmit", NULL};
    return next &&
           (text_position(qualifiers, word) >= 0 || *next == '(' || text_equal(next, "Tail"));
}

static bool is_header(const LogLine *line)
{
    return line->count > 1 && strcasecmp(line->words[0], "Size") == 0 &&
           (strcasestr(line->text, "Latency") || strcasestr(line->text, "MB/s"));
}

static void read_header(LogTable *table, const LogLine *line)
{
    texts_free(&table->headings);
    char *heading = NULL;
    for (int i = 0; i < line->count && !table->foreign; i++) {
        text_append(&heading, "%s", line->words[i]);
        if (!heading_goes_on(line->words[i], line->words[i + 1])) {
            array_push(table->headings, heading);
            heading = NULL;
        }
    }
}

static void read_buffers(Run *run, char *sender, char *receiver)
{
    for (char *c = sender; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    for (char *c = receiver; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    settings_set(&run->options, "buffer",
                 text_equal(sender, receiver) ? sender : phrase("%s,%s", sender, receiver).text);
}

/* With -T all, one title covers a table for each datatype. */
static void read_datatype(Log *log, const char *datatype)
{
    if (log->table.rows.count > 0)
        log_continue_table(log);
    settings_set(&log->table.run.options, "datatype", datatype);
}

static void read_remark(Log *log, const char *text)
{
    char first[32], second[32];
    int64_t pairs;
    if (sscanf(text, "Send Buffer on %31s %*s and Receive Buffer on %31s", first, second) == 2) {
        read_buffers(&table_being_introduced(log)->run, first, second);
    } else if (sscanf(text, "[ pairs: %8s ] [ window size: %31s ]", first, second) == 2 &&
               parse_integer(first, &pairs) && pairs > 0) {
        Run *run = &table_being_introduced(log)->run;
        run->ranks = 2 * (int)pairs;
        settings_set(&run->options, "messages", second);
    } else if (sscanf(text, "Datatype: %31[^.]", first) == 1 &&
               log->table.run.log_of == &osu_importer.tool) {
        read_datatype(log, first);
    }
}

static void read_row(LogTable *table, const LogLine *line)
{
    LogRow row;
    if (!log_starts_row(line, &row))
        return;
    if ((size_t)line->count <= table->headings.count &&
        log_read_figures(table, figures, line, 0, &row)) {
        array_push(table->rows, row);
        table->wrong_data |= text_position(line->words, "Fail") >= 0;
    } else {
        log_lose_row(table, line->number);
    }
}

static void read_line(Log *log, const LogLine *line)
{
    if (is_title(line))
        read_title(log, line);
    else if (is_header(line))
        read_header(table_being_introduced(log), line);
    else if (line->comment)
        read_remark(log, line->text);
    else if (log_expects_rows(log, &osu_importer))
        read_row(&log->table, line);
}

const Importer osu_importer = {
    .tool = {"osu", "OSU"},
    .accepts = "OSU's point-to-point benchmarks",
    .read = read_line,
};
