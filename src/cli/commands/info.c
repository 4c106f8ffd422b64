#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

#include "analysis/measures.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "graph/effort.h"
#include "output/records.h"

#define MEASURES                                                                               \
    "mean_distance, vertex_connectivity, edge_connectivity and bisection, or `all` for those " \
    "four; fault_diameter, wide_diameter, layout_area"

static const hop_option options[] = {
    {.name = "measure", .kind = HOP_TEXT, .value = "LIST", .help = "more measures: " MEASURES},
    {.name = "compute", .kind = HOP_FLAG, .help = "ignore the family's formulas"},
    {.name = "effort",
     .kind = HOP_COUNT,
     .value = "N",
     .fallback = "1",
     .least = 1,
     .most = 1000000,
     .help = "let each search do N times the work before it settles for bounds"},
    {0},
};

/* Each name asks for a range of measures. Those that are always given ask for none. */
static const struct {
    const char *name;
    optional_measure first, end;
} measure_names[] = {
    {"all", MEASURE_MEAN_DISTANCE, MEASURE_BISECTION + 1},
    {"mean_distance", MEASURE_MEAN_DISTANCE, MEASURE_MEAN_DISTANCE + 1},
    {"vertex_connectivity", MEASURE_VERTEX_CONNECTIVITY, MEASURE_VERTEX_CONNECTIVITY + 1},
    {"edge_connectivity", MEASURE_EDGE_CONNECTIVITY, MEASURE_EDGE_CONNECTIVITY + 1},
    {"connectivity", MEASURE_VERTEX_CONNECTIVITY, MEASURE_EDGE_CONNECTIVITY + 1},
    {"bisection", MEASURE_BISECTION, MEASURE_BISECTION + 1},
    {"bisection_lower", MEASURE_BISECTION, MEASURE_BISECTION + 1},
    {"bisection_upper", MEASURE_BISECTION, MEASURE_BISECTION + 1},
    {"fault_diameter", MEASURE_FAULT_DIAMETER, MEASURE_FAULT_DIAMETER + 1},
    {"wide_diameter", MEASURE_WIDE_DIAMETER, MEASURE_WIDE_DIAMETER + 1},
    {"layout_area", MEASURE_LAYOUT_AREA, MEASURE_LAYOUT_AREA_LOWER + 1},
    {"layout_area_lower", MEASURE_LAYOUT_AREA_LOWER, MEASURE_LAYOUT_AREA_LOWER + 1},
    {"terminal_mean_distance", MEASURE_MEAN_DISTANCE, MEASURE_MEAN_DISTANCE + 1},
    {"switch_mean_distance", MEASURE_MEAN_DISTANCE, MEASURE_MEAN_DISTANCE + 1},
    {.name = "terminal_diameter"},
    {.name = "switch_diameter"},
    {.name = "nodes"},
    {.name = "edges"},
    {.name = "min_degree"},
    {.name = "max_degree"},
    {.name = "components"},
    {.name = "diameter"},
};

static hop_status want(hop_scope *scope, char *name, measure_request *request)
{
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    suggestion meant = {.typed = name};
    for (size_t i = 0; i < HOP_COUNT_OF(measure_names); i++) {
        suggestion_offer(&meant, measure_names[i].name);
        if (strcasecmp(name, measure_names[i].name) != 0)
            continue;
        for (optional_measure which = measure_names[i].first; which < measure_names[i].end; which++)
            request->wanted[which] = true;
        return HOP_OK;
    }
    return hop_fail(scope, HOP_BAD_INPUT, "--measure: unknown measure '%s'%s; it takes " MEASURES,
                    name, meant.hint);
}

static hop_status read_request(const invocation *call, measure_request *request)
{
    *request =
        (measure_request){.ignore_formulas = hop_option_given(call->options, "compute"),
                          .budget = hop_option_count(call->options, "effort") * USUAL_BUDGET};
    const char *const names = hop_option_text(call->options, "measure");
    for (char *list = names ? hop_format(call->scope, "%s", names) : NULL; list;)
        HOP_TRY(want(call->scope, next_list_item(&list), request));
    return call->scope->status;
}

static hop_status execute(const invocation *call)
{
    const hop_topology *topology = NULL;
    measure_request request;
    HOP_TRY(topology_load(&call->loader, call->arguments[0], &topology));
    HOP_TRY(read_request(call, &request));
    if (call->validate_only)
        return HOP_OK;
    record result;
    HOP_TRY(graph_record_open(call, topology, &result));
    const double loaded = seconds_now();
    HOP_TRY(measures_record(call->ranks, topology, &request, &result));
    return graph_record_emit(call, loaded, &result);
}

/* Puts each value's basis, and the method of a bound, beside it. */
static void annotate(json_t *result)
{
    const char *name;
    json_t *basis;
    json_object_foreach (json_object_get(result, "basis"), name, basis) {
        const json_t *const value = json_object_get(result, name);
        const char *const method =
            json_string_value(json_object_get(json_object_get(result, "method"), name));
        char number[32] = "infinite";
        if (json_is_integer(value))
            snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        else if (json_is_real(value))
            snprintf(number, sizeof number, "%.7g", json_real_value(value));
        json_object_set_new(result, name,
                            json_sprintf("%-14s  %s%s%s", number, json_string_value(basis),
                                         method ? ": " : "", method ? method : ""));
    }
    json_object_del(result, "basis");
    json_object_del(result, "method");
}

static hop_status print_text(hop_scope *scope, FILE *out, const json_t *records)
{
    for (size_t i = 0; i < json_array_size(records); i++)
        annotate(json_object_get(json_array_get(records, i), "result"));
    return records_print_text(scope, out, records);
}

HOP_BUILTIN const command info_command = {
    .name = "info",
    .arguments = "TOPOLOGY",
    .summary = "size, diameter, connectivity, bisection",
    .help = "Gives the nodes, edges, degrees, components and diameter, and the measures that "
            "--measure names. Each value says whether it is a formula, computed, or a bound. A "
            "search that is too large says so and gives proved bounds.",
    .example = "info ccc:3 --measure all",
    .options = options,
    .takes_topology = true,
    .least_arguments = 1,
    .most_arguments = 1,
    .execute = execute,
    .print_text = print_text,
};
