#include "analysis/measures.h"

#include <math.h>
#include <stdio.h>

#include <hopstep/bits.h>

#include "analysis/bisection.h"
#include "analysis/connectivity.h"
#include "analysis/distances.h"
#include "analysis/fault_diameter.h"
#include "analysis/wide_diameter.h"
#include "comm/memory.h"
#include "graph/cut.h"
#include "graph/partitioner.h"
#include "topology/vlsi.h"

/* A measure on its way: bounds, and "formula" or "computed" for when they meet. */
typedef struct finding {
    interval value;
    const char *basis;
} finding;

typedef struct inquiry {
    const comm *ranks;
    const hop_topology *topology;
    const measure_request *request;
    const record *out;
    hop_formulas known;
    bool has_graph; /* false where formulas suffice, and where the topology is too large */
    hop_adjacency graph;
    components parts; /* without `lowest` */
    finding diameter, vertex_connectivity, fault_diameter;
    mean_distance mean;
    bisection halves; /* once its `lower_method` is set */
} inquiry;

static finding from_formula(uint64_t value)
{
    return (finding){{value, value}, "formula"};
}

static finding computed(uint64_t lower, uint64_t upper)
{
    return (finding){{lower, upper}, "computed"};
}

static bool is_exact(const finding *found)
{
    return found->value.lower == found->value.upper;
}

/* Takes over the reference to `value`. */
static void put(const inquiry *self, const char *name, const char *suffix, json_t *value,
                const char *basis)
{
    char path[96];
    snprintf(path, sizeof path, "result.%s%s", name, suffix);
    record_set(self->out, path, value);
    snprintf(path, sizeof path, "result.basis.%s%s", name, suffix);
    record_text(self->out, path, basis);
}

static void put_count(const inquiry *self, const char *name, uint64_t value, const char *basis)
{
    put(self, name, "", json_integer((json_int_t)value), basis);
}

static void put_bounds(const inquiry *self, const char *name, interval value, const char *basis)
{
    put(self, name, "_lower", json_integer((json_int_t)value.lower), basis);
    put(self, name, "_upper", json_integer((json_int_t)value.upper), basis);
}

static void warn_of_bounds(const inquiry *self, const char *name)
{
    hop_warn(self->ranks->scope, "%s: the exact search is too large, so only bounds are given%s",
             name, self->has_graph ? "; --effort raises the limit" : "");
}

static void put_finding(const inquiry *self, const char *name, const finding *found)
{
    if (is_exact(found)) {
        put_count(self, name, found->value.lower, found->basis);
        return;
    }
    put_bounds(self, name, found->value, "bound");
    warn_of_bounds(self, name);
}

static bool wants(const inquiry *self, optional_measure which)
{
    return self->request->wanted[which];
}

static bool formulas_cover_basics(const inquiry *self)
{
    return !self->request->ignore_formulas && self->topology->extras->connected &&
           self->known.min_degree != HOP_UNKNOWN && self->known.max_degree != HOP_UNKNOWN;
}

/* The terminals or the switches, with what formulas say of the distances among them. */
typedef struct role {
    const char *name;
    bool is_switch;
    uint64_t diameter;
    double mean_distance;
} role;

static role role_of(const inquiry *self, bool is_switch)
{
    const hop_formulas *const known = &self->known;
    return is_switch
               ? (role){"switch", true, known->switch_diameter, known->switch_mean_distance}
               : (role){"terminal", false, known->terminal_diameter, known->terminal_mean_distance};
}

static bool has_roles(const inquiry *self)
{
    return topology_terminal_count(self->topology) < self->topology->nodes;
}

static bool role_needs_search(const inquiry *self, role group)
{
    return has_roles(self) && (group.diameter == HOP_UNKNOWN ||
                               (wants(self, MEASURE_MEAN_DISTANCE) && isnan(group.mean_distance)));
}

/* The largest need of the searches that no formula saves; 0 if there are none. */
static double search_bytes(const inquiry *self)
{
    const hop_topology *const topology = self->topology;
    const hop_formulas *const known = &self->known;
    double bytes = 0;
    if (!formulas_cover_basics(self) || known->diameter == HOP_UNKNOWN ||
        (wants(self, MEASURE_MEAN_DISTANCE) && isnan(known->mean_distance)) ||
        role_needs_search(self, role_of(self, false)) ||
        role_needs_search(self, role_of(self, true)) || wants(self, MEASURE_FAULT_DIAMETER) ||
        wants(self, MEASURE_WIDE_DIAMETER))
        bytes = distances_bytes((double)topology->nodes);
    if ((wants(self, MEASURE_VERTEX_CONNECTIVITY) && known->vertex_connectivity == HOP_UNKNOWN) ||
        (wants(self, MEASURE_EDGE_CONNECTIVITY) && known->edge_connectivity == HOP_UNKNOWN))
        bytes = fmax(bytes, flow_bytes(topology));
    if ((wants(self, MEASURE_BISECTION) || wants(self, MEASURE_LAYOUT_AREA_LOWER)) &&
        known->bisection == HOP_UNKNOWN)
        bytes = fmax(bytes, bisection_bytes(topology));
    return bytes;
}

static hop_status load_graph(inquiry *self)
{
    hop_scope *const scope = self->ranks->scope;
    const double bytes = search_bytes(self);
    /* Even one pass over the graph must fit the budget many times. */
    const bool too_large =
        !hop_adjacency_fits(self->topology) || self->topology->edges > self->request->budget / 128;
    self->parts.count = 1;
    if (formulas_cover_basics(self) && (bytes == 0 || too_large))
        return HOP_OK;
    HOP_TRY(adjacency_require_fit(scope, self->topology));
    HOP_TRY(memory_require(self->ranks, hop_adjacency_bytes(self->topology) + bytes, "measuring"));
    HOP_TRY(hop_adjacency_build(scope, self->topology, &self->graph));
    HOP_TRY(components_find(scope, self->topology, &self->parts));
    hop_free(scope, self->parts.lowest);
    self->has_graph = true;
    return HOP_OK;
}

static uint64_t min_degree(const inquiry *self)
{
    return self->has_graph ? self->graph.min_degree : self->known.min_degree;
}

static void report_basics(const inquiry *self)
{
    const bool by_formula = formulas_cover_basics(self);
    const char *const basis = by_formula ? "formula" : "computed";
    put_count(self, "nodes", self->topology->nodes, basis);
    put_count(self, "edges", self->topology->edges, basis);
    put_count(self, "min_degree", by_formula ? self->known.min_degree : self->graph.min_degree,
              basis);
    put_count(self, "max_degree", by_formula ? self->known.max_degree : self->graph.max_degree,
              basis);
    put_count(self, "components", self->parts.count, basis);
    if (self->parts.count > 1)
        put_count(self, "nodes_largest_component", self->parts.largest_size, basis);
}

/* Nodes that are not all joined have no distances; those in the largest component stand in. */
static const char *name_distance(const inquiry *self, bool joined, const char *prefix,
                                 const char *measure)
{
    if (!joined)
        put(self, prefix, measure, json_null(), "computed");
    const char *const name = hop_format(self->ranks->scope, "%s%s%s", prefix, measure,
                                        joined ? "" : "_largest_component");
    return name ? name : measure;
}

/* The mean comes first, since an exact one gives the diameter too. */
static hop_status find_distances(inquiry *self)
{
    const uint64_t budget = self->request->budget;
    if (self->has_graph && wants(self, MEASURE_MEAN_DISTANCE) && isnan(self->known.mean_distance))
        HOP_TRY(distances_mean(self->ranks, &self->graph, self->parts.largest, NULL, budget,
                               &self->mean));
    self->diameter = computed(1, self->topology->nodes - 1);
    if (self->known.diameter != HOP_UNKNOWN)
        self->diameter = from_formula(self->known.diameter);
    else if (self->mean.exact)
        self->diameter = computed(self->mean.diameter, self->mean.diameter);
    else if (self->has_graph)
        HOP_TRY(distances_diameter(self->ranks, &self->graph, self->parts.largest, budget,
                                   &self->diameter.value));
    put_finding(self, name_distance(self, self->parts.count == 1, "", "diameter"), &self->diameter);
    return HOP_OK;
}

static void put_mean(const inquiry *self, const char *name, double formula,
                     const mean_distance *mean, uint64_t longest)
{
    if (!isnan(formula)) {
        put(self, name, "", json_real(formula), "formula");
    } else if (mean->exact) {
        put(self, name, "", json_real(mean->value), "computed");
    } else {
        put(self, name, "_lower", json_real(fmax(mean->lower, 1)), "bound");
        put(self, name, "_upper",
            json_real(fmin(self->has_graph ? mean->upper : INFINITY, (double)longest)), "bound");
        if (self->has_graph)
            put(self, name, "_estimate", json_real(mean->value), "sample");
        warn_of_bounds(self, name);
    }
}

static hop_status report_mean_distance(inquiry *self)
{
    put_mean(self, name_distance(self, self->parts.count == 1, "", "mean_distance"),
             self->known.mean_distance, &self->mean, self->diameter.value.upper);
    return HOP_OK;
}

static hop_status search_among(const inquiry *self, role group, mean_distance *mean)
{
    bool *const among = hop_alloc(self->ranks->scope, self->graph.nodes, sizeof *among);
    if (!among)
        return HOP_NO_RESOURCE;
    for (uint32_t node = 0; node < self->graph.nodes; node++)
        among[node] = hop_topology_is_switch(self->topology, node) == group.is_switch;
    HOP_TRY(distances_mean(self->ranks, &self->graph, self->parts.largest, among,
                           self->request->budget, mean));
    hop_free(self->ranks->scope, among);
    return HOP_OK;
}

static hop_status report_role(const inquiry *self, role group)
{
    const hop_id count = group.is_switch ? topology_switch_count(self->topology)
                                         : topology_terminal_count(self->topology);
    mean_distance mean = {0};
    if (self->has_graph && role_needs_search(self, group))
        HOP_TRY(search_among(self, group, &mean));
    const finding diameter =
        group.diameter != HOP_UNKNOWN
            ? from_formula(group.diameter)
            : computed(mean.diameter, mean.exact ? mean.diameter : self->diameter.value.upper);
    const bool joined = self->parts.count == 1 || mean.nodes == count;
    put_finding(self, name_distance(self, joined, group.name, "_diameter"), &diameter);
    if (wants(self, MEASURE_MEAN_DISTANCE))
        put_mean(self, name_distance(self, joined, group.name, "_mean_distance"),
                 group.mean_distance, &mean, diameter.value.upper);
    return HOP_OK;
}

static hop_status find_connectivity(const inquiry *self, disjointness kind, finding *found)
{
    const uint64_t known =
        kind == DISJOINT_NODES ? self->known.vertex_connectivity : self->known.edge_connectivity;
    *found = computed(1, min_degree(self));
    if (known != HOP_UNKNOWN)
        *found = from_formula(known);
    else if (self->parts.count > 1)
        *found = computed(0, 0);
    else if (self->has_graph)
        return connectivity_measure(self->ranks->scope, &self->graph, kind, self->request->budget,
                                    &found->value);
    return HOP_OK;
}

static hop_status find_vertex_connectivity(inquiry *self)
{
    if (self->vertex_connectivity.basis)
        return HOP_OK;
    return find_connectivity(self, DISJOINT_NODES, &self->vertex_connectivity);
}

static hop_status report_vertex_connectivity(inquiry *self)
{
    HOP_TRY(find_vertex_connectivity(self));
    put_finding(self, "vertex_connectivity", &self->vertex_connectivity);
    return HOP_OK;
}

static hop_status report_edge_connectivity(inquiry *self)
{
    finding found;
    HOP_TRY(find_connectivity(self, DISJOINT_EDGES, &found));
    put_finding(self, "edge_connectivity", &found);
    return HOP_OK;
}

static hop_status find_bisection(inquiry *self)
{
    const uint64_t known = self->known.bisection;
    if (self->halves.lower_method)
        return HOP_OK;
    self->halves = known != HOP_UNKNOWN
                       ? (bisection){known, known, .lower_method = "formula"}
                       : (bisection){1, self->topology->edges, .lower_method = "trivial"};
    return known == HOP_UNKNOWN && self->has_graph
               ? bisection_bound(self->ranks->scope, self->topology, &self->graph,
                                 self->request->budget, &self->halves)
               : HOP_OK;
}

static hop_status report_bisection(inquiry *self)
{
    HOP_TRY(find_bisection(self));
    const bool by_formula = self->known.bisection != HOP_UNKNOWN;
    const bisection best = self->halves;
    const bool exact = best.lower == best.upper;
    put_bounds(self, "bisection", (interval){best.lower, best.upper},
               by_formula ? "formula"
               : exact    ? "computed"
                          : "bound");
    if (!exact)
        hop_warn(self->ranks->scope,
                 "bisection: the exact search is too large, so only bounds are given%s",
                 partitioner_available() ? "" : "; with libmetis-dev the cut would be better");
    if (!best.side)
        return HOP_OK;
    record_text(self->out, "result.method.bisection_lower", best.lower_method);
    record_text(self->out, "result.method.bisection_upper", best.upper_method);
    if (hop_topology_is(self->topology, "shuffle-exchange")) {
        cut_in_complex_plane(self->graph.nodes, best.side);
        put_count(self, "complex_plane_cut", cut_edges(&self->graph, best.side), "computed");
    }
    return HOP_OK;
}

/* Leaves no basis where the loss of one node can disconnect the graph. */
static hop_status find_fault_diameter(inquiry *self)
{
    HOP_TRY(find_vertex_connectivity(self));
    const interval connectivity = self->vertex_connectivity.value;
    const uint64_t nodes = self->topology->nodes;
    if (self->fault_diameter.basis || (connectivity.lower < 2 && nodes > 2))
        return HOP_OK;
    self->fault_diameter =
        nodes > 2 ? computed(self->diameter.value.lower, nodes - 2) : computed(0, 0);
    if (nodes <= 2 || !self->has_graph)
        return HOP_OK;
    interval *const found = &self->fault_diameter.value;
    HOP_TRY(fault_diameter_measure(self->ranks, &self->graph, self->request->budget, found));
    found->lower = hop_max(found->lower, self->diameter.value.lower);
    return HOP_OK;
}

/* For a measure that needs the vertex connectivity, when that has only bounds. */
static hop_status report_only_diameter_bound(const inquiry *self, const char *name)
{
    put(self, name, "_lower", json_integer((json_int_t)self->diameter.value.lower), "bound");
    warn_of_bounds(self, name);
    return HOP_OK;
}

static hop_status report_fault_diameter(inquiry *self)
{
    HOP_TRY(find_fault_diameter(self));
    if (self->fault_diameter.basis)
        put_finding(self, "fault_diameter", &self->fault_diameter);
    else if (is_exact(&self->vertex_connectivity))
        put(self, "fault_diameter", "", json_null(), self->vertex_connectivity.basis);
    else
        return report_only_diameter_bound(self, "fault_diameter");
    return HOP_OK;
}

static hop_status report_wide_diameter(inquiry *self)
{
    HOP_TRY(find_fault_diameter(self));
    if (!is_exact(&self->vertex_connectivity))
        return report_only_diameter_bound(self, "wide_diameter");
    if (self->parts.count > 1) {
        put(self, "wide_diameter", "", json_null(), "computed");
        return HOP_OK;
    }
    const uint64_t width = self->vertex_connectivity.value.lower;
    finding found = self->diameter;
    if (width > 1)
        found = computed(self->fault_diameter.value.lower, self->topology->nodes - width + 1);
    if (width > 1 && self->has_graph)
        HOP_TRY(wide_diameter_measure(self->ranks, &self->graph, (uint32_t)width,
                                      self->request->budget, &found.value));
    put_finding(self, "wide_diameter", &found);
    put_count(self, "wide_diameter_paths", width, self->vertex_connectivity.basis);
    return HOP_OK;
}

static hop_status report_layout_area(inquiry *self)
{
    const double area = vlsi_area(self->topology);
    const bool is_checked = area > 0 && area <= MOST_CHECKED_AREA;
    if (is_checked)
        HOP_TRY(vlsi_check(self->ranks->scope, self->topology));
    if (area > 0)
        put(self, "layout_area", "", vlsi_area_json(area), is_checked ? "computed" : "formula");
    else
        hop_warn(self->ranks->scope,
                 "layout_area: %s%s has no layout, so only a lower bound is given",
                 self->topology->spec,
                 topology_intact(self->topology)->fabric ? " with --terminals" : "");
    return HOP_OK;
}

/* Thompson: some line across the shorter side of a chip, with one jog, cuts a bisection. */
static hop_status report_layout_area_lower(inquiry *self)
{
    HOP_TRY(find_bisection(self));
    const double width = (double)self->halves.lower;
    put(self, "layout_area", "_lower", vlsi_area_json(ceil(width * width / 4)), "bound");
    return HOP_OK;
}

/* Two-state switches that can realize all n! permutations number at least log2(n!). */
static void report_switches(const inquiry *self)
{
    const hop_formulas known = topology_formulas(self->topology);
    if (known.switches == HOP_UNKNOWN)
        return;
    put_count(self, "switches", known.switches, "formula");
    put(self, "switches", "_lower_bound",
        json_real(lgamma((double)known.switched_ports + 1) / M_LN2), "bound");
}

hop_status measures_record(const comm *ranks, const hop_topology *topology,
                           const measure_request *request, const record *out)
{
    static hop_status (*const reporters[MEASURE_COUNT])(inquiry *) = {
        [MEASURE_MEAN_DISTANCE] = report_mean_distance,
        [MEASURE_VERTEX_CONNECTIVITY] = report_vertex_connectivity,
        [MEASURE_EDGE_CONNECTIVITY] = report_edge_connectivity,
        [MEASURE_BISECTION] = report_bisection,
        [MEASURE_FAULT_DIAMETER] = report_fault_diameter,
        [MEASURE_WIDE_DIAMETER] = report_wide_diameter,
        [MEASURE_LAYOUT_AREA] = report_layout_area,
        [MEASURE_LAYOUT_AREA_LOWER] = report_layout_area_lower,
    };
    const hop_topology without_formulas = {.extras = &(hop_family_extras){0}};
    inquiry self = {.ranks = ranks, .topology = topology, .request = request, .out = out};
    self.known = topology_formulas(request->ignore_formulas ? &without_formulas : topology);
    HOP_TRY(load_graph(&self));
    report_basics(&self);
    HOP_TRY(find_distances(&self));
    for (optional_measure which = 0; which < MEASURE_COUNT; which++)
        if (wants(&self, which))
            HOP_TRY(reporters[which](&self));
    if (has_roles(&self)) {
        HOP_TRY(report_role(&self, role_of(&self, false)));
        HOP_TRY(report_role(&self, role_of(&self, true)));
    }
    report_switches(&self);
    hop_adjacency_free(ranks->scope, &self.graph);
    return ranks->scope->status;
}
