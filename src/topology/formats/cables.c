#include "topology/formats/cables.h"

#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"

/* Until repeats are dropped, a link is PER_NODE * its neighbour plus these. */
enum { INTER = 1, AGAINST_ROW = 2, PER_NODE = 4 };

/* Some edges of a kind, and the first of them. */
typedef struct finding {
    uint64_t count;
    uint32_t from, to;
} finding;

typedef struct merger {
    graph_draft *draft;
    stored_graph *graph;
    const uint32_t *place;
    uint64_t parallel, paired; /* edges beyond the first in one direction; those with a reverse */
    finding one_way, uneven;   /* without a reverse; with other values than it has */
} merger;

static void note(finding *found, uint32_t from, uint32_t to)
{
    if (found->count++ == 0)
        *found = (finding){1, from, to};
}

static excerpt name_of(const merger *self, uint32_t node)
{
    char name[LONGEST_NODE_NAME + 1];
    name_table_print(&self->graph->names, node, name, sizeof name);
    return excerpt_of(name);
}

static hop_status refuse_edge(const merger *self, uint32_t from, uint32_t to, const char *flaw)
{
    return draft_fail(self->draft, "the edge between %s and %s %s", name_of(self, from).text,
                      name_of(self, to).text, flaw);
}

/* Lists both links of each edge by their node. The graph is symmetric, so listing them a second
 * time, by their other node, sorts each list. */
static hop_status list_links(const merger *self)
{
    graph_draft *const draft = self->draft;
    hop_scope *const scope = draft->scope;
    const uint32_t nodes = (uint32_t)self->graph->names.keys.count, *const place = self->place;
    const size_t count = draft->edges.count;
    const draft_edge *const edges = draft->edges.items;
    uint32_t *const first = stored_array(scope, &self->graph->first, nodes + 1, sizeof *first);
    uint32_t *const next = hop_alloc(scope, nodes, sizeof *next);
    uint32_t *const unsorted = hop_alloc(scope, 2 * count, sizeof *unsorted);
    if (!first || !next || !unsorted)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++) {
        first[place[edges[i].from] + 1]++;
        first[place[edges[i].to] + 1]++;
    }
    for (uint32_t node = 0; node < nodes; node++)
        first[node + 1] += first[node];
    memcpy(next, first, nodes * sizeof *next);
    for (size_t i = 0; i < count; i++) {
        const uint32_t from = place[edges[i].from], to = place[edges[i].to];
        unsorted[next[from]++] = PER_NODE * to + AGAINST_ROW + edges[i].inter;
        unsorted[next[to]++] = PER_NODE * from + edges[i].inter;
    }
    if (draft->speeds.count == 0)
        hop_vector_free(scope, &draft->edges);
    uint32_t *const links = stored_array(scope, &self->graph->links, 2 * count, sizeof *links);
    if (!links)
        return HOP_NO_RESOURCE;
    memcpy(next, first, nodes * sizeof *next);
    for (uint32_t node = 0; node < nodes; node++)
        for (uint32_t i = first[node]; i < first[node + 1]; i++)
            links[next[unsorted[i] / PER_NODE]++] = PER_NODE * node + unsorted[i] % PER_NODE;
    HOP_FREE_ALL(scope, unsorted, next);
    return HOP_OK;
}

/* The file has so many rows from the lower node to the higher, and so many back. */
static void count_rows(merger *self, uint32_t lower, uint32_t higher, uint32_t forth, uint32_t back)
{
    const bool two_way = self->draft->direction == TWO_WAY;
    self->parallel += (two_way ? forth + back : hop_max(forth, back)) - 1;
    self->paired += two_way ? 0 : hop_min(forth, back);
    if (!two_way && self->draft->direction != BOTH_WAYS && (forth == 0 || back == 0))
        note(&self->one_way, forth ? lower : higher, forth ? higher : lower);
}

static hop_status drop_repeats(merger *self)
{
    stored_graph *const graph = self->graph;
    uint32_t *const first = graph->first.items, *const links = graph->links.items;
    uint32_t kept = 0;
    for (uint32_t node = 0, i = 0; node + 1 < graph->first.count; node++) {
        while (i < first[node + 1]) {
            const uint32_t other = links[i] / PER_NODE, inter = links[i] & INTER;
            uint32_t rows = 0, back = 0;
            for (; i < first[node + 1] && links[i] / PER_NODE == other; i++, rows++) {
                back += (links[i] & AGAINST_ROW) != 0;
                if ((links[i] & INTER) != inter)
                    return refuse_edge(self, node, other, "is given as both intra and inter");
            }
            if (node < other)
                count_rows(self, node, other, rows - back, back);
            links[kept++] = 2 * other + inter;
        }
        first[node + 1] = kept;
    }
    graph->links.count = kept;
    return HOP_OK;
}

static bool is_given(hop_quantity value)
{
    return value.unit != HOP_NO_VALUE;
}

static bool have_other_units(hop_quantity one, hop_quantity other)
{
    return is_given(one) && is_given(other) && one.unit != other.unit;
}

/* The larger or the smaller, or the one that is given. */
static hop_quantity extreme(hop_quantity one, hop_quantity other, bool larger)
{
    return !is_given(other) || (is_given(one) && (one.amount > other.amount) == larger) ? one
                                                                                        : other;
}

static hop_status require_like_units(const merger *self, uint32_t from, uint32_t to,
                                     hop_link_speed one, hop_link_speed other)
{
    if (have_other_units(one.delay, other.delay) ||
        have_other_units(one.bandwidth, other.bandwidth))
        return refuse_edge(self, from, to, "is given twice, in steps and in seconds; use one unit");
    return HOP_OK;
}

/* Cables with a bandwidth share each message, which then waits for the slowest. Of others it takes
 * the quickest. If one lacks a bandwidth that --bandwidth does not give, the sum is not known. */
static hop_link_speed in_parallel(hop_link_speed one, hop_link_speed other, hop_quantity fallback)
{
    const bool share = is_given(one.bandwidth) || is_given(other.bandwidth);
    const hop_quantity a = is_given(one.bandwidth) ? one.bandwidth : fallback;
    const hop_quantity b = is_given(other.bandwidth) ? other.bandwidth : fallback;
    const hop_quantity sum = {hop_min(a.amount + b.amount, UINT64_C(1) << 62), a.unit};
    return (hop_link_speed){extreme(one.delay, other.delay, share),
                            share && a.unit == b.unit ? sum : (hop_quantity){0}};
}

/* Gives each link the values of the rows in its own direction. */
static hop_status add_up_rows(const merger *self, hop_link_speed *speeds, bool *has_row)
{
    const graph_draft *const draft = self->draft;
    const draft_edge *const edges = draft->edges.items;
    const hop_quantity fallback =
        draft->options ? hop_option_quantity(draft->options, "bandwidth") : (hop_quantity){0};
    for (size_t i = 0; i < draft->edges.count; i++) {
        const uint32_t one = self->place[edges[i].from], other = self->place[edges[i].to];
        const bool swap = draft->direction == TWO_WAY && one > other;
        const uint32_t link = stored_link(self->graph, swap ? other : one, swap ? one : other);
        const hop_link_speed row = i < draft->speeds.count
                                       ? ((const hop_link_speed *)draft->speeds.items)[i]
                                       : (hop_link_speed){0};
        HOP_TRY(require_like_units(self, one, other, speeds[link], row));
        speeds[link] = has_row[link] ? in_parallel(speeds[link], row, fallback) : row;
        has_row[link] = true;
    }
    return HOP_OK;
}

static bool differ(hop_quantity one, hop_quantity other)
{
    return is_given(one) && is_given(other) && one.amount != other.amount;
}

/* Both links of an edge have the same values: those of the slower direction. */
static hop_status join_directions(merger *self, hop_link_speed *speeds)
{
    const uint32_t *const first = self->graph->first.items, *const links = self->graph->links.items;
    for (uint32_t node = 0; node + 1 < self->graph->first.count; node++)
        for (uint32_t i = first[node]; i < first[node + 1] && links[i] / 2 < node; i++) {
            const uint32_t other = links[i] / 2;
            hop_link_speed *const forth = &speeds[stored_link(self->graph, other, node)];
            HOP_TRY(require_like_units(self, other, node, *forth, speeds[i]));
            if (differ(forth->delay, speeds[i].delay) ||
                differ(forth->bandwidth, speeds[i].bandwidth))
                note(&self->uneven, other, node);
            const hop_quantity delay = extreme(forth->delay, speeds[i].delay, true);
            speeds[i] = *forth =
                (hop_link_speed){is_given(delay) ? delay : self->draft->usual_delay,
                                 extreme(forth->bandwidth, speeds[i].bandwidth, false)};
        }
    return HOP_OK;
}

static hop_status merge_speeds(merger *self)
{
    hop_scope *const scope = self->draft->scope;
    const size_t count = self->graph->links.count;
    hop_link_speed *const speeds = stored_array(scope, &self->graph->speeds, count, sizeof *speeds);
    bool *const has_row = hop_alloc(scope, count, sizeof *has_row);
    if (!speeds || !has_row)
        return HOP_NO_RESOURCE;
    HOP_TRY(add_up_rows(self, speeds, has_row));
    hop_vector_free(scope, &self->draft->speeds);
    return join_directions(self, speeds);
}

static void report(const merger *self)
{
    const graph_draft *const draft = self->draft;
    const finding *const one_way = &self->one_way, *const uneven = &self->uneven;
    const bool has_speeds = self->graph->speeds.count > 0;
    const uint64_t repeats =
        has_speeds || draft->direction == AT_EITHER_END || draft->direction == BOTH_WAYS ? 0
        : draft->direction == UNSAID ? self->parallel + self->paired
                                     : self->parallel;
    char line[MESSAGE_SIZE] = "";
    if (draft->unused.keys.count > 0)
        text_append(line, sizeof line, "; did not use %s", draft_list_unused(draft).text);
    if (repeats || draft->loops)
        text_append(line, sizeof line,
                    "; dropped %" PRIu64 " loop%s and %" PRIu64 " repeated edge%s", draft->loops,
                    plural(draft->loops), repeats, plural(repeats));
    if (has_speeds && self->parallel)
        text_append(line, sizeof line, "; merged %" PRIu64 " parallel cable%s", self->parallel,
                    plural(self->parallel));
    /* Where the format does not say so, only the many reverses show that the rows are arcs. */
    if (one_way->count > 0 && (draft->direction == ARCS || self->paired >= one_way->count))
        text_append(line, sizeof line,
                    "; added the reverse of %" PRIu64 " arc%s, first from %s to %s", one_way->count,
                    plural(one_way->count), name_of(self, one_way->from).text,
                    name_of(self, one_way->to).text);
    if (uneven->count > 0)
        text_append(line, sizeof line,
                    "; took the slower direction of %" PRIu64 " edge%s, first between %s and %s",
                    uneven->count, plural(uneven->count), name_of(self, uneven->from).text,
                    name_of(self, uneven->to).text);
    if (*line)
        hop_warn(draft->scope, "%s: %s", draft->path, line + strlen("; "));
}

hop_status cables_merge(graph_draft *draft, const uint32_t *place, stored_graph *graph)
{
    merger self = {.draft = draft, .graph = graph, .place = place};
    HOP_TRY(list_links(&self));
    HOP_TRY(drop_repeats(&self));
    if (draft->speeds.count > 0)
        HOP_TRY(merge_speeds(&self));
    report(&self);
    return HOP_OK;
}
