#include <inttypes.h>
#include <string.h>

#include "analysis/bisection.h"
#include "base/text.h"
#include "cli/command.h"
#include "graph/effort.h"
#include "graph/paths.h"
#include "io/file.h"
#include "io/table.h"
#include "output/picture.h"
#include "run/placing.h"
#include "topology/names.h"

static const hop_option options[] = {
    {"output", HOP_OUTPUT_FILE, "FILE", .help = "where to write the SVG", .letter = 'o'},
    {"path", HOP_TEXT, "FROM:TO", .help = "show the route between two nodes"},
    {"disjoint", HOP_CHOICE, "nodes|edges", .help = "with --path: show disjoint paths instead"},
    {"bisection", HOP_FLAG, .help = "show the best balanced cut found"},
    {"ranks", HOP_COUNT, "N", .help = "show which of N ranks plays each node", .least = 1,
     .most = LAYOUT_MOST_NODES},
    {"placement", HOP_CHOICE, "auto|block|cyclic|metis", "auto",
     .help = "with --ranks: as in a run"},
    {"link-loads", HOP_INPUT_FILE, "FILE", .help = "show a run's --link-loads-file as heat"},
    {0},
};

typedef struct drawing {
    const invocation *call;
    hop_scope *scope;
    const char *output;
    picture shown;
    record result;
} drawing;

/* `text` is NULL after a failure. */
static hop_status add_caption(drawing *self, const char *text)
{
    return text ? hop_vector_append(self->scope, &self->shown.captions, &text, sizeof text)
                : HOP_NO_RESOURCE;
}

static hop_status add_title(drawing *self)
{
    const hop_topology *const topology = self->shown.topology;
    /* The record's copy of the spec is valid UTF-8, which a path need not be. */
    HOP_TRY(add_caption(self, json_string_value(json_at(self->result.root, "topology.spec"))));
    const bool shows_classes =
        topology->two_level && !hop_option_given(self->call->options, "link-loads");
    return add_caption(self, hop_format(self->scope, "%" PRIu64 " node%s, %" PRIu64 " edge%s%s%s",
                                        topology->nodes, plural(topology->nodes), topology->edges,
                                        plural(topology->edges),
                                        shows_classes ? "; inter links are orange" : "",
                                        topology->intact ? "; failed parts are dotted" : ""));
}

static void mark_path(picture *shown, const hop_vector *path, uint32_t number)
{
    const hop_id *const nodes = path->items;
    for (size_t i = 1; i < path->count; i++)
        shown->link_paths[hop_adjacency_link(&shown->graph, (uint32_t)nodes[i - 1],
                                             (uint32_t)nodes[i])] = number;
}

/* `*count` is that of the hops, or of the disjoint paths. */
static hop_status find_paths(drawing *self, bool disjoint, size_t *count)
{
    picture *const shown = &self->shown;
    const hop_id from = shown->path_ends[0], to = shown->path_ends[1];
    if (disjoint) {
        hop_vector paths;
        const char *method = NULL;
        const disjointness kind = (disjointness)hop_option_choice(self->call->options, "disjoint");
        HOP_TRY(paths_disjoint(self->scope, shown->topology, from, to, kind, &paths, &method));
        for (*count = 0; *count < paths.count; ++*count)
            mark_path(shown, (const hop_vector *)paths.items + *count, (uint32_t)*count + 1);
        return HOP_OK;
    }
    pathfinder finder;
    const link_timing timing = timing_without_options(shown->topology);
    HOP_TRY(pathfinder_open(self->scope, shown->topology, &timing, false, &finder));
    HOP_TRY(pathfinder_find(&finder, from, to));
    mark_path(shown, &finder.path, 1);
    *count = finder.path.count > 0 ? finder.path.count - 1 : 0;
    return HOP_OK;
}

static hop_status show_paths(drawing *self)
{
    picture *const shown = &self->shown;
    const bool disjoint = hop_option_given(self->call->options, "disjoint");
    size_t count = 0;
    shown->link_paths = hop_alloc(self->scope, shown->graph.links, sizeof *shown->link_paths);
    HOP_TRY(shown->link_paths ? find_paths(self, disjoint, &count) : HOP_NO_RESOURCE);
    const hop_name from = hop_topology_name(shown->topology, shown->path_ends[0]);
    const hop_name to = hop_topology_name(shown->topology, shown->path_ends[1]);
    record_set(&self->result, disjoint ? "result.paths" : "result.hops",
               count || disjoint ? json_integer((json_int_t)count) : json_null());
    if (count == 0)
        return add_caption(self,
                           hop_format(self->scope, "no path joins %s and %s", from.text, to.text));
    return add_caption(self, hop_format(self->scope, "%zu %s%s from %s to %s", count,
                                        disjoint ? "disjoint path" : "hop", plural(count),
                                        from.text, to.text));
}

static hop_status show_groups(drawing *self, const uint32_t *groups, const char *meaning)
{
    const hop_adjacency *const graph = &self->shown.graph;
    uint64_t cut = 0;
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            cut += groups[node] < groups[graph->neighbors[link]];
    self->shown.groups = groups;
    record_count(&self->result, "result.cut_edges", cut);
    return add_caption(
        self, hop_format(self->scope, "%s cuts %" PRIu64 " edge%s", meaning, cut, plural(cut)));
}

static hop_status show_bisection(drawing *self)
{
    const picture *const shown = &self->shown;
    bisection best;
    HOP_TRY(bisection_bound(self->scope, shown->topology, &shown->graph, USUAL_BUDGET, &best));
    uint32_t *const groups = hop_alloc(self->scope, shown->graph.nodes, sizeof *groups);
    if (!groups)
        return HOP_NO_RESOURCE;
    for (uint32_t node = 0; node < shown->graph.nodes; node++)
        groups[node] = best.side[node];
    const bool proved =
        best.upper == best.lower || best.upper == topology_formulas(shown->topology).bisection;
    return show_groups(self, groups, proved ? "a minimum bisection" : "the best bisection found");
}

/* Collective. The placement is that of a run on one host. */
static hop_status show_placement(drawing *self)
{
    const int count = (int)hop_option_count(self->call->options, "ranks");
    comm ranks = *self->call->ranks;
    ranks.machine = machine_imagine(self->scope, count, count);
    network net = {.scope = self->scope, .ranks = &ranks, .topology = self->shown.topology};
    uint32_t *const groups = hop_alloc(self->scope, net.topology->nodes, sizeof *groups);
    placing_plan(self->call->options, &net);
    HOP_TRY(self->scope->status);
    net.placement.rank = 0;
    HOP_TRY(placing_complete(&net));
    for (hop_id node = 0; node < net.topology->nodes; node++)
        groups[node] = (uint32_t)placement_locate(&net.placement, node).rank;
    record_text(&self->result, "result.placement", net.placement.name);
    const char *const meaning = hop_format(self->scope, "the placement on %d rank%s (%s)", count,
                                           plural((uint64_t)count), net.placement.name);
    return meaning ? show_groups(self, groups, meaning) : HOP_NO_RESOURCE;
}

static hop_status read_load(picture *shown, const hop_table *in, bool *seen)
{
    hop_id ends[2] = {0};
    const char *names[2] = {NULL};
    for (size_t i = 0; i < 2; i++) {
        HOP_TRY(hop_table_node(in, i, shown->topology, &ends[i]));
        HOP_TRY(hop_table_text(in, i, &names[i]));
    }
    const uint32_t link = hop_adjacency_link(&shown->graph, (uint32_t)ends[0], (uint32_t)ends[1]);
    if (link == HOP_NO_LINK)
        return hop_table_fail(in, "%s has no link from %s to %s; give the topology of the run",
                              shown->topology->spec, names[0], names[1]);
    if (seen[link])
        return hop_table_fail(in, "a second load for the link from %s to %s", names[0], names[1]);
    seen[link] = true;
    return hop_table_count(in, 2, &shown->link_loads[link]);
}

static hop_status show_loads(drawing *self, const char *path)
{
    picture *const shown = &self->shown;
    shown->link_loads = hop_alloc(self->scope, shown->graph.links, sizeof *shown->link_loads);
    bool *const seen = hop_alloc(self->scope, shown->graph.links, sizeof *seen);
    hop_table *in = NULL;
    HOP_TRY(self->scope->status);
    const table_layout layout = {
        .fields = (const char *const[]){"from source src u", "to target dst destination v",
                                        "load packets count weight *", NULL},
        .ignores_others = true,
        .is_name = topology_has_name,
        .user = shown->topology};
    HOP_TRY(table_open(&(input_file){self->scope, path, self->call->options}, &layout, &in));
    uint32_t rows = 0;
    for (; table_next(in); rows++)
        HOP_TRY(read_load(shown, in, seen));
    HOP_TRY(self->scope->status);
    if (rows == 0 && shown->graph.links > 0)
        return hop_fail(self->scope, HOP_BAD_INPUT,
                        "%s has no rows; a run writes them with --link-loads-file", path);
    if (rows < shown->graph.links)
        hop_warn(self->scope,
                 "%s has %" PRIu32 " of the %" PRIu32 " links; the others count as idle", path,
                 rows, shown->graph.links);
    return add_caption(self, "packets over each edge, in its busier direction");
}

static hop_status check(drawing *self)
{
    const hop_options *const given = self->call->options;
    const char *const path = hop_option_text(given, "path");
    picture *const shown = &self->shown;
    if (!self->output ||
        !(ends_with(self->output, ".svg") || strcmp(self->output, "/dev/stdout") == 0))
        return hop_fail(self->scope, HOP_BAD_INPUT, "draw writes SVG, and needs -o FILE.svg");
    if (hop_option_given(given, "ranks"))
        HOP_TRY(options_refuse(given, "bisection", "with --ranks, since both colour the nodes"));
    else
        HOP_TRY(options_refuse(given, "placement", "without --ranks"));
    if (hop_option_given(given, "link-loads"))
        HOP_TRY(options_refuse(given, "path", "with --link-loads, since both colour the edges"));
    HOP_TRY(topology_load(&self->call->loader, self->call->arguments[0], &shown->topology));
    HOP_TRY(layout_require_fit(self->scope, topology_intact(shown->topology)));
    if (!path)
        return options_refuse(given, "disjoint", "without --path");
    HOP_TRY(topology_parse_pair(self->scope, shown->topology, "--path", path, shown->path_ends));
    if (shown->path_ends[0] == shown->path_ends[1])
        return hop_fail(self->scope, HOP_BAD_INPUT, "--path needs two different nodes");
    return HOP_OK;
}

static hop_status draw(drawing *self)
{
    const hop_options *const given = self->call->options;
    picture *const shown = &self->shown;
    output_file *file = NULL;
    HOP_TRY(file_create(self->scope, self->output, &file));
    if (hop_option_given(given, "bisection"))
        HOP_TRY(show_bisection(self));
    if (hop_option_given(given, "path"))
        HOP_TRY(show_paths(self));
    if (hop_option_given(given, "link-loads"))
        HOP_TRY(show_loads(self, hop_option_text(given, "link-loads")));
    HOP_TRY(layout_build(self->scope, topology_intact(shown->topology), &shown->places));
    record_text(&self->result, "result.layout", shown->places.method);
    picture_write(shown, file->stream);
    return file_commit(file);
}

static hop_status execute(const invocation *call)
{
    drawing self = {
        .call = call, .scope = call->scope, .output = hop_option_text(call->options, "output")};
    HOP_TRY(check(&self));
    if (call->validate_only)
        return HOP_OK;
    HOP_TRY(graph_record_open(call, self.shown.topology, &self.result));
    HOP_TRY(hop_adjacency_build(self.scope, self.shown.topology, &self.shown.graph));
    const double loaded = seconds_now();
    HOP_TRY(add_title(&self));
    if (hop_option_given(call->options, "ranks"))
        HOP_TRY(show_placement(&self));
    if (call->ranks->rank == 0)
        HOP_TRY(draw(&self));
    /* A record would end up in the picture's text. */
    if (strcmp(self.output, "/dev/stdout") == 0)
        return HOP_OK;
    return graph_record_emit(call, loaded, &self.result);
}

HOP_BUILTIN const command draw_command = {
    .name = "draw",
    .arguments = "TOPOLOGY -o FILE.svg",
    .summary = "a picture of a topology, with a path, a cut, the ranks or link loads",
    .help = "Writes SVG in the family's own layout, at a file's coordinates, or as Graphviz "
            "arranges the nodes. The limit is 4096 nodes and 32768 edges. Up to 256 nodes show "
            "their names; in a browser, every node shows its name under the pointer.",
    .example = "draw butterfly:3 --path 0:29 -o butterfly.svg",
    .options = options,
    .takes_topology = true,
    .least_arguments = 1,
    .most_arguments = 1,
    .execute = execute,
};
