#include "run/records.h"

static const Field trial_fields[] = {
    REQUIRED_FIELD(FIELD_INT64, Trial, bytes),
    FIELD(FIELD_INT, Trial, trial),
    FIELD(FIELD_BOOL, Trial, warmup),
    REQUIRED_FIELD(FIELD_INT64, Trial, time_ns),
    FIELD(FIELD_INT, Trial, slowest_rank),
    FIELD(FIELD_INT, Trial, pass),
    FIELD(FIELD_INT, Trial, root),
    FIELD(FIELD_PAIR, Trial, pair),
    FIELD(FIELD_EXPERIMENT, Trial, experiment),
    FIELD(FIELD_INT64, Trial, mean_ns),
    FIELD(FIELD_INT64, Trial, start_ns),
    FIELD(FIELD_INT64, Trial, end_ns),
    {0},
};

#define COUNTER_FIELD(name, counter)                                                               \
    NAMED_FIELD(name, FIELD_COUNTER, CounterInterval, moved[counter], false)

static const Field counter_fields[] = {
    REQUIRED_FIELD(FIELD_INT, CounterInterval, rank),
    REQUIRED_FIELD(FIELD_INT64, CounterInterval, start_ns),
    REQUIRED_FIELD(FIELD_INT64, CounterInterval, end_ns),
    COUNTER_FIELD("cpu_ns", COUNTER_CPU_NS),
    COUNTER_FIELD("run_queue_ns", COUNTER_RUN_QUEUE_NS),
    COUNTER_FIELD("voluntary_switches", COUNTER_VOLUNTARY_SWITCHES),
    COUNTER_FIELD("preemptions", COUNTER_PREEMPTIONS),
    COUNTER_FIELD("page_faults", COUNTER_PAGE_FAULTS),
    COUNTER_FIELD("throttled_periods", COUNTER_THROTTLED_PERIODS),
    COUNTER_FIELD("connections", COUNTER_CONNECTIONS),
    COUNTER_FIELD("retransmits", COUNTER_RETRANSMITS),
    COUNTER_FIELD("dsacks", COUNTER_DSACKS),
    COUNTER_FIELD("unacknowledged_ns", COUNTER_UNACKNOWLEDGED_NS),
    COUNTER_FIELD("nagle_bytes", COUNTER_NAGLE_BYTES),
    COUNTER_FIELD("local_tcp_bytes", COUNTER_LOCAL_TCP_BYTES),
    COUNTER_FIELD("tcp_loss_probes", COUNTER_TCP_LOSS_PROBES),
    COUNTER_FIELD("tcp_timeouts", COUNTER_TCP_TIMEOUTS),
    COUNTER_FIELD("delayed_acks", COUNTER_DELAYED_ACKS),
    COUNTER_FIELD("steal_ns", COUNTER_STEAL_NS),
    COUNTER_FIELD("rdma_retries", COUNTER_RDMA_RETRIES),
    FIELD(FIELD_COUNTER, CounterInterval, resent_to_host),
    {0},
};

static const Field message_fields[] = {
    REQUIRED_FIELD(FIELD_INT64, Message, bytes),
    REQUIRED_FIELD(FIELD_INT, Message, trial),
    REQUIRED_FIELD(FIELD_INT, Message, source),
    REQUIRED_FIELD(FIELD_INT, Message, destination),
    REQUIRED_FIELD(FIELD_INT64, Message, send_posted_ns),
    REQUIRED_FIELD(FIELD_INT64, Message, send_returned_ns),
    REQUIRED_FIELD(FIELD_INT64, Message, recv_posted_ns),
    REQUIRED_FIELD(FIELD_INT64, Message, completed_ns),
    FIELD(FIELD_COUNTER, Message, due_ns),
    FIELD(FIELD_COUNTER, Message, send_waiting_ns),
    FIELD(FIELD_COUNTER, Message, recv_waiting_ns),
    FIELD(FIELD_COUNTER, Message, payload_bytes),
    FIELD(FIELD_BOOL, Message, warmup),
    FIELD(FIELD_BOOL, Message, blocking_send),
    FIELD(FIELD_BOOL, Message, acknowledgement),
    FIELD(FIELD_EXPERIMENT, Message, experiment),
    {0},
};

static const Trial blank_trial = {.root = NO_RANK, .pair = {NO_RANK, NO_RANK}};
static const CounterInterval blank_interval;
static const Message blank_message;

const Schema trial_schema = {"trials.tsv", trial_fields, sizeof(Trial), &blank_trial};
const Schema counter_schema = {"counters.tsv", counter_fields, sizeof(CounterInterval),
                               &blank_interval};
const Schema message_schema = {"messages.tsv", message_fields, sizeof(Message), &blank_message};
