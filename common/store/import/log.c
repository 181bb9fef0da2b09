#include "store/import/log.h"

#include <string.h>

#include "base/files.h"
#include "base/units.h"
#include "store/import/importer.h"

#define IMPORTERS(X)                                                                               \
    X(osu)                                                                                         \
    X(nccl)

#define DECLARE(name) extern const Importer name##_importer;
#define ADDRESS(name) &name##_importer,

IMPORTERS(DECLARE)

static const Importer *const importers[] = {IMPORTERS(ADDRESS)};

#define BLANKS " \t"

bool log_suggest_inputs(Error *error)
{
    char *text = text_format(
        "%s; give a saved run's folder, a folder of runs made with -o, or a log", error->message);
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        text_append(&text, "%s of %s", i ? " or" : "", importers[i]->accepts);
    error_set(error, STATUS_BAD_INPUT, "%s", text);
    free(text);
    return false;
}

/* A log pasted from a web page has no-break spaces, and one from a terminal has colour codes. */
static void blank_decorations(char *text)
{
    for (char *space = text; (space = strstr(space, "\xc2\xa0"));)
        space[0] = space[1] = ' ';
    for (char *code = text; (code = strstr(code, "\x1b["));) {
        size_t length = 2 + strspn(code + 2, "0123456789;");
        memset(code, ' ', length + (code[length] == 'm'));
    }
}

/* Steps over what `mpirun --tag-output`, `srun --label` or a quoting mail puts before a line. */
static char *skip_tag(char *text)
{
    static const char tag_end[] = "<stdout>:";
    text += strspn(text, "> \t");
    char *tag = *text == '[' ? strstr(text, tag_end) : NULL;
    if (tag)
        return tag + strlen(tag_end);
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && text_starts_with(text + digits, ": ") ? text + digits + 1 : text;
}

static void read_line(Log *log, const Lines *lines)
{
    blank_decorations(lines->line);
    char *text = text_trim(skip_tag(lines->line));
    LogLine line = {.number = lines->number,
                    .ended = lines->ended,
                    .text = text + strspn(text, "#" BLANKS),
                    .comment = *text == '#'};
    char *copy = text_copy(line.text), *rest;
    for (char *word = strtok_r(copy, BLANKS, &rest); word && line.count < MAX_LOG_WORDS;
         word = strtok_r(NULL, BLANKS, &rest))
        line.words[line.count++] = word;
    for (size_t i = 0; line.count > 0 && i < COUNT_OF(importers); i++)
        importers[i]->read(log, &line);
    free(copy);
}

static bool check_limits(const Log *log, size_t tables, Error *error)
{
    if (log->table.rows.count > MAX_SIZES)
        return refuse(error, "a table has at most %d rows", MAX_SIZES);
    if (log->table.run.hosts.count > MAX_LOG_HOSTS)
        return refuse(error, "a table has at most %d hosts", MAX_LOG_HOSTS);
    return tables < MAX_LOG_TABLES || refuse(error, "a log has at most %d tables", MAX_LOG_TABLES);
}

static bool explain_absence(const Log *log, Error *error)
{
    if (log->empty_tables > 0)
        error_set(error, STATUS_BAD_INPUT, "%s has a table's heading but no row that can be read",
                  log->path);
    else if (log->foreign)
        error_set(error, STATUS_BAD_INPUT, "%s is from %s", log->path, log->foreign);
    else
        error_set(error, STATUS_BAD_INPUT, "%s holds no results", log->path);
    return log_suggest_inputs(error);
}

static void tell_omissions(const Log *log)
{
    if (log->empty_tables > 0)
        warn_user("%s: passing over %s with no row that can be read", log->path,
                  format_count((int64_t)log->empty_tables, "table").text);
    if (log->foreign_tables > 0)
        warn_user("%s: passing over %s of %s", log->path,
                  format_count((int64_t)log->foreign_tables, "table").text, log->foreign);
}

bool log_read(const char *path, Runs *runs, Error *error)
{
    Lines lines;
    if (!lines_open(&lines, path, error))
        return false;
    Log log = {.path = path, .runs = runs};
    size_t before = runs->count;
    bool ok = true;
    while (ok && lines_next(&lines, error)) {
        read_line(&log, &lines);
        ok = check_limits(&log, runs->count - before, error) || lines_blame(&lines, error);
    }
    log_end_table(&log);
    lines_close(&lines);

    if (lines.failed && runs->count == before)
        return log_suggest_inputs(error);
    if (!ok || lines.failed)
        return false;
    if (runs->count == before)
        return explain_absence(&log, error);
    tell_omissions(&log);
    return true;
}
