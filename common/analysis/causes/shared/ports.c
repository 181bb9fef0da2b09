#include "analysis/causes/shared/ports.h"

#include <math.h>

#include "analysis/evidence/rates.h"
#include "system/probes/probes.h"
#include "system/probes/rdma.h"

/* So many stalls are enough to show what they have in common. */
enum { POOLED_STALLS = 64 };

/* By whether the signal is a time. */
static const FactType around_events_facts[] = {
    {"port_count", UNIT_COUNT,
     .words = "Around {events}, {subject} came to {observed}[; the other trials' rate would give "
              "{reference}]."},
    {"port_time", UNIT_NS,
     .words = "Around {events}, {subject} came to {observed}[; the other trials' rate would give "
              "{reference}]."},
};
static const FactType on_host_facts[] = {
    {"host_port_count", UNIT_COUNT,
     .words = "On {hosts}, {subject} came to {observed}[ for {reference} packets sent][, most in "
              "{value}]."},
    {"host_port_time", UNIT_NS,
     .words =
         "On {hosts}, {subject} came to {observed} of the run's {reference}[, most in {value}]."},
};
static const FactType shared_ports_fact = {
    "shared_ports", .words = "Most of the ports' packets were not this run's."};

#define signals_each(signal, signals, path)                                                        \
    for (const PortSignal *signal = (signals); signal->column; signal++)                           \
        if (lies_on(signal, path))

static bool lies_on(const PortSignal *signal, PayloadPath path)
{
    return signal->path == (path == PATH_UNKNOWN ? PATH_FABRIC : path);
}

static const Counter *counter_of(const PortSignal *signal)
{
    return counter_at(counter_named(signal->column));
}

static bool is_time(const PortSignal *signal)
{
    return counter_of(signal)->kind == COUNTER_TIME;
}

static RateControl control_for(const Case *it, const Event *event, const Reading *reading,
                               const PortSignal *signal)
{
    return rate_control(it->evidence, event, (RateColumns){.column = signal->column},
                        reading->rank);
}

/* How much of the control's time would give the counter as many chances as it had in the reading. A
 * stall sends no more for lasting long, so its lost time counts only if the counter rises with
 * time. Sizes differ in how densely they send, so the most is taken that the time, the trials or
 * the bytes would give. */
static double exposure_ns(const Case *it, const Event *event, const Reading *reading,
                          const PortSignal *signal)
{
    const Evidence *evidence = it->evidence;
    const SizeSummary *size = sizes_find(it->sizes, event->bytes);
    double whole_ns = reading->spare_ns + (reading->after ? 0 : event_length_ns(event));
    if (!size) /* as for a call, during which an application goes on sending elsewhere */
        return whole_ns;
    double usual_ns =
        fmax(workload_whole_ns(&it->run->work, fmax(size->ordinary_ns, size->base_ns)), 1);
    double trials = reading->spare_ns / usual_ns + !reading->after;
    double time_ns = event->kind == EVENT_IDLE ? reading->spare_ns : trials * usual_ns;
    if (signal->comes_with_time || fabric_is_shared(evidence))
        time_ns = whole_ns;
    double bytes = trials * workload_bytes(&it->run->work, event->bytes);
    double share =
        fmax(trials / fmax(evidence->ordinary_trials, 1), bytes / fmax(evidence->main_bytes, 1));
    return fmax(time_ns, share * evidence->ranks[reading->rank].totals[IN_CONTROL].wall_ns);
}

/* One count in a stall may be chance where other trials have some too. One in stall after stall is
 * not. Each gives no more than it needs, so that a single burst cannot speak for the others. */
static RateSample pool_stalls(const Case *it, int rank, const PortSignal *signal)
{
    int counter = counter_named(signal->column);
    RateSample pool = {0, 0};
    for (size_t i = 0, stalls = 0; i < it->evidence->events.count && stalls < POOLED_STALLS; i++) {
        const Event *event = &it->evidence->events.items[i];
        if (event->kind != EVENT_STALL)
            continue;
        stalls++;
        readings_each (reading, event) {
            if (reading->rank != rank || reading->after)
                continue;
            pool.count += fmin(reading_moved(reading, counter), signal->count_for_a_stall);
            pool.exposure += exposure_ns(it, event, reading, signal);
        }
    }
    return pool;
}

static Support weigh(const Case *it, const Event *event, const Reading *reading,
                     const PortSignal *signal)
{
    double moved = reading_moved(reading, counter_named(signal->column));
    if (moved <= 0 || (reading->after && !may_be_booked_late(event, signal->column)))
        return RULED_OUT;
    RateControl control = control_for(it, event, reading, signal);
    RateSample seen = {moved, exposure_ns(it, event, reading, signal)};
    if (is_time(signal)) {
        if (moved - control_expects(&control, seen.exposure) >= EXPLAINING_SHARE * event->lost_ns)
            return EXPLAINS;
        return moved >= NOTABLE_SHARE * event->lost_ns ? SEEN : RULED_OUT;
    }
    bool explains = moved >= EXPLAINING_COUNT * signal->count_for_a_stall &&
                    (exceeds_control(&control, seen) ||
                     (event->kind == EVENT_STALL &&
                      exceeds_control(&control, pool_stalls(it, reading->rank, signal))));
    return explains ? EXPLAINS : SEEN;
}

static const char *source_fact(const Run *run, int host, bool full, const PortSignal *signal)
{
    const char *column = signal->column;
    Phrase name = full ? phrase(FACT_FULL_SOURCE, column) : phrase(FACT_CHIEF_SOURCE, column);
    return run_host_fact(run, host, name.text);
}

static bool is_full(const Run *run, const PortSignal *signal)
{
    for (int host = 0; host < (int)run->hosts.count; host++)
        if (source_fact(run, host, true, signal))
            return true;
    return false;
}

/* Whether any count that came about in the event must have shown in its readings. */
static bool would_show(const Event *event, const PortSignal *signal)
{
    double wanted_ns = (double)counter_of(signal)->lag_ns - event_length_ns(event);
    bool fresh = false;
    readings_each (reading, event)
        fresh |= reading->after || reading->spare_ns >= wanted_ns;
    return fresh && event_is_covered(event, signal->column);
}

Judgement judge_ports(const Case *it, const Event *event, const PortSignal *signals)
{
    PayloadPath path = event->host_count == 1 ? PATH_WITHIN_HOST : payload_path(it->evidence);
    Support strongest = RULED_OUT;
    bool applies = false, shown = false, full = false;
    signals_each (signal, signals, path) {
        int counter = counter_named(signal->column);
        readings_each (reading, event) {
            Support support =
                reading_moved(reading, counter) > 0 ? weigh(it, event, reading, signal) : RULED_OUT;
            if (support == EXPLAINS)
                return judged(EXPLAINS);
            strongest = MAX_OF(strongest, support);
        }
        applies = true;
        shown |= would_show(event, signal);
        full |= is_full(it->run, signal);
    }
    return judged(applies && strongest == RULED_OUT && (!shown || full) ? UNKNOWN : strongest);
}

Coverage ports_coverage(const Case *it, const PortSignal *signals)
{
    PayloadPath path = payload_path(it->evidence);
    bool applies = false, read = false;
    signals_each (signal, signals, path) {
        if (is_full(it->run, signal))
            return checked_if(false, "a port's counter is full, and needs a reset");
        applies = true;
        read |= signal->path == PATH_FABRIC
                    ? evidence_has_on_all_hosts(it->evidence, signal->column)
                    : evidence_has(it->evidence, signal->column);
    }
    return applies ? checked_if(read, "a host's port has no counters for it")
                   : (Coverage){BESIDE_THE_POINT, NULL};
}

/* A signal on one host, over the whole run. */
typedef struct {
    int host;
    double moved, packets, wall_ns;
    bool in_stalls; /* it explains one */
} HostSignal;

static HostSignal *sum_by_host(const Case *it, const PortSignal *signal)
{
    const Run *run = it->run;
    HostSignal *hosts = allocate(run->hosts.count, sizeof *hosts);
    for (size_t host = 0; host < run->hosts.count; host++)
        hosts[host].host = (int)host;
    for (int rank = 0; rank < (int)run->rank_info.count; rank++) {
        HostSignal *host = &hosts[run_host_of(run, rank)];
        host->moved += evidence_on_rank(it->evidence, WHOLE_RUN, rank, signal->column);
        if (signal->path == PATH_FABRIC)
            host->packets += evidence_on_rank(it->evidence, WHOLE_RUN, rank, "rdma_packets");
        host->wall_ns = fmax(host->wall_ns, it->evidence->ranks[rank].totals[WHOLE_RUN].wall_ns);
    }
    return hosts;
}

static bool is_steadily_high(const HostSignal *host, const PortSignal *signal)
{
    return host->moved >= signal->least &&
           host->moved >= signal->least_rate * (is_time(signal) ? host->wall_ns : host->packets);
}

bool ports_are_steadily_high(const Case *it, const PortSignal *signals)
{
    PayloadPath path = payload_path(it->evidence);
    bool high = false;
    signals_each (signal, signals, path) {
        HostSignal *hosts = sum_by_host(it, signal);
        for (size_t host = 0; host < it->run->hosts.count; host++)
            high |= is_steadily_high(&hosts[host], signal);
        free(hosts);
    }
    return high;
}

/* Also marks the hosts whose readings explain a slow trial. */
static void describe_stalls(const Case *it, const EventSet *blamed, const PortSignal *signal,
                            HostSignal *hosts, Finding *finding)
{
    double moved = 0, expected = 0, control_ns = 0;
    int64_t explained = 0;
    array_each (const Event *, event, blamed->events) {
        double before = moved;
        readings_each (reading, *event) {
            if (weigh(it, *event, reading, signal) != EXPLAINS)
                continue;
            hosts[reading->host].in_stalls = true;
            moved += reading_moved(reading, counter_named(signal->column));
            RateControl control = control_for(it, *event, reading, signal);
            expected += control_expects(&control, exposure_ns(it, *event, reading, signal));
            control_ns += it->evidence->ranks[reading->rank].totals[IN_CONTROL].wall_ns;
        }
        explained += moved > before;
    }
    if (explained == 0)
        return;
    Fact *fact = finding_add(finding, &around_events_facts[is_time(signal)], moved,
                             control_ns > 0 ? expected : NAN);
    fact->subject = text_copy(signal->noun);
    fact->events = explained;
}

static void describe_host(const Run *run, const HostSignal *host, const PortSignal *signal,
                          Finding *finding)
{
    const char *source = source_fact(run, host->host, false, signal);
    double whole = is_time(signal) ? host->wall_ns : host->packets;
    Fact *fact =
        finding_add(finding, &on_host_facts[is_time(signal)], host->moved, whole > 0 ? whole : NAN);
    fact->subject = text_copy(signal->noun);
    fact->value = source ? text_copy(source) : NULL;
    array_push(fact->hosts, host->host);
}

static int compare_amounts(const void *a, const void *b)
{
    const HostSignal *first = a, *second = b;
    int order = ORDER_OF(second->moved, first->moved);
    return order ? order : ORDER_OF(first->host, second->host);
}

int describe_ports(const Case *it, const EventSet *blamed, const PortSignal *signals,
                   bool also_steady, Finding *finding)
{
    const Run *run = it->run;
    PayloadPath path = payload_path(it->evidence);
    finding->hosts.count = 0; /* those that counted, in place of those that waited */
    signals_each (signal, signals, path) {
        HostSignal *hosts = sum_by_host(it, signal);
        describe_stalls(it, blamed, signal, hosts, finding);
        qsort(hosts, run->hosts.count, sizeof *hosts, compare_amounts);
        for (const HostSignal *host = hosts; host < hosts + run->hosts.count; host++) {
            if (!host->in_stalls && !(also_steady && is_steadily_high(host, signal)))
                continue;
            array_push(finding->hosts, host->host);
            describe_host(run, host, signal, finding);
            if (is_time(signal))
                finding->lost_ns = fmax(finding->lost_ns, host->moved);
        }
        free(hosts);
    }
    if (finding->hosts.count == 0)
        return ANY_HOST;
    if (path != PATH_TCP && fabric_is_shared(it->evidence))
        finding_add(finding, &shared_ports_fact, NAN, NAN);
    return (int)*finding->hosts.items;
}
