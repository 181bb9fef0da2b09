/* The bare loops in UCP's tag interface, on a worker of their own. */
#include <ucp/api/ucp.h>

#include "turn.h"

static ucp_context_h context;
static ucp_worker_h worker;
static ucp_ep_h endpoint;
static ucp_request_param_t payload, acknowledgement;

static void check(ucs_status_t status)
{
    if (status != UCS_OK)
        give_up(ucs_status_string(status));
}

static inline void finish(ucs_status_ptr_t request)
{
    if (!UCS_PTR_IS_PTR(request))
        return;
    while (ucp_request_check_status(request) == UCS_INPROGRESS)
        ucp_worker_progress(worker);
    ucp_request_free(request);
}

static ucp_request_param_t in_memory(ucs_memory_type_t type)
{
    return (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_MEMORY_TYPE,
                                 .memory_type = type};
}

void turn_open(Ends *ends)
{
    enum { LONGEST_ADDRESS = 1 << 16 };
    static char peer_address[LONGEST_ADDRESS];
    ucp_address_t *address;
    size_t length;
    /* The estimates are p2pbench's, since they move the choice of protocol. */
    check(ucp_init(&(ucp_params_t){.field_mask = UCP_PARAM_FIELD_FEATURES |
                                                 UCP_PARAM_FIELD_ESTIMATED_NUM_EPS |
                                                 UCP_PARAM_FIELD_ESTIMATED_NUM_PPN,
                                   .features = UCP_FEATURE_TAG,
                                   .estimated_num_eps = 2,
                                   .estimated_num_ppn = 2},
                   NULL, &context));
    check(ucp_worker_create(context, &(ucp_worker_params_t){0}, &worker));
    check(ucp_worker_get_address(worker, &address, &length));
    int peer = ends->shape == TO_SELF ? ends->rank : !ends->rank;
    MPI_Sendrecv(address, (int)length, MPI_BYTE, peer, 0, peer_address, LONGEST_ADDRESS, MPI_BYTE,
                 peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ucp_worker_release_address(worker, address);
    check(ucp_ep_create(worker,
                        &(ucp_ep_params_t){.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                           .address = (ucp_address_t *)peer_address},
                        &endpoint));
    payload = in_memory(ends->on_device ? UCS_MEMORY_TYPE_CUDA : UCS_MEMORY_TYPE_HOST);
    acknowledgement = in_memory(UCS_MEMORY_TYPE_HOST);
}

static inline void move(const Ends *ends, bool sends, int count)
{
    ucs_status_ptr_t requests[WINDOW];
    for (int i = 0; i < count; i++)
        requests[i] = sends ? ucp_tag_send_nbx(endpoint, ends->send, ends->bytes, 0, &payload)
                            : ucp_tag_recv_nbx(worker, ends->receive, ends->bytes, 0, -1, &payload);
    for (int i = 0; i < count; i++)
        finish(requests[i]);
}

static double turn_to_self(const Ends *ends, long trials)
{
    int64_t start = clock_now();
    for (long trial = 0; ends->rank == 0 && trial < trials; trial++) {
        ucs_status_ptr_t receive =
            ucp_tag_recv_nbx(worker, ends->receive, ends->bytes, 0, -1, &payload);
        move(ends, true, 1);
        finish(receive);
    }
    return (double)(clock_now() - start) / (double)trials;
}

double turn_time(Ends *ends, long trials)
{
    if (ends->shape == TO_SELF)
        return turn_to_self(ends, trials);
    bool leads = ends->rank == 0, answers = ends->shape == PING_PONG;
    char byte = 0;
    int64_t start = clock_now();
    for (long trial = 0; trial < trials; trial++) {
        move(ends, leads, answers ? 1 : WINDOW);
        if (answers)
            move(ends, !leads, 1);
        else
            finish(leads ? ucp_tag_recv_nbx(worker, &byte, 1, 1, -1, &acknowledgement)
                         : ucp_tag_send_nbx(endpoint, &byte, 1, 1, &acknowledgement));
    }
    return (double)(clock_now() - start) / (double)trials / (answers ? 2 : 1);
}

/* Closing an endpoint needs the peer's worker. */
void turn_close(Ends *ends)
{
    (void)ends;
    MPI_Request barrier;
    finish(ucp_ep_close_nbx(endpoint, &(ucp_request_param_t){0}));
    PMPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    for (int done = 0; !done; ucp_worker_progress(worker))
        MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    ucp_worker_destroy(worker);
    ucp_cleanup(context);
}
