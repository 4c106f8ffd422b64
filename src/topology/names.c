#include "topology/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>
#include <hopstep/vector.h>

#include "base/number.h"
#include "base/text.h"
#include "io/csv.h"
#include "io/table.h"

enum { MOST_INDEXED = 1 << 16 }; /* nodes that are found by labels other than binary ones */

static bool names_are_numbers(const hop_topology *intact)
{
    return !intact->extras->namer || intact->extras->namer->all_numbers(intact->data);
}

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
    name.is_number = intact->extras->namer ? names_are_numbers(intact) : !labelled;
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

typedef struct set_reader {
    hop_scope *scope;
    const hop_topology *topology;
    const char *where;
    set_kind kind;
    hop_vector members; /* of hop_id */
} set_reader;

static hop_status refuse_large_set(const set_reader *reader)
{
    return hop_fail(reader->scope, HOP_BAD_INPUT, "%s: a set other than all holds at most %d nodes",
                    reader->where, MOST_LISTED);
}

static hop_status add_member(set_reader *reader, hop_id node)
{
    if (reader->members.count == MOST_LISTED)
        return refuse_large_set(reader);
    return hop_vector_append(reader->scope, &reader->members, &node, sizeof node);
}

/* A range passes over failed nodes, and over numbers that a file does not use. */
static hop_status add_range(set_reader *reader, hop_id first, hop_id last)
{
    const hop_topology *const intact = topology_intact(reader->topology);
    const bool by_name = intact->extras->namer != NULL;
    if (!by_name && last - first >= MOST_LISTED)
        return refuse_large_set(reader);
    for (hop_id id = by_name ? 0 : first; id < (by_name ? intact->nodes : last + 1); id++) {
        const hop_id node = hop_topology_surviving_id(reader->topology, id);
        hop_id number = id;
        if (by_name)
            parse_id(hop_topology_name(intact, id).text, &number);
        if (node != HOP_NO_NODE && number >= first && number <= last &&
            (reader->kind == SET_OF_FAULTS || hop_topology_is_terminal(reader->topology, node)))
            HOP_TRY(add_member(reader, node));
    }
    return HOP_OK;
}

/* A family's ranges run over its ids, and a file's over the numbers that are its names. */
static hop_status read_range_end(const set_reader *reader, const char *text, hop_id *number)
{
    const hop_topology *const intact = topology_intact(reader->topology);
    *number = find_intact(intact, text);
    if (*number == HOP_NO_NODE)
        return refuse_node(reader->scope, intact, reader->where, text);
    if (intact->extras->namer)
        parse_id(text, number);
    return HOP_OK;
}

static hop_status add_item(set_reader *reader, char *item)
{
    const hop_topology *const intact = topology_intact(reader->topology);
    char *const dash = names_are_numbers(intact) && *item ? strchr(item + 1, '-') : NULL;
    hop_id first = 0, last = 0;
    if (!dash || find_intact(intact, item) != HOP_NO_NODE) {
        HOP_TRY((reader->kind == SET_OF_FAULTS ? hop_topology_parse_node : topology_parse_terminal)(
            reader->scope, reader->topology, reader->where, item, &first));
        return add_member(reader, first);
    }
    *dash = '\0';
    HOP_TRY(read_range_end(reader, item, &first));
    HOP_TRY(read_range_end(reader, dash + 1, &last));
    if (first > last)
        return hop_fail(reader->scope, HOP_BAD_INPUT, "%s: the range %s-%s runs backwards",
                        reader->where, item, dash + 1);
    return add_range(reader, first, last);
}

static hop_status add_list(set_reader *reader, const char *text)
{
    char *list = hop_format(reader->scope, "%s", text);
    if (!list)
        return HOP_NO_RESOURCE;
    while (list)
        HOP_TRY(add_item(reader, next_list_item(&list)));
    if (reader->members.count == 0)
        return hop_fail(reader->scope, HOP_BAD_INPUT, "%s: all of %s %s", reader->where, text,
                        topology_terminal_count(reader->topology) < reader->topology->nodes
                            ? "are switches, or have failed"
                            : "have failed (--fail-nodes)");
    return HOP_OK;
}

static hop_status add_random(set_reader *reader, const char *text, hop_stream stream)
{
    const hop_topology *const topology = reader->topology;
    const hop_id terminals = topology_terminal_count(topology);
    const bool of_switches = reader->kind == SET_OF_FAULTS && terminals < topology->nodes;
    const hop_id choices = of_switches ? topology->nodes - terminals : terminals;
    const char *const noun = of_switches                 ? "switches"
                             : choices < topology->nodes ? "terminals"
                                                         : "nodes";
    uint64_t count = 0;
    HOP_TRY(parse_random_count(reader->scope, reader->where, text, choices, noun, &count));
    for (uint64_t i = 0; i < count; i++) {
        const hop_id index = hop_random_permuted(stream, choices, i);
        HOP_TRY(add_member(reader, of_switches ? hop_topology_switch(topology, index)
                                               : topology_terminal(topology, index)));
    }
    return HOP_OK;
}

/* Those that have failed are passed over. */
static hop_status add_roots(set_reader *reader)
{
    const hop_topology *const topology = reader->topology, *const core = topology_core(topology);
    const hop_id terminals = topology_intact(topology)->nodes - core->nodes;
    if (!core->extras->root)
        return hop_fail(reader->scope, HOP_BAD_INPUT,
                        "%s: `roots` needs a family such as mot, mct or tree, not %s",
                        reader->where, topology->spec);
    for (hop_id index = 0, root; (root = core->extras->root(core->data, index)) != HOP_NO_NODE;
         index++) {
        const hop_id node = hop_topology_surviving_id(topology, terminals + root);
        if (node != HOP_NO_NODE &&
            (reader->kind == SET_OF_FAULTS || hop_topology_is_terminal(topology, node)))
            HOP_TRY(add_member(reader, node));
    }
    return reader->members.count > 0
               ? HOP_OK
               : hop_fail(reader->scope, HOP_BAD_INPUT,
                          "%s: all roots are switches, or have failed", reader->where);
}

/* The caller may free the members. */
static hop_status copy_terminals(hop_scope *scope, const hop_topology *topology, hop_node_set *set)
{
    *set = topology_participants(topology);
    hop_id *const members = set->members ? hop_alloc(scope, set->count, sizeof *members) : NULL;
    if (members)
        set->members = memcpy(members, set->members, set->count * sizeof *members);
    return scope->status;
}

hop_status topology_parse_set(hop_scope *scope, const hop_topology *topology, const char *where,
                              const char *text, set_kind kind, hop_stream stream, hop_node_set *set)
{
    *set = (hop_node_set){.count = topology->nodes};
    if (strcasecmp(text, "all") == 0)
        return kind == SET_OF_TERMINALS ? copy_terminals(scope, topology, set) : HOP_OK;
    set_reader reader = {scope, topology, where, kind, {0}};
    if (!hop_vector_reserve(scope, &reader.members, 1, sizeof(hop_id)))
        return HOP_NO_RESOURCE;
    const char *const count = random_count_text(text);
    const bool names_roots = strcasecmp(text, "roots") == 0 && !topology_has_name(topology, text);
    HOP_TRY(count         ? add_random(&reader, count, stream)
            : names_roots ? add_roots(&reader)
                          : add_list(&reader, text));
    hop_id *const members = reader.members.items;
    qsort(members, reader.members.count, sizeof *members, hop_compare_words);
    *set = (hop_node_set){.members = members};
    for (size_t i = 0; i < reader.members.count; i++)
        if (i == 0 || members[i] != members[i - 1])
            members[set->count++] = members[i];
    return HOP_OK;
}

hop_id hop_node_set_count_below(const hop_node_set *set, hop_id node)
{
    return set->members ? hop_count_below(set->members, set->count, node)
                        : hop_min(node, set->count);
}

bool hop_node_set_has(const hop_node_set *set, hop_id node)
{
    const hop_id below = hop_node_set_count_below(set, node);
    return below < set->count && (!set->members || set->members[below] == node);
}

const char *random_count_text(const char *text)
{
    static const char prefix[] = "random:";
    return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

hop_status parse_random_count(hop_scope *scope, const char *where, const char *text,
                              uint64_t choices, const char *noun, uint64_t *count)
{
    const uint64_t most = hop_min(choices, MOST_LISTED);
    double percent = -1;
    *count = HOP_UNKNOWN;
    if (ends_with(text, "%")) {
        const char *const number = hop_format(scope, "%.*s", (int)strlen(text) - 1, text);
        if (number && parse_real(number, &percent) == NUMBER_OK && percent >= 0 && percent <= 100)
            *count = (uint64_t)round((double)choices * percent / 100);
    } else if (parse_unsigned(text, count) != NUMBER_OK) {
        *count = HOP_UNKNOWN;
    }
    if (*count <= most)
        return HOP_OK;
    return hop_fail(scope, HOP_BAD_INPUT,
                    "%s: random:K takes from 0 to %" PRIu64 " of the %" PRIu64
                    " %s, as a count or a share such as 10%%, not '%s'",
                    where, most, choices, noun, text);
}
