/* From a made-up /proc and /sys, through the probe, to `host-setup`; and the reasons for TCP within
 * a host. No file here was captured from hardware. */
#include <linux/pci_regs.h>

#include "kernel_tree.h"
#include "made_up_counters.h"
#include "made_up_interface.h"
#include "run/privacy.h"
#include "system/probes/clock_source.h"
#include "system/probes/host_setup.h"
#include "system/probes/rdma.h"

extern const Probe host_setup_probe;

#define ROOT_PORT "sys/devices/pci0000:00/0000:00:01.0"
#define SWITCH_PORT ROOT_PORT "/0000:01:00.0/0000:02:00.0"
#define GPU SWITCH_PORT "/0000:03:00.0"
#define PORT "sys/class/infiniband/mlx5_0/ports/1"
#define CARD "sys/class/infiniband/mlx5_0/device"

/* Two hosts with an adapter of 200 Gbit/s and a GPU each. node1 differs from a sound one by up to
 * two files. */
typedef struct {
    struct {
        const char *path, *text;
    } files[2];
    const char *buffer, *gpu_name;
    struct {
        const char *name, *value;
    } variable;
    bool over_tcp, staged, no_peermem, idle, card_not_found, one_host;
    enum { ACS_OFF, ACS_ON, ACS_HIDDEN } acs;
    int64_t bytes;  /* by default 1 MiB */
    double time_us; /* by default 150 */
    double link_rate;
    int sound_hosts; /* if any: so many more, in a pair matrix whose other pairs take 50 us */
    bool two_gpus;   /* each host has a second rank, with a sound GPU of its own */
} Story;

static Phrase tree;

static void set(const char *path, const char *text)
{
    Phrase folder = phrase("%s/%s", tree.text, path);
    char *name = strrchr(folder.text, '/');
    *name++ = '\0';
    put(folder.text, name, text);
}

static Phrase in_tree(const char *path)
{
    return scratch_path(phrase("%s/%s", tree.text, path).text);
}

/* ACS is the second extended capability. Any user but root gets 64 bytes. */
static void set_port(const char *port, bool redirects, bool hidden)
{
    unsigned char space[4096] = {
        [0x100] = 1, [0x103] = 0x14, [0x140] = PCI_EXT_CAP_ID_ACS, [0x140 + PCI_ACS_CAP] = 0x1f};
    space[0x140 + PCI_ACS_CTRL] = redirects ? PCI_ACS_SV | PCI_ACS_RR : PCI_ACS_SV;
    write_file(in_tree(phrase("%s/config", port).text).text, (char *)space,
               hidden ? 64 : sizeof space);
}

static void make_tree(const Story *story)
{
    static int trees;
    tree = phrase("%d", ++trees);
    const char *const devices[] = {CARD, GPU, "sys/class/net/made-up0/device",
                                   "sys/class/net/sound0/device"};
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        for (int best = 0; best < 2; best++) {
            const char *which = best ? "max" : "current";
            set(phrase("%s/%s_link_speed", devices[i], which).text, "16.0 GT/s PCIe\n");
            set(phrase("%s/%s_link_width", devices[i], which).text, "16\n");
        }
    set(PORT "/state", "4: ACTIVE\n");
    set(PORT "/link_layer", "InfiniBand\n");
    set("dev/infiniband/uverbs0", "");
    set(GPU "/iommu_group/type", "identity\n");
    set_port(ROOT_PORT, true, false);
    set_port(ROOT_PORT "/0000:01:00.0", false, false);
    set_port(SWITCH_PORT, story->acs == ACS_ON, story->acs == ACS_HIDDEN);
    set("sys/bus/pci/devices/other", "");
    assert_int_equal(symlink(in_tree(GPU).text, in_tree("sys/bus/pci/devices/0000:03:00.0").text),
                     0);
    set("proc/driver/nvidia/gpus/0000:03:00.0/information",
        "Model: \t\t H100\nGPU UUID: \t GPU-1\n");
    set("proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.1\n");
    set(story->no_peermem ? "sys/module/nvidia/version" : "sys/module/nvidia_peermem/version", "");
    set("proc/self/limits", "Max locked memory         unlimited            unlimited   bytes\n");
    for (size_t i = 0; i < COUNT_OF(story->files) && story->files[i].path; i++)
        set(story->files[i].path, story->files[i].text);
}

static HostInfo probe(const Story *story, const char *interface)
{
    HostInfo host = {0};
    make_tree(story);
    settings_set(&host.settings, "cuda driver", "CUDA 13.0");
    settings_set(&host.settings, SETTING_RDMA_LINK_LAYER, "InfiniBand");
    if (!story->over_tcp && !story->card_not_found)
        settings_set(&host.facts, FACT_RDMA_PORTS, "mlx5_0:1");
    settings_set(&host.facts, FACT_RDMA_LINE_RATE, "200000");
    settings_set(&host.facts, FACT_INTERFACES, interface);
    host_setup_probe.facts(NULL, &(ProbeSetup){.root = scratch_path(tree.text).text}, &host);
    return host;
}

static void add_traffic(Run *run, const char *column, int64_t bytes)
{
    FILE *file = open_counters(run);
    for (int rank = 0; rank < run->ranks; rank++)
        write_interval(file, rank, 0, run->trials.last.end_ns,
                       &(Activity){.moved = {{column, bytes}}});
    fclose(file);
}

static void add_matrix(Run *run, double node1_ms)
{
    run->work.swept_messages = 1;
    run->work.by_pair = true;
    for (int first = 0; first < run->ranks; first++)
        for (int second = first + 1; second < run->ranks; second++)
            add_trials_like(run, 20, (Trial){.bytes = MIB, .pair = {first, second}},
                            first == 1 || second == 1 ? node1_ms : 0.05);
}

static void place_ranks(const Story *story, Run *run)
{
    for (int i = 0; i < run->ranks; i++) {
        RankInfo *rank = &run->rank_info.items[i];
        bool has_second_gpu = i % 2 == 1 && (story->one_host || story->two_gpus);
        rank->remote_swept_sends = rank->remote_swept_receives = !(story->idle && i == 1);
        if (story->buffer)
            snprintf(rank->placement.gpu, sizeof rank->placement.gpu, "GPU-%d", 1 + has_second_gpu);
        snprintf(rank->placement.gpu_name, sizeof rank->placement.gpu_name, "%s",
                 story->gpu_name ? story->gpu_name : "NVIDIA H100");
    }
}

/* The names of the facts, or "" or "not checked". */
static Phrase tell(Story story)
{
    int hosts = 2 + story.sound_hosts;
    Run run = made_up_run(story.two_gpus ? 2 * hosts : hosts, story.one_host ? 1 : hosts);
    for (int host = 0; host < hosts; host++) {
        array_push(run.host_info,
                   host == 1 ? probe(&story, "made-up0") : probe(&(Story){0}, "sound0"));
        settings_set(&array_last(run.host_info).facts, FACT_GPU_READ "GPU-2", "yes");
    }
    settings_set(&run.libraries, "mpi", "Open MPI v4.1.4");
    settings_set(&run.options, "buffer", story.buffer ? story.buffer : "host");
    settings_set(&run.options, "stage", story.staged ? "yes" : "no");
    run.link_rate = story.link_rate;
    if (story.variable.name)
        settings_set(&run.environment, story.variable.name, story.variable.value);
    place_ranks(&story, &run);
    double time_ms = (story.time_us > 0 ? story.time_us : 150) / 1000;
    if (story.sound_hosts > 0)
        add_matrix(&run, time_ms);
    else
        add_trials(&run, 20, story.bytes ? story.bytes : MIB, time_ms, 0);
    add_traffic(&run, "remote_tcp_bytes", story.over_tcp ? GIB : 0);

    Analysis analysis = analysis_of(&run);
    const Finding *finding = findings_find(&analysis.findings, "host-setup");
    Phrase told = phrase("%s", settings_get(&analysis.checklist.unchecked_causes, "host-setup")
                                   ? "not checked"
                                   : "");
    if (finding) {
        array_each (const Fact, fact, finding->facts)
            told = phrase("%s%s%s", told.text, *told.text ? " " : "", fact->type->name);
        assert_set(finding->hosts, "1");
        assert_true(isnan(finding->time_share));
        assert_int_equal(finding->remedies.count, finding->facts.count);
    }
    release(&analysis, &run);
    return told;
}

#define assert_told(expected, ...) assert_string_equal(tell((Story){__VA_ARGS__}).text, expected)
#define WITH(path, text) .files = {{path, text}}

static void offloads_count_if_they_were_turned_off_and_the_payload_passed_them(void **state)
{
    (void)state;
    const char *const names[] = {"tx-checksum-ipv4", "tx-checksum-ip-generic",
                                 "tx-tcp-segmentation"};
    memcpy(made_up_interface.features, names, sizeof names);
    const struct {
        struct ethtool_get_features_block states;
        const char *told;
    } cases[] = {
        {{.available = 7, .requested = 7, .active = 7}, ""},
        {{.available = 0}, ""},                              /* the card has none */
        {{.available = 7, .requested = 6, .active = 6}, ""}, /* one kind of checksum is enough */
        {{.available = 7, .requested = 7, .active = 0}, ""}, /* the driver's choice, as in IPoIB */
        {{.available = 7, .requested = 3, .active = 3}, "offloads_off"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        made_up_interface.states = cases[i].states;
        assert_told(cases[i].told, .over_tcp = true);
    }
    assert_told("", .over_tcp = true, .bytes = 711);
    assert_told("", .over_tcp = false);
    assert_told("", .over_tcp = true, .link_rate = 8e9);
    assert_told("offloads_off", .over_tcp = true, .sound_hosts = 6);
    assert_told("", .over_tcp = true, .sound_hosts = 6, .time_us = 50);
    assert_told("", .over_tcp = true, .idle = true);
    made_up_interface.features[0] = NULL;
}

static void a_pcie_link_counts_if_it_is_what_limits_the_run(void **state)
{
    (void)state;
    assert_told("", .buffer = "device");
    assert_told("pcie_link", WITH(CARD "/current_link_width", "4\n"));
    assert_told("pcie_link", WITH(CARD "/current_link_speed", "8.0 GT/s PCIe\n"));
    assert_told("pcie_link", WITH("sys/class/net/made-up0/device/current_link_width", "4\n"),
                .over_tcp = true);
    assert_told("", WITH(CARD "/current_link_width", "4\n"), .over_tcp = true);
    assert_told("", WITH(CARD "/current_link_width", "4\n"), .bytes = 8, .time_us = 2);
    assert_told("", WITH(CARD "/current_link_width", "1\n")); /* the run was faster than that */
    assert_told("pcie_link", WITH(CARD "/current_link_width", "4\n"), .sound_hosts = 6);
    assert_told("", WITH(CARD "/current_link_width", "1\n"), .sound_hosts = 6);
    assert_told("", WITH(CARD "/current_link_width", "4\n"), .idle = true);
    assert_told("", WITH(CARD "/max_link_speed", "32.0 GT/s PCIe\n"), .time_us = 50); /* enough */

    assert_told("pcie_link", WITH(GPU "/current_link_width", "4\n"), .buffer = "device");
    assert_told("pcie_link", WITH(SWITCH_PORT "/max_link_speed", "8.0 GT/s PCIe\n"),
                .buffer = "device");
    assert_told("", WITH(SWITCH_PORT "/max_link_speed", "8.0 GT/s PCIe\n"), .buffer = "device",
                .two_gpus = true);
    /* It sat out the first round. */
    assert_told("pcie_link", WITH(GPU "/current_link_width", "4\n"), .buffer = "device",
                .sound_hosts = 1, .idle = true);
    assert_told("", WITH(GPU "/current_link_width", "4\n"));
    assert_told("", WITH(GPU "/current_link_speed", "5.0 GT/s PCIe\n"), .buffer = "device");
    assert_told("", WITH(GPU "/current_link_width", "4\n"), .buffer = "device",
                .gpu_name = "NVIDIA GB200");
}

static void what_stands_in_the_way_of_gpu_direct_counts_only_for_it(void **state)
{
    (void)state;
    Story all = {WITH(GPU "/iommu_group/type", "DMA-FQ\n"), .buffer = "device", .no_peermem = true,
                 .acs = ACS_ON};
    assert_string_equal(tell(all).text, "iommu acs no_peer_memory");
    all.staged = true;
    assert_string_equal(tell(all).text, "");
    all.staged = false;
    all.buffer = "pinned";
    assert_string_equal(tell(all).text, "");
    all.buffer = "device,pinned";
    assert_string_equal(tell(all).text, "");
    all.buffer = "pinned,device";
    assert_string_equal(tell(all).text, "iommu acs no_peer_memory");
    assert_told(
        "", .buffer = "device", .no_peermem = true,
        WITH("proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX Open Kernel Module\n"));
}

static void what_was_not_read_is_not_checked(void **state)
{
    (void)state;
    assert_told("not checked", .files = {{CARD "/current_link_width", "0\n"},
                                         {CARD "/current_link_speed", "Unknown\n"}});
    assert_told("not checked", .card_not_found = true);
    assert_told("not checked", .buffer = "device", .acs = ACS_HIDDEN);
    assert_told("not checked", .buffer = "device", WITH(GPU "/current_link_width", "0\n"));
    assert_told("not checked", .buffer = "device",
                WITH("proc/driver/nvidia/gpus/0000:03:00.0/information", ""));
    assert_told("not checked", .buffer = "device", .one_host = true);
    assert_told("", .one_host = true);
}

#define LIMIT(bytes) "proc/self/limits", "Max locked memory         " #bytes "   " #bytes " bytes\n"

static void locked_memory_is_low_at_the_default_or_below_the_buffers(void **state)
{
    (void)state;
    assert_told("locked_memory", .files = {{LIMIT(8388608)}});
    assert_told("", .files = {{LIMIT(67108864)}});
    assert_told("locked_memory", .files = {{LIMIT(67108864)}}, .bytes = GIB, .time_us = 50000);
    assert_told("locked_memory", .files = {{LIMIT(65536)}}, .over_tcp = true);
    assert_told("", .files = {{LIMIT(65536)}}, .over_tcp = true,
                .variable = {"UCX_TLS", "tcp,cuda_copy"});
    assert_told("", .files = {{LIMIT(65536)}}, .over_tcp = true, .variable = {"UCX_TLS", "^ib"});
    assert_told("locked_memory", .files = {{LIMIT(65536)}}, .over_tcp = true,
                .variable = {"UCX_TLS", "sm,rc,tcp"});
    assert_told("", .files = {{LIMIT(65536)}}, .over_tcp = true,
                .variable = {"OMPI_MCA_btl", "self,tcp"});
    assert_told("locked_memory", .files = {{LIMIT(65536)}}, .over_tcp = true,
                .variable = {"OMPI_MCA_btl", "self,openib,tcp"});
    assert_told("locked_memory", .files = {{LIMIT(65536)}}, .over_tcp = true,
                .variable = {"NCCL_IB_DISABLE", "1"});
    assert_told("", .files = {{LIMIT(65536)}, {PORT "/state", "1: DOWN\n"}}, .over_tcp = true);
    assert_told("", .files = {{LIMIT(65536)}, {PORT "/link_layer", "Ethernet\n"}},
                .over_tcp = true);
    assert_told("", .files = {{LIMIT(65536)}, {"proc/self/status", "CapEff:\t0000000000004000\n"}});
}

static void tcp_within_a_host_gets_its_reason(void **state)
{
    (void)state;
    const struct {
        const char *layer, *name, *value, *reason, *change;
    } cases[] = {
        {"ob1", "OMPI_MCA_btl", "self,tcp", "shared_memory_forbidden", "-OMPI_MCA_btl"},
        {"ob1", "OMPI_MCA_btl", "^openib,vader", "shared_memory_forbidden", "-OMPI_MCA_btl"},
        {"ob1", "file OMPI_MCA_btl", "self,tcp", "shared_memory_forbidden", "=self,vader,tcp"},
        {"ob1", "OMPI_MCA_btl", "^smcuda,openib", NULL, "backing_directory"},
        {"ob1", "OMPI_MCA_btl", "self,vader,tcp", NULL, "backing_directory"},
        {"ob1", "UCX_TLS", "tcp", NULL, "backing_directory"},
        {"ucx", "file UCX_TLS", "tcp,self", "shared_memory_forbidden", "UCX_TLS=all"},
        {"ucx", "UCX_TLS", "^posix", NULL, "OMPI_MCA_pml=ob1"},
        {"ob1", FACT_SHM_FREE, "4000000", "shared_memory_space", "backing_directory"},
        {"ob1", FACT_SHM_FREE, "6000000", NULL, "=self,vader,tcp"},
        {"ob1", FACT_NOT_SHARED, "/dev/shm", "not_shared", " "},
        {"ob1", FACT_NOT_SHARED, "an IPC namespace", NULL, "backing_directory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Run run = made_up_run(2, 1);
        HostInfo host = {0};
        const char *name = cases[i].name;
        run.work.within_host_messages = 2;
        settings_set(&run.libraries, "mpi", "Open MPI v4.1.4");
        settings_set(&host.facts, "MPI layer", cases[i].layer);
        settings_set(text_starts_with(name, "file") ? &host.settings
                     : strchr(name, ' ')            ? &host.facts
                                                    : &run.environment,
                     name, cases[i].value);
        array_push(run.host_info, host);
        add_trials(&run, 20, 711, 0.01, 0);
        add_traffic(&run, "local_tcp_bytes", GIB);
        Analysis analysis = analysis_of(&run);
        const Finding *finding = expect_finding(&analysis, "tcp-within-host");
        expect(text_equal(finding->facts.count > 1 ? array_last(finding->facts).type->name : NULL,
                          cases[i].reason),
               "case %zu", i);
        assert_contains(changes_of(finding).text, cases[i].change);
        release(&analysis, &run);
    }
}

static void a_host_that_the_library_takes_for_two_is_still_one(void **state)
{
    (void)state;
    for (int alike = 0; alike < 2; alike++) {
        Run run = made_up_run(2, 2);
        run.hosts.items[1][strlen("node")] = alike ? '0' : '1';
        settings_set(&run.libraries, "mpi", "MPICH 4.0.2");
        settings_set(&run.environment, "MPIR_CVAR_NOLOCAL", "1");
        add_trials(&run, 20, 711, 0.01, 0);
        add_traffic(&run, "local_tcp_bytes", MIB);
        run_withhold_hosts(&run);
        Analysis analysis = analysis_of(&run);
        const Finding *finding = findings_find(&analysis.findings, "tcp-within-host");
        assert_int_equal(finding != NULL, alike);
        if (finding)
            assert_contains(changes_of(finding).text, "-MPIR_CVAR_NOLOCAL");
        release(&analysis, &run);
    }
}

static void a_slow_clock_that_only_answers_inflates_no_time(void **state)
{
    (void)state;
    for (int slow = 0; slow < 2; slow++) {
        Run run = made_up_run(2, 2);
        run.work.back_to_back = true;
        for (int host = 0; host < 2; host++) {
            array_push(run.host_info, (HostInfo){0});
            settings_set(&array_last(run.host_info).facts, FACT_CLOCK_READ_NS,
                         host == slow ? "2000" : "30");
        }
        add_trials(&run, 20, 8, 0.003, 0);
        Analysis analysis = analysis_of(&run);
        assert_int_equal(finding_fact(expect_finding(&analysis, "slow-clock"), "timed_singly") !=
                             NULL,
                         slow == 0);
        release(&analysis, &run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offloads_count_if_they_were_turned_off_and_the_payload_passed_them),
        cmocka_unit_test(a_pcie_link_counts_if_it_is_what_limits_the_run),
        cmocka_unit_test(what_stands_in_the_way_of_gpu_direct_counts_only_for_it),
        cmocka_unit_test(what_was_not_read_is_not_checked),
        cmocka_unit_test(locked_memory_is_low_at_the_default_or_below_the_buffers),
        cmocka_unit_test(tcp_within_a_host_gets_its_reason),
        cmocka_unit_test(a_host_that_the_library_takes_for_two_is_still_one),
        cmocka_unit_test(a_slow_clock_that_only_answers_inflates_no_time),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
