/* The causes that go by RDMA ports' counters: on runs recorded on soft-RoCE, and on made-up ones.
 */
#include "analysis/causes/cause.h"
#include "analysis/evidence/collect.h"
#include "made_up_counters.h"
#include "system/probes/rdma.h"

extern const Cause rdma_retry_cause, rdma_congestion_cause, link_errors_cause;

/* 2,000 trials of 100 us between two hosts, of which some stall. Only node1's counter moves. */
typedef struct {
    const char *column;            /* by default rdma_retries */
    double a_stall, a_trial, a_ms; /* how far it moves */
    double timeouts_a_stall;       /* besides */
    double packets_a_trial;        /* by default 2 */
    int stall_every, stall_ms;     /* by default 50 ms */
    int cache_ms;                  /* for which a reading may be stale */
    bool barriers;                 /* and so a reading after each stall */
    bool over_tcp, one_host, incast;
    const char *driver, *link_layer; /* by default mlx5 on InfiniBand */
    const char *ucx_tls, *ucx, *fact;
    const char *unread; /* a column that no port has */
    bool only_node1_lacks_it;
    int reading_ms; /* that rank 1 sleeps in each row, to read the counters */
} Story;

typedef struct {
    double total, cached, given;
} Tap;

static int64_t draw(Tap *tap, bool refresh)
{
    tap->cached = refresh ? tap->total : tap->cached;
    int64_t moved = (int64_t)(tap->cached - tap->given);
    tap->given += (double)moved;
    return moved;
}

static Run stage(const Story *story)
{
    int ranks = story->incast ? 3 : 2;
    Run run = made_up_run(ranks, story->one_host ? 1 : ranks);
    run.work.back_to_back = !story->barriers;
    run.stall_rule.floor_ns = MILLISECOND;
    for (int rank = 0; story->incast && rank < ranks; rank++) {
        run.rank_info.items[rank].swept_sends = rank > 0;
        run.rank_info.items[rank].swept_receives = rank > 0 ? 0 : 2;
    }
    if (story->ucx_tls)
        settings_set(&run.environment, "UCX_TLS", story->ucx_tls);
    for (size_t host = 0; host < run.hosts.count; host++) {
        HostInfo info = {0};
        settings_set(&info.facts, FACT_RDMA_DRIVER, story->driver ? story->driver : "mlx5");
        settings_set(&info.settings, SETTING_RDMA_LINK_LAYER,
                     story->link_layer ? story->link_layer : "InfiniBand");
        if (story->ucx)
            settings_set(&info.settings, "ucx", story->ucx);
        if (story->fact)
            settings_set(&info.facts, story->fact, "yes");
        array_push(run.host_info, info);
    }
    return run;
}

static Run play(Story story)
{
    enum { TRIALS = 2000, BATCH = 50 };
    Run run = stage(&story);
    FILE *file = open_counters(&run);
    Tap events = {0}, timeouts = {0}, packets = {0};
    int64_t start_ns = 0, refreshed_ns = 0;
    for (int trial = 1; trial <= TRIALS; trial++) {
        bool stalls = story.stall_every && trial % story.stall_every == story.stall_every / 2;
        double time_ms = !stalls ? 0.1 : story.stall_ms ? story.stall_ms : 50;
        add_trials(&run, 1, 711, time_ms, 0);
        events.total += story.a_trial + story.a_ms * time_ms + (stalls ? story.a_stall : 0);
        timeouts.total += stalls ? story.timeouts_a_stall : 0;
        packets.total += story.packets_a_trial > 0 ? story.packets_a_trial : 2;
        if (trial % BATCH > 0 && !(stalls && story.barriers))
            continue;
        int64_t end_ns = run.trials.last.end_ns;
        bool refresh = end_ns - refreshed_ns >= story.cache_ms * MILLISECOND;
        refreshed_ns = refresh ? end_ns : refreshed_ns;
        Activity others = {
            .moved = {{"remote_tcp_bytes", story.over_tcp ? MIB : 0},
                      {story.only_node1_lacks_it ? NULL : story.unread, UNAVAILABLE}}};
        Activity own = {
            .moved = {{story.column ? story.column : "rdma_retries", draw(&events, refresh)},
                      {"rdma_timeouts", draw(&timeouts, refresh)},
                      {"rdma_packets", draw(&packets, refresh)},
                      {story.unread, UNAVAILABLE}}};
        if (story.reading_ms > 0)
            own = (Activity){(double)(story.reading_ms * MILLISECOND) / (double)(end_ns - start_ns),
                             .moved = {{"voluntary_switches", 8},
                                       {"rdma_reading_sleeps", 8},
                                       {"rdma_reading_ns", story.reading_ms * MILLISECOND}}};
        for (int rank = 0; rank < run.ranks; rank++)
            write_interval(file, rank, start_ns, end_ns, rank == 1 ? &own : &others);
        start_ns = end_ns;
    }
    fclose(file);
    return run;
}

typedef struct {
    Phrase findings; /* of the ports' causes, and any others with stalls: "rdma-retry 4 on 1" */
    char text[2000]; /* their facts, as "name value observed/reference;", and their remedies */
} Outcome;

static Outcome outcome_of(const Analysis *analysis)
{
    Outcome outcome = {0};
    char *text = NULL;
    array_each (const Finding, finding, analysis->findings) {
        bool of_ports =
            text_starts_with(finding->cause, "rdma-") || text_equal(finding->cause, "link-errors");
        if (!of_ports && finding->stalls == 0)
            continue;
        outcome.findings = phrase("%s%s%s %d%s%s", outcome.findings.text, text ? ", " : "",
                                  finding->cause, (int)finding->stalls, of_ports ? " on " : "",
                                  of_ports ? format_ranges(&finding->hosts).text : "");
        array_each (const Fact, fact, finding->facts)
            text_append(&text, "%s %s %g/%g; ", fact->type->name, fact->value ? fact->value : "-",
                        fact->observed, fact->reference);
        array_each (const Remedy, remedy, finding->remedies)
            text_append(&text, "%s; ", remedy->words);
    }
    snprintf(outcome.text, sizeof outcome.text, "%s", text ? text : "");
    free(text);
    return outcome;
}

static Outcome tell(Story story)
{
    Run run = play(story);
    Analysis analysis = analysis_of(&run);
    Outcome outcome = outcome_of(&analysis);
    release(&analysis, &run);
    return outcome;
}

#define assert_findings(expected, ...)                                                             \
    assert_string_equal(tell((Story){__VA_ARGS__}).findings.text, expected)

/* Whether `unexplained` has such a fact about the cause. */
static bool lists(Outcome outcome, const char *fact, const char *cause)
{
    return strstr(outcome.text, phrase("%s %s ", fact, cause).text);
}

static Coverage coverage_in(const Cause *cause, Story story)
{
    Run run = play(story);
    SizeSummaries sizes = sizes_summarize(&run);
    Timeline timeline = timeline_create(&run, &sizes);
    Evidence evidence;
    Error error;
    assert_true(evidence_collect(&timeline, &sizes, NULL, &evidence, &error));
    Coverage coverage = cause->coverage(&(Case){&run, &sizes, .evidence = &evidence});
    evidence_free(&evidence);
    timeline_free(&timeline);
    array_free(sizes);
    run_free(&run);
    return coverage;
}

static Outcome recorded(const char *name)
{
    RunSet set;
    Error error;
    Phrase path = phrase("tests/fixtures/faults/%s", name);
    expect(run_set_read(path.text, NO_OVERRIDES, &set, &error), "%s", error.message);
    Outcome outcome = outcome_of(set.analyses);
    run_set_free(&set);
    return outcome;
}

static void runs_recorded_on_soft_roce(void **state)
{
    (void)state;
    assert_string_equal(recorded("rdma_loss").findings.text, "rdma-retry 4 on 0-1, unexplained 1");
    assert_string_equal(recorded("rdma_loss_no_stall").findings.text, "rdma-retry 0 on 0-1");
    assert_contains(recorded("rdma_loss_no_stall").text, " 17/795");
    assert_string_equal(recorded("rdma_control").findings.text, "");
    assert_true(lists(recorded("rdma_ud"), "not_counted", "rdma-retry"));
}

static void retries_are_judged_by_their_rate(void **state)
{
    (void)state;
    assert_findings("rdma-retry 4 on 1", .stall_every = 500, .a_stall = 1);
    assert_findings("rdma-retry 4 on 1", .stall_every = 502, .a_stall = 9, .a_trial = 0.5,
                    .barriers = true);
    assert_findings("rdma-retry 4 on 1", .stall_every = 500, .a_trial = 2, .timeouts_a_stall = 1);
}

static void a_counter_that_rises_on_every_send_explains_no_stall(void **state)
{
    (void)state;
    assert_findings("unexplained 4, rdma-retry 0 on 1", .stall_every = 500, .a_trial = 1);
    assert_findings("unexplained 4, rdma-retry 0 on 1", .stall_every = 500, .a_trial = 1,
                    .barriers = true, .cache_ms = 10);
    assert_findings("unexplained 20, rdma-retry 0 on 1", .stall_every = 100, .stall_ms = 2,
                    .a_trial = 1, .cache_ms = 10);
}

static void the_kernels_cache_hides_no_short_stall(void **state)
{
    (void)state;
    assert_findings("rdma-retry 8 on 1", .stall_every = 250, .stall_ms = 2, .a_stall = 1,
                    .cache_ms = 16, .barriers = true);
    assert_findings("rdma-retry 8 on 1", .stall_every = 250, .stall_ms = 2, .a_stall = 1,
                    .cache_ms = 10);
}

static void the_time_spent_reading_is_no_pause(void **state)
{
    (void)state;
    assert_findings("unexplained 4", .stall_every = 500, .stall_ms = 5, .reading_ms = 4);
    assert_false(lists(tell((Story){.stall_every = 500, .stall_ms = 5, .reading_ms = 4}), "seen",
                       "a paused rank"));
}

static void each_is_a_finding_without_a_stall(void **state)
{
    (void)state;
    const char *marks = "rdma_congestion_marks", *waiting = "rdma_waiting_ns";
    assert_findings("rdma-retry 0 on 1", .a_trial = 0.01);
    assert_findings("", .a_trial = 0.001);
    assert_findings("link-errors 0 on 1", "rdma_link_errors", .a_ms = 0.05);
    assert_findings("", "rdma_link_errors", .a_ms = 0.006);
    assert_findings("rdma-congestion 0 on 1", marks, .a_trial = 0.2);
    assert_findings("", marks, .a_trial = 0.01);
    assert_findings("rdma-congestion 0 on 1", waiting, .a_ms = 0.3 * MILLISECOND);
    assert_findings("", waiting, .a_ms = 0.03 * MILLISECOND);
    assert_findings("", waiting, .a_ms = 0.3 * MILLISECOND, .incast = true);
}

static void congestion_and_link_errors_explain_the_stalls_that_they_single_out(void **state)
{
    (void)state;
    const char *marks = "rdma_congestion_marks", *waiting = "rdma_waiting_ns";
    assert_findings("rdma-congestion 4 on 1", waiting, .stall_every = 500,
                    .a_stall = 45 * MILLISECOND);
    assert_findings("unexplained 4", waiting, .stall_every = 500, .a_stall = 5 * MILLISECOND);
    assert_findings("rdma-congestion 4 on 1", marks, .stall_every = 500, .a_stall = 20);
    assert_findings("unexplained 4", marks, .stall_every = 500, .a_stall = 2);
    assert_findings("link-errors 4 on 1", "rdma_link_errors", .stall_every = 500, .a_stall = 1);
    assert_findings("unexplained 4, link-errors 0 on 1", "rdma_link_errors", .stall_every = 500,
                    .a_ms = 1);
}

static void the_ports_are_not_blamed_for_others_traffic(void **state)
{
    (void)state;
    const char *const columns[] = {"rdma_retries", "rdma_congestion_marks", "rdma_link_errors"};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        assert_findings("unexplained 4", columns[i], 500, .stall_every = 500, .over_tcp = true);
        assert_findings("unexplained 4", columns[i], 500, .stall_every = 500, .one_host = true);
    }
    Story shared = {.stall_every = 500, .a_ms = 2, .packets_a_trial = 1000};
    assert_string_equal(tell(shared).findings.text, "unexplained 4");
    assert_int_equal(coverage_in(&rdma_retry_cause, shared).kind, NOT_CHECKED);
    assert_int_equal(coverage_in(&rdma_retry_cause, (Story){.over_tcp = true}).kind,
                     BESIDE_THE_POINT);
}

static void a_counter_that_cannot_see_rules_nothing_out(void **state)
{
    (void)state;
    const struct {
        const char *driver, *ucx_tls;
        bool sees;
    } cases[] = {
        {"mlx5", NULL, true},  {"mlx5", "dc,ud,sm", true}, {"mlx5", "ud_x,cuda,self", false},
        {"mlx5", "^ud", true}, {"mlx5", "^rc,dc", false},  {"mlx5", "cuda_copy,\\rc_mlx5", true},
        {"hfi1", NULL, false}, {"hfi1", "rc", true},       {"irdma", NULL, false},
        {"efa", "ud", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Story story = {.stall_every = 500, .driver = cases[i].driver, .ucx_tls = cases[i].ucx_tls};
        expect(lists(tell(story), "ruled_out", "rdma-retry") == cases[i].sees, "case %zu", i);
        expect((coverage_in(&rdma_retry_cause, story).kind == CHECKED) == cases[i].sees, "case %zu",
               i);
    }
    assert_findings("unexplained 4", .stall_every = 500, .a_stall = 9, .driver = "hfi1");

    Story full = {.stall_every = 500, .fact = "full source of rdma_link_errors"};
    assert_true(lists(tell(full), "not_counted", "link-errors"));
    assert_int_equal(coverage_in(&link_errors_cause, full).kind, NOT_CHECKED);
}

static void mlx5_does_not_count_the_retries_of_an_old_ucx(void **state)
{
    (void)state;
    Story story = {.stall_every = 500, .ucx = "UCX 1.9.0"};
    assert_false(lists(tell(story), "ruled_out", "rdma-retry"));
    story.ucx = "UCX 1.13.1";
    assert_int_equal(coverage_in(&rdma_retry_cause, story).kind, NOT_CHECKED);
    story.driver = "bnxt_re";
    assert_int_equal(coverage_in(&rdma_retry_cause, story).kind, CHECKED);
    assert_int_equal(coverage_in(&rdma_retry_cause, (Story){.ucx = "UCX 1.14.0"}).kind, CHECKED);
}

static void marks_alone_do_not_rule_out_pause_frames(void **state)
{
    (void)state;
    Story story = {.stall_every = 500, .link_layer = "Ethernet"};
    assert_int_equal(coverage_in(&rdma_congestion_cause, story).kind, CHECKED);
    story.unread = "rdma_waiting_ns";
    assert_int_equal(coverage_in(&rdma_congestion_cause, story).kind, NOT_CHECKED);
    assert_false(lists(tell(story), "ruled_out", "rdma-congestion"));
}

static void the_counters_of_one_host_do_not_clear_another(void **state)
{
    (void)state;
    Story story = {
        .link_layer = "Ethernet", .unread = "rdma_waiting_ns", .only_node1_lacks_it = true};
    assert_int_equal(coverage_in(&rdma_congestion_cause, story).kind, NOT_CHECKED);
    assert_int_equal(coverage_in(&link_errors_cause, story).kind, CHECKED);
    story.unread = "rdma_link_errors";
    assert_int_equal(coverage_in(&link_errors_cause, story).kind, NOT_CHECKED);
}

static Outcome tell_with_duplicates(const char *net_retries, const char *losses)
{
    Run run = play((Story){.stall_every = 200, .a_stall = 1, .driver = "rxe"});
    array_each (HostInfo, host, run.host_info) {
        settings_set(&host->facts, FACT_RDMA_NET_RETRIES, net_retries);
        settings_set(&host->facts, FACT_RDMA_LOSSES, losses);
    }
    Analysis analysis = analysis_of(&run);
    Outcome outcome = outcome_of(&analysis);
    release(&analysis, &run);
    return outcome;
}

static void resending_what_had_arrived_is_no_loss(void **state)
{
    (void)state;
    assert_string_equal(tell_with_duplicates("0", "0").findings.text, "unexplained 10");
    assert_string_equal(tell_with_duplicates("5", "0").findings.text, "rdma-retry 10 on 1");
    assert_string_equal(tell_with_duplicates("0", "3").findings.text, "rdma-retry 10 on 1");
}

static void advice_fits_the_fabric(void **state)
{
    (void)state;
    const char *const words[] = {"ibqueryerrors", "PFC", "placement group", "cxi_rh",
                                 "receiver_not_ready"};
    const Story stories[] = {{0},
                             {.link_layer = "Ethernet"},
                             {.driver = "efa", .link_layer = "Unspecified"},
                             {.driver = "cxi", .link_layer = "Slingshot"},
                             {.fact = FACT_RDMA_NOT_READY}};
    for (size_t i = 0; i < COUNT_OF(stories); i++) {
        Story story = stories[i];
        story.a_trial = 0.1;
        Outcome outcome = tell(story);
        for (size_t k = 0; k < COUNT_OF(words); k++)
            expect((strstr(outcome.text, words[k]) != NULL) == (k == i), "%s", outcome.text);
    }
}

static bool fails_health(Story story)
{
    Run run = play(story);
    free(run.benchmark);
    run.benchmark = text_copy(HEALTH);
    Analysis analysis = analysis_of(&run);
    const Finding *finding = findings_find(&analysis.findings, "rdma-retry");
    bool fails = analysis.health->hosts[1].failed;
    assert_true(finding && finding_fails_health(finding) == fails);
    release(&analysis, &run);
    return fails;
}

static void a_receiver_without_room_fails_no_host_and_hides_no_timeouts(void **state)
{
    (void)state;
    Story story = {.a_trial = 0.1};
    assert_true(fails_health(story));
    story.fact = FACT_RDMA_NOT_READY;
    assert_false(fails_health(story));
    story.stall_every = 200, story.timeouts_a_stall = 1;
    assert_true(fails_health(story));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_recorded_on_soft_roce),
        cmocka_unit_test(retries_are_judged_by_their_rate),
        cmocka_unit_test(a_counter_that_rises_on_every_send_explains_no_stall),
        cmocka_unit_test(the_kernels_cache_hides_no_short_stall),
        cmocka_unit_test(the_time_spent_reading_is_no_pause),
        cmocka_unit_test(each_is_a_finding_without_a_stall),
        cmocka_unit_test(congestion_and_link_errors_explain_the_stalls_that_they_single_out),
        cmocka_unit_test(the_ports_are_not_blamed_for_others_traffic),
        cmocka_unit_test(a_counter_that_cannot_see_rules_nothing_out),
        cmocka_unit_test(mlx5_does_not_count_the_retries_of_an_old_ucx),
        cmocka_unit_test(marks_alone_do_not_rule_out_pause_frames),
        cmocka_unit_test(the_counters_of_one_host_do_not_clear_another),
        cmocka_unit_test(resending_what_had_arrived_is_no_loss),
        cmocka_unit_test(advice_fits_the_fabric),
        cmocka_unit_test(a_receiver_without_room_fails_no_host_and_hides_no_timeouts),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
