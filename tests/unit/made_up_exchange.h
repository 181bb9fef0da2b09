/* The leader's end of a ping-pong, over the null transport. */
#ifndef P2PBENCH_TESTS_MADE_UP_EXCHANGE_H
#define P2PBENCH_TESTS_MADE_UP_EXCHANGE_H

#include "engine/exchange.h"
#include "expect.h"
#include "transport/null.h"

/* Fills in the plan. It and the options must outlive the exchange. */
static inline void open_ping_pong(Exchange *exchange, Plan *plan, const NullOptions *options)
{
    Error error;
    plan_reset(plan);
    plan_ping_pong(plan, (RankPair){0, 1}, 0, 1);
    Footprint footprint = {0};
    footprint_cover(&footprint, plan, 2);
    *exchange = (Exchange){.transport = null_transport.open(
                               &(TransportSetup){.ranks = 2, .options = options}, &error)};
    assert_true(exchange_allocate(exchange, &footprint, 8, &error) &&
                exchange_prepare(exchange, plan, (Conditions){.message_bytes = 8}, &error));
}

#endif
