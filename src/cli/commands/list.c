#include <string.h>
#include <strings.h>

#include "algorithms/pram/programs.h"
#include "algorithms/routing/pattern.h"
#include "algorithms/routing/router.h"
#include "base/bits.h"
#include "cli/command.h"
#include "output/wrap.h"
#include "topology/formats/format.h"

enum { TERM_WIDTH = 26 };

static json_t *json_texts(hop_scope *scope, const char *const *texts)
{
    json_t *const list = json_array();
    for (; texts && *texts; texts++)
        json_push(scope, list, json_user_text(*texts));
    return list;
}

/* Appends an item with the fields that all kinds have, and returns it for more. */
static record add_item(const record *list, const char *name, const char *summary)
{
    record item = {list->scope, json_object()};
    if (json_push(list->scope, list->root, item.root) != HOP_OK)
        item.root = NULL; /* it has been released */
    record_text(&item, "name", name);
    record_text(&item, "summary", summary ? summary : "");
    return item;
}

static void add_families(const record *list, const hop_family *const *families)
{
    for (; *families; families++) {
        const hop_family *const family = *families;
        const record item = add_item(list, family->name, family->summary);
        record_text(&item, "parameters", family->parameters);
        record_text(&item, "example", family->example);
        if (family->numbering)
            record_text(&item, "numbering", family->numbering);
    }
}

static void list_topologies(const record *list, const registry *known)
{
    add_families(list, builtin_families);
    add_families(list, known->families);
}

static void list_algorithms(const record *list, const registry *known)
{
    for (const hop_algorithm *const *each = known->algorithms; *each; each++) {
        const record item = add_item(list, (*each)->name, (*each)->summary);
        record_set(&item, "examples", json_texts(list->scope, (*each)->examples));
    }
}

static void add_routers(const record *list, const hop_router *const *routers)
{
    for (; *routers; routers++)
        add_item(list, (*routers)->name, (*routers)->summary);
}

static void list_routers(const record *list, const registry *known)
{
    add_routers(list, builtin_routers);
    add_routers(list, known->routers);
}

static void list_patterns(const record *list, const registry *known)
{
    (void)known;
    for (const traffic_pattern *const *each = builtin_patterns; *each; each++)
        add_item(list, (*each)->name, (*each)->summary);
}

static void add_programs(const record *list, const hop_pram_program *const *programs)
{
    for (; *programs; programs++)
        add_item(list, (*programs)->name, (*programs)->summary);
}

static void list_programs(const record *list, const registry *known)
{
    add_programs(list, builtin_pram_programs);
    add_programs(list, known->pram_programs);
}

static void list_formats(const record *list, const registry *known)
{
    (void)known;
    for (const graph_format *const *each = graph_formats; *each; each++) {
        const record item = add_item(list, (*each)->name, (*each)->summary);
        record_text(&item, "extensions", (*each)->extensions);
    }
}

static const struct kind {
    const char *name, *title;
    void (*list)(const record *list, const registry *known);
} kinds[] = {
    {"topologies", "Topologies", list_topologies},
    {"algorithms", "Algorithms, for hopstep run", list_algorithms},
    {"routers", "Routers, for --router", list_routers},
    {"patterns", "Traffic patterns, for --pattern", list_patterns},
    {"programs", "PRAM programs, for --program", list_programs},
    {"formats", "Formats of graph files, by extension or --graph-format", list_formats},
};

static hop_status refuse_kind(hop_scope *scope, const char *wanted)
{
    const char *names = kinds[0].name;
    for (size_t i = 1; i < COUNT_OF(kinds) && names; i++)
        names = scope_printf(scope, "%s, %s", names, kinds[i].name);
    return names ? hop_fail(scope, HOP_BAD_INPUT, "list takes one of %s, not '%s'", names, wanted)
                 : HOP_NO_RESOURCE;
}

static hop_status execute(const invocation *call)
{
    const char *const wanted = call->argument_count ? call->arguments[0] : NULL;
    record out;
    HOP_TRY(record_open(call->scope, "list", &out));
    record_set(&out, "result", json_object());
    const record result = {call->scope, json_at(out.root, "result")};
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        if (wanted && strcasecmp(wanted, kind->name) != 0)
            continue;
        record_set(&result, kind->name, json_array());
        kind->list(&(record){call->scope, json_at(result.root, kind->name)}, call->registry);
    }
    if (json_object_size(result.root) == 0)
        return refuse_kind(call->scope, wanted);
    return call->validate_only ? HOP_OK : invocation_emit(call, &out);
}

static const char *text_at(const json_t *item, const char *field)
{
    return json_string_value(json_object_get(item, field));
}

static void print_text(FILE *out, const json_t *records)
{
    const json_t *const result = json_at(json_array_get(records, 0), "result");
    const char *gap = "";
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        const json_t *const items = json_object_get(result, kind->name);
        if (!items)
            continue;
        fprintf(out, "%s%s:\n", gap, kind->title);
        gap = "\n";
        for (size_t i = 0; i < json_array_size(items); i++) {
            const json_t *const item = json_array_get(items, i);
            const char *const parameters = text_at(item, "parameters");
            const char *const extensions = text_at(item, "extensions");
            char term[128], meaning[512];
            snprintf(term, sizeof term, parameters ? "%s:%s" : "%s", text_at(item, "name"),
                     parameters);
            snprintf(meaning, sizeof meaning, extensions ? "%s (%s)" : "%s",
                     text_at(item, "summary"), extensions);
            wrap_entry(out, term, meaning, TERM_WIDTH);
        }
    }
}

const command list_command = {
    .name = "list",
    .arguments = "[KIND]",
    .summary = "name the topologies, algorithms, routers and all else on offer",
    .help = "Names what a command line can ask for, with plug-ins' additions. KIND is topologies, "
            "algorithms, routers, patterns, programs or formats. As JSON the list also has each "
            "family's numbering and each algorithm's examples.",
    .example = "list topologies",
    .without_mpi = true,
    .most_arguments = 1,
    .execute = execute,
    .print_text = print_text,
};
