#include "analysis/diagnosis.h"

#include "analysis/cause.h"

/* Findings of equal or unknown cost are listed in this order. */
#define CAUSES(X)                                                                                  \
    X(tcp_retransmission)                                                                          \
    X(rdma_retry)                                                                                  \
    X(paused_rank)                                                                                 \
    X(cpu_steal)                                                                                   \
    X(cpu_throttling)                                                                              \
    X(first_contact)                                                                               \
    X(delayed_ack)                                                                                 \
    X(slow_host)                                                                                   \
    X(slow_link)                                                                                   \
    X(tcp_within_host)                                                                             \
    X(protocol_switch)                                                                             \
    X(size_anomaly)                                                                                \
    X(cpu_contention)                                                                              \
    X(unbound_ranks)                                                                               \
    X(shared_core)                                                                                 \
    X(shared_gpu)                                                                                  \
    X(remote_numa)                                                                                 \
    X(unexplained)

#define DECLARE(name) extern const Cause name##_cause;
#define ADDRESS(name) &name##_cause,

CAUSES(DECLARE)

static const Cause *const causes[] = {CAUSES(ADDRESS) NULL};

enum { CAUSE_COUNT = COUNT_OF(causes) - 1, NO_CAUSE = -1 };

/* One idle trial means little, but a timer in most of a size's accounts for its slowness. */
#define IDLE_SIZE_SHARE 0.5

typedef struct {
    int cause; /* a place in the list, or NO_CAUSE */
    Judgement judgement;
} Ruling;

static Ruling rule_on(const Case *it, const Suspect *suspect)
{
    Ruling best = {NO_CAUSE, judged(SEEN)};
    for (Priority priority = 0; priority <= PRIORITY_LAST; priority++) {
        for (int i = 0; i < CAUSE_COUNT && best.judgement.standing < EXPLAINS; i++) {
            if (!causes[i]->judge || causes[i]->priority != priority)
                continue;
            Judgement judgement = causes[i]->judge(it, suspect);
            if (judgement.standing > best.judgement.standing)
                best = (Ruling){i, judgement};
        }
    }
    return best;
}

static void charge(const Run *run, const Suspect *suspect, Judgement judgement, Charges *charges,
                   Finding *finding)
{
    array_push(charges->suspects, suspect);
    charges->lost_ns += suspect->lost_ns;
    charges->held_ns += judgement.held_ns;
    finding->stalls += suspect->kind == SUSPECT_STALL;
    finding->lost_ns += suspect->lost_ns;
    array_push(finding->sizes, suspect->trial.bytes);
    if (judgement.rank != NO_RANK)
        finding_point_at(finding, run, judgement.rank);
    else
        array_push(finding->hosts, run_host_of(run, suspect->trial.slowest_rank));
}

/* `alike` counts the idle trials of this size that got the same cause. */
static bool counts(const Case *it, const Suspect *suspect, const Ruling *ruling, double alike)
{
    const Trial *trial = &suspect->trial;
    const PairTime *pair = pairs_find(it->pairs, trial->bytes, trial->pair);
    if (suspect->kind == SUSPECT_STALL)
        return ruling->judgement.standing == EXPLAINS || !pair || !pair->slow;
    return causes[ruling->cause]->also_takes & suspect->kind &&
           (suspect->kind != SUSPECT_IDLE ||
            alike > IDLE_SIZE_SHARE * sizes_find(it->sizes, trial->bytes)->trials);
}

static void charge_suspects(const Case *it, Charges *charges, Finding *findings)
{
    const Suspect *suspects = it->evidence->suspects.items;
    size_t count = it->evidence->suspects.count;
    Ruling *rulings = allocate(count, sizeof *rulings);
    double(*idle)[CAUSE_COUNT] = allocate(it->sizes->count, sizeof *idle); /* by size */
    for (size_t i = 0; i < count; i++) {
        rulings[i] = suspects[i].kind == SUSPECT_UNCOUNTED ? (Ruling){.cause = NO_CAUSE}
                                                           : rule_on(it, &suspects[i]);
        if (suspects[i].kind == SUSPECT_IDLE && rulings[i].cause != NO_CAUSE)
            idle[sizes_find(it->sizes, suspects[i].trial.bytes) - it->sizes->items]
                [rulings[i].cause]++;
    }
    for (size_t i = 0; i < count; i++) {
        int cause = rulings[i].cause;
        if (cause == NO_CAUSE)
            continue;
        size_t size = sizes_find(it->sizes, suspects[i].trial.bytes) - it->sizes->items;
        if (counts(it, &suspects[i], &rulings[i], idle[size][cause]))
            charge(it->run, &suspects[i], rulings[i].judgement, &charges[cause], &findings[cause]);
    }
    free(idle);
    free(rulings);
}

bool diagnose(const Run *run, const SizeSummaries *sizes, const PairTimes *pairs,
              Findings *findings, Error *error)
{
    Evidence evidence;
    if (!evidence_collect(run, sizes, &evidence, error)) {
        evidence_free(&evidence);
        return false;
    }
    Case it = {run, sizes, pairs, &evidence, causes, findings};
    Charges charges[CAUSE_COUNT] = {0};
    for (int i = 0; i < CAUSE_COUNT; i++)
        array_push(*findings,
                   (Finding){.cause = causes[i]->name,
                             .summary = causes[i]->summary,
                             .advice = causes[i]->advice ? text_copy(causes[i]->advice) : NULL});
    charge_suspects(&it, charges, findings->items);
    for (int i = 0; i < CAUSE_COUNT; i++) {
        causes[i]->describe(&it, &charges[i], &findings->items[i]);
        array_free(charges[i].suspects);
    }
    findings_finish(findings);
    evidence_free(&evidence);
    return true;
}
