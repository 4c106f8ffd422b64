/* Quorums from a file: rows of a node and the members of its set. */
#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/table.h>

#include "algorithms/mutex/protocols/quorums.h"

enum { MOST_NODES = 1 << 14, MOST_MEMBERS = 1 << 22 };

static hop_name name_of(const hop_run *run, hop_id peer)
{
    const hop_topology *const topology = hop_run_topology(run);
    return hop_topology_name(topology, hop_topology_terminal(topology, peer));
}

/* An item has the node in its high half, and the member in the low. */
static hop_status read_member(void *run, const hop_table *in, void *item)
{
    const hop_topology *const topology = hop_run_topology(run);
    for (size_t field = 0; field < 2; field++) {
        hop_id node = 0;
        HOP_TRY(hop_table_terminal(in, field, topology, &node));
        *(hop_word *)item = *(hop_word *)item << 32 | hop_topology_terminal_index(topology, node);
    }
    return HOP_OK;
}

/* Sorts the items and drops their repetitions; the members then take their place. */
static void list_members(quorums *sets, hop_word *items, size_t count)
{
    qsort(items, count, sizeof *items, hop_compare_words);
    sets->members = items;
    hop_word last = UINT64_MAX;
    for (size_t i = 0, kept = 0; i < count; i++) {
        if (items[i] == last)
            continue;
        last = items[i];
        sets->members[kept++] = (uint32_t)last;
        sets->starts[(last >> 32) + 1] = kept;
    }
}

/* A node meets those who ask any of its members. Each member has a bit for each that does. */
static hop_status require_intersections(hop_run *run, const char *path, const quorums *sets)
{
    const size_t words = hop_ceil_div(sets->nodes, 64);
    hop_word *const askers = hop_alloc(hop_run_scope(run), sets->nodes + 1, words * sizeof *askers);
    if (!askers)
        return HOP_NO_RESOURCE;
    hop_word *const met = askers + sets->nodes * words;
    for (hop_id node = 0; node < sets->nodes; node++) {
        memset(met, 0, words * sizeof *met);
        for (size_t at = sets->starts[node]; at < sets->starts[node + 1]; at++) {
            hop_word *const row = askers + sets->members[at] * words;
            row[node / 64] |= hop_power_of_2(node % 64);
            for (size_t word = 0; word <= node / 64; word++)
                met[word] |= row[word];
        }
        for (hop_id other = 0; other < node; other++)
            if (!(met[other / 64] >> other % 64 & 1))
                return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                                "%s: the quorums of nodes %s and %s have no member in common, so "
                                "both could enter; a row is a node and then all members, itself "
                                "too if it is one",
                                path, name_of(run, other).text, name_of(run, node).text);
    }
    hop_free(hop_run_scope(run), askers);
    return HOP_OK;
}

hop_status quorums_read(hop_run *run, const char *path, hop_id nodes, quorums *sets)
{
    hop_scope *const scope = hop_run_scope(run);
    if (nodes > MOST_NODES)
        return hop_fail(scope, HOP_NO_RESOURCE, "--quorums takes at most %d nodes, not %" PRIu64,
                        MOST_NODES, nodes);
    const hop_input input = {.size = sizeof input,
                             .path = path,
                             .lists = true,
                             .item_size = sizeof(hop_word),
                             .most_items = MOST_MEMBERS,
                             .user = run,
                             .read_item = read_member};
    hop_items read;
    HOP_TRY(hop_run_read(run, &input, &read));
    *sets = (quorums){.kind = QUORUM_LISTED,
                      .nodes = nodes,
                      .starts = hop_alloc(scope, nodes + 1, sizeof *sets->starts)};
    if (!sets->starts)
        return HOP_NO_RESOURCE;
    if (read.count > 0)
        list_members(sets, read.items, read.count);
    for (hop_id node = 0; node < nodes; node++) {
        if (sets->starts[node + 1] == 0)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: node %s has no quorum; a row is a node and then all members", path,
                            name_of(run, node).text);
        sets->slots = hop_max(sets->slots, quorum_size(sets, node));
    }
    return require_intersections(run, path, sets);
}
