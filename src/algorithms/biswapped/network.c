/* The network, its states and its trees. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "algorithms/biswapped/array.h"

static hop_status plan_parts(hop_run *run, const char *who, bool needs_rows, const char *others,
                             biswapped *net)
{
    const hop_topology *const topology = hop_run_topology(run);
    const bool has_rows = hop_topology_is(topology, "bsn-mot");
    if (!has_rows && (needs_rows || !hop_topology_is(topology, "bsn")))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "%s needs %s%s, without faults or --terminals, not %s", who, others,
                        needs_rows ? "bsn-mot:N" : "bsn-mot:N or bsn:F",
                        hop_topology_facts(topology).spec);
    const hop_facts group = hop_topology_facts(hop_topology_facts(topology).group);
    *net = (biswapped){.run = run, .size = group.nodes, .side = has_rows ? group.side : 0};
    return HOP_OK;
}

hop_status biswapped_plan(hop_run *run, const char *who, biswapped *net)
{
    return plan_parts(run, who, false, "", net);
}

hop_status biswapped_plan_or_array(hop_run *run, const char *who, bool needs_rows, biswapped *net)
{
    const hop_topology *const topology = hop_run_topology(run);
    const hop_id n = hop_topology_facts(topology).side;
    if (hop_topology_is(topology, "mmt"))
        *net = (biswapped){.run = run, .layout = MMT_ARRAY, .size = n * n, .side = n};
    else if (hop_topology_is(topology, "omult"))
        *net = (biswapped){.run = run, .layout = OMULT_ARRAY, .size = n, .side = n};
    else
        return plan_parts(run, who, needs_rows,
                          needs_rows ? "mmt:N, omult:N or " : "mmt:N, omult:N, ", net);
    return HOP_OK;
}

void biswapped_plan_memory(biswapped *net, size_t state_size, hop_id trees, size_t words)
{
    net->state_size = state_size;
    const hop_facts whole = hop_topology_facts(hop_run_topology(net->run));
    const double nodes = (double)whole.nodes;
    const double tree_bytes = (double)trees * (double)net->size * sizeof(uint32_t);
    hop_run_expect_memory(net->run, nodes * (double)state_size,
                          net->layout == TWO_PARTS ? tree_bytes + hop_adjacency_bytes(whole.group)
                                                   : array_bytes(net));
    hop_run_expect_packets(net->run, nodes / 2, (double)words + SPREAD_HEADER_WORDS, false);
}

hop_status biswapped_require_size(const biswapped *net, const char *what, uint64_t needed)
{
    if (needed <= net->size)
        return HOP_OK;
    const char *const family =
        net->layout == TWO_PARTS ? "bsn-mot" : hop_topology_family(hop_run_topology(net->run));
    const double side =
        net->layout == OMULT_ARRAY ? exp2(ceil(log2((double)needed))) : ceil(sqrt((double)needed));
    return hop_fail(hop_run_scope(net->run), HOP_BAD_INPUT,
                    "%s is %" PRIu64 ", and %s takes at most %" PRIu64 "; %s:%.0f would fit", what,
                    needed, hop_topology_facts(hop_run_topology(net->run)).spec, net->size, family,
                    side);
}

hop_status biswapped_setup(biswapped *net)
{
    hop_scope *const scope = hop_run_scope(net->run);
    hop_adjacency *const group = hop_alloc(scope, 1, sizeof *group);
    net->states = hop_alloc(scope, hop_run_local_nodes(net->run), net->state_size);
    net->trees = hop_alloc(scope, net->size, sizeof *net->trees);
    if (!group || !net->states || !net->trees)
        return HOP_NO_RESOURCE;
    if (net->layout != TWO_PARTS)
        return array_plan_tree(net);
    HOP_TRY(
        hop_adjacency_build(scope, hop_topology_facts(hop_run_topology(net->run)).group, group));
    return hop_search_open(scope, group, &net->in_group);
}

/* In mct the lowest ports correct x first, so these are the routes of its rule. */
hop_status biswapped_plan_tree(biswapped *net, hop_id root)
{
    group_tree *const tree = &net->trees[root];
    if (tree->parent || net->layout != TWO_PARTS)
        return HOP_OK;
    if (!(tree->parent = hop_alloc(hop_run_scope(net->run), net->size, sizeof *tree->parent)))
        return HOP_NO_RESOURCE;
    tree->height = hop_search_from(&net->in_group, (uint32_t)root);
    for (uint32_t processor = 0; processor < net->size; processor++) {
        const uint32_t link = hop_search_link_back(&net->in_group, processor);
        tree->parent[processor] =
            link == HOP_NO_LINK ? processor : net->in_group.graph->neighbors[link];
    }
    return HOP_OK;
}

hop_status biswapped_plan_all_trees(biswapped *net)
{
    for (hop_id root = 0; root < net->size; root++)
        HOP_TRY(biswapped_plan_tree(net, root));
    return HOP_OK;
}

site biswapped_site(const biswapped *net, hop_id node)
{
    if (net->layout != TWO_PARTS)
        return array_site(net, node);
    const hop_id group = node / net->size;
    const unsigned part = group >= net->size;
    return (site){part, group - part * net->size, node % net->size};
}

site biswapped_local_site(const biswapped *net, size_t index)
{
    return biswapped_site(net, hop_run_local_node(net->run, index));
}

void *biswapped_state(const biswapped *net, size_t index)
{
    return net->states + index * net->state_size;
}

hop_status biswapped_gather(const biswapped *net, reach along, size_t from, size_t words,
                            hop_word **all)
{
    if (!(*all = hop_alloc(hop_run_scope(net->run), net->size, words * sizeof **all)))
        return HOP_NO_RESOURCE;
    for (hop_id i = 0; i < net->size; i++) {
        const hop_id group = along == OWN_ROW ? 0 : i, processor = i - group;
        const size_t index = hop_run_local_index(net->run, net->layout == TWO_PARTS
                                                               ? group * net->size + processor
                                                               : array_node(net, group, processor));
        if (index != HOP_NOT_LOCAL)
            memcpy(*all + i * words, (char *)biswapped_state(net, index) + from,
                   words * sizeof **all);
    }
    return hop_run_reduce(net->run, HOP_SUM, *all, net->size * words);
}

void biswapped_compute(const biswapped *net, const void *user,
                       void (*compute)(const void *user, site at, void *state))
{
    for (size_t index = 0; index < hop_run_local_nodes(net->run); index++) {
        const site at = biswapped_local_site(net, index);
        if (at.part != NO_PART)
            compute(user, at, biswapped_state(net, index));
    }
}
