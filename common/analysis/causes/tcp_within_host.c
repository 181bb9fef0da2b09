/* Containers with different host names pass for different hosts. */
#include <fnmatch.h>
#include <string.h>

#include "analysis/causes/cause.h"
#include "analysis/evidence/path.h"
#include "analysis/summary/libraries.h"
#include "run/privacy.h"
#include "system/probes/host_setup.h"

#define ALLOW "Allow shared memory"

static const FactType local_tcp_bytes_fact = {
    "local_tcp_bytes", UNIT_BYTES,
    .words = "Ranks sent {observed} over TCP connections that end on their own host."};

static const FactType setting_fact = {"shared_memory_forbidden",
                                      .words = "{subject}={value} leaves shared memory out."};
static const FactType space_fact = {
    "shared_memory_space", UNIT_BYTES,
    .words = "On {hosts}, /dev/shm has room for {observed}, and a rank needs {reference}."};
static const FactType not_shared_fact = {
    "not_shared", .words = "On {hosts} the ranks do not share {value}, as in separate containers."};

/* A list that names none of these, or one that excludes a whole set. */
#define LIST_WITH(names) "?(*,)@(" names ")?(,*)"
#define WITHOUT(names, whole_set) "@(!(^*|" LIST_WITH(names) ")|^" LIST_WITH(whole_set) ")"
#define YES "@([1-9]*|[yYtT]*|[oO][nN])"

/* The variables that can forbid shared memory, with a pattern for the values that do. */
static const struct {
    const char *name, *forbids;
} restrictions[] = {
    {"OMPI_MCA_btl", WITHOUT("vader|sm", "vader|sm")},
    {"UCX_TLS", WITHOUT("sm|shm|mm|posix|sysv|xpmem|all", "sm|shm|mm")},
    {"MPIR_CVAR_NOLOCAL", YES},
    {"I_MPI_FABRICS", "!(*shm*)"},
    {"NCCL_P2P_DISABLE", NULL},
    {"NCCL_SHM_DISABLE", YES},
    {"NCCL_HOSTID", "*"},
};

static void add_settings(const Run *run, Finding *finding)
{
    for (size_t i = 0; i < COUNT_OF(restrictions); i++) {
        const char *name = restrictions[i].name, *value = value_in_force(run, name);
        if (value && *value && !is_withheld(value) && restrictions[i].forbids &&
            variable_applies(run, name) &&
            fnmatch(restrictions[i].forbids, value, FNM_EXTMATCH) == 0)
            finding_add_on_host(finding, &setting_fact, -1, name, value);
    }
}

/* Each rank has a segment: by default 16 MiB in Open MPI 5, and 4 MiB in Open MPI 4 and UCX. It
 * is sparse, so a library gives up only if there is no room for one. */
static void add_lack_of_space(const Run *run, int host, Finding *finding)
{
    bool large = uses_open_mpi(run) && carrier_of(run) == CARRIER_BTL &&
                 text_equal(shared_memory_btl(run), "sm");
    const char *text = run_host_fact(run, host, FACT_SHM_FREE);
    int64_t needed = (large ? 16 : 4) * MIB, room;
    if (!text || !parse_integer(text, &room) || room >= needed)
        return;
    Fact *fact = finding_add(finding, &space_fact, (double)room, (double)needed);
    array_push(fact->hosts, host);
}

static void add_reasons(const Run *run, Finding *finding)
{
    add_settings(run, finding);
    Integers hosts = {0};
    array_each (const int64_t, rank, finding->ranks)
        array_push(hosts, run_host_of(run, (int)*rank));
    integers_make_set(&hosts);
    array_each (const int64_t, host, hosts) {
        add_lack_of_space(run, (int)*host, finding);
        /* Open MPI's own shared memory needs nothing but the folder. */
        const char *parts = run_host_fact(run, (int)*host, FACT_NOT_SHARED);
        if (parts && (carrier_of(run) != CARRIER_BTL || strstr(parts, "/dev/shm")))
            finding_add_on_host(finding, &not_shared_fact, (int)*host, NULL, parts);
    }
    array_free(hosts);
}

static void advise_on_settings(const Case *it, Finding *finding)
{
    const Run *run = it->run;
    size_t before = finding->remedies.count;
    for (size_t i = 0; i < COUNT_OF(restrictions); i++)
        if (variable_applies(run, restrictions[i].name))
            finding_offer(finding, run, (Advice){ALLOW, .unset = restrictions[i].name});
    /* A site's file may be what leaves it out. */
    if (finding->remedies.count == before && payload_path(it->evidence) != PATH_FABRIC)
        finding_offer(
            finding, run,
            (Advice){ALLOW, .set = {{"OMPI_MCA_btl",
                                     phrase("self,%s,tcp", shared_memory_btl(run)).text}}});
    if (finding->remedies.count == before && value_in_file(run, "UCX_TLS"))
        finding_offer(finding, run, (Advice){ALLOW, .set = {{"UCX_TLS", "all"}}});
    if (carrier_of(run) != CARRIER_BTL)
        finding_offer(
            finding, run,
            (Advice){"Use Open MPI's own shared memory", .set = {{"OMPI_MCA_pml", "ob1"}}});
}

/* Where no reason could be read, any may hold. */
static void advise(const Case *it, Finding *finding)
{
    bool unknown = finding->facts.count == 1;
    if (unknown || finding_fact(finding, setting_fact.name))
        advise_on_settings(it, finding);
    if (unknown || finding_fact(finding, space_fact.name)) {
        Phrase folder = phrase("OMPI_MCA_btl_%s_backing_directory", shared_memory_btl(it->run));
        finding_offer(finding, it->run,
                      (Advice){"Keep the shared memory elsewhere", .set = {{folder.text, "/tmp"}}});
        finding_advise(finding,
                       "See that /dev/shm has room (df -h /dev/shm; in Docker, --shm-size)");
    }
    if (unknown || finding_fact(finding, not_shared_fact.name))
        finding_advise(finding, "Run a host's ranks in one container, or give their containers the "
                                "host's /dev/shm and its IPC and PID namespaces");
}

static bool was_asked_for(const Run *run)
{
    return carrier_of(run) == CARRIER_SOCKETS;
}

static void describe(const Case *it, const EventSet *blamed, Finding *finding)
{
    (void)blamed;
    const Evidence *evidence = it->evidence;
    if (was_asked_for(it->run) || !payload_uses_local_tcp(evidence))
        return;
    for (int rank = 0; rank < it->run->ranks; rank++)
        if (evidence_on_rank(evidence, WHOLE_RUN, rank, "local_tcp_bytes") > 0)
            finding_point_at(finding, it->run, rank);
    finding_add(finding, &local_tcp_bytes_fact,
                evidence_total(evidence, WHOLE_RUN, "local_tcp_bytes"), NAN);
    add_reasons(it->run, finding);
    advise(it, finding);
}

static Coverage coverage(const Case *it)
{
    if (was_asked_for(it->run) || fewest_local_messages(it->run) == 0)
        return (Coverage){BESIDE_THE_POINT, NULL};
    return checked_if(evidence_has(it->evidence, "local_tcp_bytes"),
                      "the kernel does not count a socket's bytes");
}

const Cause tcp_within_host_cause = {
    .name = "tcp-within-host",
    .summary = "Messages within a host went through TCP, not shared memory.",
    .topic = "TCP within a host",
    .coverage = coverage,
    .describe = describe,
};
