#include "graph/part_rule.h"

#include "graph/tiles.h"
#include "topology/families/parts.h"
#include "topology/faults.h"

struct part_rule {
    const hop_topology *topology, *core;
    int parts;
    hop_id terminals, terminals_each; /* of --terminals */
    tiling *tiles;                    /* or NULL */
    hop_id period;                    /* of the core's rows */
    /* With failed nodes: their intact ids by part, and where each part's begin. */
    hop_id *failed, *first_failed;
};

static int intact_part(const part_rule *self, hop_id node)
{
    const hop_topology *const core = self->core;
    node = node < self->terminals ? node / self->terminals_each : node - self->terminals;
    return self->tiles          ? tiles_part(self->tiles, node)
           : core->extras->part ? core->extras->part(core->data, node, self->parts)
                                : part_of_cell(node % self->period, self->period, self->parts);
}

static hop_id core_below(const part_rule *self, int part, hop_id node)
{
    const hop_topology *const core = self->core;
    if (self->tiles)
        return tiles_part_below(self->tiles, part, node);
    if (core->extras->part)
        return core->extras->part_below(core->data, part, self->parts, node);
    const cell_row row = {0, self->period, 1};
    return node / row.cells * cell_row_below(row, part, self->parts, row.cells) +
           cell_row_below(row, part, self->parts, node % row.cells);
}

static hop_id intact_below(const part_rule *self, int part, hop_id node)
{
    const hop_id each = self->terminals_each;
    if (node < self->terminals)
        return core_below(self, part, node / each) * each +
               (intact_part(self, node) == part ? node % each : 0);
    return (each ? core_below(self, part, self->core->nodes) * each : 0) +
           core_below(self, part, node - self->terminals);
}

/* A counting sort, which keeps each part's ascending. */
static hop_status sort_failed(hop_scope *scope, part_rule *self)
{
    const hop_node_set *const failed = topology_failed_nodes(self->topology);
    self->failed = hop_alloc(scope, failed->count, sizeof *self->failed);
    self->first_failed = hop_alloc(scope, (size_t)self->parts + 2, sizeof *self->first_failed);
    HOP_TRY(scope->status);
    for (hop_id i = 0; i < failed->count; i++)
        self->first_failed[intact_part(self, failed->members[i]) + 2]++;
    for (int part = 0; part < self->parts; part++)
        self->first_failed[part + 2] += self->first_failed[part + 1];
    for (hop_id i = 0; i < failed->count; i++)
        self->failed[self->first_failed[intact_part(self, failed->members[i]) + 1]++] =
            failed->members[i];
    return HOP_OK;
}

part_rule *part_rule_create(hop_scope *scope, const hop_topology *topology,
                            const partition_request *request)
{
    part_rule *const self = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return NULL;
    const hop_topology *const core = topology_core(topology);
    const hop_id terminals = topology_added_terminals(topology);
    const hop_id period = core->extras->period ? core->extras->period(core->data) : 0;
    *self = (part_rule){topology,
                        core,
                        (int)request->parts,
                        terminals,
                        terminals / core->nodes,
                        .period = period >= request->parts ? period : core->nodes};
    if (core->side_count > 0 && !(self->tiles = tiles_cut(scope, core, request)))
        return NULL;
    const bool counts = self->tiles || !core->extras->part || core->extras->part_below;
    return topology->intact && counts && sort_failed(scope, self) != HOP_OK ? NULL : self;
}

void part_rule_free(hop_scope *scope, part_rule *rule)
{
    HOP_FREE_ALL(scope, rule->tiles, rule->failed, rule->first_failed, rule);
}

int part_rule_part(const part_rule *rule, hop_id node)
{
    return intact_part(rule, hop_topology_intact_id(rule->topology, node));
}

hop_id part_rule_below(const part_rule *rule, int part, hop_id node)
{
    if (!rule->failed)
        return intact_below(rule, part, node);
    const hop_id id = hop_topology_intact_id(rule->topology, node);
    const hop_id *const first = &rule->first_failed[part];
    return intact_below(rule, part, id) -
           hop_count_below(rule->failed + first[0], first[1] - first[0], id);
}

/* The part's node with this index, which is `from` or higher. */
static hop_id find_member(const part_rule *self, int part, hop_id index, hop_id from)
{
    const hop_id nodes = self->topology->nodes;
    hop_id leap = 1;
    while (leap < nodes - from && part_rule_below(self, part, from + leap) <= index)
        leap *= 2;
    while ((leap /= 2) > 0)
        if (leap < nodes - from && part_rule_below(self, part, from + leap) <= index)
            from += leap;
    return from;
}

void part_rule_list(const part_rule *rule, int part, hop_id *nodes)
{
    const hop_id count = part_rule_below(rule, part, rule->topology->nodes);
    for (hop_id index = 0, node = 0; index < count; nodes[index++] = node++)
        if (part_rule_part(rule, node) != part)
            node = find_member(rule, part, index, node);
}
