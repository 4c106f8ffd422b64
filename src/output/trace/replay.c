/* A trace as a page that replays it. This writes the data; assets/replay.js draws it. */
#include <inttypes.h>

#include "output/layout.h"
#include "output/page.h"
#include "output/trace/writers.h"
#include "topology/names.h"

static const char controls[] = {
#include "assets/replay.html.inc"
};
static const char script[] = {
#include "assets/replay.js.inc"
};

/* A JSON string without "<", with which users' text could end the script element. */
static void write_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(out, *at < ' ' || *at == '"' || *at == '\\' || *at == '<' ? "\\u%04x" : "%c", *at);
    fputc('"', out);
}

static const char *gap_before(size_t index)
{
    return index ? ",\n" : "\n";
}

static void write_network(FILE *out, const hop_topology *topology, const layout *places)
{
    fprintf(out, "\"size\": [%.2f,%.2f], \"radius\": %g,\n\"nodes\": [", places->size.x,
            places->size.y, LAYOUT_NODE_RADIUS);
    for (hop_id node = 0; node < topology->nodes; node++) {
        fprintf(out, "%s[%.3f,%.3f,", gap_before(node), places->nodes[node].x,
                places->nodes[node].y);
        write_string(out, hop_topology_name(topology, node).text);
        fputc(']', out);
    }
    fputs("],\n\"edges\": [", out);
    for (size_t i = 0; i < topology->edges; i++) {
        const drawn_edge *const edge = &places->edges[i];
        fprintf(out, "%s[%" PRIu64 ",%" PRIu64 ",%.3f,%.3f,%.3f,%.3f,%d]", gap_before(i),
                edge->from, edge->to, edge->controls[0].x, edge->controls[0].y, edge->controls[1].x,
                edge->controls[1].y,
                topology_link_class(topology, edge->from, edge->port) == HOP_INTER);
    }
    fputc(']', out);
}

/* A change of state is [step, node, text]; a hop goes on with [to, arrival, payload]. */
static void write_events(FILE *out, const traced_run *run)
{
    fputs("\"events\": [", out);
    for (size_t i = 0, written = 0; i < run->count; i++) {
        const trace_event *const event = &run->events[i];
        if (event->is_fill)
            continue;
        fprintf(out, "%s[%" PRIu64 ",%" PRIu64 ",", gap_before(written++), event->time,
                event->node);
        write_string(out, event->text);
        if (is_hop(event))
            fprintf(out, ",%" PRIu64 ",%" PRIu64 ",\"%s\"", event->to, event->arrival,
                    payload_of(event).text);
        fputc(']', out);
    }
    fputc(']', out);
}

/* Each is [step, node, port, VC, flits, the node that sends them]. That is the node itself where
 * they come from its own terminal. */
static void write_fills(FILE *out, const traced_run *run)
{
    fprintf(out, ",\n\"buffer\": %" PRIu32 ", \"vcs\": %" PRIu32 ", \"fills\": [", run->buffer,
            run->vcs);
    for (size_t i = 0, written = 0; i < run->count; i++) {
        const trace_event *const fill = &run->events[i];
        if (!fill->is_fill)
            continue;
        const hop_id sender = hop_topology_neighbor(run->topology, fill->node, fill->port);
        fprintf(out, "%s[%" PRIu64 ",%" PRIu64 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu64 "]",
                gap_before(written++), fill->time, fill->node, fill->port, fill->vc, fill->count,
                sender == HOP_NO_NODE ? fill->node : sender);
    }
    fputc(']', out);
}

hop_status trace_write_replay(FILE *out, const traced_run *run)
{
    layout places;
    HOP_TRY(layout_build(run->scope, run->topology, &places));
    page_begin(out, run->title);
    fprintf(out, "%s<script type='application/json' id='trace'>{\n", controls);
    write_network(out, run->topology, &places);
    fputs(",\n", out);
    write_events(out, run);
    write_fills(out, run);
    fputs("}</script>\n", out);
    page_end(out, script);
    return HOP_OK;
}
