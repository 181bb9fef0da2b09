#include "analysis/health/cards.h"

#include <string.h>

#include "system/probes/fabric.h"
#include "system/probes/rdma.h"

static bool is_among(const Texts *names, const char *name)
{
    array_each (char *const, each, *names)
        if (text_equal(*each, name))
            return true;
    return false;
}

static bool is_rdma_port(const char *name)
{
    return strchr(name, ':');
}

/* Sockets find out whether a card leads to the other hosts. UCX would end the job if it did not, so
 * it gets only the ports that messages have taken. */
static void add_network_cards(const Run *run, int host, int rank, Cards *cards)
{
    bool uses_rdma = run_host_fact(run, host, FACT_RDMA_PORTS);
    Texts used = run_host_list(run, host, uses_rdma ? FACT_RDMA_PORTS : FACT_INTERFACES);
    Texts all = run_host_list(run, host, FACT_CARDS);
    Texts joined = run_host_list(run, host, FACT_JOINED_CARDS);
    Texts lesser = run_host_list(run, host, FACT_LESSER_CARDS);
    array_each (char *, name, used)
        texts_intern(&all, *name);
    array_each (char *, name, all) {
        bool is_used = is_among(&used, *name), is_joined = is_among(&joined, *name);
        if (!is_used && is_rdma_port(*name) != uses_rdma)
            continue;
        Card card = {text_copy(*name), NULL, rank,
                     .is_only = !is_joined && (is_used ? used.count : all.count) == 1,
                     .is_spare = !is_used && is_among(&lesser, *name)};
        if (is_joined)
            card.why = "it is a bond, or shares its subnet";
        else if (uses_rdma != is_rdma_port(*name) || strlen(*name) > LONGEST_CARD_NAME)
            card.why = "it cannot be chosen by that name";
        else if (settings_get(&run->options, "interface"))
            card.why = "--interface was given";
        else if (uses_rdma && !is_used)
            card.why = "no message took it; start a rank near each card";
        array_push(*cards, card);
    }
    texts_free(&used);
    texts_free(&all);
    texts_free(&joined);
    texts_free(&lesser);
}

static void add_gpu(Cards *cards, const char *uuid, int rank)
{
    int count = 0;
    array_each (Card, card, *cards) {
        if (text_equal(card->gpu, uuid))
            return;
        count += card->gpu != NULL;
        card->is_only &= !card->gpu;
    }
    array_push(*cards,
               (Card){text_format("gpu%d", count), text_copy(uuid), rank, .is_only = count == 0});
}

static void card_free(Card *card)
{
    free(card->name);
    free(card->gpu);
}

static void drop_only_cards(Cards *cards)
{
    int others = 0;
    array_each (const Card, card, *cards)
        others += !card->gpu && !card->why && !card->is_only;
    size_t kept = 0;
    array_each (Card, card, *cards) {
        if (card->is_only && (card->gpu || card->why || others == 0))
            card_free(card);
        else
            cards->items[kept++] = *card;
    }
    cards->count = kept;
}

/* A transport is opened by all ranks, but any two GPUs can be tested. A card that is spare on most
 * hosts is there for managing them; on a few, it may have fallen back to a lower rate. */
static void require_partners(Cards *cards, size_t hosts)
{
    Texts names = {0};
    for (size_t host = 0; host < hosts; host++)
        array_each (const Card, card, cards[host])
            texts_intern(&names, card->name);
    struct {
        size_t usable, spare;
    } *counts = allocate(names.count, sizeof *counts);
    for (size_t host = 0; host < hosts; host++)
        array_each (const Card, card, cards[host]) {
            counts[texts_intern(&names, card->name)].usable += !card->why;
            counts[texts_intern(&names, card->name)].spare += card->is_spare;
        }
    for (size_t host = 0; host < hosts; host++)
        array_each (Card, card, cards[host]) {
            size_t place = texts_intern(&names, card->name);
            if (card->why)
                continue;
            if (2 * counts[place].spare > hosts)
                card->why = "no message took it, and the hosts have faster cards";
            else if (counts[place].usable < (card->gpu ? 2 : hosts))
                card->why = "other hosts lack one of that name";
        }
    texts_free(&names);
    free(counts);
}

Cards *cards_of_hosts(const Run *run)
{
    size_t hosts = run->hosts.count;
    Cards *cards = allocate(hosts, sizeof *cards);
    bool *has_rank = allocate(hosts, sizeof *has_rank);
    for (int rank = 0; rank < (int)run->rank_info.count; rank++) {
        const Placement *place = &run->rank_info.items[rank].placement;
        if (hosts > 1 && !has_rank[place->host])
            add_network_cards(run, place->host, rank, &cards[place->host]);
        has_rank[place->host] = true;
        if (*place->gpu)
            add_gpu(&cards[place->host], place->gpu, rank);
    }
    require_partners(cards, hosts);
    for (size_t host = 0; host < hosts; host++)
        drop_only_cards(&cards[host]);
    free(has_rank);
    return cards;
}

void cards_free(Cards *cards, size_t hosts)
{
    for (size_t host = 0; host < hosts; host++) {
        array_each (Card, card, cards[host])
            card_free(card);
        array_free(cards[host]);
    }
    free(cards);
}

const Card *cards_find(const Cards *cards, const char *name)
{
    array_each (const Card, card, *cards)
        if (text_equal(card->name, name))
            return card;
    return NULL;
}
