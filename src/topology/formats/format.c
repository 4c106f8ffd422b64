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
        const size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s%s", length ? "|" : "", (*format)->name);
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

const char *edge_walk_class(const edge_walk *walk)
{
    return topology_link_class(walk->topology, walk->from, walk->port) == HOP_INTER ? "inter"
                                                                                    : "intra";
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
           topology_is_terminal(topology, node);
}
