#include "engine/exchange.h"

#include "base/clock.h"
#include "system/gpu.h"
#include "system/payload.h"

bool exchange_holds(const Exchange *exchange, const Footprint *footprint, int64_t message_bytes)
{
    return exchange->send.memory &&
           footprint_send_bytes(footprint, message_bytes) <= (double)exchange->send.bytes &&
           footprint_receive_bytes(footprint, message_bytes) <= (double)exchange->receive.bytes;
}

void exchange_release(Exchange *exchange)
{
    buffer_release(&exchange->send);
    buffer_release(&exchange->receive);
    buffer_release(&exchange->send_mirror);
    buffer_release(&exchange->receive_mirror);
}

void exchange_free(Exchange *exchange)
{
    exchange_release(exchange);
    array_free(exchange->transfers);
    array_free(exchange->steps);
}

bool exchange_poison(const Exchange *exchange, Error *error)
{
    return payload_poison(&exchange->receive, exchange->received_bytes, error) &&
           (!exchange->staged ||
            payload_poison(&exchange->receive_mirror, exchange->received_bytes, error));
}

bool exchange_allocate(Exchange *exchange, const Footprint *footprint, int64_t message_bytes,
                       Error *error)
{
    const TransportSetup *setup = &exchange->transport->setup;
    size_t send_bytes = (size_t)footprint_send_bytes(footprint, message_bytes);
    exchange->received_bytes = (size_t)footprint_receive_bytes(footprint, message_bytes);
    if (exchange->staged &&
        !(buffer_allocate(&exchange->send_mirror, BUFFER_PINNED, send_bytes, error) &&
          buffer_allocate(&exchange->receive_mirror, BUFFER_PINNED, exchange->received_bytes,
                          error)))
        return false;
    return buffer_allocate(&exchange->send, exchange->kind, send_bytes, error) &&
           buffer_allocate(&exchange->receive, exchange->kind, exchange->received_bytes, error) &&
           (exchange->sums ? payload_fill_addend(&exchange->send, setup->rank, setup->ranks, error)
                           : payload_fill(&exchange->send, setup->rank, error)) &&
           exchange_poison(exchange, error);
}

static const Buffer *wire_send(const Exchange *exchange)
{
    return exchange->staged ? &exchange->send_mirror : &exchange->send;
}

static const Buffer *wire_receive(const Exchange *exchange)
{
    return exchange->staged ? &exchange->receive_mirror : &exchange->receive;
}

static size_t result_bytes(const Exchange *exchange, const Transfer *transfer)
{
    int parts = traits_of(transfer->kind).gathers ? exchange->transport->setup.ranks : 1;
    return transfer->bytes * (size_t)parts;
}

static Transfer to_transfer(Exchange *exchange, const Operation *operation)
{
    Transfer transfer = {
        .kind = operation->kind,
        .peer = operation->peer,
        .tag = operation->acknowledgement,
        .bytes = (size_t)operation_bytes(operation, exchange->message_bytes),
    };
    if (operation->acknowledgement && !exchange->transport->needs_gpu_memory) {
        transfer.buffer = &exchange->acknowledgement;
        return transfer;
    }
    if (!traits_of(operation->kind).receives) {
        transfer.buffer = wire_send(exchange)->memory + (size_t)operation->slice * transfer.bytes;
        return transfer;
    }
    size_t offset = exchange->reuse_buffer ? 0 : exchange->received_bytes;
    size_t end = offset + (size_t)receive_slot_bytes((int64_t)result_bytes(exchange, &transfer));
    transfer.buffer = wire_receive(exchange)->memory + offset;
    transfer.addend = wire_send(exchange)->memory;
    exchange->received_bytes = MAX_OF(exchange->received_bytes, end);
    return transfer;
}

/* Steps that a filter has emptied disappear. */
static void group_into_steps(Exchange *exchange, int in_flight)
{
    const Operation *operations = exchange->plan->operations.items;
    exchange->steps.count = 0;
    for (size_t i = 0; i < exchange->transfers.count; i++) {
        Transfer *transfer = &exchange->transfers.items[i];
        if (i == 0 || operations[i].step != operations[i - 1].step)
            array_push(
                exchange->steps,
                (Step){.transfers = transfer,
                       .blocking = exchange->plan->steps.items[operations[i].step] == BLOCKING,
                       .synchronous = in_flight > 0,
                       .one_peer = true,
                       .in_flight = in_flight});
        Step *step = &array_last(exchange->steps);
        step->one_peer &= transfer->peer == step->transfers->peer;
        step->receives += !traits_of(transfer->kind).sends;
        step->count++;
    }
}

bool exchange_prepare(Exchange *exchange, const Plan *plan, int64_t message_bytes, int in_flight,
                      Error *error)
{
    Transport *transport = exchange->transport;
    exchange->plan = plan;
    exchange->message_bytes = message_bytes;
    exchange->received_bytes = exchange->transfers.count = 0;
    array_each (const Operation, operation, plan->operations)
        array_push(exchange->transfers, to_transfer(exchange, operation));
    group_into_steps(exchange, in_flight);
    if (!transport->prepare ||
        transport->prepare(transport, exchange->steps.items, exchange->steps.count))
        return true;
    *error = transport->error;
    return false;
}

static bool brings_payload(const Transfer *transfer)
{
    return traits_of(transfer->kind).receives && transfer->tag == 0;
}

static bool verify_part(const Exchange *exchange, Expectation expected, Error *error)
{
    if (payload_verify(&exchange->receive, &expected, error))
        return true;
    Phrase origin =
        expected.source >= 0 ? phrase(" from rank %d", expected.source) : phrase("%s", "");
    error_add_context(error, "wrong payload in a message of %s%s to rank %d",
                      format_bytes((int64_t)expected.bytes).text, origin.text,
                      exchange->transport->setup.rank);
    return false;
}

static bool verify_transfer(const Exchange *exchange, size_t index, bool mixed, Error *error)
{
    const Transfer *transfer = &exchange->transfers.items[index];
    Expectation expected = {
        .offset = (size_t)(transfer->buffer - wire_receive(exchange)->memory),
        .bytes = transfer->bytes,
        .source = mixed                            ? PAYLOAD_ANY
                  : traits_of(transfer->kind).sums ? PAYLOAD_SUM
                                                   : transfer->peer,
        .source_offset = (size_t)exchange->plan->operations.items[index].slice * transfer->bytes,
    };
    if (!traits_of(transfer->kind).gathers)
        return verify_part(exchange, expected, error);
    for (expected.source = 0; expected.source < exchange->transport->setup.ranks;
         expected.source++) {
        if (!verify_part(exchange, expected, error))
            return false;
        expected.offset += transfer->bytes;
    }
    return true;
}

/* All receives wrote to one place, so the longest covers the rest. If they came from several ranks
 * the result is any mixture, and all that can be said is that every byte was written. */
static bool verify_reused(const Exchange *exchange, Error *error)
{
    const Transfer *longest = NULL;
    bool mixed = false;
    array_each (const Transfer, transfer, exchange->transfers) {
        if (!brings_payload(transfer))
            continue;
        mixed |= longest && longest->peer != transfer->peer;
        longest = longest && longest->bytes >= transfer->bytes ? longest : transfer;
    }
    return !longest || verify_transfer(exchange, longest - exchange->transfers.items, mixed, error);
}

bool exchange_verify(const Exchange *exchange, Error *error)
{
    if (exchange->reuse_buffer)
        return verify_reused(exchange, error);
    for (size_t i = 0; i < exchange->transfers.count; i++)
        if (brings_payload(&exchange->transfers.items[i]) &&
            !verify_transfer(exchange, i, false, error))
            return false;
    return true;
}

/* Every message is copied, as an application's would be, even where they share one buffer. */
static bool stage_out(const Exchange *exchange, const Step *step)
{
    for (const Transfer *it = step->transfers; it < step->transfers + step->count; it++) {
        if (!traits_of(it->kind).sends || it->tag != 0)
            continue;
        size_t offset = traits_of(it->kind).collective
                            ? 0
                            : (size_t)(it->buffer - exchange->send_mirror.memory);
        gpu_start_copy(exchange->send_mirror.memory + offset, exchange->send.memory + offset,
                       it->bytes);
    }
    return gpu_finish(&exchange->transport->error);
}

static bool stage_in(const Exchange *exchange, const Step *step)
{
    for (const Transfer *it = step->transfers; it < step->transfers + step->count; it++)
        if (brings_payload(it))
            gpu_start_copy(exchange->receive.memory +
                               (it->buffer - exchange->receive_mirror.memory),
                           it->buffer, result_bytes(exchange, it));
    return gpu_finish(&exchange->transport->error);
}

bool exchange_run_staged(const Exchange *exchange, Stamp *stamps, int64_t *now_ns)
{
    Transport *transport = exchange->transport;
    array_each (const Step, step, exchange->steps) {
        Stamp *own = stamps ? stamps + (step->transfers - exchange->transfers.items) : NULL;
        if (!stage_out(exchange, step) ||
            !(own ? transport->run_traced(transport, step, 1, own, now_ns)
                  : transport->run(transport, step, 1)) ||
            !stage_in(exchange, step))
            return false;
        *now_ns = clock_now();
    }
    return true;
}
