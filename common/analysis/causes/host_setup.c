/* What an administrator would have to change on a host. Each rule asks first whether the payload
 * passed that part. No experiment undoes any of them, so the cost stays unknown.
 *
 * Not seen: a narrow link further up, behind a PCIe switch, and the offloads of the ports under a
 * bond. */
#include "system/probes/host_setup.h"

#include <fnmatch.h>
#include <string.h>

#include "analysis/causes/shared/loads.h"
#include "analysis/evidence/fabric.h"
#include "analysis/evidence/path.h"
#include "analysis/summary/libraries.h"
#include "analysis/summary/line_rate.h"
#include "system/pcie.h"
#include "system/probes/rdma.h"

/* Offloads spare the CPU the work for each packet and byte, which a lone packet hardly has. */
enum { ETHERNET_MTU = 1500 };

/* What Linux has allowed since 5.16 where nobody raised it; before, it was 64 KiB. */
#define DEFAULT_LOCKED_BYTES (8 * MIB)

static const FactType offloads_fact = {
    "offloads_off", .words = "On {hosts}, {subject} has these offloads turned off: {value}."};
static const FactType link_fact = {
    "pcie_link", .words = "On {hosts}, the PCIe link of {subject} runs at {value}."};
static const FactType iommu_fact = {
    "iommu", .words = "On {hosts}, an IOMMU translates the GPU's addresses (domain type {value})."};
static const FactType acs_fact = {
    "acs", .words =
               "On {hosts}, ACS makes the PCIe switch port {subject} send a GPU's traffic round "
               "by the CPU."};
static const FactType peer_memory_fact = {
    "no_peer_memory",
    .words = "On {hosts}, nvidia_peermem is not loaded and dma-buf cannot stand in for it, so GPU "
             "buffers reach the network through host memory."};
static const FactType locked_memory_fact = {
    "locked_memory",
    .words = "On {hosts}, a rank may lock only {value} of memory[, which may be why {subject}]."};

/* What a host's ranks moved to and from other hosts. */
typedef struct {
    RemoteLoad load, gpu_load;
    Texts gpus;          /* that had a part in it */
    double buffer_bytes; /* the most that a rank receives into, in host memory */
} HostUse;

static const char *fact_about(const Run *run, int host, const char *fact, const char *subject)
{
    return run_host_fact(run, host, phrase("%s%s", fact, subject).text);
}

static bool is_on(const Run *run, const char *option)
{
    return text_equal(settings_get(&run->options, option), "yes");
}

/* They cost nothing where a link is full: in a pair matrix the host's own, and else the busiest. */
static void check_offloads(const Case *it, int host, const char *interface, RemoteLoad load,
                           Finding *finding)
{
    const Workload *work = &it->run->work;
    const SizeSummary *largest = &array_last(*it->sizes);
    const char *names = fact_about(it->run, host, FACT_OFFLOADS_OFF, interface);
    double message_bytes =
        workload_bytes(work, largest->bytes) / (work->swept_messages + work->fixed_messages);
    double fullness = work->by_pair ? remote_load_share(load, line_rate_of(it->run, host))
                                    : largest->line_rate_share;
    if (names && message_bytes > ETHERNET_MTU && !(fullness > 1 - NOTABLE_SHARE))
        finding_add_on_host(finding, &offloads_fact, host, interface, names);
}

static bool parse_links(const char *text, PcieLink *now, PcieLink *best)
{
    Texts words = text_split(text, " ");
    double figures[4];
    bool ok = words.count == COUNT_OF(figures);
    for (size_t i = 0; ok && i < COUNT_OF(figures); i++)
        ok = parse_real(words.items[i], &figures[i]) && figures[i] > 0 && figures[i] < INT16_MAX;
    if (ok) {
        *now = (PcieLink){figures[0], (int)figures[1]};
        *best = (PcieLink){figures[2], (int)figures[3]};
    }
    texts_free(&words);
    return ok;
}

/* The host has so many `devices` like this one, which are taken to share its load and its line rate
 * evenly. Their links are in the way if they are slower than that, and need a notable part of a
 * trial. If they would need more than the trial, the bytes took another way. */
static void check_link(const Case *it, int host, const char *device, size_t devices,
                       RemoteLoad load, Finding *finding)
{
    PcieLink now, best;
    if (!parse_links(fact_about(it->run, host, FACT_PCIE_LINK, device), &now, &best))
        return;
    double rate = pcie_bytes_per_s(now) * (double)devices, share = remote_load_share(load, rate);
    if (!(rate >= line_rate_of(it->run, host)) && share >= NOTABLE_SHARE && share <= 1)
        finding_add_on_host(finding, &link_fact, host, device,
                            phrase("%g GT/s x%d, and could run at %g GT/s x%d", now.gt_s, now.lanes,
                                   best.gt_s, best.lanes)
                                .text);
}

static Texts cards_in_use(const Case *it, int host)
{
    bool over_tcp = payload_path(it->evidence) == PATH_TCP;
    return run_host_list(it->run, host, over_tcp ? FACT_INTERFACES : FACT_RDMA_PORTS);
}

static bool link_is_unreadable(const Run *run, int host, const char *device)
{
    return text_equal(fact_about(run, host, FACT_PCIE_LINK, device), SETUP_UNREADABLE);
}

static void check_cards(const Case *it, int host, RemoteLoad load, Finding *finding)
{
    Texts cards = cards_in_use(it, host);
    array_each (char *, card, cards) {
        check_offloads(it, host, *card, load, finding);
        check_link(it, host, *card, cards.count, load, finding);
    }
    texts_free(&cards);
}

/* Of two kinds of buffer, the second is for the second half of the ranks. */
static bool sends_from_gpu(const Run *run, const RankInfo *rank)
{
    Texts kinds = text_split(settings_get(&run->options, "buffer"), ",");
    size_t half = rank - run->rank_info.items >= run->ranks / 2;
    bool does = *rank->placement.gpu && kinds.count > 0 &&
                text_equal(kinds.items[MIN_OF(half, kinds.count - 1)], "device");
    texts_free(&kinds);
    return does;
}

/* Grace reaches its GPUs through NVLink, and keeps one lane of PCIe to manage them. */
static bool gpu_is_on_pcie(const Placement *place)
{
    return !strstr(place->gpu_name, " GH") && !strstr(place->gpu_name, " GB");
}

static bool wants_gpu_direct(const Case *it)
{
    return payload_path(it->evidence) == PATH_FABRIC && !is_on(it->run, "stage");
}

/* UCX takes a dma-buf from 1.14 on. A kernel's version does not tell, since vendors backport that.
 */
static bool lacks_peer_memory(const Run *run, int host)
{
    const char *lack = run_host_fact(run, host, FACT_NO_PEER_MEMORY);
    if (!text_equal(lack, HAS_DMA_BUF))
        return lack != NULL;
    return carrier_of(run) == CARRIER_UCX && has_ucx_before(run, host, "1.14");
}

static void check_gpu(const Case *it, const Placement *place, const HostUse *use, Finding *finding)
{
    const Run *run = it->run;
    int host = place->host;
    if (gpu_is_on_pcie(place))
        check_link(it, host, place->gpu, use->gpus.count, use->gpu_load, finding);
    if (!wants_gpu_direct(it))
        return;
    const char *domain = fact_about(run, host, FACT_IOMMU, place->gpu);
    const char *port = fact_about(run, host, FACT_ACS, place->gpu);
    if (domain)
        finding_add_on_host(finding, &iommu_fact, host, NULL, domain);
    if (port && !text_equal(port, SETUP_UNREADABLE))
        finding_add_on_host(finding, &acs_fact, host, port, NULL);
    /* The other fabrics' drivers reach the GPU by themselves. */
    Fabric fabric = fabric_of(it->evidence, host);
    if (lacks_peer_memory(run, host) && (fabric == FABRIC_INFINIBAND || fabric == FABRIC_ETHERNET))
        finding_add_on_host(finding, &peer_memory_fact, host, NULL, NULL);
}

static bool chose_tcp(const Run *run)
{
    static const struct {
        const char *name, *pattern;
    } choices[] = {
        {"OMPI_MCA_pml", "@(ob1|^*ucx*)"},
        {"OMPI_MCA_btl", "!(^*|?(*,)@(openib|uct|ofi)?(,*))"},
        {"UCX_TLS", "@(!(^*|?(*,)@(all|ib|rc|dc|ud)*)|^?(*,)ib?(,*))"},
        {"UCX_NET_DEVICES", "!(*:*|all)"},
        {"FI_PROVIDER", "@(tcp|sockets)*"},
        {"I_MPI_OFI_PROVIDER", "@(tcp|sockets)*"},
        {"NCCL_NET", "[Ss]ocket"},
        {"NCCL_IB_DISABLE", "1"},
    };
    bool chose = carrier_of(run) == CARRIER_SOCKETS || settings_get(&run->options, "interface");
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const char *name = choices[i].name, *value = value_in_force(run, name);
        /* Open MPI passes over a UCX that may use only TCP. */
        bool applies =
            variable_applies(run, name) || (uses_open_mpi(run) && text_starts_with(name, "UCX_"));
        chose |= value && applies && fnmatch(choices[i].pattern, value, FNM_EXTMATCH) == 0;
    }
    return chose;
}

/* An adapter's queues and all that it sends from must be locked. A library that cannot lock the
 * queues passes the adapter over. */
static void check_locked_memory(const Case *it, int host, double buffer_bytes, Finding *finding)
{
    const char *text = run_host_fact(it->run, host, FACT_LOCKED_MEMORY);
    bool over_tcp = payload_path(it->evidence) == PATH_TCP;
    int64_t limit;
    if (!text || !parse_integer(text, &limit) || (over_tcp && chose_tcp(it->run)))
        return;
    if (limit <= DEFAULT_LOCKED_BYTES || (!over_tcp && (double)limit < buffer_bytes))
        finding_add_on_host(finding, &locked_memory_fact, host,
                            over_tcp ? "the payload went over TCP and not RDMA" : NULL,
                            format_amount((double)limit).text);
}

static void advise_on_offloads(const Fact *fact, Finding *finding)
{
    char *command = NULL;
    Texts names = text_split(fact->value, ", ");
    text_append_word(&command, fact->subject);
    array_each (char *, name, names) {
        text_append_word(&command, *name);
        text_append_word(&command, "on");
    }
    finding_advise(finding,
                   "As root: ethtool -K %s. In a container, see why its network turns them off",
                   command);
    texts_free(&names);
    free(command);
}

static void advise(Finding *finding)
{
    static const struct {
        const FactType *type;
        const char *words;
    } remedies[] = {
        {&link_fact, "Have the card reseated, or moved to a slot that fits it (lspci -vv, LnkSta)"},
        {&iommu_fact, "Have the hosts booted with iommu=pt, or with the IOMMU off"},
        {&acs_fact, "Have ACS turned off on the PCIe switches, unless virtual machines need it"},
        {&peer_memory_fact, "As root: modprobe nvidia_peermem"},
        {&locked_memory_fact,
         "Set ulimit -l unlimited where the ranks start: in limits.conf, or as LimitMEMLOCK of "
         "slurmd, with PropagateResourceLimitsExcept=MEMLOCK"},
    };
    array_each (const Fact, fact, finding->facts)
        if (fact->type == &offloads_fact)
            advise_on_offloads(fact, finding);
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (finding_fact(finding, remedies[i].type->name))
            finding_advise(finding, "%s", remedies[i].words);
}

/* This and the next say what could not be read, or return NULL. */
static const char *unread_of_gpu(const Case *it, const Placement *place)
{
    const Run *run = it->run;
    if (!fact_about(run, place->host, FACT_GPU_READ, place->gpu) ||
        (gpu_is_on_pcie(place) && link_is_unreadable(run, place->host, place->gpu)))
        return "a GPU's PCIe link was not read";
    bool hides_acs =
        text_equal(fact_about(run, place->host, FACT_ACS, place->gpu), SETUP_UNREADABLE);
    return hides_acs && wants_gpu_direct(it) ? "only root can read ACS on the GPUs' PCIe switches"
                                             : NULL;
}

static const char *unread_of_cards(const Case *it, int host)
{
    Texts cards = cards_in_use(it, host);
    const char *unread = cards.count == 0 ? "a host's card in use was not found" : NULL;
    array_each (char *, card, cards)
        if (link_is_unreadable(it->run, host, *card))
            unread = "a virtual or bonded card states no PCIe link";
    texts_free(&cards);
    return unread;
}

static bool uses_several_gpus(const Run *run)
{
    const char *first = NULL;
    array_each (const RankInfo, rank, run->rank_info) {
        if (!sends_from_gpu(run, rank))
            continue;
        first = first ? first : rank->placement.gpu;
        if (!text_equal(first, rank->placement.gpu))
            return true;
    }
    return false;
}

/* Where a root goes round hosts of different sizes, the run does not say. */
static bool knows_loads(const Case *it)
{
    bool knows = it->run->work.by_pair;
    array_each (const RankInfo, rank, it->run->rank_info)
        knows |= rank->remote_swept_sends > 0 || rank->remote_send_bytes > 0;
    return knows;
}

static Coverage coverage(const Case *it)
{
    const Run *run = it->run;
    PayloadPath path = payload_path(it->evidence);
    if (path == PATH_WITHIN_HOST && uses_several_gpus(run))
        return checked_if(false, "whether the GPUs talk over PCIe or NVLink is not known");
    if (path == PATH_WITHIN_HOST)
        return (Coverage){BESIDE_THE_POINT, NULL};
    if (!run_host_fact(run, 0, FACT_SETUP_READ))
        return (Coverage){NOT_ASKED, "the run was saved without it"};
    if (path == PATH_UNKNOWN)
        return checked_if(false, NO_COUNTERS);
    if (!run->complete) /* the facts are from before the first trial */
        return checked_if(false, "the run ended before its cards were known");
    if (!knows_loads(it))
        return checked_if(false, "what each host sent is not known");
    const char *unread = NULL;
    array_each (const RankInfo, rank, run->rank_info)
        if (!unread && sends_from_gpu(run, rank))
            unread = unread_of_gpu(it, &rank->placement);
    for (int host = 0; !unread && host < (int)run->hosts.count; host++)
        unread = unread_of_cards(it, host);
    return checked_if(!unread, unread);
}

static void add_load(RemoteLoad *sum, RemoteLoad own)
{
    *sum = (RemoteLoad){sum->sent + own.sent, sum->received + own.received,
                        fmax(sum->time_ns, own.time_ns)};
}

static HostUse *find_uses(const Case *it, const RemoteLoad *loads)
{
    const Run *run = it->run;
    HostUse *hosts = allocate(run->hosts.count, sizeof *hosts);
    array_each (const RankInfo, rank, run->rank_info) {
        HostUse *use = &hosts[rank->placement.host];
        RemoteLoad own = loads[rank - run->rank_info.items];
        add_load(&use->load, own);
        if (sends_from_gpu(run, rank) && own.time_ns > 0) {
            add_load(&use->gpu_load, own);
            texts_intern(&use->gpus, rank->placement.gpu);
        } else if (!is_on(run, "reuse-buffer")) {
            use->buffer_bytes = fmax(use->buffer_bytes, own.received);
        }
    }
    return hosts;
}

static void describe(const Case *it, const EventSet *blamed, Finding *finding)
{
    (void)blamed;
    const Run *run = it->run;
    PayloadPath path = payload_path(it->evidence);
    if ((path != PATH_TCP && path != PATH_FABRIC) || it->sizes->count == 0)
        return;
    RemoteLoad *loads = remote_loads(it);
    HostUse *hosts = find_uses(it, loads);
    bool all_count = !knows_loads(it);
    array_each (const RankInfo, rank, run->rank_info)
        if (sends_from_gpu(run, rank) &&
            (all_count || loads[rank - run->rank_info.items].time_ns > 0))
            check_gpu(it, &rank->placement, &hosts[rank->placement.host], finding);
    for (int host = 0; host < (int)run->hosts.count; host++) {
        if (all_count || hosts[host].load.time_ns > 0) {
            check_cards(it, host, hosts[host].load, finding);
            check_locked_memory(it, host, hosts[host].buffer_bytes, finding);
        }
        texts_free(&hosts[host].gpus);
    }
    free(hosts);
    free(loads);
    array_each (Fact, fact, finding->facts)
        integers_make_set(&fact->hosts);
    advise(finding);
}

const Cause host_setup_cause = {
    .name = "host-setup",
    .summary = "A host is set up in a way that can slow this run's messages.",
    .needs_trials = true,
    .topic = "the hosts' set-up",
    .coverage = coverage,
    .describe = describe,
};
