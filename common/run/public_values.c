#include "run/public_values.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "run/variables.h"

/* The libraries' settings whose values are words, lists or paths, less their prefixes. One that
 * takes a number or a boolean needs no entry. */
// clang-format off
static const char *const open_mpi[] = {
    "btl", "mtl", "pml", "osc", "coll", "smsc", "accelerator", "rcache", "mpool", "memory",
    "patcher", "shmem", "io", "ras", "rmaps", "routed", "oob", "hwloc", "*_if_include",
    "*_if_exclude", "*_ipaddr_include", "*_ipaddr_exclude", "*_provider_include",
    "*_provider_exclude", "*_ucx_tls", "*_ucx_devices", "*_single_copy_mechanism",
    "*_backing_directory", "*_progress_mode", "*_verbose", "btl_base_include", "btl_base_exclude",
    "btl_*_flags", "btl_openib_cpc_include", "btl_openib_cpc_exclude", "btl_openib_receive_queues",
    "btl_uct_memory_domains", "btl_uct_transports", "coll_*_algorithm",
    "coll_*_dynamic_rules_filename", "hwloc_base_*_policy", "hwloc_base_cpu_list",
    "hwloc_base_cpu_set", "mca_base_param_files", "mca_param_files", "osc_rdma_btls",
    "osc_rdma_locking_mode", "rmaps_base_*_policy",
    NULL};

static const char *const mpich[] = {
    "CH4_NETMOD", "CH4_SHM", "CH4_SHM_POSIX_EAGER", "CH4_MT_MODEL", "NEMESIS_NETMOD",
    "NEMESIS_TCP_NETWORK_IFACE", "OFI_USE_PROVIDER", "OFI_NIC_POLICY", "OFI_NIC_MAPPING",
    "DEVICE_COLLECTIVES", "DEFAULT_THREAD_LEVEL", "MAX_THREAD_SAFETY", "PROGRESS_THREAD_AFFINITY",
    "SMP_SINGLE_COPY_MODE", "*_ALGORITHM", "*_TREE_TYPE", "*_TUNING_JSON_FILE",
    NULL};

static const char *const intel_mpi[] = {
    "FABRICS", "OFI_PROVIDER", "SHM", "DEBUG", "PIN", "PIN_CELL", "PIN_DOMAIN", "PIN_ORDER",
    "PIN_PROCESSOR_LIST", "ADJUST_*", "TUNING_MODE",
    NULL};

static const char *const mvapich[] = {
    "IBA_HCA", "RNDV_PROTOCOL", "CPU_MAPPING", "CPU_BINDING_LEVEL", "CPU_BINDING_POLICY",
    "RAIL_SHARING_POLICY",
    NULL};

static const char *const ucx[] = {
    "TLS", "*_TLS", "NET_DEVICES", "SHM_DEVICES", "ACC_DEVICES", "SELF_DEVICES", "MODULES",
    "*_THRESH", "RNDV_SCHEME", "RNDV_FRAG_SIZE", "RNDV_FRAG_MEM_TYPE*", "ALLOC_PRIO",
    "*_TLS_PRIORITY", "ATOMIC_MODE", "MEM_MMAP_HOOK_MODE", "MEM_CUDA_HOOK_MODE", "*_HUGETLB_MODE",
    "POSIX_DIR", "IB_ADDR_TYPE", "IB_REG_METHODS", "IB_PKEY", "*_PATH_MTU", "*_FENCE",
    "TCP_AF_PRIO", "LOG_LEVEL", "PROTO_INFO", "HANDLE_ERRORS", "ERROR_SIGNALS",
    NULL};

static const char *const libfabric[] = {
    "PROVIDER", "LOG_LEVEL", "LOG_PROV", "MR_CACHE_MONITOR", "*_IFACE", "VERBS_DEVICE_NAME",
    "CXI_DEVICE_NAME", "CXI_RX_MATCH_MODE", "CXI_RDZV_PROTO", "OPX_HFI_SELECT",
    NULL};

static const char *const nccl[] = {
    "ALGO", "PROTO", "NET", "NET_PLUGIN", "TUNER_PLUGIN", "DEBUG", "DEBUG_SUBSYS", "SOCKET_IFNAME",
    "SOCKET_FAMILY", "OOB_NET_IFNAME", "IB_HCA", "IB_ADDR_FAMILY", "IB_ADDR_RANGE", "NET_GDR_LEVEL",
    "P2P_LEVEL", "LAUNCH_MODE", "TOPO_FILE", "GRAPH_FILE",
    NULL};

static const char *const others[] = {
    "CUDA_VISIBLE_DEVICES", "PSM[23]_DEVICES", "PSM[23]_KASSIST_MODE", "PSM3_HAL", "PSM3_NIC",
    "UCC_CLS", "UCC_TLS", "UCC_*_TLS", "UCC_*_TUNE", "UCC_LOG_LEVEL", "HCOLL_MAIN_IB",
    "OFI_NCCL_PROTOCOL", "OMP_PLACES", "OMP_PROC_BIND", "OMP_SCHEDULE", "OMP_WAIT_POLICY",
    NULL};

/* Of the words between a name's underscores. */
static const char *const secret_words[] = {
    "*KEY", "*KEYS", "KEYID", "*PASS", "*PASSW*", "PASSCODE", "PASSPHRASE", "*PWD", "PW", "PIN",
    "OTP", "*TOKEN*", "*SECRET*", "CRED", "CREDS", "*CREDENTIAL*", "*AUTH*", "COOKIE", "*UUID*",
    NULL};
// clang-format on

static const struct {
    const char *prefix;
    const char *const *names;
} known_settings[] = {
    {"OMPI_MCA_", open_mpi}, {"MPIR_CVAR_", mpich}, {"MPIR_PARAM_", mpich}, {"MPICH_", mpich},
    {"I_MPI_", intel_mpi},   {"MV2_", mvapich},     {"MVP_", mvapich},      {"UCX_", ucx},
    {"FI_", libfabric},      {"NCCL_", nccl},       {"", others},
};

static bool is_known_setting(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_settings); i++)
        if (text_starts_with(name, known_settings[i].prefix) &&
            name_matches(known_settings[i].names, name + strlen(known_settings[i].prefix)))
            return true;
    return false;
}

static bool names_a_secret(const char *name)
{
    /* InfiniBand's partition and memory keys are none, and Intel MPI pins ranks to cores. */
    static const char *const harmless_words[] = {"[PRLM]KEY", "BYPASS", NULL};
    bool of_pinning = text_starts_with(name, "I_MPI_PIN"), secret = false;
    Texts words = text_split(name + (of_pinning ? strlen("I_MPI_PIN") : 0), "_0123456789");
    array_each (char *, word, words)
        secret |= name_matches(secret_words, *word) && !name_matches(harmless_words, *word);
    texts_free(&words);
    return secret;
}

/* "-1", "0.5", "64KiB", "100ms". A hexadecimal number may as well be a key. */
static bool is_quantity(const char *value)
{
    static const char *const units[] = {"",  "b",      "[kmgt]", "[kmgt]b", "[kmgt]ib",
                                        "s", "[mun]s", "%",      NULL};
    const char *digits = value + (*value == '-'), *end = digits + strspn(digits, "0123456789");
    if (*end == '.' && isdigit((unsigned char)end[1]))
        end += 1 + strspn(end + 1, "0123456789");
    return end > digits && name_matches(units, end);
}

bool value_is_public(const char *name, const char *value)
{
    /* UCX has the last three among its booleans and sizes. */
    static const char *const plain_words[] = {
        "",       "[yntf]",  "yes",     "no",       "true", "false", "on",  "off",
        "enable", "enabled", "disable", "disabled", "try",  "auto",  "inf", NULL};
    bool may_hold_credentials = strstr(value, "://") || strchr(value, '@');
    return !names_a_secret(name) && !may_hold_credentials &&
           (is_quantity(value) || name_matches(plain_words, value) || is_known_setting(name));
}
