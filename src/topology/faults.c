#include "topology/faults.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "topology/node_sets.h"

enum { MOST_LOST_EDGES = 1 << 28 }; /* each is visited, to count the others */

/* Faults are lists, so that a few of them cost little in a network of any size. */
typedef struct faults {
    const hop_topology *intact;
    hop_node_set nodes;
    hop_vector links; /* of failed_link, ascending, each once */
} faults;

static int compare_links(const void *left, const void *right)
{
    const failed_link *const a = left, *const b = right;
    return a->low != b->low ? hop_compare_words(&a->low, &b->low)
                            : hop_compare_words(&a->high, &b->high);
}

static bool link_has_failed(const faults *self, hop_id one, hop_id other)
{
    const failed_link link = link_between(one, other);
    return self->links.count > 0 &&
           bsearch(&link, self->links.items, self->links.count, sizeof link, compare_links);
}

static hop_id intact_id(const faults *self, hop_id node)
{
    return node_set_outsider(&self->nodes, node);
}

static hop_id surviving_id(const faults *self, hop_id node)
{
    const hop_id below = hop_node_set_count_below(&self->nodes, node);
    return below < self->nodes.count && self->nodes.members[below] == node ? HOP_NO_NODE
                                                                           : node - below;
}

hop_id hop_topology_intact_id(const hop_topology *topology, hop_id node)
{
    return topology->intact ? intact_id(topology->data, node) : node;
}

hop_id hop_topology_surviving_id(const hop_topology *topology, hop_id node)
{
    return topology->intact ? surviving_id(topology->data, node) : node;
}

/* As hop_topology_port_to. A rule for shortest routes saves the search through what may be billions
 * of ports. */
static hop_port port_between(const hop_topology *topology, hop_id one, hop_id other)
{
    if (one == other)
        return HOP_NO_PORT;
    if (!topology->family->route || !topology->extras->shortest_routes)
        return hop_topology_port_to(topology, one, other);
    const hop_port first = topology->family->route(topology->data, one, other);
    return hop_topology_neighbor(topology, one, first) == other ? first : HOP_NO_PORT;
}

const hop_node_set *topology_failed_nodes(const hop_topology *topology)
{
    return &((const faults *)topology->data)->nodes;
}

bool topology_keeps_link(const hop_topology *topology, hop_id node, hop_id neighbor)
{
    const faults *const self = topology->data;
    return !link_has_failed(self, node, neighbor) && surviving_id(self, neighbor) != HOP_NO_NODE;
}

hop_status topology_list_lost_links(hop_scope *scope, const hop_topology *topology,
                                    hop_vector *lost)
{
    const faults *const self = topology->data;
    const hop_topology *const intact = self->intact;
    for (size_t i = 0; i < self->links.count; i++) {
        const failed_link link = ((const failed_link *)self->links.items)[i];
        const hop_port port = port_between(intact, link.low, link.high);
        const lost_link ends[] = {{link.low, port},
                                  {link.high, topology_return_port(intact, link.low, port)}};
        for (size_t end = 0; end < HOP_COUNT_OF(ends); end++)
            HOP_TRY(hop_vector_append(scope, lost, &ends[end], sizeof *ends));
    }
    for (hop_id i = 0; i < self->nodes.count; i++) {
        const hop_id failed = self->nodes.members[i];
        for (hop_port port = topology_ports(intact, failed); port-- > 0;) {
            const hop_id other = topology_neighbor(intact, failed, port);
            if (other != HOP_NO_NODE && surviving_id(self, other) != HOP_NO_NODE)
                HOP_TRY(hop_vector_append(
                    scope, lost, &(lost_link){other, topology_return_port(intact, failed, port)},
                    sizeof(lost_link)));
        }
    }
    return HOP_OK;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const faults *const self = data;
    const hop_id from = intact_id(self, node), to = topology_neighbor(self->intact, from, port);
    return to == HOP_NO_NODE || link_has_failed(self, from, to) ? HOP_NO_NODE
                                                                : surviving_id(self, to);
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const faults *const self = data;
    return topology_return_port(self->intact, intact_id(self, node), port);
}

static hop_port ports(const void *data, hop_id node)
{
    const faults *const self = data;
    return topology_ports(self->intact, intact_id(self, node));
}

static hop_link_class link_class(const void *data, hop_id node, hop_port port)
{
    const faults *const self = data;
    return topology_link_class(self->intact, intact_id(self, node), port);
}

static void position(const void *data, hop_id node, double xy[2])
{
    const faults *const self = data;
    self->intact->family->position(self->intact->data, intact_id(self, node), xy);
}

static hop_link_speed link_speed(const void *data, hop_id node, hop_port port)
{
    const faults *const self = data;
    return self->intact->extras->link_speed(self->intact->data, intact_id(self, node), port);
}

/* What survives of a family is what describes single nodes and wires. */
static void refine(const void *data, hop_family *family, hop_family_extras *extras)
{
    const hop_topology *const intact = ((const faults *)data)->intact;
    family->ports = intact->family->ports ? ports : NULL;
    family->link_class = intact->two_level ? link_class : NULL;
    family->position = intact->family->position ? position : NULL;
    extras->link_speed = intact->extras->link_speed ? link_speed : NULL;
    extras->same_return_port = intact->extras->same_return_port;
}

static const hop_family_extras extras = {.refine = refine};

static const hop_family faulty_family = {
    .size = sizeof(hop_family),
    .name = "faulty",
    .neighbor = neighbor,
    .return_port = return_port,
    .extras = &extras,
};

/* Random faults spare the links of terminals, unless all nodes take part. */
static bool spares_terminals(const faults *self)
{
    return topology_terminal_count(self->intact) < self->intact->nodes;
}

static bool is_spared(const faults *self, hop_id one, hop_id other)
{
    return spares_terminals(self) && topology_is_terminal_link(self->intact, one, other);
}

static uint64_t count_spared_edges(const faults *self)
{
    const hop_topology *const intact = self->intact;
    if (!spares_terminals(self))
        return 0;
    uint64_t edges = topology_formulas(intact).terminal_edges;
    if (edges != HOP_UNKNOWN)
        return edges;
    edges = 0;
    for (hop_id i = 0; i < intact->terminals.count; i++) {
        const hop_id node = topology_terminal(intact, i);
        for (hop_port port = topology_ports(intact, node); port-- > 0;) {
            const hop_id other = topology_neighbor(intact, node, port);
            edges +=
                other != HOP_NO_NODE && (other > node || hop_topology_is_switch(intact, other));
        }
    }
    return edges;
}

/* The edges of the surviving nodes, before any link fails: all, or those that are not spared. */
static uint64_t surviving_edges(const faults *self, bool all)
{
    uint64_t edges = self->intact->edges - (all ? 0 : count_spared_edges(self));
    for (hop_id i = 0; i < self->nodes.count; i++) {
        const hop_id node = self->nodes.members[i];
        for (hop_port port = topology_ports(self->intact, node); port-- > 0;) {
            const hop_id other = topology_neighbor(self->intact, node, port);
            edges -= other != HOP_NO_NODE && (all || !is_spared(self, node, other)) &&
                     (other > node || !hop_node_set_has(&self->nodes, other));
        }
    }
    return edges;
}

static bool ends_survive(const faults *self, failed_link link)
{
    return !hop_node_set_has(&self->nodes, link.low) && !hop_node_set_has(&self->nodes, link.high);
}

static bool may_be_drawn(const faults *self, failed_link link)
{
    return link.high != HOP_NO_NODE && ends_survive(self, link) &&
           !is_spared(self, link.low, link.high);
}

static hop_status add_link(hop_scope *scope, faults *self, failed_link link)
{
    return hop_vector_append(scope, &self->links, &link, sizeof link);
}

static void sort_links(faults *self)
{
    failed_link *const links = self->links.items;
    if (self->links.count == 0)
        return;
    qsort(links, self->links.count, sizeof *links, compare_links);
    size_t kept = 1;
    for (size_t i = 1; i < self->links.count; i++)
        if (compare_links(&links[kept - 1], &links[i]) != 0)
            links[kept++] = links[i];
    self->links.count = kept;
}

/* Offers every edge in turn, and takes each with the chance that leaves a uniform sample. */
static hop_status sample_links(hop_scope *scope, faults *self, uint64_t count, hop_stream stream)
{
    uint64_t unseen = surviving_edges(self, false);
    for (hop_id node = 0; self->links.count < count; node++)
        for (hop_port port = topology_ports(self->intact, node); port-- > 0;) {
            const failed_link link = {node, topology_neighbor(self->intact, node, port)};
            if (link.high > node && may_be_drawn(self, link) &&
                hop_random_below(stream, node, port, unseen--) < count - self->links.count)
                HOP_TRY(add_link(scope, self, link));
        }
    return HOP_OK;
}

/* The nodes at which a random fault may start. */
static hop_id count_ends(const faults *self)
{
    return spares_terminals(self) ? topology_switch_count(self->intact) : self->intact->nodes;
}

/* Draws ports until enough different edges are hit. Each edge has two, so all are as likely. */
static hop_status draw_links(hop_scope *scope, faults *self, uint64_t count, hop_stream stream)
{
    const hop_topology *const intact = self->intact;
    for (uint64_t draw = 0; self->links.count < count; sort_links(self))
        for (; self->links.count < count; draw++) {
            const hop_id end = hop_random_below(stream, 0, draw, count_ends(self));
            const hop_id node = spares_terminals(self) ? hop_topology_switch(intact, end) : end;
            const hop_port port = (hop_port)hop_random_below(stream, 1, draw, intact->ports);
            const hop_id other = hop_topology_neighbor(intact, node, port);
            if (may_be_drawn(self, link_between(node, other)))
                HOP_TRY(add_link(scope, self, link_between(node, other)));
        }
    return HOP_OK;
}

static hop_status fail_random_links(hop_scope *scope, faults *self, const char *text, uint64_t seed)
{
    const uint64_t edges = surviving_edges(self, false);
    uint64_t count = 0;
    HOP_TRY(parse_random_count(scope, "--fail-links", text, edges,
                               spares_terminals(self) ? "links between switches" : "links",
                               &count));
    const hop_stream stream = hop_stream_for(seed, "failed links");
    const double slots = (double)count_ends(self) * self->intact->ports;
    const bool few = count < edges / 8 && (double)count * slots < (double)edges * (double)edges;
    return few ? draw_links(scope, self, count, stream) : sample_links(scope, self, count, stream);
}

static hop_status fail_link(hop_scope *scope, faults *self, const char *text)
{
    hop_id ends[2] = {0};
    HOP_TRY(topology_parse_pair(scope, self->intact, "--fail-links", text, ends));
    const hop_id one = ends[0], other = ends[1];
    if (port_between(self->intact, one, other) == HOP_NO_PORT)
        return hop_fail(scope, HOP_BAD_INPUT, "--fail-links: %s has no link %s", self->intact->spec,
                        text);
    const failed_link link = link_between(one, other);
    return ends_survive(self, link) ? add_link(scope, self, link) : HOP_OK;
}

static hop_status fail_links(hop_scope *scope, faults *self, const char *text, uint64_t seed)
{
    const char *const count = random_count_text(text);
    if (count)
        HOP_TRY(fail_random_links(scope, self, count, seed));
    else
        for (char *list = hop_format(scope, "%s", text); list;)
            HOP_TRY(fail_link(scope, self, next_list_item(&list)));
    sort_links(self);
    return scope->status;
}

static hop_status list_terminals(hop_scope *scope, hop_topology *faulty)
{
    const hop_node_set *const all = &faulty->intact->terminals;
    hop_id *const ids = hop_alloc(scope, all->count, sizeof *ids);
    if (!ids)
        return HOP_NO_RESOURCE;
    for (hop_id i = 0; i < all->count; i++) {
        const hop_id id = hop_topology_surviving_id(faulty, all->members[i]);
        if (id != HOP_NO_NODE)
            ids[faulty->terminals.count++] = id;
    }
    faulty->terminals.members = ids;
    return HOP_OK;
}

/* The survivors of the first nodes are the first nodes. */
static hop_status keep_terminals(hop_scope *scope, const faults *self, hop_topology *faulty)
{
    const hop_topology *const intact = self->intact;
    const hop_id count = intact->terminals.count;
    faulty->among_all = intact->among_all;
    if (intact->terminals.members)
        HOP_TRY(list_terminals(scope, faulty));
    else
        faulty->terminals.count = count - hop_node_set_count_below(&self->nodes, count);
    if (count == 0 || faulty->terminals.count > 0 || faulty->among_all)
        return HOP_OK;
    return hop_fail(scope, HOP_BAD_INPUT, "--fail-nodes leaves no terminal of %s", intact->spec);
}

static hop_status wrap(hop_scope *scope, faults *self, hop_topology **faulty)
{
    const hop_topology *const intact = self->intact;
    const hop_shape shape = {
        .data = self,
        .nodes = intact->nodes - self->nodes.count,
        .edges = surviving_edges(self, true) - self->links.count,
        .ports = intact->ports,
    };
    HOP_TRY(topology_create(scope, &faulty_family, &shape, intact->spec, faulty));
    (*faulty)->intact = intact;
    return keep_terminals(scope, self, *faulty);
}

hop_status topology_with_faults(hop_scope *scope, const hop_topology *intact, const char *nodes,
                                const char *links, uint64_t seed, hop_topology **faulty)
{
    faults *const self = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    self->intact = intact;
    if (nodes)
        HOP_TRY(topology_parse_set(scope, intact, "--fail-nodes", nodes, SET_OF_FAULTS,
                                   hop_stream_for(seed, "failed nodes"), &self->nodes));
    if (self->nodes.count == intact->nodes)
        return hop_fail(scope, HOP_BAD_INPUT, "--fail-nodes leaves no node of %s", intact->spec);
    if (fmin((double)self->nodes.count * intact->ports, (double)intact->edges) > MOST_LOST_EDGES)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--fail-nodes: the failed nodes have more than %d ports", MOST_LOST_EDGES);
    if (links)
        HOP_TRY(fail_links(scope, self, links, seed));
    return wrap(scope, self, faulty);
}

hop_status topology_parse_links(hop_scope *scope, const hop_topology *topology, const char *text,
                                uint64_t seed, hop_vector *links)
{
    faults found = {.intact = topology};
    HOP_TRY(fail_links(scope, &found, text, seed));
    *links = found.links;
    return HOP_OK;
}

hop_status topology_without_links(hop_scope *scope, const hop_topology *topology, hop_vector links,
                                  const hop_topology **left)
{
    const faults *const old = topology->intact ? topology->data : &(faults){.intact = topology};
    faults *const self = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (faults){old->intact, old->nodes, links};
    for (failed_link *link = links.items; link < (failed_link *)links.items + links.count; link++)
        *link = (failed_link){intact_id(old, link->low), intact_id(old, link->high)};
    for (size_t i = 0; i < old->links.count; i++)
        HOP_TRY(add_link(scope, self, ((const failed_link *)old->links.items)[i]));
    sort_links(self);
    hop_topology *faulty = NULL;
    HOP_TRY(wrap(scope, self, &faulty));
    *left = faulty;
    return HOP_OK;
}
