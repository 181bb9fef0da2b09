/* UCP tag messaging. MPI only carries the workers' addresses. */
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "transport/interface.h"
#include "transport/transport.h"
#include "transport/ucx_library.h"

typedef struct {
    Transport base;
    UcxLibrary ucp;
    ucp_context_h context;
    ucp_worker_h worker;
    ucp_address_t *address;
    size_t address_bytes;
    ucp_ep_h *endpoints;               /* by rank; NULL until a plan names that peer */
    ucp_request_param_t parameters[2]; /* by tag */
    ARRAY(ucs_status_ptr_t) requests;  /* NULL once complete */
} UcxTransport;

static UcxTransport *as_ucx(Transport *self)
{
    return (UcxTransport *)self;
}

static bool check(UcxTransport *ucx, ucs_status_t status, const char *what)
{
    return status == UCS_OK ||
           fail(&ucx->base.error, "UCX cannot %s: %s", what, ucx->ucp.status_string(status));
}

static inline void progress(Transport *self)
{
    UcxTransport *ucx = as_ucx(self);
    if (ucx->ucp.worker_progress(ucx->worker) == 0 && self->setup.oversubscribed)
        sched_yield();
}

/* Takes what a call returned: NULL if it completed at once, an error, or a request. */
static inline bool finish(UcxTransport *ucx, ucs_status_ptr_t request)
{
    ucs_status_t status = UCS_PTR_STATUS(request);
    if (UCS_PTR_IS_PTR(request)) {
        while ((status = ucx->ucp.request_check_status(request)) == UCS_INPROGRESS)
            progress(&ucx->base);
        ucx->ucp.request_free(request);
    }
    return check(ucx, status, "complete a transfer");
}

static inline ucp_tag_t tag_of(int source, const Transfer *transfer)
{
    return (ucp_tag_t)source << 1 | (ucp_tag_t)transfer->tag;
}

static inline ucs_status_ptr_t start(UcxTransport *ucx, const Step *step, const Transfer *it)
{
    if (it->kind == OP_RECEIVE)
        return ucx->ucp.tag_recv_nbx(ucx->worker, it->buffer, it->bytes, tag_of(it->peer, it),
                                     ~(ucp_tag_t)0, &ucx->parameters[it->tag]);
    return (step->synchronous ? ucx->ucp.tag_send_sync_nbx : ucx->ucp.tag_send_nbx)(
        ucx->endpoints[it->peer], it->buffer, it->bytes, tag_of(ucx->base.setup.rank, it),
        &ucx->parameters[it->tag]);
}

static inline bool await(UcxTransport *ucx, const Step *step, int index)
{
    ucs_status_ptr_t request = ucx->requests.items[index];
    if (!request)
        return true;
    ucx->requests.items[index] = NULL;
    transport_await(&ucx->base, &step->transfers[index]);
    return finish(ucx, request);
}

static inline bool post(UcxTransport *ucx, const Step *step, int index)
{
    if (step_must_wait(step, index) && !await(ucx, step, index - step->in_flight))
        return false;
    ucx->requests.items[index] = start(ucx, step, &step->transfers[index]);
    return !step->blocking || await(ucx, step, index);
}

static bool run(Transport *self, const Step *steps, int count)
{
    UcxTransport *ucx = as_ucx(self);
    for (const Step *step = steps; step < steps + count; step++) {
        for (int i = 0; i < step->count; i++)
            if (!post(ucx, step, i))
                return false;
        step_compute(step);
        for (int i = 0; !step->blocking && i < step->count; i++)
            if (!await(ucx, step, i))
                return false;
    }
    return true;
}

static bool is_pending(const UcxTransport *ucx, ucs_status_ptr_t request)
{
    return UCS_PTR_IS_PTR(request) && ucx->ucp.request_check_status(request) == UCS_INPROGRESS;
}

static bool stamp_completions(UcxTransport *ucx, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    ucs_status_ptr_t *requests = ucx->requests.items;
    for (int first = 0; first < step->count; progress(&ucx->base)) {
        bool stamped = false;
        for (int i = first; i < step->count; i++) {
            if (!requests[i] || is_pending(ucx, requests[i]))
                continue;
            if (!await(ucx, step, i))
                return false;
            stamps[i].completed_ns = *now_ns = stamped ? *now_ns : clock_now();
            stamped = true;
        }
        while (first < step->count && !requests[first])
            first++;
        if (first < step->count)
            transport_await(&ucx->base, &step->transfers[first]);
    }
    return true;
}

static bool trace_step(UcxTransport *ucx, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    for (int i = 0; i < step->count; i++) {
        if (step_must_wait(step, i)) { /* that wait is not this send's call */
            if (!await(ucx, step, i - step->in_flight))
                return false;
            *now_ns = clock_now();
        }
        stamps[i].posted_ns = *now_ns;
        if (!post(ucx, step, i))
            return false;
        stamps[i].returned_ns = stamps[i].completed_ns = *now_ns = clock_now();
    }
    return step->blocking || stamp_completions(ucx, step, stamps, now_ns);
}

static bool run_traced(Transport *self, const Step *steps, int count, Stamp *stamps,
                       int64_t *now_ns)
{
    for (const Step *step = steps; step < steps + count; stamps += step++->count)
        if (!trace_step(as_ucx(self), step, stamps, now_ns))
            return false;
    return true;
}

static bool connect_to(UcxTransport *ucx, int peer)
{
    MPI_Comm control = ucx->base.setup.control;
    MPI_Status status;
    int bytes;
    MPI_Probe(peer, 0, control, &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    void *address = allocate(bytes, 1);
    MPI_Recv(address, bytes, MPI_BYTE, peer, 0, control, MPI_STATUS_IGNORE);
    ucp_ep_params_t parameters = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                  .address = address};
    ucs_status_t result = ucx->ucp.ep_create(ucx->worker, &parameters, &ucx->endpoints[peer]);
    free(address);
    return check(ucx, result, phrase("reach rank %d (see UCX_TLS)", peer).text);
}

/* Both ends of a transfer find each other missing in the same call, so addresses go in pairs. */
static bool prepare(Transport *self, Step *steps, size_t count)
{
    UcxTransport *ucx = as_ucx(self);
    Integers peers = {0};
    for (const Step *step = steps; step < steps + count; step++) {
        array_reserve(ucx->requests, step->count);
        for (const Transfer *it = step->transfers; it < step->transfers + step->count; it++)
            if (!ucx->endpoints[it->peer])
                array_push(peers, it->peer);
    }
    integers_make_set(&peers);

    MPI_Request *sends = allocate(peers.count, sizeof(MPI_Request));
    for (size_t i = 0; i < peers.count; i++)
        MPI_Isend(ucx->address, (int)ucx->address_bytes, MPI_BYTE, (int)peers.items[i], 0,
                  self->setup.control, &sends[i]);
    bool ok = true;
    for (size_t i = 0; i < peers.count; i++)
        ok = connect_to(ucx, (int)peers.items[i]) && ok;
    for (size_t i = 0; i < peers.count; i++)
        MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
    free(sends);
    array_free(peers);
    return ok;
}

/* ucp_ep_query names transports only from 1.14 on, but every version prints lines such as
 * "#  lane[0]:  2:posix/memory.0 md[2] -> ...". */
static void add_lanes(const UcxTransport *ucx, ucp_ep_h endpoint, Texts *lanes)
{
    char *text, name[64];
    size_t length;
    FILE *stream = must_have(open_memstream(&text, &length));
    ucx->ucp.ep_print_info(endpoint, stream);
    fclose(stream);
    for (const char *line = text; (line = strstr(line, "lane[")); line++)
        if (sscanf(line, "lane[%*[0-9]]: %*[0-9]:%63[^. ]", name) == 1)
            texts_intern(lanes, name);
    free(text);
}

static void describe(Transport *self, Run *run)
{
    const UcxTransport *ucx = as_ucx(self);
    Texts lanes = {0};
    if (run->ucx_lanes) /* those of the main series stand */
        return;
    for (int peer = 0; peer < self->setup.ranks; peer++)
        if (ucx->endpoints[peer])
            add_lanes(ucx, ucx->endpoints[peer], &lanes);
    array_each (char *, lane, lanes)
        text_append(&run->ucx_lanes, "%s%s", run->ucx_lanes ? ", " : "", *lane);
    texts_free(&lanes);
    settings_set(&run->libraries, "ucx", phrase("UCX %s", ucx->ucp.get_version_string()).text);
}

static void destroy(UcxTransport *ucx)
{
    if (ucx->address)
        ucx->ucp.worker_release_address(ucx->worker, ucx->address);
    if (ucx->worker)
        ucx->ucp.worker_destroy(ucx->worker);
    if (ucx->context)
        ucx->ucp.cleanup(ucx->context);
    array_free(ucx->requests);
    free(ucx->endpoints);
    free(ucx);
}

/* Closing an endpoint needs the peer's worker, so none may go before all have closed theirs. */
static void close_transport(Transport *self)
{
    UcxTransport *ucx = as_ucx(self);
    for (int peer = 0; peer < self->setup.ranks; peer++)
        if (ucx->endpoints[peer])
            finish(ucx, ucx->ucp.ep_close_nbx(ucx->endpoints[peer], &(ucp_request_param_t){0}));
    MPI_Request barrier;
    MPI_Ibarrier(self->setup.control, &barrier);
    for (int done = 0; !done; progress(self))
        MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    destroy(ucx);
}

/* Saying which memory it is spares UCX a look-up for every message. */
static bool choose_memory_type(UcxTransport *ucx)
{
    BufferKind kind = ucx->base.setup.kind;
    ucs_memory_type_t type = kind == BUFFER_DEVICE    ? UCS_MEMORY_TYPE_CUDA
                             : kind == BUFFER_MANAGED ? UCS_MEMORY_TYPE_CUDA_MANAGED
                                                      : UCS_MEMORY_TYPE_HOST;
    ucx->parameters[0] = ucx->parameters[1] = (ucp_request_param_t){
        .op_attr_mask = UCP_OP_ATTR_FIELD_MEMORY_TYPE, .memory_type = UCS_MEMORY_TYPE_HOST};
    ucx->parameters[0].memory_type = type;
    ucp_context_attr_t attributes = {.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES};
    return check(ucx, ucx->ucp.context_query(ucx->context, &attributes), "list its memory types") &&
           (type == UCS_MEMORY_TYPE_HOST || attributes.memory_types & UINT64_C(1) << type ||
            refuse(&ucx->base.error,
                   "this UCX cannot use %s memory: it was built without CUDA, or UCX_TLS lacks "
                   "cuda_copy. Fix that, or add --stage to copy through pinned memory",
                   buffer_kind_names[kind]));
}

/* As UCX names one: mlx5_0:1. */
static bool is_rdma_port(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon && colon[1] &&
           access(
               phrase("/sys/class/infiniband/%.*s/ports/%s", (int)(colon - name), name, colon + 1)
                   .text,
               F_OK) == 0;
}

/* Given a device that it lacks, UCX would only warn. */
static bool choose_device(UcxTransport *ucx, ucp_config_t *config)
{
    const char *name = ((const InterfaceOptions *)ucx->base.setup.options)->name;
    return !name ||
           ((is_rdma_port(name) || interface_check(name, &ucx->base.error)) &&
            check(ucx, ucx->ucp.config_modify(config, "NET_DEVICES", name), "take --interface"));
}

/* The two estimates move UCX's choice of protocol, so they are those that Open MPI would give. */
static bool create_worker(UcxTransport *ucx)
{
    ucp_params_t context = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS |
                      UCP_PARAM_FIELD_ESTIMATED_NUM_PPN,
        .features = UCP_FEATURE_TAG,
        .estimated_num_eps = (size_t)ucx->base.setup.ranks,
        .estimated_num_ppn = (size_t)ucx->base.setup.host_ranks,
    };
    ucp_worker_params_t worker = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                  .thread_mode = UCS_THREAD_MODE_SINGLE};
    ucp_config_t *config;
    if (!check(ucx, ucx->ucp.config_read(NULL, NULL, &config), "read its settings"))
        return false;
    bool started =
        choose_device(ucx, config) &&
        check(ucx,
              ucx->ucp.init_version(UCX_MAJOR, UCX_OLDEST_MINOR, &context, config, &ucx->context),
              "start (see UCX_TLS)");
    ucx->ucp.config_release(config);
    return started && choose_memory_type(ucx) &&
           check(ucx, ucx->ucp.worker_create(ucx->context, &worker, &ucx->worker),
                 "create a worker") &&
           check(ucx, ucx->ucp.worker_get_address(ucx->worker, &ucx->address, &ucx->address_bytes),
                 "get its address");
}

static Transport *open_transport(const TransportSetup *setup, Error *error)
{
    UcxTransport *ucx = allocate(1, sizeof *ucx);
    ucx->base = (Transport){
        .prepare = prepare,
        .run = run,
        .run_traced = run_traced,
        .progress = progress,
        .describe = describe,
        .close = close_transport,
        .setup = *setup,
        .is_ucx = true,
    };
    ucx->endpoints = allocate(setup->ranks, sizeof(ucp_ep_h));
    if (ucx_library_load(&ucx->ucp, &ucx->base.error) && create_worker(ucx))
        return &ucx->base;
    *error = ucx->base.error;
    destroy(ucx);
    return NULL;
}

const TransportType ucx_transport = {
    .cannot = {[NEED_COLLECTIVES] = "UCX has no collectives; use --transport mpi or nccl",
               ONLY_MPI_CAN},
    .options = OWN_OPTIONS(interface_options, no_interface),
    .open = open_transport,
};
