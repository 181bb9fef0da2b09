/* Packets that a host's RDMA adapters had to send again, over all ports. */
#include <glob.h>

#include "probes/probe.h"
#include "system/kernel_file.h"

static const Counter counters[] = {{"rdma_retries", .kind = COUNTER_EVENTS}, {0}};

static void *open_probe(const ProbeSetup *setup)
{
    static const char *const retries[] = {"local_ack_timeout_err", "rnr_nak_retry_err",
                                          "out_of_sequence"};
    KernelFiles *files = kernel_files_create();
    char *pattern = text_format("%s/sys/class/infiniband/*/ports/*/hw_counters", setup->root);
    glob_t ports = {0};
    glob(pattern, 0, NULL, &ports);
    for (size_t port = 0; port < ports.gl_pathc; port++)
        for (size_t i = 0; i < COUNT_OF(retries); i++)
            kernel_files_add(files, ports.gl_pathv[port], retries[i]);
    globfree(&ports);
    free(pattern);
    return files;
}

static void read_probe(void *state, int64_t *values)
{
    const KernelFiles *files = state;
    if (files->count > 0)
        *values = kernel_files_sum(files, "");
}

const Probe rdma_probe = {
    .scope = SCOPE_HOST,
    .counters = counters,
    .open = open_probe,
    .read = read_probe,
    .close = kernel_files_close,
};
