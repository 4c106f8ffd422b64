#include "topology/formats/format.h"

#include <string.h>
#include <strings.h>

#include "base/catalog.h"

static bool has_extension(const graph_format *format, const char *word)
{
    for (const char *dot = format->extensions; (dot = strchr(dot, '.')); dot++) {
        const size_t length = strcspn(dot + 1, " ");
        if (length == strlen(word) && strncasecmp(dot + 1, word, length) == 0)
            return true;
    }
    return false;
}

hop_status graph_format_choose(hop_scope *scope, const char *option, const char *name,
                               const char *path, const graph_format **format)
{
    const char *const dot = strrchr(path, '.');
    const char *const word = name ? name : dot ? dot + 1 : "";
    char known[256] = "";
    for (size_t i = 0; (*format = catalog_at(NULL, GRAPH_FORMAT_KIND, i)); i++) {
        if (has_extension(*format, word))
            return HOP_OK;
        text_append(known, sizeof known, "%s%s", *known ? "|" : "", (*format)->name);
    }
    if (name)
        return hop_fail(scope, HOP_BAD_INPUT, "%s takes %s, not '%s'", option, known, name);
    if (strcasecmp(word, "gz") == 0)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: graph files are written as plain text; gzip it afterwards", path);
    if (!option)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: the extension does not tell the format; rename the file to end in one "
                        "of %s",
                        path, known);
    return hop_fail(scope, HOP_BAD_INPUT, "%s: the extension does not tell the format; give %s %s",
                    path, option, known);
}

const char *first_statement(const char *text)
{
    while (*(text += strspn(text, " \t\n")) == '#')
        text += strcspn(text, "\n");
    return text;
}

const char *const attribute_names[EDGE_ROLES] = {"class", "delay", "bandwidth"};

static hop_quantity_text attribute_value(const link_timing *network, const edge_walk *edge,
                                         edge_role role)
{
    if (role != EDGE_CLASS) {
        const hop_link_speed speed = timing_speed(network, edge->from, edge->port);
        return hop_quantity_format(role == EDGE_DELAY ? speed.delay : speed.bandwidth);
    }
    if (!edge->topology->two_level)
        return (hop_quantity_text){""};
    return topology_link_class(edge->topology, edge->from, edge->port) == HOP_INTER
               ? (hop_quantity_text){"inter"}
               : (hop_quantity_text){"intra"};
}

bool attribute_walk_next(attribute_walk *walk)
{
    do {
        if (walk->next_role == EDGE_ROLES)
            return false;
        walk->role = walk->next_role++;
        walk->value = attribute_value(walk->network, walk->edge, walk->role);
    } while (!*walk->value.text);
    walk->name = attribute_names[walk->role];
    /* GML's integers have 32 bits. */
    const size_t digits = strspn(walk->value.text, "0123456789");
    walk->is_number = !walk->value.text[digits] && digits <= 9;
    return true;
}

unsigned graph_contents(const link_timing *network)
{
    const hop_topology *const topology = network->topology;
    unsigned contents = topology_terminal_count(topology) < topology->nodes ? KEEPS_TERMINALS : 0;
    for (edge_walk edge = {.topology = topology}; edge_walk_next(&edge);) {
        for (attribute_walk each = attributes_of(network, &edge); attribute_walk_next(&each);)
            contents |= 1U << each.role;
        if (!topology->extras->link_speed)
            break;
    }
    return contents;
}

bool graph_position(const hop_topology *topology, hop_id node, double xy[2])
{
    enum { POINTS_PER_INCH = 72 };
    if (!topology->family->position)
        return false;
    topology->family->position(topology->data, node, xy);
    xy[0] *= POINTS_PER_INCH;
    xy[1] *= POINTS_PER_INCH;
    return true;
}

bool graph_marks_terminal(const hop_topology *topology, hop_id node)
{
    return topology_terminal_count(topology) < topology->nodes &&
           hop_topology_is_terminal(topology, node);
}

static bool goes_on(const hop_topology *topology, hop_id node, const char *what)
{
    enum { PORTS_BETWEEN_REPORTS = 1 << 12 };
    return node % (1 + PORTS_BETWEEN_REPORTS / ((hop_id)topology->ports + 1)) != 0 ||
           hop_progress(topology->scope, what, (double)node, (double)topology->nodes) == HOP_OK;
}

bool graph_writes_node(const hop_topology *topology, hop_id node)
{
    return node < topology->nodes && goes_on(topology, node, "writing nodes");
}

bool graph_writes_edge(edge_walk *edge)
{
    const hop_id before = edge->from;
    return edge_walk_next(edge) &&
           (edge->from == before || goes_on(edge->topology, edge->from, "writing edges"));
}
