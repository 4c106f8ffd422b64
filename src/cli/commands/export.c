#include <string.h>

#include <hopstep/bits.h>

#include "cli/command.h"
#include "io/file.h"
#include "topology/formats/format.h"

static const hop_option options[] = {
    {"output", HOP_OUTPUT_FILE, "FILE", .help = "where to write the graph", .letter = 'o'},
    {"to", HOP_TEXT, "FORMAT", .help = "the format to write, where the extension does not tell"},
    {"delay", HOP_TIME, "T", .help = "to write for the links that have none: steps, or 500ns"},
    {"bandwidth", HOP_BANDWIDTH, "B", .help = "the same: words a step, or a rate such as 400Gb/s"},
    {0},
};

static void warn_of_losses(hop_scope *scope, const char *path, unsigned lost)
{
    static const char *const contents[] = {"link classes", "delays", "bandwidths", "terminals"};
    char list[64] = "";
    for (size_t i = 0; i < HOP_COUNT_OF(contents); i++)
        if (lost >> i & 1)
            text_append(list, sizeof list, "%s%s",
                        !*list          ? ""
                        : lost >> i > 1 ? ", "
                                        : " and ",
                        contents[i]);
    if (lost)
        hop_warn(scope, "%s does not keep the %s; csv, gml, graphml, dot and node-link do", path,
                 list);
}

static hop_status write_graph(const invocation *call, const hop_topology *topology,
                              const graph_format *format, const char *path)
{
    hop_scope *const scope = call->scope;
    link_timing network = timing_without_options(topology);
    network.options[ORDINARY_LINK] =
        (hop_link_speed){hop_option_quantity(call->options, "delay"),
                         hop_option_quantity(call->options, "bandwidth")};
    output_file *file = NULL;
    HOP_TRY(file_create(scope, path, &file));
    HOP_TRY(format->write(scope, &network, file->stream));
    HOP_TRY(file_commit(file));
    warn_of_losses(scope, path, graph_contents(&network) & ~format->keeps);
    if (format->bare && (topology->extras->namer || topology->native_labels || topology->intact))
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
    if (!format->write)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s files are only read; write another format, such as gml", format->name);
    HOP_TRY(topology_load(&call->loader, call->arguments[0], &topology));
    /* What could not be read back is not written. */
    HOP_TRY(
        topology_require_within(scope, topology, FILE_MOST_NODES, FILE_MOST_EDGES, "a graph file"));
    if (call->validate_only)
        return HOP_OK;
    if (call->ranks->rank == 0)
        HOP_TRY(write_graph(call, topology, format, path));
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
    .help = "Writes the graph in the format of FILE's extension, as `hopstep list formats` has "
            "them; ibnetdiscover and slurm are only read. Reading the file gives the same graph. "
            "CSV, GML, GraphML, DOT and JSON keep terminals, delays, bandwidths, and a two-level "
            "network's classes: read those with --link-class class. A warning names what another "
            "format loses. The limit is 2^24 nodes and 2^27 edges.",
    .example = "export ccc:3 -o ccc.gml",
    .options = options,
    .takes_topology = true,
    .least_arguments = 1,
    .most_arguments = 1,
    .execute = execute,
};
