#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>
#include <hopstep/method.h>
#include <hopstep/pattern.h>
#include <hopstep/pram.h>
#include <hopstep/protocol.h>
#include <hopstep/router.h>

#include "cli/line.h"
#include "cli/subjects.h"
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

static void describe_family(const record *item, const void *descriptor)
{
    const hop_family *const family = descriptor;
    record_text(item, "parameters", family->parameters);
    record_text(item, "example", family->example);
    if (family->numbering)
        record_text(item, "numbering", family->numbering);
}

static void describe_algorithm(const record *item, const void *descriptor)
{
    const hop_algorithm *const algorithm = descriptor;
    record_set(item, "examples", json_texts(item->scope, algorithm->examples));
}

static void describe_format(const record *item, const void *descriptor)
{
    const graph_format *const format = descriptor;
    record_text(item, "extensions", format->extensions);
}

static const struct kind {
    const char *name, *title;
    catalog_kind kind;
    size_t summary_offset;
    void (*describe)(const record *item, const void *descriptor); /* adds fields; optional */
} kinds[] = {
    {"topologies", "Topologies", HOP_FAMILY_KIND, offsetof(hop_family, summary), describe_family},
    {"algorithms", "Algorithms, for hopstep run", HOP_ALGORITHM_KIND,
     offsetof(hop_algorithm, summary), describe_algorithm},
    {"routers", "Routers, for --router", HOP_ROUTER_KIND, offsetof(hop_router, summary), NULL},
    {"patterns", "Traffic patterns, for --pattern", HOP_PATTERN_KIND,
     offsetof(hop_pattern, summary), NULL},
    {"programs", "PRAM programs, for --program", HOP_PRAM_PROGRAM_KIND,
     offsetof(hop_pram_program, summary), NULL},
    {"protocols", "Protocols for mutual exclusion, for --protocol", HOP_PROTOCOL_KIND,
     offsetof(hop_protocol, summary), NULL},
    {"methods", "Methods of the collectives, for --method", HOP_METHOD_KIND,
     offsetof(hop_method, summary), NULL},
    {"formats", "Formats of graph files, by extension or --graph-format", GRAPH_FORMAT_KIND,
     offsetof(graph_format, summary), describe_format},
};

static json_t *list_kind(const invocation *call, const struct kind *listed)
{
    json_t *const list = json_array();
    const void *descriptor;
    for (size_t i = 0; (descriptor = catalog_at(call->catalog, listed->kind, i)); i++) {
        const record item = {call->scope, json_object()};
        if (json_push(call->scope, list, item.root) != HOP_OK)
            break;
        const char *const *const summary =
            (const void *)((const char *)descriptor + listed->summary_offset);
        record_text(&item, "name", catalog_name(listed->kind, descriptor));
        record_text(&item, "summary", *summary ? *summary : "");
        if (listed->describe)
            listed->describe(&item, descriptor);
    }
    return list;
}

static json_t *list_subject(hop_scope *scope, const subject *listed)
{
    json_t *const list = json_array();
    for (const char *const *name = listed->options; *name; name++) {
        const record item = {scope, json_object()};
        if (json_push(scope, list, item.root) != HOP_OK)
            break;
        record_text(&item, "name", *name);
        record_text(&item, "summary", shared_option(*name)->help);
    }
    return list;
}

static hop_status refuse_topic(hop_scope *scope, const char *wanted)
{
    const char *names = "";
    for (size_t i = 0; i < HOP_COUNT_OF(kinds) && names; i++)
        names = hop_format(scope, "%s%s, ", names, kinds[i].name);
    for (const subject *each = subjects; each->name && names; each++)
        names = hop_format(scope, "%s%s, ", names, each->name);
    return names ? hop_fail(scope, HOP_BAD_INPUT, "list takes one of %soptions, not '%s'", names,
                            wanted)
                 : HOP_NO_RESOURCE;
}

static hop_status execute(const invocation *call)
{
    const char *const wanted = call->argument_count ? call->arguments[0] : NULL;
    record out;
    HOP_TRY(record_open(call->scope, "list", &out));
    record_set(&out, "result", json_object());
    const record result = {call->scope, json_at(out.root, "result")};
    for (const struct kind *kind = kinds; kind < kinds + HOP_COUNT_OF(kinds); kind++) {
        if (!wanted || strcasecmp(wanted, kind->name) == 0)
            record_set(&result, kind->name, list_kind(call, kind));
    }
    for (const subject *each = subjects; wanted && each->name; each++) {
        if (strcasecmp(wanted, each->name) == 0 || strcasecmp(wanted, "options") == 0)
            record_set(&result, each->name, list_subject(call->scope, each));
    }
    if (json_object_size(result.root) == 0)
        return refuse_topic(call->scope, wanted);
    return call->validate_only ? HOP_OK : invocation_emit(call, &out);
}

static const char *text_at(const json_t *item, const char *field)
{
    return json_string_value(json_object_get(item, field));
}

static void print_subjects(FILE *out, const json_t *result)
{
    const char *gap = "";
    for (const subject *each = subjects; each->name; each++) {
        if (!json_object_get(result, each->name))
            continue;
        fprintf(out, "%s%s (%s):\n", gap, each->title, each->name);
        gap = "\n";
        for (const char *const *name = each->options; *name; name++)
            help_print_option(out, &(option_value){.option = shared_option(*name)});
    }
}

static hop_status print_text(hop_scope *scope, FILE *out, const json_t *records)
{
    const json_t *const result = json_at(json_array_get(records, 0), "result");
    const char *gap = "";
    for (const struct kind *kind = kinds; kind < kinds + HOP_COUNT_OF(kinds); kind++) {
        const json_t *const items = json_object_get(result, kind->name);
        if (!items)
            continue;
        fprintf(out, "%s%s:\n", gap, kind->title);
        gap = "\n";
        for (size_t i = 0; i < json_array_size(items); i++) {
            const json_t *const item = json_array_get(items, i);
            const char *const parameters = text_at(item, "parameters");
            const char *const extensions = text_at(item, "extensions");
            const char *const term =
                hop_format(scope, parameters ? "%s:%s" : "%s", text_at(item, "name"), parameters);
            const char *const meaning = hop_format(scope, extensions ? "%s (%s)" : "%s",
                                                   text_at(item, "summary"), extensions);
            HOP_TRY(scope->status);
            wrap_entry(out, term, meaning, TERM_WIDTH);
            if (json_object_size(result) == 1 && text_at(item, "numbering"))
                wrap_entry(out, "", text_at(item, "numbering"), TERM_WIDTH);
        }
    }
    print_subjects(out, result);
    return HOP_OK;
}

HOP_BUILTIN const command list_command = {
    .name = "list",
    .arguments = "[TOPIC]",
    .summary = "name the topologies, algorithms, routers and all else on offer",
    .help =
        "Names what a command line can ask for, with plug-ins' additions. TOPIC is topologies, "
        "algorithms, methods, routers, patterns, programs, protocols or formats. The first also "
        "shows how each family numbers its nodes and ports. As JSON the list has each "
        "algorithm's examples too.\n\nThe topic "
        "`options` explains the options that commands share. So do, each for a part of them, "
        "nodes, links, buffers, faults, debugging, files and ranks.",
    .example = "list topologies",
    .without_mpi = true,
    .most_arguments = 1,
    .execute = execute,
    .print_text = print_text,
};
