#include "topology/file_graph.h"

#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/catalog.h"
#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/formats/stored.h"

/* Up to these, a byte for each link spares every hop the search for the link that leads back. */
enum { MOST_LISTED_PORTS = UINT8_MAX, MOST_LISTED_LINKS = 1 << 22 };

typedef struct file_graph {
    stored_graph stored;   /* first, for the functions that need no more */
    uint8_t *return_ports; /* for each link, or NULL */
} file_graph;

/* A stored graph travels as one block: the counts of its arrays, then each array. */
static const struct {
    size_t offset, item_size;
} arrays[] = {
    {offsetof(stored_graph, names.keys), sizeof(uint64_t)},
    {offsetof(stored_graph, names.text), sizeof(char)},
    {offsetof(stored_graph, names.slots), sizeof(uint32_t)},
    {offsetof(stored_graph, ids.keys), sizeof(uint64_t)},
    {offsetof(stored_graph, ids.text), sizeof(char)},
    {offsetof(stored_graph, ids.slots), sizeof(uint32_t)},
    {offsetof(stored_graph, first), sizeof(uint32_t)},
    {offsetof(stored_graph, links), sizeof(uint32_t)},
    {offsetof(stored_graph, speeds), sizeof(hop_link_speed)},
    {offsetof(stored_graph, positions), sizeof(double)},
    {offsetof(stored_graph, terminals), sizeof(bool)},
};

static hop_vector *array_of(stored_graph *graph, size_t index)
{
    return (hop_vector *)((char *)graph + arrays[index].offset);
}

static size_t words_of(size_t index, size_t count)
{
    return hop_ceil_div(count * arrays[index].item_size, sizeof(uint64_t));
}

static hop_status pack(hop_scope *scope, stored_graph *graph, void **bytes, size_t *size)
{
    size_t words = HOP_COUNT_OF(arrays);
    for (size_t i = 0; i < HOP_COUNT_OF(arrays); i++)
        words += words_of(i, array_of(graph, i)->count);
    uint64_t *const block = *bytes = hop_alloc(scope, words, sizeof *block);
    if (!block)
        return HOP_NO_RESOURCE;
    *size = words * sizeof *block;
    for (size_t i = 0, at = HOP_COUNT_OF(arrays); i < HOP_COUNT_OF(arrays);
         at += words_of(i, block[i]), i++) {
        block[i] = array_of(graph, i)->count;
        if (block[i] > 0)
            memcpy(block + at, array_of(graph, i)->items, block[i] * arrays[i].item_size);
    }
    return HOP_OK;
}

static void unpack(uint64_t *block, stored_graph *graph)
{
    for (size_t i = 0, at = HOP_COUNT_OF(arrays); i < HOP_COUNT_OF(arrays);
         at += words_of(i, block[i]), i++)
        *array_of(graph, i) = (hop_vector){block + at, block[i], block[i]};
}

/* By --graph-format, or else by the extension before any .gz; NULL after recording a failure. */
static const graph_format *named_format(const topology_loader *loader, hop_scope *scope,
                                        const char *path)
{
    const int length = (int)(strlen(path) - (ends_with(path, ".gz") ? strlen(".gz") : 0));
    const char *const plain = hop_format(scope, "%.*s", length, path);
    const graph_format *format = NULL;
    if (plain)
        graph_format_choose(scope, loader->options ? "--graph-format" : NULL,
                            loader_option(loader, "graph-format"), plain, &format);
    return format;
}

bool file_graph_is_table(const topology_loader *loader, const char *path)
{
    hop_scope quiet = {0};
    const graph_format *const format = named_format(loader, &quiet, path);
    scope_close(&quiet);
    return format && format->is_table;
}

/* An extension such as .txt says little, so what the file begins with overrules it. */
static hop_status read_draft(const topology_loader *loader, graph_draft *draft)
{
    hop_scope quiet = {0};
    const graph_format *format = named_format(loader, &quiet, draft->path);
    scope_close(&quiet);
    draft->options = loader->options ? loader->options : loader->file_options;
    draft->format_is_given = loader_option(loader, "graph-format") != NULL;
    if (format || !draft->format_is_given)
        HOP_TRY(lines_open_input(&(input_file){draft->scope, draft->path, draft->options},
                                 &draft->source));
    const graph_format *other;
    for (size_t i = 0; !draft->format_is_given && (other = catalog_at(NULL, GRAPH_FORMAT_KIND, i));
         i++)
        if ((!format || format->is_table) && other->recognises &&
            other->recognises(lines_peek(draft->source)))
            format = other;
    if (!format)
        return hop_fail(draft->scope, quiet.status, "%s", quiet.message);
    for (edge_role role = 0; role < EDGE_ROLES; role++)
        HOP_TRY(
            draft_choose_attribute(draft, role, loader_option(loader, edge_role_options[role])));
    if (draft->attributes[EDGE_CLASS].name && format->bare)
        return draft_fail(draft, "--link-class does not apply to %s files", format->name);
    return format->read(draft);
}

/* Reading leaves much behind, so it has a scope of its own. */
static void read_block(const topology_loader *loader, const char *path, void **bytes, size_t *size)
{
    hop_scope reading = {.listener = loader->scope->listener, .bound = loader->scope->bound};
    graph_draft draft = {.scope = &reading, .path = path};
    stored_graph graph;
    if (read_draft(loader, &draft) == HOP_OK && stored_graph_build(&draft, &graph) == HOP_OK)
        pack(loader->scope, &graph, bytes, size);
    else
        hop_fail(loader->scope, reading.status, "%s", reading.message);
    scope_close(&reading);
    return_freed_memory();
}

static hop_port ports(const void *data, hop_id node)
{
    const uint32_t *const first = ((const stored_graph *)data)->first.items;
    return first[node + 1] - first[node];
}

static const uint32_t *links_of(const stored_graph *graph, hop_id node)
{
    return (const uint32_t *)graph->links.items + ((const uint32_t *)graph->first.items)[node];
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    return port < ports(data, node) ? links_of(data, node)[port] / 2 : HOP_NO_NODE;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const file_graph *const self = data;
    const uint32_t *const first = self->stored.first.items;
    if (self->return_ports)
        return self->return_ports[first[node] + port];
    const uint32_t other = (uint32_t)neighbor(data, node, port);
    return stored_link(&self->stored, other, (uint32_t)node) - first[other];
}

/* The links come by ascending node, which is also the order of each neighbour's ports. */
static hop_status list_return_ports(hop_scope *scope, file_graph *self, hop_id nodes)
{
    const uint32_t *const links = self->stored.links.items;
    uint8_t *const met = hop_alloc(scope, nodes, sizeof *met);
    self->return_ports = hop_alloc(scope, self->stored.links.count, sizeof *self->return_ports);
    HOP_TRY(scope->status);
    for (size_t link = 0; link < self->stored.links.count; link++)
        self->return_ports[link] = met[links[link] / 2]++;
    hop_free(scope, met);
    return HOP_OK;
}

static hop_link_speed link_speed(const void *data, hop_id node, hop_port port)
{
    const stored_graph *const graph = data;
    const hop_link_speed *const speeds = graph->speeds.items;
    return speeds[((const uint32_t *)graph->first.items)[node] + port];
}

static hop_link_class link_class(const void *data, hop_id node, hop_port port)
{
    return links_of(data, node)[port] % 2 ? HOP_INTER : HOP_INTRA;
}

static void position(const void *data, hop_id node, double xy[2])
{
    const double *const positions = ((const stored_graph *)data)->positions.items;
    memcpy(xy, positions + 2 * node, 2 * sizeof *xy);
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    name_table_print(&((const stored_graph *)data)->names, (uint32_t)node, text, size);
}

static bool is_numbered(const void *data)
{
    return ((const stored_graph *)data)->names.text.count == 0;
}

static hop_id find(const void *data, const char *name)
{
    const stored_graph *const graph = data;
    if (is_numbered(graph)) {
        const uint64_t *const keys = graph->names.keys.items;
        uint64_t number = 0;
        const uint64_t *const found =
            name_is_number(name, &number)
                ? bsearch(&number, keys, graph->names.keys.count, sizeof *keys, hop_compare_words)
                : NULL;
        return found ? (hop_id)(found - keys) : HOP_NO_NODE;
    }
    uint32_t node = name_table_find(&graph->names, name);
    if (node == NO_NAME)
        node = name_table_find(&graph->ids, name);
    return node == NO_NAME ? HOP_NO_NODE : node;
}

static hop_status list_terminals(hop_scope *scope, const stored_graph *graph, hop_topology *file)
{
    const bool *const is_terminal = graph->terminals.items;
    hop_id *const ids = hop_alloc(scope, file->nodes, sizeof *ids);
    if (!ids)
        return HOP_NO_RESOURCE;
    for (hop_id node = 0; node < file->nodes; node++)
        if (is_terminal[node])
            ids[file->terminals.count++] = node;
    file->terminals.members = ids;
    return HOP_OK;
}

hop_status file_graph_load(const topology_loader *loader, const char *path, hop_topology **topology)
{
    static const hop_node_namer namer = {find, is_numbered};
    static const hop_family_extras extras = {.namer = &namer},
                                   timed_extras = {.namer = &namer, .link_speed = link_speed};
    void *block = NULL;
    size_t size = 0;
    if (!loader->reads_elsewhere)
        read_block(loader, path, &block, &size);
    HOP_TRY(loader->share ? loader->share(loader->user, &block, &size) : loader->scope->status);
    file_graph *const self = hop_alloc(loader->scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    stored_graph *const graph = &self->stored;
    unpack(block, graph);
    const hop_family family = {
        .size = sizeof family,
        .name = "file",
        .neighbor = neighbor,
        .return_port = return_port,
        .ports = ports,
        .link_class = loader_option(loader, "link-class") ? link_class : NULL,
        .position = graph->positions.count ? position : NULL,
        .label = label,
        .extras = graph->speeds.count ? &timed_extras : &extras,
    };
    hop_shape shape = {self, graph->names.keys.count, graph->links.count / 2, 0};
    for (hop_id node = 0; node < shape.nodes; node++)
        shape.ports = (hop_port)hop_max(shape.ports, ports(graph, node));
    if (shape.ports <= MOST_LISTED_PORTS && graph->links.count <= MOST_LISTED_LINKS)
        HOP_TRY(list_return_ports(loader->scope, self, shape.nodes));
    HOP_TRY(topology_create(loader->scope, &family, &shape, path, topology));
    return graph->terminals.count ? list_terminals(loader->scope, graph, *topology) : HOP_OK;
}
