/* One row for each option: its name, default, bounds and help. */
#ifndef P2PBENCH_CLI_OPTION_TABLE_H
#define P2PBENCH_CLI_OPTION_TABLE_H

#include "cli/options.h"

typedef enum {
    VALUE_FLAG,     /* bool */
    VALUE_INT,      /* int */
    VALUE_INT64,    /* int64_t */
    VALUE_REAL,     /* double */
    VALUE_BYTES,    /* int64_t */
    VALUE_DURATION, /* int64_t nanoseconds; a bare number is in the unit that `argument` names */
    VALUE_TEXT,     /* const char * */
    VALUE_PATH,     /* const char * */
    VALUE_CHOICE,   /* int */
    VALUE_CHOICES,  /* int: a bit for each of a list with commas */
    VALUE_HALVES,   /* int[2]: one choice for both, or two */
    VALUE_SIZES,    /* Integers */
    VALUE_ROOT,     /* int: a rank, or ROOT_ROTATES */
} ValueType;

typedef enum {
    OPTION_OWN = 1 << 0,          /* only for the benchmarks that name it */
    OPTION_SAVED = 1 << 1,        /* saved with the run, and compared between runs */
    OPTION_NOT_REPEATED = 1 << 2, /* left out of the commands that repeat an experiment */
    OPTION_OPTIONAL = 1 << 3,     /* without "=VALUE" it means its first choice */
} OptionTrait;

typedef struct {
    const char *name;
    const char *argument; /* as help shows it; NULL for a flag, or to list the choices */
    const char *help;
    char letter;
    ValueType type;
    size_t offset;        /* in Options */
    const char *fallback; /* the default, as typed; NULL leaves the member's initial value */
    double least, most;
    const char *const *choices;
    unsigned commands, traits;
} Option;

/* Ends with a row that has no name. One name may have a row for each command. */
extern const Option option_table[];

/* With COMMAND_MEASURE and no benchmark, every benchmark's own options apply. */
bool option_applies(const Option *option, Command command, const Benchmark *benchmark);

/* Parses `text` into the option's member. The message leaves out the option's name. */
bool option_store(const Option *option, const char *text, Options *options, Error *error);

/* "a|b|c" */
Phrase option_choices(const Option *option, const char *separator);

#endif
