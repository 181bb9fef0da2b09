/* What any user can read of the set-up of a host, and of the devices that earlier probes found in
 * use there. */
#include "system/probes/host_setup.h"

#include <inttypes.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "system/ethtool.h"
#include "system/kernel_file.h"
#include "system/pcie.h"
#include "system/probes/probe.h"
#include "system/probes/rdma.h"

/* By ethtool's short names. GSO only stands in for TSO, and virtual devices start without GRO. */
static const struct {
    const char *name, *features;
    bool needs_device;
} offloads[] = {
    {"tx", .features = "tx-checksum-ip*"},   {"rx", .features = "rx-checksum"},
    {"sg", .features = "tx-scatter-gather"}, {"tso", .features = "tx-tcp-segmentation"},
    {"gro", "rx-gro", .needs_device = true},
};

static void add_offloads(const char *interface, bool has_device, Settings *facts)
{
    char *names = NULL;
    for (size_t i = 0; i < COUNT_OF(offloads); i++)
        if ((has_device || !offloads[i].needs_device) &&
            feature_state(interface, offloads[i].features) == FEATURE_TURNED_OFF)
            text_append(&names, "%s%s", names ? " " : "", offloads[i].name);
    if (names)
        settings_set(facts, phrase(FACT_OFFLOADS_OFF "%s", interface).text, names);
    free(names);
}

static void add_link(const char *name, PcieLink now, PcieLink best, Settings *facts)
{
    Phrase fact = phrase(FACT_PCIE_LINK "%s", name);
    if (pcie_bytes_per_s(now) <= 0) /* as for a bond or a virtual function */
        settings_set(facts, fact.text, SETUP_UNREADABLE);
    else if (pcie_bytes_per_s(now) < pcie_bytes_per_s(best))
        settings_set(facts, fact.text,
                     phrase("%g %d %g %d", now.gt_s, now.lanes, best.gt_s, best.lanes).text);
}

static void describe_interface(const char *root, const char *name, Settings *facts)
{
    char *device = text_format("%s/sys/class/net/%s/device", root, name);
    add_offloads(name, access(device, F_OK) == 0, facts);
    add_link(name, pcie_present_link(device), pcie_best_link(device), facts);
    free(device);
}

static void describe_port(const char *root, const char *name, Settings *facts)
{
    Texts devices = kernel_paths(
        root, phrase("sys/class/{infiniband,cxi}/%.*s/device", (int)strcspn(name, ":"), name).text);
    array_each (char *, device, devices)
        add_link(name, pcie_present_link(*device), pcie_best_link(*device), facts);
    texts_free(&devices);
}

static void describe_each(const char *root, const char *fact, Settings *facts,
                          void (*describe)(const char *root, const char *name, Settings *facts))
{
    Texts names = text_split(settings_get(facts, fact), ", ");
    array_each (char *, name, names)
        describe(root, *name, facts);
    texts_free(&names);
}

static void describe_gpu(const char *device, const char *uuid, Settings *facts)
{
    settings_set(facts, phrase(FACT_GPU_READ "%s", uuid).text, "yes");

    /* An idle GPU slows its link down, so the speed is the most that it and its slot can do. */
    char *port = text_format("%s/..", device);
    PcieLink best = pcie_best_link(device), slot = pcie_best_link(port);
    double gt_s = slot.gt_s > 0 ? MIN_OF(best.gt_s, slot.gt_s) : best.gt_s;
    add_link(uuid, (PcieLink){gt_s, pcie_present_link(device).lanes}, best, facts);
    free(port);

    /* Arm's SMMU translates by design, on the hosts that NVIDIA builds around it. */
    Phrase domain = kernel_file_line(device, "iommu_group/type");
    if (text_starts_with(domain.text, "DMA") &&
        !strstr(kernel_link_target(device, "iommu").text, "smmu"))
        settings_set(facts, phrase(FACT_IOMMU "%s", uuid).text, domain.text);

    Redirection acs = pcie_find_redirection(device);
    if (*acs.port.text || acs.unreadable)
        settings_set(facts, phrase(FACT_ACS "%s", uuid).text,
                     *acs.port.text ? acs.port.text : SETUP_UNREADABLE);
}

static void add_peer_memory(const char *root, Settings *facts)
{
    Texts modules =
        kernel_paths(root, "sys/{module/{nvidia_peermem,nv_peer_mem},kernel/mm/memory_peers/*}");
    Phrase driver = kernel_file_line(root, "proc/driver/nvidia/version");
    if (modules.count == 0 && *driver.text)
        settings_set(facts, FACT_NO_PEER_MEMORY,
                     strstr(driver.text, "Open Kernel Module") ? HAS_DMA_BUF : "yes");
    texts_free(&modules);
}

static void describe_gpus(const char *root, Settings *facts)
{
    Texts gpus = kernel_paths(root, "proc/driver/nvidia/gpus/*");
    array_each (char *, gpu, gpus) {
        char *device = text_format("%s/sys/bus/pci/devices/%s", root, basename(*gpu));
        Phrase uuid = kernel_file_word(*gpu, "information", "GPU UUID:");
        if (*uuid.text)
            describe_gpu(device, uuid.text, facts);
        free(device);
    }
    texts_free(&gpus);
    add_peer_memory(root, facts);
}

/* Many Ethernet cards have an RDMA device that nobody means to use, and containers show the host's.
 */
static bool could_use_infiniband(const char *root)
{
    Texts ports = kernel_paths(root, "sys/class/infiniband/*/ports/*");
    Texts devices = kernel_paths(root, "dev/infiniband/uverbs*");
    bool could = false;
    array_each (char *, port, ports)
        could |= devices.count > 0 && strstr(kernel_file_line(*port, "state").text, "ACTIVE") &&
                 text_equal(kernel_file_line(*port, "link_layer").text, "InfiniBand");
    texts_free(&ports);
    texts_free(&devices);
    return could;
}

static void add_locked_memory(const char *root, Settings *facts)
{
    int64_t limit = kernel_file_number(root, "proc/self/limits", "Max locked memory");
    Phrase capabilities = kernel_file_word(root, "proc/self/status", "CapEff:");
    if (limit >= 0 && !(strtoull(capabilities.text, NULL, 16) >> CAP_IPC_LOCK & 1))
        settings_set(facts, FACT_LOCKED_MEMORY, phrase("%" PRId64, limit).text);
}

/* A tmpfs without a limit states no size. */
static void add_shared_memory(const char *root, Settings *facts)
{
    struct statvfs space;
    char *folder = text_format("%s/dev/shm", root);
    if (access(folder, W_OK) != 0)
        settings_set(facts, FACT_SHM_FREE, "0");
    else if (statvfs(folder, &space) == 0 && space.f_blocks > 0)
        settings_set(facts, FACT_SHM_FREE,
                     phrase("%" PRIu64, (uint64_t)space.f_bavail * space.f_frsize).text);
    free(folder);
}

static void add_facts(void *state, const ProbeSetup *setup, HostInfo *host)
{
    (void)state;
    settings_set(&host->facts, FACT_SETUP_READ, "yes");
    describe_each(setup->root, FACT_INTERFACES, &host->facts, describe_interface);
    describe_each(setup->root, FACT_RDMA_PORTS, &host->facts, describe_port);
    if (settings_get(&host->settings, "cuda driver")) /* or the question would wake the GPUs */
        describe_gpus(setup->root, &host->facts);
    if (settings_get(&host->facts, FACT_RDMA_PORTS) || could_use_infiniband(setup->root))
        add_locked_memory(setup->root, &host->facts);
    add_shared_memory(setup->root, &host->facts);
}

const Probe host_setup_probe = {.facts = add_facts};
