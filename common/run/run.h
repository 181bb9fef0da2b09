/* One launch of one benchmark: all that analysis may know of it. */
#ifndef P2PBENCH_RUN_RUN_H
#define P2PBENCH_RUN_RUN_H

#include "base/settings.h"
#include "base/units.h"
#include "run/recording.h"
#include "run/tool_log.h"
#include "run/trial_log.h"
#include "run/watch.h"

#define RUN_FORMAT 1

/* Experiments that the engine adds and the analysis looks for. */
#define EXPERIMENT_REFERENCE "reference"
#define EXPERIMENT_RETEST "retest"
#define EXPERIMENT_BISECT "bisect"
#define EXPERIMENT_CONFIRM "confirm" /* the two sizes that a bisection ends at */
#define EXPERIMENT_REPEAT "repeat"
#define EXPERIMENT_WITHIN_HOST "within-host"
#define EXPERIMENT_BETWEEN_HOSTS "between-hosts"
#define EXPERIMENT_ONE_PAIR "one-pair"
#define EXPERIMENT_ONE_WAY "one-way"         /* a block from a pair's first rank to its second */
#define EXPERIMENT_ONE_SEGMENT "one-segment" /* a ping-pong on the route that lost most */
#define EXPERIMENT_PACED "paced"
#define EXPERIMENT_NOT_COMPUTING "not-computing" /* these two take turns, for --overlap */
#define EXPERIMENT_COMPUTING "computing"
#define EXPERIMENT_QUIET "quiet" /* and these for --load */
#define EXPERIMENT_LOADED "loaded"
#define EXPERIMENT_BETWEEN_TRIALS "between-trials" /* no trial: a watch stood still so long */
#define EXPERIMENT_FEWER_RANKS "ranks-per-host-"   /* and their number */

/* Among those of a replay. */
#define OPTION_GRAPH_CHECKSUM "graph-checksum"

/* Among the options of a run under --load: all of the job's ranks. */
#define OPTION_LAUNCHED_RANKS "launched-ranks"

/* A trial stalled if it took more than `factor` times the base and `floor_ns` above it. */
typedef struct {
    double factor;
    int64_t floor_ns;
} StallRule;

#define DEFAULT_STALL_RULE ((StallRule){3, 10000000})

static inline double stall_threshold(StallRule rule, double base_ns)
{
    return MAX_OF(base_ns * rule.factor, base_ns + (double)rule.floor_ns);
}

/* `rule` with the members of `changes` that are not negative. */
StallRule stall_rule_override(StallRule rule, StallRule changes);

/* What all ranks together send in the time of one row of trials.tsv. */
typedef struct {
    double swept_messages;
    double fixed_messages, fixed_bytes; /* those whose size does not follow the sweep */
    double within_host_messages;
    int size_divisor, part_multiple, buffer_parts; /* as in Pattern */
    double bus_factor;
    bool round_trip, by_pair;
    bool back_to_back; /* and so counters were read only between batches */
    bool cumulative;   /* several ranks were timed that way, by the rule in engine/tally.h */
    bool cannot_pace, cannot_trace; /* --in-flight, or --per-message, would be refused */
} Workload;

typedef struct {
    double cost_ns;
    int64_t resolution_ns;
    int clocks;             /* how many had to be brought together */
    int64_t error_bound_ns; /* of any rank's times, against rank 0's clock */
    int64_t zero_unix_ns;   /* rank 0's wall clock when the run's stood at zero; 0 if unknown */
    int64_t largest_group;  /* the most trials that shared a read; 0 if each had its own */
} ClockReport;

/* Sets of CPUs and nodes are lists such as "0-3,8". What is not known is empty, 0 or -1. */
typedef struct {
    int host;
    char cpus[256];  /* as the operating system numbers them */
    char cores[128]; /* as hwloc numbers them */
    char numa_nodes[64];
    char memory_nodes[64]; /* empty unless memory is bound */
    int sockets, host_sockets;
    char gpu[48]; /* its UUID */
    char gpu_name[64];
    int gpu_numa_node;
    char network_card[32];
} Placement;

typedef struct {
    Placement placement;
    /* In one trial. Messages that follow the sweep are counted apart, as in Workload. */
    int64_t swept_sends, fixed_sends, fixed_send_bytes;
    int64_t swept_receives, fixed_receives, fixed_receive_bytes;
    /* The part of that which crosses the host's link. The bytes are those of fixed messages. */
    int64_t remote_swept_sends, remote_send_bytes, remote_swept_receives, remote_receive_bytes;
    /* Known once the run has ended. */
    int64_t posting_ns, waiting_ns; /* over the measured trials, with --per-message */
    int64_t clock_offset_ns;
    double clock_drift_ppm;
} RankInfo;

/* What a host's lowest rank found there. Names are for people to read: "eth0 MTU". */
typedef struct {
    Settings settings; /* what should be the same on all hosts, and in runs that are compared */
    Settings facts;    /* anything else that causes ask for */
} HostInfo;

/* A fact: what the ports that carry a host's payload can move each way, in Mbit/s. */
#define FACT_TCP_LINE_RATE "TCP line rate"
#define FACT_RDMA_LINE_RATE "RDMA line rate"

/* A fact: the network interfaces that carry a host's messages over TCP, joined by commas. */
#define FACT_INTERFACES "interfaces"

typedef struct {
    int64_t first_barrier_ns, later_barrier_ns; /* straight after MPI_Init */
    int64_t first_barrier_connections;          /* TCP connections that the first one opened */
    int64_t connecting_ns;                      /* a first, unrecorded exchange with every peer */
    int64_t trials_ns;                          /* in trials and their barriers */
    int64_t measuring_ns;                       /* from the first trial to the last */
} Timing;

typedef struct {
    int64_t budget;        /* in messages */
    int64_t kept, dropped; /* trials */
} TraceReport;

/* A saved table as its run left it, to tell later whether it has lost its end. */
typedef struct {
    char file[32];
    int64_t rows, bytes; /* 0 if unknown */
} TableSize;

/* What a host found as the job hung: a cause, or else that its peer gave no answer. */
typedef struct {
    int host, peer; /* places in Run.hosts, or -1 if it concerns none or does not say */
    char cause[32]; /* empty if it is unknown */
} HangClue;

/* Owns all that it points to. Any text but `benchmark` may be NULL. */
typedef struct {
    char *path; /* the folder or log; NULL if the run was not saved */
    char *benchmark, *version, *label, *started;
    char *command;       /* as typed, from the program's name on */
    char *rerun;         /* the same, less the options that an experiment sets */
    char *pattern;       /* in words; of a recording, the application's command */
    char *memory;        /* the memory budget, in words */
    char *job_id;        /* the scheduler's */
    char *ucx_lanes;     /* the transports that UCX chose */
    char *tcp_interface; /* that of --transport tcp; a list, if the hosts' names for it differ */
    char *failure;       /* the error that ended the job early */
    bool complete;
    bool hung;          /* or crashed, perhaps only after its last trial */
    bool unsaved;       /* writing it failed while it was being measured */
    int64_t trial_rows; /* of a complete run's trials.tsv, for releases that know no `tables` */
    ARRAY(TableSize) tables; /* of a complete run */
    int64_t seed;
    int ranks; /* 0 if a log does not say */
    Texts hosts;
    Settings options;     /* those that shape the measurement, defaults included, by long name */
    Settings libraries;   /* "mpi", "ucx", "cuda", ... */
    Settings environment; /* rank 0's tuning variables */
    Settings experiment_options; /* by experiment: the options that repeat it */
    Texts notes;                 /* things to tell the reader, in sentences */
    ARRAY(HangClue) hang_clues;
    Integers skipped_sizes; /* they did not fit in memory */
    Integers grouped_sizes; /* some of their trials shared a read of the clock; ascending */
    StallRule stall_rule;
    double link_rate; /* of every host, in bytes a second, as the user gave it; else 0 */
    Workload work;
    ClockReport clock;
    Timing timing;
    TraceReport trace;
    ARRAY(RankInfo) rank_info; /* one for each rank; none for a log */
    ARRAY(HostInfo) host_info; /* one for each host; none for a log, or a run saved without them */

    Texts experiments; /* names, by Trial.experiment */
    TrialLog trials;
    /* These tables grow with the number of ranks, so they stay on disk. NULL if absent. */
    char *counters_path, *messages_path, *connections_path;
    Integers temporary_files; /* descriptors that keep them in reach, for a live run */

    /* What one kind of run has besides, and what is all zero in the others. */
    WatchRecord watch;
    Recording recording;
    ToolLog log;
    Settings health_baseline; /* what an earlier run measured */
    Settings health_switches; /* by host, its leaf switch in --topology */
} Run;

typedef ARRAY(Run) Runs;

Run run_create(void);
void run_free(Run *run);
void runs_free(Runs *runs);

/* Says that the run starts now, with this release. Copies the texts; the label may be NULL. */
void run_begin(Run *run, const char *benchmark, const char *command, const char *rerun,
               const char *label);

static inline bool run_is_recording(const Run *run)
{
    return text_equal(run->benchmark, RECORDING);
}

static inline bool run_is_log(const Run *run)
{
    return run->log.tool != NULL;
}

static inline bool run_is_watch(const Run *run)
{
    return run->watch.duration_ns > 0;
}

void host_info_free(HostInfo *info);

/* NULL if it was not recorded. */
const char *run_host_fact(const Run *run, int host, const char *name);

/* The names in a fact that is a list, such as "eth0, eth1". */
Texts run_host_list(const Run *run, int host, const char *name);

/* The place of an experiment's name, or -1 if the run has no such experiment. */
int run_find_experiment(const Run *run, const char *name);

/* An option's value as a count, or `otherwise` if the run has none such. */
int run_option_count(const Run *run, const char *name, int otherwise);

/* Whether an option only says how much to measure, and leaves a trial as it is. */
bool option_is_about_sampling(const char *name);

/* For commands that start the job again. */
static inline int run_launched_ranks(const Run *run)
{
    return run_option_count(run, OPTION_LAUNCHED_RANKS, run->ranks);
}

static inline bool run_broke(const Run *run)
{
    return run->log.wrong_data || run->hung || !run->complete;
}

/* Why no gate may pass the run, as in "is incomplete"; NULL if it ended well. */
const char *run_flaw(const Run *run);

/* Whether some rank has more than one send in a trial, which --in-flight could hold back. */
bool run_sends_bursts(const Run *run);

/* The label, or else the benchmark's name. */
const char *run_title(const Run *run);

/* Its folder, or when it began if it was not saved. */
static inline const char *run_place(const Run *run)
{
    return run->path ? run->path : run->started;
}

static inline int run_host_of(const Run *run, int rank)
{
    return run->rank_info.items[rank].placement.host;
}

static inline const char *run_host_name(const Run *run, int rank)
{
    return run->hosts.items[run_host_of(run, rank)];
}

/* A part too small to be rounded stays as it is, since it would otherwise send nothing. */
static inline int64_t workload_message_bytes(const Workload *work, int64_t size)
{
    int64_t part = size / work->size_divisor;
    return part < work->part_multiple ? part : part - part % work->part_multiple;
}

/* Whether every message has a size of its own, so that the run's size is only a name. */
static inline bool workload_is_fixed(const Workload *work)
{
    return work->swept_messages == 0 && work->fixed_messages > 0;
}

static inline double workload_bytes(const Workload *work, int64_t size)
{
    return work->swept_messages * (double)workload_message_bytes(work, size) + work->fixed_bytes;
}

/* A ping-pong's rows and results give half of a round trip. This is all that a trial took. */
static inline double workload_whole_ns(const Workload *work, double time_ns)
{
    return work->round_trip ? 2 * time_ns : time_ns;
}

/* Such a time for a sentence: "18 ms", or "18 ms a round trip". */
Phrase format_trial_time(const Workload *work, double time_ns);

static inline bool trial_is_measured(const Trial *trial)
{
    return trial->experiment == MAIN_EXPERIMENT && !trial->warmup;
}

#endif
