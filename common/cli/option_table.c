#include "cli/option_table.h"

#include "cli/benchmarks.h"

#define AT(member) .offset = offsetof(Options, member)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

enum {
    MEASURE = COMMAND_MEASURE,
    RESULTS = COMMAND_MEASURE | COMMAND_REPORT,
    EVERY_COMMAND = RESULTS | COMMAND_PLOT | COMMAND_COMPARE,
};

/* Choices are in the order of their enums. */
/* clang-format off */
const Option option_table[] = {
    {"sizes", "LIST", "message sizes: 711, 64,711,1M, 1:4M (doubling), 512K:8G:x4 or 512:1024:+1; "
     "K, M and G are binary",
     'm', VALUE_SIZES, AT(sizes), .commands = MEASURE, .traits = OPTION_SAVED | OPTION_NOT_REPEATED},
    {"trials", "N", "trials for each size (default: up to 10000, as many as fit in a few seconds "
     "for the whole sweep)",
     't', VALUE_INT, AT(engine.trials), .least = 1, .most = 1e9,
     .commands = MEASURE, .traits = OPTION_SAVED | OPTION_NOT_REPEATED},
    {"warmup", "N", "warm-up trials for each size, saved but not counted (default: 1 to 100, as "
     "many as fit in 2 ms)",
     'w', VALUE_INT, AT(engine.warmup), .most = 1e9, .commands = MEASURE, .traits = OPTION_SAVED},
    {"messages", "N", "messages for each peer in one trial",
     'n', VALUE_INT, AT(pattern.messages), .least = 1, .most = 65536,
     .commands = MEASURE, .traits = OPTION_SAVED},
    {"output", "DIR", "save the run as the next DIR/run-001, DIR/run-002, ...",
     'o', VALUE_PATH, AT(output), .commands = MEASURE, .traits = OPTION_NOT_REPEATED},
    {"output", "DIR", "where to write the plots and report.html",
     'o', VALUE_PATH, AT(output), .commands = COMMAND_PLOT},
    {"label", "TEXT", "names the run in plots and comparisons",
     0, VALUE_TEXT, AT(label), .commands = MEASURE, .traits = OPTION_NOT_REPEATED},
    {"format", NULL, "how to print the results",
     0, VALUE_CHOICE, AT(format), "table", CHOICES("table", "json", "csv", "osu"),
     .commands = RESULTS, .traits = OPTION_NOT_REPEATED},
    {"format", NULL, "how to print the comparison",
     0, VALUE_CHOICE, AT(format), "table", CHOICES("table", "json", "csv"),
     .commands = COMMAND_COMPARE},

    {"neighbors", "K", "distinct neighbors for each rank (default: 26, or all others if fewer)",
     0, VALUE_INT, AT(pattern.neighbors), .least = 1, .most = 1e9,
     .commands = MEASURE, .traits = OPTION_OWN | OPTION_SAVED},
    {"remote", "R", "how many of them are on other hosts (default: half, or as near as can be)",
     0, VALUE_INT, AT(pattern.remote), .most = 1e9,
     .commands = MEASURE, .traits = OPTION_OWN | OPTION_SAVED},
    {"grid", "AxBxC", "a periodic stencil, corners included, in place of K and R",
     0, VALUE_TEXT, AT(pattern.grid), .commands = MEASURE, .traits = OPTION_OWN | OPTION_SAVED},
    {"root", "R", "the root's rank, or rotate to give each rank a turn",
     0, VALUE_ROOT, AT(pattern.root), "0", .most = 1e9,
     .commands = MEASURE, .traits = OPTION_OWN | OPTION_SAVED},
    {"blocking", NULL, "use Send and Recv in place of Isend and Irecv; alone, it means both",
     0, VALUE_CHOICE, AT(pattern.blocking), "none", CHOICES("both", "sends", "receives", "none"),
     .commands = MEASURE, .traits = OPTION_OWN | OPTION_SAVED | OPTION_OPTIONAL},
    {"total", NULL, "a size is the whole buffer, as in nccl-tests, not one message",
     0, VALUE_FLAG, AT(pattern.total), .commands = MEASURE, .traits = OPTION_OWN | OPTION_SAVED},
    {"graph", "FILE", "rows of source, destination and, if wanted, bytes",
     0, VALUE_PATH, AT(graph), .commands = MEASURE, .traits = OPTION_OWN},

    {"start", NULL, "how a trial begins: after a barrier, at a common instant, or at once",
     0, VALUE_CHOICE, AT(pattern.start), CHOICES("barrier", "aligned", "back-to-back"),
     .commands = MEASURE, .traits = OPTION_SAVED},
    {"order", NULL, "the order of the sizes within a pass",
     0, VALUE_CHOICE, AT(engine.order), "shuffled", CHOICES("shuffled", "ascending"),
     .commands = MEASURE, .traits = OPTION_SAVED},
    {"passes", "N", "share each size's trials out over N passes (default: 3, or 1 if ascending)",
     0, VALUE_INT, AT(engine.passes), .least = 1, .most = 1e6,
     .commands = MEASURE, .traits = OPTION_SAVED},
    {"seed", "N", "repeat an earlier run's order (default: a new one)",
     0, VALUE_INT64, AT(engine.seed), .most = 9e15, .commands = MEASURE},
    {"check", NULL, "whose payloads to verify: those of a size's last trial in each pass, of "
     "every trial, or none",
     0, VALUE_CHOICE, AT(engine.check), "batch", CHOICES("batch", "every", "off"),
     .commands = MEASURE, .traits = OPTION_SAVED},
    {"reuse-buffer", NULL, "receive all messages into one buffer, as OSU does",
     0, VALUE_FLAG, AT(engine.reuse_buffer), .commands = MEASURE, .traits = OPTION_SAVED},

    {"per-message", NULL, "record when each message was posted and when it completed",
     0, VALUE_FLAG, AT(engine.per_message), .commands = MEASURE, .traits = OPTION_SAVED},
    {"trace-budget", "N", "past N messages, keep only the slowest trials and a sample",
     0, VALUE_INT64, AT(engine.trace_budget), "2000000", .least = 1, .most = 1e15,
     .commands = MEASURE},
    {"stall-factor", "X", "a stall takes more than X times the base (default: 3, or as saved)",
     0, VALUE_REAL, AT(stall_rule.factor), .least = 1, .most = 1e9, .commands = EVERY_COMMAND},
    {"stall-floor", "MS", "and this much longer than it; also 500us or 1s (default: 10 ms, or as "
     "saved)",
     0, VALUE_DURATION, AT(stall_rule.floor_ns), .commands = EVERY_COMMAND},
    {"isolate", NULL, "after stalls, run the experiments that narrow them down; find protocol "
     "switches to the byte",
     0, VALUE_FLAG, AT(isolate), .commands = MEASURE, .traits = OPTION_NOT_REPEATED},
    {"only", NULL, "send only some of the pattern's messages",
     0, VALUE_CHOICE, AT(filter.only), "all", CHOICES("all", "within-host", "between-hosts"),
     .commands = MEASURE, .traits = OPTION_SAVED | OPTION_NOT_REPEATED},
    {"ranks-per-host", "N", "send only messages among the first N ranks of each host; 0 is all",
     0, VALUE_INT, AT(filter.ranks_per_host), "0", .most = 1e9,
     .commands = MEASURE, .traits = OPTION_SAVED | OPTION_NOT_REPEATED},
    {"one-pair", NULL, "let two ranks carry all that enters and leaves the busiest host",
     0, VALUE_FLAG, AT(filter.one_pair),
     .commands = MEASURE, .traits = OPTION_SAVED | OPTION_NOT_REPEATED},
    {"in-flight", "N", "pace each rank to N sends that are not yet received; 0 is no limit",
     0, VALUE_INT, AT(filter.in_flight), "0", .most = 1e9,
     .commands = MEASURE, .traits = OPTION_SAVED | OPTION_NOT_REPEATED},

    {"transport", NULL, "the library that moves the payload",
     0, VALUE_CHOICE, AT(engine.transport), "mpi", CHOICES("mpi", "ucx", "nccl"),
     .commands = MEASURE, .traits = OPTION_SAVED},
    {"buffer", "KIND[,KIND]", "host, pinned, device or managed memory; two kinds are for the first "
     "and the second half of the ranks",
     0, VALUE_HALVES, AT(engine.buffer), "host", .choices = buffer_kind_names,
     .commands = MEASURE, .traits = OPTION_SAVED},
    {"stage", NULL, "copy GPU buffers through pinned memory, which works with any library",
     0, VALUE_FLAG, AT(engine.stage), .commands = MEASURE, .traits = OPTION_SAVED},
    {"assume-cuda-aware", NULL, "pass device buffers to an MPI that says it cannot take them",
     0, VALUE_FLAG, AT(engine.assume_cuda_aware), .commands = MEASURE},
    {"headroom", "SIZE", "memory to leave free (default: a tenth of what is free, up to 1G)",
     0, VALUE_BYTES, AT(engine.headroom), .commands = MEASURE},
    {"bind", NULL, "pin each rank to the cores and memory near its GPU, or to its share of the host",
     0, VALUE_FLAG, AT(engine.bind), .commands = MEASURE, .traits = OPTION_SAVED},
    {"placement", NULL, "add a table of where each rank ran",
     0, VALUE_FLAG, AT(placement), .commands = RESULTS, .traits = OPTION_NOT_REPEATED},

    {"timeout", "SECONDS", "no progress for this long is a hang; stretched for very large trials; "
     "0 is off",
     0, VALUE_DURATION, AT(engine.timeout_ns), "60", .commands = MEASURE},
    {"fail-on", NULL, "exit with status 3 if there is one; both may be given, with a comma",
     0, VALUE_CHOICES, AT(gates), CHOICES("stall", "finding"),
     .commands = RESULTS, .traits = OPTION_NOT_REPEATED},
    {"fail-on", NULL, "exit with status 3 if AFTER has a stall or a finding, or is slower",
     0, VALUE_CHOICES, AT(gates), CHOICES("stall", "finding", "regression"),
     .commands = COMMAND_COMPARE},
    {"threshold", "PERCENT", "the smallest change that matters",
     0, VALUE_REAL, AT(threshold), "5", .most = 1e6, .commands = COMMAND_COMPARE},
    {"png", NULL, "write PNG files beside the SVG ones",
     0, VALUE_FLAG, AT(png), .commands = COMMAND_PLOT},
    {"help", NULL, "print this help", 'h', VALUE_FLAG, AT(help), .commands = EVERY_COMMAND},
    {"version", NULL, "print the version", 0, VALUE_FLAG, AT(version), .commands = EVERY_COMMAND},
    {0},
};
/* clang-format on */

bool option_applies(const Option *option, Command command, const Benchmark *benchmark)
{
    return (option->commands & command) && (!(option->traits & OPTION_OWN) || !benchmark ||
                                            benchmark_takes(benchmark, option->name));
}
