/* The network interfaces that carry a host's messages over TCP.
 *
 * A bond hides the flap of one of its ports. */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "system/ethtool.h"
#include "system/kernel_file.h"
#include "system/probes/host_settings.h"
#include "system/probes/probe.h"

enum { CARRIER_CHANGES, ERRORS, COUNTERS };

static const Counter counters[] = {
    /* The kernel learns of a change from the driver, a little after packets have begun to vanish.
     */
    [CARRIER_CHANGES] = {"carrier_changes", COUNTER_COUNT, .lag_ns = 10 * MILLISECOND},
    [ERRORS] = {"interface_errors", .kind = COUNTER_COUNT},
    {0},
};

/* These drivers state a speed, or let it be set, that no wire stands behind. */
static const char *const virtual_drivers[] = {"virtio_net", "hv_netvsc", "vif", "vmxnet3", NULL};

typedef struct {
    char *name, *folder;
    KernelFiles *files[COUNTERS];
    int64_t last[COUNTERS];
} Interface;

typedef struct {
    char *folder; /* of all interfaces */
    ARRAY(Interface) in_use;
    int64_t totals[COUNTERS]; /* which do not jump when an interface comes into use */
} Interfaces;

static void *open_probe(const ProbeSetup *setup)
{
    Interfaces *all = allocate(1, sizeof *all);
    all->folder = text_format("%s/sys/class/net", setup->root);
    return all;
}

static Phrase read_text(const char *folder, const char *name)
{
    Phrase contents;
    KernelFiles *file = kernel_files_open(folder, name);
    kernel_files_read(file, contents.text, sizeof contents.text);
    kernel_files_close(file);
    return contents;
}

/* sysfs shows the network namespace of whoever mounted it. In a container that may be another than
 * ours, with an eth0 of its own. */
static bool is_of_another_namespace(const char *folder, const char *name)
{
    Phrase shown = read_text(folder, "address");
    return strchr(shown.text, ':') && !text_starts_with(shown.text, hardware_address(name).text);
}

static void add_interface(Interfaces *all, const char *name)
{
    char *folder = text_format("%s/%s", all->folder, name);
    if (access(folder, F_OK) != 0 || is_of_another_namespace(folder, name)) {
        free(folder);
        return;
    }
    Interface added = {.name = text_copy(name), .folder = folder};
    added.files[CARRIER_CHANGES] = kernel_files_open(folder, "carrier_changes");
    added.files[ERRORS] = kernel_files_open(folder, "statistics/rx_crc_errors");
    kernel_files_add(added.files[ERRORS], folder, "statistics/rx_frame_errors");
    kernel_files_add(added.files[ERRORS], folder, "statistics/tx_carrier_errors");
    for (int counter = 0; counter < COUNTERS; counter++)
        added.last[counter] = kernel_files_sum(added.files[counter], "");
    array_push(all->in_use, added);
}

static void drop_interfaces(Interfaces *all)
{
    array_each (Interface, interface, all->in_use) {
        for (int counter = 0; counter < COUNTERS; counter++)
            kernel_files_close(interface->files[counter]);
        free(interface->name);
        free(interface->folder);
    }
    array_free(all->in_use);
}

static void read_probe(void *state, int64_t *values)
{
    Interfaces *all = state;
    for (int counter = 0; counter < COUNTERS; counter++) {
        bool whole = all->in_use.count > 0;
        array_each (Interface, interface, all->in_use) {
            const KernelFiles *files = interface->files[counter];
            int64_t now = files->count > 0 ? kernel_files_sum(files, "") : UNAVAILABLE;
            int64_t *last = &interface->last[counter];
            whole &= now >= 0;
            all->totals[counter] += *last >= 0 ? MAX_OF(now - *last, 0) : 0;
            *last = now;
        }
        values[counter] = whole ? all->totals[counter] : UNAVAILABLE;
    }
}

static void use_interfaces(void *state, const Texts *names)
{
    Interfaces *all = state;
    int64_t values[COUNTERS];
    read_probe(all, values); /* so that the totals miss nothing */
    drop_interfaces(all);
    array_each (char *, name, *names)
        add_interface(all, *name);
}

static bool has_real_device(const char *folder)
{
    char *link = text_format("%s/device/driver", folder), driver[256] = "";
    bool found = readlink(link, driver, sizeof driver - 1) > 0;
    free(link);
    return found && text_position(virtual_drivers, basename(driver)) < 0;
}

/* A bond or a VLAN states the speed of the ports below it, and so is as real as they are. */
static bool is_real(const char *folder) /* NOLINT(misc-no-recursion): the kernel limits the depth */
{
    Phrase kind = read_text(folder, "uevent");
    if (!strstr(kind.text, "DEVTYPE=bond\n") && !strstr(kind.text, "DEVTYPE=vlan\n"))
        return has_real_device(folder);
    char *pattern = text_format("%s/lower_*", folder);
    glob_t lower;
    bool real = glob(pattern, 0, NULL, &lower) == 0;
    for (size_t i = 0; real && i < lower.gl_pathc; i++)
        real = is_real(lower.gl_pathv[i]);
    globfree(&lower);
    free(pattern);
    return real;
}

static void describe(void *state, const ProbeSetup *setup, HostInfo *host)
{
    (void)setup;
    const Interfaces *all = state;
    if (!all || all->in_use.count == 0)
        return;
    char *names = NULL;
    long long line_rate = 0, least_mtu = 0;
    bool all_rates_known = true;
    array_each (const Interface, interface, all->in_use) {
        const char *name = interface->name, *folder = interface->folder;
        long long mtu = kernel_file_number(folder, "mtu", "");
        long long rate = is_real(folder) ? kernel_file_number(folder, "speed", "") : UNAVAILABLE;
        if (mtu > 0)
            settings_set(&host->settings, phrase("%s MTU", name).text, phrase("%lld", mtu).text);
        if (rate > 0)
            settings_set(&host->settings, phrase("%s rate", name).text,
                         phrase("%lld Mbit/s", rate).text);
        least_mtu = mtu > 0 && (least_mtu == 0 || mtu < least_mtu) ? mtu : least_mtu;
        line_rate += rate;
        all_rates_known &= rate > 0;
        text_append(&names, "%s%s", names ? "," : "", name);
    }
    settings_set(&host->facts, FACT_INTERFACES, names);
    if (least_mtu > 0)
        settings_set(&host->settings, SETTING_LEAST_MTU, phrase("%lld", least_mtu).text);
    if (all_rates_known) {
        settings_set(&host->facts, FACT_TCP_LINE_RATE, phrase("%lld", line_rate).text);
        settings_set(&host->settings, SETTING_TOTAL_RATE, phrase("%lld Mbit/s", line_rate).text);
    }
    free(names);
}

static void close_probe(void *state)
{
    Interfaces *all = state;
    drop_interfaces(all);
    free(all->folder);
    free(all);
}

const Probe netdev_probe = {
    .scope = SCOPE_HOST,
    .counters = counters,
    .open = open_probe,
    .read = read_probe,
    .use_interfaces = use_interfaces,
    .close = close_probe,
    .facts = describe,
};
