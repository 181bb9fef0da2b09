/* The command line. One table, in option_table.c, drives parsing, --help, the manual page and
 * shell completion. */
#ifndef P2PBENCH_CLI_OPTIONS_H
#define P2PBENCH_CLI_OPTIONS_H

#include "engine/config.h"
#include "plan/benchmark.h"
#include "run/run.h"

typedef enum {
    COMMAND_MEASURE = 1 << 0, /* any benchmark */
    COMMAND_REPORT = 1 << 1,
    COMMAND_PLOT = 1 << 2,
    COMMAND_COMPARE = 1 << 3,
} Command;

typedef enum { GATE_STALL = 1 << 0, GATE_FINDING = 1 << 1, GATE_REGRESSION = 1 << 2 } Gate;

typedef struct {
    Command command;
    const Benchmark *benchmark; /* for COMMAND_MEASURE */
    char **paths;               /* as many as the command takes */
    int path_count;
    bool help, version;

    Pattern pattern;
    EngineConfig engine;
    Filter filter;
    Integers sizes; /* empty unless -m was given */
    const char *graph, *label;
    bool isolate;

    const char *output;
    int format;           /* a Format */
    int gates;            /* of Gate */
    StallRule stall_rule; /* a member is negative unless it was given */
    bool placement;
    bool png;
    double threshold; /* compare: the smallest change that matters, in percent */

    Settings given; /* by long name, as typed; "" for a flag */
} Options;

/* `argv[0]` is the command's name. Texts in the result point into argv. Free the options also
 * after a failure. */
bool options_parse(Command command, const Benchmark *benchmark, int argc, char **argv,
                   Options *options, Error *error);
void options_free(Options *options);

#endif
