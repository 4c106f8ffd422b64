/* What is done with each input of a fuzzer, and with the corpus in the tests. A target returns
 * false if the input broke a promise; crashes are for the sanitizers to find. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <string.h>

#include <hopstep/bits.h>

#include "algorithms/workload/goal.h"
#include "base/text.h"
#include "io/table.h"
#include "topology/names.h"
#include "topology/spec.h"

enum { CHECKED_NODES = 64, CHECKED_PORTS = 64 };

/* Edges are symmetric, and a name leads back to its node. */
static bool is_sound(hop_scope *scope, const hop_topology *graph)
{
    for (hop_id i = 0; i < hop_min(graph->nodes, CHECKED_NODES); i++) {
        const hop_id node = i % 2 ? graph->nodes - 1 - i / 2 : i / 2;
        hop_id named = HOP_NO_NODE;
        hop_topology_parse_node(scope, graph, "", hop_topology_name(graph, node).text, &named);
        if (named != node)
            return false;
        for (hop_port port = 0; port < hop_min(topology_ports(graph, node), CHECKED_PORTS);
             port++) {
            const hop_id other = topology_neighbor(graph, node, port);
            if (other != HOP_NO_NODE &&
                (other == node || other >= graph->nodes ||
                 topology_neighbor(graph, other, topology_return_port(graph, node, port)) != node))
                return false;
        }
    }
    return true;
}

static bool try_topology(hop_scope *scope, const char *spec, const char *format)
{
    hop_options options = {.scope = scope};
    options_declare(&options, topology_options);
    if (format)
        options_set(&options, "graph-format", format);
    const hop_topology *graph = NULL;
    return topology_load(&(topology_loader){.scope = scope, .options = &options}, spec, &graph) !=
               HOP_OK ||
           is_sound(scope, graph);
}

/* The first line is the spec. One that names a path is left to the other targets. */
static bool try_spec(hop_scope *scope, const char *path)
{
    line_reader *reader = NULL;
    char *spec = NULL;
    return lines_open(scope, path, &reader) != HOP_OK || lines_next(reader, &spec) != HOP_OK ||
           !spec || strchr(spec, '/') || try_topology(scope, spec, NULL);
}

static bool try_table(hop_scope *scope, const char *path)
{
    static const char *const columns[] = {NULL, "2", "key"};
    bool sound = true;
    for (size_t i = 0; i < HOP_COUNT_OF(columns); i++) {
        scope->status = HOP_OK;
        hop_table *in = NULL;
        int64_t integer = 0;
        double real = 0;
        if (table_open(
                &(input_file){.scope = scope, .path = path},
                &(table_layout){.fields = (const char *const[]){"key", NULL}, .column = columns[i]},
                &in) != HOP_OK)
            continue;
        while (table_next(in) && hop_table_real(in, 0, &real) == HOP_OK &&
               hop_table_int(in, 0, &integer) == HOP_OK)
            sound &= in->field_count == 1 && (double)integer == real;
    }
    return sound;
}

/* Ranks exist, and a dependency joins two operations that its rank has had. */
static bool try_goal(hop_scope *scope, const char *path)
{
    line_reader *reader = NULL;
    goal_parser parser = {.scope = scope, .path = path};
    hop_vector statements = {0};
    char *line = NULL;
    if (lines_open(scope, path, &reader) != HOP_OK)
        return true;
    goal_recognises(path, lines_peek(reader));
    while (lines_next(reader, &line) == HOP_OK &&
           goal_parse_line(&parser, line, &statements) == HOP_OK && line)
        continue;
    const statement *const all = statements.items;
    bool sound = true;
    for (size_t i = 0, operations = 0; i < statements.count; i++) {
        const operation *const op = &all[i].operation;
        operations =
            (i > 0 && op->rank == all[i - 1].operation.rank ? operations : 0) + all[i].count;
        sound &= op->rank < parser.ranks &&
                 hop_max(all[i].order.waiter, all[i].order.awaited) < operations &&
                 (op->kind == CALC || op->peer < parser.ranks ||
                  (op->kind == RECEIVE && op->peer == ANY));
    }
    return sound;
}

/* `target` is spec, table, goal or a graph format. Bad input must never look like a failed run. */
static bool try_input(const char *target, const char *path)
{
    hop_scope scope = {0};
    /* Other formats are looked for in an edge list only if its own is not given. */
    const bool by_name = strcmp(target, "edges") == 0 && ends_with(path, ".txt");
    const bool sound = strcmp(target, "spec") == 0   ? try_spec(&scope, path)
                       : strcmp(target, "goal") == 0 ? try_goal(&scope, path)
                       : strcmp(target, "table") == 0
                           ? try_table(&scope, path)
                           : try_topology(&scope, path, by_name ? NULL : target);
    scope_close(&scope);
    return sound && scope.status != HOP_FAILED && (scope.status == HOP_OK || *scope.message);
}

#endif
