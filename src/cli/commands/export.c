#include <string.h>

#include "cli/command.h"
#include "io/file.h"
#include "topology/formats/format.h"

static const hop_option options[] = {
    {"output", HOP_OUTPUT_FILE, "FILE", .help = "where to write the graph", .letter = 'o'},
    {"to", HOP_TEXT, "FORMAT", .help = "the format to write, where the extension does not tell"},
    {0},
};

static hop_status write_graph(hop_scope *scope, const hop_topology *topology,
                              const graph_format *format, const char *path)
{
    output_file *file = NULL;
    HOP_TRY(file_create(scope, path, &file));
    HOP_TRY(format->write(scope, topology, file->stream));
    HOP_TRY(file_commit(file));
    if (topology->two_level && !format->writes_classes)
        hop_warn(scope, "%s does not tell intra from inter links; csv, gml, graphml and dot do",
                 path);
    if (format->bare && (hop_topology_is(topology, "file") || topology->intact))
        hop_warn(scope, "%s numbers the nodes anew: the format has no names", path);
    return HOP_OK;
}

static hop_status execute(const invocation *call)
{
    hop_scope *const scope = call->scope;
    const char *const path = hop_option_text(call->options, "output");
    if (!path)
        return hop_fail(scope, HOP_BAD_INPUT, "export needs -o FILE, such as -o network.gml");
    const graph_format *format = NULL;
    const hop_topology *topology = NULL;
    HOP_TRY(
        graph_format_choose(scope, "--to", hop_option_text(call->options, "to"), path, &format));
    HOP_TRY(topology_load(&call->loader, call->arguments[0], &topology));
    /* What could not be read back is not written. */
    HOP_TRY(
        topology_require_within(scope, topology, FILE_MOST_NODES, FILE_MOST_EDGES, "a graph file"));
    if (call->validate_only)
        return HOP_OK;
    if (call->ranks->rank == 0)
        HOP_TRY(write_graph(scope, topology, format, path));
    /* A record would end up in the graph's text. */
    if (strcmp(path, "/dev/stdout") == 0)
        return HOP_OK;
    record out;
    HOP_TRY(record_open(scope, "export", &out));
    topology_record(topology, &out);
    record_text(&out, "result.format", format->name);
    return invocation_emit(call, &out);
}

HOP_BUILTIN const command export_command = {
    .name = "export",
    .arguments = "TOPOLOGY -o FILE",
    .summary = "write a topology as a graph file",
    .help =
        "Writes the graph in the format of FILE's extension: .edges, .csv, .graph (METIS), "
        ".mtx, .gml, .graphml, .dot or .anynet. Reading the file gives the same graph. CSV, GML, "
        "GraphML and DOT keep a two-level network's links apart: read them with --link-class "
        "class. The limit is 2^24 nodes and 2^27 edges.",
    .example = "export ccc:3 -o ccc.gml",
    .options = options,
    .takes_topology = true,
    .least_arguments = 1,
    .most_arguments = 1,
    .execute = execute,
};
