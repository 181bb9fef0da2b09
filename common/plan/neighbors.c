/* The graphs are circulant: ranks stand on a circle, and each knows those at certain distances on
 * both sides. A distance gives two neighbors, or one if it is half the circle. */
#include "plan/neighbors.h"

#include <ctype.h>

#include "base/units.h"

enum { DEFAULT_NEIGHBORS = 26 };

static bool hosts_are_even(const Layout *layout)
{
    return layout->smallest_host == layout->largest_host;
}

/* Every link has two ends, so an odd number of ranks cannot each have an odd number. */
static bool can_link(int ranks, int links, int most)
{
    return links >= 0 && links <= most && (ranks % 2 == 0 || links % 2 == 0);
}

static bool can_split(const Layout *layout, int neighbors, int remote)
{
    int ranks = layout->ranks, largest = layout->largest_host;
    int most = hosts_are_even(layout) ? ranks - largest : MAX_OF(ranks - 2 * largest + 1, 0);
    if (!can_link(ranks, remote, most))
        return false;
    for (int host = 0; host < (hosts_are_even(layout) ? 1 : layout->hosts); host++) {
        int size = layout_host_size(layout, host);
        if (!can_link(size, neighbors - remote, size - 1))
            return false;
    }
    return true;
}

static int default_remote(const Layout *layout, int neighbors)
{
    int half = (neighbors + 1) / 2, reach = hosts_are_even(layout) ? neighbors : 1;
    for (int distance = 0; distance <= reach; distance++) {
        if (can_split(layout, neighbors, half - distance) &&
            (half > distance || hosts_are_even(layout)))
            return half - distance;
        if (can_split(layout, neighbors, half + distance))
            return half + distance;
    }
    return -1;
}

/* The count nearest the default that allows `remote`, or the default if there is none. */
static int default_neighbors(const Layout *layout, int remote)
{
    int usual = MIN_OF(DEFAULT_NEIGHBORS, layout->ranks - 1);
    if (remote < 0 || remote >= layout->ranks)
        return usual;
    for (int neighbors = MAX_OF(usual, remote); neighbors >= MAX_OF(remote, 1); neighbors--)
        if (can_split(layout, neighbors, remote))
            return neighbors;
    return usual;
}

/* `neighbors` is what the user asked for: if negative, it adapts to each count. */
static bool refuse_remote(const Layout *layout, int neighbors, int remote, Error *error)
{
    Integers possible = {0};
    for (int count = 0; count < layout->ranks; count++)
        if (can_split(layout, neighbors < 0 ? default_neighbors(layout, count) : neighbors, count))
            array_push(possible, count);
    Phrase hosts =
        hosts_are_even(layout)
            ? phrase("%s of %s", format_count(layout->hosts, "host").text,
                     format_count(layout->largest_host, "rank").text)
            : phrase("hosts of %d to %d ranks", layout->smallest_host, layout->largest_host);
    Phrase with =
        neighbors < 0 ? (Phrase){""} : phrase("with %s ", format_count(neighbors, "neighbor").text);
    Phrase values = format_ranges(&possible);
    array_free(possible);
    return refuse(error, "--remote %d cannot be met %son %s; %s%s", remote, with.text, hosts.text,
                  *values.text ? "it can be " : "leave it out to get about half", values.text);
}

bool neighbors_choose(const Layout *layout, int *neighbors, int *remote, Error *error)
{
    int ranks = layout->ranks, asked = *neighbors;
    if (*neighbors < 0)
        *neighbors = default_neighbors(layout, *remote);
    if (*neighbors == 0 || !can_link(ranks, *neighbors, ranks - 1))
        return refuse(error, "--neighbors %d cannot be met with %d ranks; it can be %s to %d",
                      *neighbors, ranks, ranks % 2 ? "an even number from 2" : "1", ranks - 1);
    if (*remote < 0)
        *remote = default_remote(layout, *neighbors);
    else if (!can_split(layout, *neighbors, *remote))
        return refuse_remote(layout, asked, *remote, error);
    return true;
}

typedef struct {
    const int *ranks;
    int size, own; /* places */
} Circle;

static void add_distance(const Circle *circle, int distance, Integers *peers)
{
    array_push(*peers, circle->ranks[(circle->own + distance) % circle->size]);
    if (2 * distance != circle->size)
        array_push(*peers, circle->ranks[(circle->own + circle->size - distance) % circle->size]);
}

static void add_nearest(const Circle *circle, int count, Integers *peers)
{
    for (int distance = 1; distance <= count / 2; distance++)
        add_distance(circle, distance, peers);
    if (count % 2)
        add_distance(circle, circle->size / 2, peers);
}

static void add_farthest(const Circle *circle, int count, Integers *peers)
{
    if (count % 2)
        add_distance(circle, circle->size / 2, peers);
    for (int i = 0; i < count / 2; i++)
        add_distance(circle, (circle->size - 1) / 2 - i, peers);
}

static void add_dealt(const Layout *layout, int place, Integers *peers)
{
    place %= layout->ranks;
    array_push(*peers, layout_rank_at(layout, place % layout->hosts, place / layout->hosts));
}

/* With even hosts dealt round the circle in turn, a distance leads to another host unless it is a
 * multiple of the number of hosts. */
static void add_remote(const Layout *layout, int rank, int count, Integers *peers)
{
    int size = layout->ranks, hosts = layout->hosts, distance = 1;
    int own = layout_index_on_host(layout, rank) * hosts + layout->host_of[rank];
    if (count % 2 && size / 2 % hosts != 0) {
        add_dealt(layout, own + size / 2, peers);
    } else if (count % 2) { /* half the circle stays on the host: use half of distance 1 */
        add_dealt(layout, own ^ 1, peers);
        distance++;
    }
    for (int pairs = count / 2; pairs > 0; distance++) {
        if (distance % hosts == 0)
            continue;
        add_dealt(layout, own + distance, peers);
        add_dealt(layout, own + size - distance, peers);
        pairs--;
    }
}

void neighbors_of(const Layout *layout, int neighbors, int remote, int rank, Integers *peers)
{
    int host = layout->host_of[rank];
    Circle job = {layout->by_host, layout->ranks, layout->position_of[rank]};
    Circle local = {layout->by_host + layout->host_start[host], layout_host_size(layout, host),
                    layout_index_on_host(layout, rank)};
    if (remote < 0) { /* near ranks are mostly on this host, and far ones mostly not */
        int near = neighbors / 4 * 2;
        add_nearest(&job, near, peers);
        add_farthest(&job, neighbors - near, peers);
        return;
    }
    add_nearest(&local, neighbors - remote, peers);
    if (hosts_are_even(layout))
        add_remote(layout, rank, remote, peers);
    else
        add_farthest(&job, remote, peers);
}

bool grid_parse(const char *text, int ranks, Grid *grid, Error *error)
{
    double cells = 1;
    char *end;
    grid->dimensions = 0;
    for (const char *next = text;; next = end + 1) {
        long extent = strtol(next, &end, 10);
        if (extent < 1 || (*end && tolower((unsigned char)*end) != 'x') ||
            grid->dimensions == MAX_GRID_DIMENSIONS)
            return refuse(error, "--grid '%s': write up to %d extents, as in 4x6x6", text,
                          MAX_GRID_DIMENSIONS);
        cells *= (double)extent;
        grid->extent[grid->dimensions++] = (int)MIN_OF(extent, ranks);
        if (*end == '\0')
            break;
    }
    return cells == ranks || refuse(error, "--grid %s has %.0f cells; it must have %d, one a rank",
                                    text, cells, ranks);
}

void grid_neighbors_of(const Grid *grid, int rank, Integers *peers)
{
    int directions = 1;
    for (int axis = 0; axis < grid->dimensions; axis++)
        directions *= 3;
    for (int direction = 0; direction < directions; direction++) {
        int peer = 0, stride = 1;
        for (int axis = grid->dimensions - 1, moves = direction; axis >= 0; axis--, moves /= 3) {
            int extent = grid->extent[axis];
            peer += (rank / stride % extent + extent + moves % 3 - 1) % extent * stride;
            stride *= extent;
        }
        if (peer != rank)
            array_push(*peers, peer);
    }
    integers_make_set(peers);
}
