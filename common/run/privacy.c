#include "run/privacy.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "run/public_values.h"
#include "run/variables.h"

#define NUMBERED "(withheld "

/* The values that were withheld so far. */
typedef struct {
    Texts names;
    ARRAY(Texts) values; /* for each name */
} Withheld;

bool is_withheld(const char *value)
{
    return value && (text_equal(value, WITHHELD) || text_starts_with(value, NUMBERED));
}

/* An earlier stand-in is a value like any other, and gets its old number again. */
static void withhold(Withheld *withheld, const char *name, char **value)
{
    if (text_equal(*value, NOT_SET) || (!is_withheld(*value) && value_is_public(name, *value)))
        return;
    size_t place = texts_intern(&withheld->names, name);
    if (place == withheld->values.count)
        array_push(withheld->values, (Texts){0});
    size_t number = texts_intern(&withheld->values.items[place], *value) + 1;
    free(*value);
    *value = number == 1 ? text_copy(WITHHELD) : text_format(NUMBERED "%zu)", number);
}

static void withheld_free(Withheld *withheld)
{
    array_each (Texts, values, withheld->values)
        texts_free(values);
    array_free(withheld->values);
    texts_free(&withheld->names);
}

/* A host's other settings and facts are p2pbench's own findings. */
static void withhold_variables(Withheld *withheld, Settings *settings)
{
    array_each (Setting, setting, *settings) {
        bool of_rank = text_starts_with(setting->name, FACT_RANK_PREFIX);
        const char *name = of_rank ? strrchr(setting->name, ' ') + 1 : setting->name;
        if (is_library_variable(name))
            withhold(withheld, name, &setting->value);
    }
}

void run_withhold_values(Run *run)
{
    Withheld of_rank_zero = {0}, of_hosts = {0};
    array_each (Setting, variable, run->environment)
        withhold(&of_rank_zero, variable->name, &variable->value);
    array_each (HostInfo, host, run->host_info) {
        withhold_variables(&of_hosts, &host->settings);
        withhold_variables(&of_hosts, &host->facts);
    }
    withheld_free(&of_rank_zero);
    withheld_free(&of_hosts);
}

/* Of a command whose words were quoted by text_append_word. */
static size_t first_word_length(const char *command)
{
    size_t length = 0;
    for (bool quoted = false; command[length] && (quoted || command[length] != ' '); length++) {
        if (!quoted && command[length] == '\\' && command[length + 1])
            length++;
        else
            quoted ^= command[length] == '\'';
    }
    return length;
}

void run_withhold_arguments(Run *run)
{
    if (!run_is_recording(run))
        return;
    size_t length = run->pattern ? first_word_length(run->pattern) : 0;
    if (length > 0 && run->pattern[length] == '\0')
        return;
    /* A very long command was cut short when it was saved, and then the program is not found. */
    char *program = length > 0 && run->command ? strstr(run->command, run->pattern) : NULL;
    if (run->pattern)
        run->pattern[length] = '\0';
    if (program) {
        program[length] = '\0';
    } else {
        free(run->command);
        run->command = NULL;
    }
}

static size_t length_if_word(const char *text, const char *name, size_t length)
{
    return strncasecmp(text, name, length) == 0 && !isalnum((unsigned char)text[length]) ? length
                                                                                         : 0;
}

/* The length of the longest host's name that `text` starts with, with its domain or without. */
static size_t match_host(const Texts *hosts, const char *text, size_t *host)
{
    size_t longest = 0;
    array_each (char *const, name, *hosts) {
        size_t length = length_if_word(text, *name, strlen(*name));
        if (length == 0 && !isdigit((unsigned char)**name))
            length = length_if_word(text, *name, strcspn(*name, "."));
        if (length > longest) {
            longest = length;
            *host = (size_t)(name - hosts->items);
        }
    }
    return longest;
}

static void replace_hosts(const Texts *hosts, char **text)
{
    if (!*text)
        return;
    char *replaced = text_copy("");
    const char *copied = *text;
    for (const char *c = *text; *c;) {
        size_t host = 0;
        size_t length =
            c > *text && isalnum((unsigned char)c[-1]) ? 0 : match_host(hosts, c, &host);
        if (length > 0) {
            text_append(&replaced, "%.*shost%zu", (int)(c - copied), copied, host);
            copied = c + length;
        }
        c += MAX_OF(length, 1);
    }
    text_append(&replaced, "%s", copied);
    free(*text);
    *text = replaced;
}

static void replace_hosts_in_values(const Texts *hosts, Settings *settings)
{
    array_each (Setting, setting, *settings)
        replace_hosts(hosts, &setting->value);
}

/* Programs name the communicator of a host's ranks after it. */
static void replace_hosts_in_sites(const Texts *hosts, Recording *recording)
{
    array_each (CallSite, site, recording->sites) {
        char *name = text_copy(site->communicator);
        replace_hosts(hosts, &name);
        site_name_set(site->communicator, sizeof site->communicator, name);
        free(name);
    }
}

static void drop(char **text)
{
    free(*text);
    *text = NULL;
}

void run_withhold_hosts(Run *run)
{
    const Texts *hosts = &run->hosts;
    drop(&run->label);
    drop(&run->command);
    drop(&run->job_id);
    char **texts[] = {&run->rerun, &run->pattern, &run->memory, &run->failure, &run->tcp_interface};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        replace_hosts(hosts, texts[i]);
    array_each (char *, note, run->notes)
        replace_hosts(hosts, note);
    replace_hosts_in_sites(hosts, &run->recording);
    replace_hosts_in_values(hosts, &run->options);
    replace_hosts_in_values(hosts, &run->environment);
    array_each (HostInfo, host, run->host_info) {
        replace_hosts_in_values(hosts, &host->settings);
        replace_hosts_in_values(hosts, &host->facts);
    }
    array_each (Setting, measured, run->health_baseline) {
        replace_hosts(hosts, &measured->name);
        replace_hosts(hosts, &measured->value);
    }
    array_each (Setting, leaf, run->health_switches)
        replace_hosts(hosts, &leaf->name);
    /* From the last, so that a name which repeats finds its first place, and stays a repeat. */
    for (size_t host = hosts->count; host-- > 0;) {
        size_t first = texts_intern(&run->hosts, hosts->items[host]);
        free(hosts->items[host]);
        hosts->items[host] = text_format("host%zu", first);
    }
}

/* Of "/home/a/b", "-o../a/b" and "--graph=a/b", which keep their options. A rate or a subnet is no
 * path, and "./b" tells nothing. */
static void cut_folders_off_words(char **command)
{
    if (!*command)
        return;
    Texts words = text_split_words(*command);
    drop(command);
    array_each (char *, word, words) {
        char *path = *word;
        if (text_starts_with(path, "--") && strchr(path, '='))
            path = strchr(path, '=') + 1;
        else if (path[0] == '-' && isalpha((unsigned char)path[1]))
            path += strlen("-o");
        while (strlen(path) > 1 && path[strlen(path) - 1] == '/')
            path[strlen(path) - 1] = '\0';
        bool is_here = text_starts_with(path, "./") && basename(path) == path + strlen("./");
        if (!is_here && !isdigit((unsigned char)*path))
            memmove(path, basename(path), strlen(basename(path)) + 1);
        text_append_word(command, *word);
    }
    texts_free(&words);
}

void run_withhold_folders(Run *run, bool own_name)
{
    char *name = text_copy(own_name ? "run" : basename(run->path));
    free(run->path);
    run->path = name;
    cut_folders_off_words(&run->command);
    cut_folders_off_words(&run->rerun);
    if (run_is_recording(run))
        cut_folders_off_words(&run->pattern);
    array_each (char *, note, run->notes)
        if (text_starts_with(*note, "The baseline is "))
            cut_folders_off_words(note);
}
