#include "topology/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"
#include "io/csv.h"
#include "io/table.h"

enum { MOST_INDEXED = 1 << 16 }; /* nodes that are found by labels other than binary ones */

hop_name hop_topology_name(const hop_topology *topology, hop_id node)
{
    if (node >= topology->nodes) {
        hop_fail(topology->scope, HOP_FAILED, "%s has no node %" PRIu64 ", whose name is asked for",
                 topology->spec, node);
        return (hop_name){.text = "?"};
    }
    const hop_topology *const intact = topology_intact(topology);
    const hop_id id = hop_topology_intact_id(topology, node);
    const bool labelled = intact->extras->namer || (intact->native_labels && intact->family->label);
    hop_name name;
    name.is_number =
        intact->extras->namer ? intact->extras->namer->all_numbers(intact->data) : !labelled;
    if (labelled)
        intact->family->label(intact->data, id, name.text, sizeof name.text);
    else
        snprintf(name.text, sizeof name.text, "%" PRIu64, id);
    return name;
}

json_t *topology_name_json(const hop_topology *topology, hop_id node)
{
    const hop_name name = hop_topology_name(topology, node);
    return name.is_number ? json_integer(strtoll(name.text, NULL, 10)) : json_user_text(name.text);
}

typedef struct label_entry {
    const char *text;
    hop_id node;
} label_entry;

static int compare_labels(const void *left, const void *right)
{
    return strcmp(((const label_entry *)left)->text, ((const label_entry *)right)->text);
}

hop_status topology_use_labels(hop_scope *scope, hop_topology *topology)
{
    topology->native_labels = topology->family->label && !topology->extras->namer;
    if (!topology->native_labels || topology->nodes > MOST_INDEXED)
        return HOP_OK;
    label_entry *const entries = hop_alloc(scope, topology->nodes, sizeof *entries);
    for (hop_id node = 0; entries && node < topology->nodes; node++)
        entries[node] =
            (label_entry){hop_format(scope, "%s", hop_topology_name(topology, node).text), node};
    HOP_TRY(scope->status);
    qsort(entries, topology->nodes, sizeof *entries, compare_labels);
    for (hop_id i = 1; i < topology->nodes; i++)
        if (compare_labels(&entries[i - 1], &entries[i]) == 0)
            return hop_fail(
                scope, HOP_BAD_INPUT,
                "--labels native: nodes %" PRIu64 " and %" PRIu64 " of %s both have the label '%s'",
                hop_min(entries[i - 1].node, entries[i].node),
                hop_max(entries[i - 1].node, entries[i].node), topology->spec, entries[i].text);
    topology->by_label = entries;
    return HOP_OK;
}

static hop_id find_label(const hop_topology *intact, const char *text)
{
    if (intact->by_label) {
        const label_entry key = {.text = text};
        const label_entry *const found =
            bsearch(&key, intact->by_label, intact->nodes, sizeof key, compare_labels);
        return found ? found->node : HOP_NO_NODE;
    }
    const hop_id id = strtoull(text, NULL, 2);
    return id < intact->nodes && strcmp(hop_topology_name(intact, id).text, text) == 0
               ? id
               : HOP_NO_NODE;
}

/* Decimal, or binary after 0b. */
static bool parse_id(const char *text, hop_id *id)
{
    if (!starts_with(text, "0b"))
        return parse_unsigned(text, id) == NUMBER_OK;
    const char *const digits = text + 2;
    *id = strtoull(digits, NULL, 2); /* an overflow gives an id that no node has */
    return *digits && digits[strspn(digits, "01")] == '\0';
}

static hop_id find_intact(const hop_topology *intact, const char *text)
{
    if (intact->extras->namer)
        return intact->extras->namer->find(intact->data, text);
    hop_id id = intact->native_labels ? find_label(intact, text) : HOP_NO_NODE;
    if (id != HOP_NO_NODE)
        return id;
    return parse_id(text, &id) && id < intact->nodes ? id : HOP_NO_NODE;
}

hop_id topology_find_node(const hop_topology *topology, const char *text)
{
    const hop_id id = find_intact(topology_intact(topology), text);
    return id == HOP_NO_NODE ? id : hop_topology_surviving_id(topology, id);
}

static hop_status refuse_node(hop_scope *scope, const hop_topology *intact, const char *where,
                              const char *text)
{
    if (intact->extras->namer)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: %s has no node '%s'; one of its nodes is '%s'",
                        where, intact->spec, text, hop_topology_name(intact, 0).text);
    if (intact->native_labels && !intact->by_label && !isdigit((unsigned char)*text))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: labels such as '%s' are looked up among at most %d nodes; give an id "
                        "of %s, from 0 to %" PRIu64,
                        where, text, MOST_INDEXED, intact->spec, intact->nodes - 1);
    return hop_fail(scope, HOP_BAD_INPUT,
                    "%s: %s has no node '%s'; its nodes are 0 to %" PRIu64
                    ", in decimal or in binary after 0b",
                    where, intact->spec, text, intact->nodes - 1);
}

hop_status hop_topology_parse_node(hop_scope *scope, const hop_topology *topology,
                                   const char *where, const char *text, hop_id *node)
{
    *node = topology_find_node(topology, text);
    if (*node != HOP_NO_NODE)
        return HOP_OK;
    if (find_intact(topology_intact(topology), text) != HOP_NO_NODE)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: node %s has failed (--fail-nodes)", where, text);
    return refuse_node(scope, topology_intact(topology), where, text);
}

hop_status topology_parse_terminal(hop_scope *scope, const hop_topology *topology,
                                   const char *where, const char *text, hop_id *node)
{
    HOP_TRY(hop_topology_parse_node(scope, topology, where, text, node));
    if (hop_topology_is_terminal(topology, *node))
        return HOP_OK;
    return hop_fail(scope, HOP_BAD_INPUT,
                    "%s: node %s is a switch; name a terminal, such as %s, or give --among all",
                    where, text, hop_topology_name(topology, topology_terminal(topology, 0)).text);
}

hop_status hop_table_node(const hop_table *in, size_t field, const hop_topology *topology,
                          hop_id *node)
{
    const char *text = NULL;
    HOP_TRY(hop_table_text(in, field, &text));
    text = csv_unguarded(text);
    if ((*node = topology_find_node(topology, text)) != HOP_NO_NODE)
        return HOP_OK;
    if (!text_is_utf8(text))
        return hop_table_fail(in, "no node is called '%s'", excerpt_of(text).text);
    char where[MESSAGE_SIZE / 2];
    snprintf(where, sizeof where, "%s:%" PRIu64, in->file.path, in->line);
    return hop_topology_parse_node(in->file.scope, topology, where, text, node);
}

hop_status hop_table_terminal(const hop_table *in, size_t field, const hop_topology *topology,
                              hop_id *node)
{
    HOP_TRY(hop_table_node(in, field, topology, node));
    if (hop_topology_is_terminal(topology, *node))
        return HOP_OK;
    return hop_table_fail(in, "node %s is a switch; name a terminal, or give --among all",
                          hop_topology_name(topology, *node).text);
}

bool topology_has_name(const void *topology, const char *text)
{
    return find_intact(topology_intact(topology), csv_unguarded(text)) != HOP_NO_NODE;
}

/* A file's names may hold colons too, so each colon is tried in turn. */
static char *find_pair_colon(const hop_topology *intact, char *text)
{
    for (char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        *colon = '\0';
        const bool found = find_intact(intact, text) != HOP_NO_NODE &&
                           find_intact(intact, colon + 1) != HOP_NO_NODE;
        *colon = ':';
        if (found)
            return colon;
    }
    return strchr(text, ':');
}

hop_status topology_parse_pair(hop_scope *scope, const hop_topology *topology, const char *where,
                               const char *text, hop_id ends[2])
{
    char *const first = hop_format(scope, "%s", text);
    if (!first)
        return HOP_NO_RESOURCE;
    char *const colon = find_pair_colon(topology_intact(topology), first);
    if (!colon)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: '%s' is not two nodes with a colon between them, such as 3:7", where,
                        text);
    *colon = '\0';
    HOP_TRY(hop_topology_parse_node(scope, topology, where, first, &ends[0]));
    return hop_topology_parse_node(scope, topology, where, colon + 1, &ends[1]);
}
