#include "probes/counters.h"

#include <glob.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "system/kernel_file.h"

static void keep_open(Descriptors *list, const char *folder, const char *name)
{
    int descriptor = kernel_file_open(folder, name);
    if (descriptor >= 0)
        array_push(*list, descriptor);
}

static void open_quotas(Counters *counters, const char *root)
{
    Texts folders = cgroup_folders(root, "cpu");
    array_each (char *, folder, folders) {
        counters->sees_cgroups |= access(*folder, R_OK) == 0;
        if (kernel_file_number(*folder, "cpu.max", "") > 0 ||
            kernel_file_number(*folder, "cpu.cfs_quota_us", "") > 0)
            keep_open(&counters->quotas, *folder, "cpu.stat");
    }
    texts_free(&folders);
}

static void open_rdma_ports(Counters *counters, const char *root)
{
    static const char *const retries[] = {"local_ack_timeout_err", "rnr_nak_retry_err",
                                          "out_of_sequence"};
    char *pattern = text_format("%s/sys/class/infiniband/*/ports/*/hw_counters", root);
    glob_t ports = {0};
    glob(pattern, 0, NULL, &ports);
    for (size_t port = 0; port < ports.gl_pathc; port++)
        for (size_t i = 0; i < COUNT_OF(retries); i++)
            keep_open(&counters->rdma, ports.gl_pathv[port], retries[i]);
    globfree(&ports);
    free(pattern);
}

Counters counters_open(const char *root, bool whole_host)
{
    Counters counters = {
        .schedstat = kernel_file_open(root, "proc/thread-self/schedstat"),
        .netstat = whole_host ? kernel_file_open(root, "proc/net/netstat") : -1,
        .stat = whole_host ? kernel_file_open(root, "proc/stat") : -1,
    };
    open_quotas(&counters, root);
    if (whole_host)
        open_rdma_ports(&counters, root);
    sockets_find(&counters.sockets);
    return counters;
}

/* The number that is a line's word at `position`, from 0. */
static int64_t number_at(const char *line, int position)
{
    for (; position > 0; position--) {
        line += strcspn(line, " \n");
        line += strspn(line, " ");
    }
    return *line == '\n' ? UNAVAILABLE : number_after(line, "");
}

/* The first line of /proc/net/netstat has TCP's names, the second their values. */
static int64_t tcp_statistic(const char *text, const char *name)
{
    const char *values = strchr(text, '\n');
    for (int position = 0; values && text < values; position++) {
        size_t length = strcspn(text, " \n");
        if (length == strlen(name) && text_starts_with(text, name))
            return number_at(values + 1, position);
        text += length + 1;
    }
    return UNAVAILABLE;
}

static int64_t sum_over(const Descriptors *list, const char *key)
{
    char text[512];
    int64_t sum = 0;
    array_each (const int, descriptor, *list) {
        int64_t value = number_after(kernel_file_read(*descriptor, text, sizeof text), key);
        sum += MAX_OF(value, 0);
    }
    return sum;
}

static void read_thread(const Counters *counters, int64_t values[COUNTER_KINDS])
{
    char text[128];
    struct timespec cpu;
    struct rusage usage;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    getrusage(RUSAGE_THREAD, &usage);
    values[COUNTER_CPU_NS] = cpu.tv_sec * SECOND + cpu.tv_nsec;
    values[COUNTER_VOLUNTARY_SWITCHES] = usage.ru_nvcsw;
    values[COUNTER_PREEMPTIONS] = usage.ru_nivcsw;
    values[COUNTER_PAGE_FAULTS] = usage.ru_minflt + usage.ru_majflt;
    values[COUNTER_RUN_QUEUE_NS] =
        number_at(kernel_file_read(counters->schedstat, text, sizeof text), 1);
}

static void read_host(const Counters *counters, int64_t values[COUNTER_KINDS])
{
    enum { STEAL_POSITION = 8 };
    char text[8192];
    kernel_file_read(counters->netstat, text, sizeof text);
    values[COUNTER_TCP_LOSS_PROBES] = tcp_statistic(text, "TCPLossProbes");
    values[COUNTER_TCP_TIMEOUTS] = tcp_statistic(text, "TCPTimeouts");
    values[COUNTER_DELAYED_ACKS] = tcp_statistic(text, "DelayedACKs");

    int64_t ticks = number_at(kernel_file_read(counters->stat, text, 256), STEAL_POSITION);
    values[COUNTER_STEAL_NS] = ticks < 0 ? UNAVAILABLE : ticks * (SECOND / sysconf(_SC_CLK_TCK));
    values[COUNTER_RDMA_RETRIES] =
        counters->rdma.count ? sum_over(&counters->rdma, "") : UNAVAILABLE;
}

void counters_read(Counters *counters, int64_t values[COUNTER_KINDS])
{
    read_thread(counters, values);
    values[COUNTER_THROTTLED_PERIODS] =
        counters->sees_cgroups ? sum_over(&counters->quotas, "nr_throttled") : UNAVAILABLE;
    sockets_read(&counters->sockets, values);
    read_host(counters, values);
}

static void close_all(const int *descriptors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

void counters_close(Counters *counters)
{
    close_all((int[]){counters->schedstat, counters->netstat, counters->stat}, 3);
    close_all(counters->quotas.items, counters->quotas.count);
    close_all(counters->rdma.items, counters->rdma.count);
    array_free(counters->quotas);
    array_free(counters->rdma);
    sockets_free(&counters->sockets);
}
