#include "topology/node_sets.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>
#include <hopstep/vector.h>

#include "base/number.h"
#include "base/text.h"

enum { MOST_LISTED = 1 << 24 }; /* members of a set other than `all` */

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
            parse_unsigned(hop_topology_name(intact, id).text, &number);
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
    HOP_TRY(hop_topology_parse_node(reader->scope, intact, reader->where, text, number));
    if (intact->extras->namer)
        parse_unsigned(text, number);
    return HOP_OK;
}

static hop_status add_item(set_reader *reader, char *item)
{
    const hop_topology *const intact = topology_intact(reader->topology);
    const bool has_numbers = !intact->extras->namer || hop_topology_name(intact, 0).is_number;
    char *const dash = has_numbers && *item ? strchr(item + 1, '-') : NULL;
    hop_id first = 0, last = 0;
    if (!dash || topology_find_node(intact, item) != HOP_NO_NODE) {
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
    if (!core->extras->root)
        return hop_fail(reader->scope, HOP_BAD_INPUT,
                        "%s: `roots` needs a family such as mot, mct or tree, not %s",
                        reader->where, topology->spec);
    for (hop_id index = 0, root; (root = core->extras->root(core->data, index)) != HOP_NO_NODE;
         index++) {
        const hop_id node =
            hop_topology_surviving_id(topology, topology_added_terminals(topology) + root);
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
