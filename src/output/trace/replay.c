/* A trace as a page that replays it. This writes the data; assets/replay*.js draw it. */
#include <inttypes.h>

#include "output/layout.h"
#include "output/page.h"
#include "output/trace/writers.h"
#include "topology/faults.h"
#include "topology/names.h"

static const char controls[] = {
#include "assets/replay.html.inc"
};
static const char trace_script[] = {
#include "assets/replay_trace.js.inc"
};
static const char picture_script[] = {
#include "assets/replay_picture.js.inc"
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

/* The page draws the intact network, and has its ids. */
static int64_t drawn(const traced_run *run, hop_id node)
{
    return node == HOP_NO_NODE ? -1 : (int64_t)hop_topology_intact_id(run->topology, node);
}

/* Each is [node, the link's other end or -1, the first step, the step of the repair or -1]. */
static void write_outages(FILE *out, const traced_run *run, const layout *places)
{
    const hop_topology *const topology = run->topology, *const intact = topology->intact;
    size_t written = 0;
    fputs(",\n\"outages\": [", out);
    for (hop_id node = 0; intact && node < intact->nodes; node++)
        if (hop_topology_surviving_id(topology, node) == HOP_NO_NODE)
            fprintf(out, "%s[%" PRIu64 ",-1,0,-1]", gap_before(written++), node);
    for (size_t i = 0; intact && i < intact->edges; i++) {
        const drawn_edge *const edge = &places->edges[i];
        if (hop_topology_surviving_id(topology, edge->from) != HOP_NO_NODE &&
            hop_topology_surviving_id(topology, edge->to) != HOP_NO_NODE &&
            !topology_keeps_link(topology, edge->from, edge->to))
            fprintf(out, "%s[%" PRIu64 ",%" PRIu64 ",0,-1]", gap_before(written++), edge->from,
                    edge->to);
    }
    for (size_t i = 0; i < run->down->count; i++) {
        const outage *const part = &run->down->items[i];
        fprintf(out, "%s[%" PRId64 ",%" PRId64 ",%" PRIu64 ",%" PRId64 "]", gap_before(written++),
                drawn(run, part->one), drawn(run, part->other), part->from, (int64_t)part->until);
    }
    fputc(']', out);
}

/* It begins with [kind, step, node]. assets/replay_trace.js names the rest. */
static void write_event(FILE *out, const traced_run *run, const trace_event *event)
{
    static const char *const kinds[] = {"state", "fill", "wait", "hop", "loss"};
    fprintf(out, "[\"%s\",%" PRIu64 ",%" PRId64 ",", kinds[event->kind], event->time,
            drawn(run, event->node));
    if (event->kind == TRACE_FILL) {
        fprintf(out, "%" PRId64 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 "]",
                drawn(run, hop_topology_neighbor(run->topology, event->node, event->port)),
                event->port, event->vc, event->count);
        return;
    }
    write_string(out, event->text);
    if (event->kind != TRACE_STATE) {
        fputc(',', out);
        write_string(out, payload_of(event).text);
        fprintf(out, ",%" PRId64 ",%" PRIu64 ",\"%" PRIx64 "\",%" PRId64 ",%" PRId64 ",\"%s\"",
                drawn(run, event->to), event->arrival, event->number, drawn(run, event->source),
                drawn(run, event->destination), fate_of(event));
    }
    fputc(']', out);
}

hop_status trace_write_replay(FILE *out, const traced_run *run)
{
    const hop_topology *const intact = topology_intact(run->topology);
    layout places;
    HOP_TRY(layout_build(run->scope, intact, &places));
    page_begin(out, run->title);
    fprintf(out, "%s<script type='application/json' id='trace'>{\n\"failure\": ", controls);
    write_string(out, run->failure ? run->failure : "");
    fprintf(out, ",\n\"buffer\": %" PRIu32 ", \"vcs\": %" PRIu32 ",\n", run->buffer, run->vcs);
    write_network(out, intact, &places);
    write_outages(out, run, &places);
    fputs(",\n\"events\": [", out);
    for (size_t i = 0; i < run->count; i++) {
        fputs(gap_before(i), out);
        write_event(out, run, &run->events[i]);
    }
    fprintf(out, "]}</script>\n<script>\n%s\n%s</script>\n", trace_script, picture_script);
    page_end(out, script);
    return HOP_OK;
}
