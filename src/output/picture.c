#include "output/picture.h"

#include <inttypes.h>
#include <math.h>

#include <hopstep/bits.h>

#include "io/xml.h"
#include "topology/names.h"

enum { MOST_LABELLED = 256, LONGEST_LABEL = 14 }; /* nodes, and characters */
enum { LINE = 20, LETTER = 7, MARGIN = 16, WIDEST = 1400, HEAT_BAR = 160 }; /* in pixels */

#define INK "#22303f"
#define EDGE "#8593a3"
#define INTER "#d9953f"
#define CUT "#c9344a"
#define FAILED "#b9c0c8"
#define NODE "#eef3f9"
#define DOT "#4f7096"
#define PAPER "#ffffff"
#define DOTTED " stroke-dasharray=\"2 4\""

typedef struct canvas {
    const picture *shown;
    const hop_topology *intact;
    FILE *stream;
    bool labelled;
    double unit, radius; /* pixels for the layout's 1, and half a node's height */
    double zoom;         /* of the captions, so that they keep their size in a shrunken picture */
    spot origin, size;
    uint64_t top_load;
} canvas;

typedef struct colour {
    char text[8];
} colour;

static colour colour_of(double red, double green, double blue)
{
    colour result;
    snprintf(result.text, sizeof result.text, "#%02x%02x%02x", (uint8_t)red, (uint8_t)green,
             (uint8_t)blue);
    return result;
}

/* Hues a golden angle apart, from blue: any number of them, and neighbours differ most. */
static colour distinct_colour(uint32_t index, double brightness, double strength)
{
    const double hue = 3.7 + 2.4 * index, third = 2.094;
    brightness -= 9 * (index / 8 % 3);
    return colour_of(brightness + strength * cos(hue), brightness + strength * cos(hue - third),
                     brightness + strength * cos(hue + third));
}

/* From yellow to dark purple: it gets steadily darker, so it also reads in grey. */
static const double heat_stops[][3] = {
    {250, 214, 110}, {240, 135, 60}, {200, 55, 80}, {80, 20, 105}};

enum { LAST_STOP = HOP_COUNT_OF(heat_stops) - 1 };

static colour heat_colour(double fraction)
{
    const double place = fraction * LAST_STOP;
    const size_t stop = hop_min((size_t)place, LAST_STOP - 1);
    const double *const from = heat_stops[stop], *const to = heat_stops[stop + 1];
    const double rest = place - (double)stop;
    return colour_of(from[0] + rest * (to[0] - from[0]), from[1] + rest * (to[1] - from[1]),
                     from[2] + rest * (to[2] - from[2]));
}

/* In widths of a Latin letter. Other scripts' letters take more bytes, and often more room. */
static size_t letter_width(char byte)
{
    const unsigned char value = (unsigned char)byte;
    return value >= 0xe0 ? 2 : (value & 0xc0) != 0x80;
}

static double text_width(const char *text)
{
    size_t letters = 0;
    for (; *text; text++)
        letters += letter_width(*text);
    return (double)letters * LETTER;
}

/* The node's tooltip has the whole name. */
static hop_name short_name(const canvas *self, hop_id node)
{
    hop_name name = hop_topology_name(self->intact, node);
    if (text_width(name.text) <= LONGEST_LABEL * LETTER)
        return name;
    size_t end = 0;
    for (size_t letters = 0; (letters += letter_width(name.text[end])) < LONGEST_LABEL - 1;)
        end++;
    snprintf(name.text + end, sizeof name.text - end, "\u2026");
    return name;
}

static double node_width(const canvas *self, hop_id node)
{
    return fmax(2 * self->radius, self->labelled ? text_width(short_name(self, node).text) + 5 : 0);
}

static void measure(canvas *self)
{
    const picture *const shown = self->shown;
    self->labelled = self->intact->nodes <= MOST_LABELLED;
    self->radius = self->labelled ? 13 : 5;
    double widest = 0;
    for (hop_id node = 0; node < self->intact->nodes; node++)
        widest = fmax(widest, node_width(self, node));
    self->unit = fmax(self->radius / LAYOUT_NODE_RADIUS, widest / 0.7);
    const spot inner = {shown->places.size.x * self->unit + widest,
                        shown->places.size.y * self->unit + 2 * self->radius};
    self->zoom = fmax(1, fmax(inner.x, inner.y) / (WIDEST - 2 * MARGIN));
    double heading = shown->link_loads ? HEAT_BAR + 24 * LETTER : 0;
    for (size_t i = 0; i < shown->captions.count; i++)
        heading =
            fmax(heading, text_width(((const char **)shown->captions.items)[i]) * (i ? 1 : 1.3));
    const size_t lines = shown->captions.count + (shown->link_loads != NULL);
    const double margin = MARGIN * self->zoom, top = 2 * margin + (double)lines * LINE * self->zoom;
    self->size = (spot){fmax(inner.x, heading * self->zoom) + 2 * margin, top + inner.y + margin};
    self->origin = (spot){(self->size.x - inner.x + widest) / 2, top + self->radius};
    for (uint32_t link = 0; shown->link_loads && link < shown->graph.links; link++)
        self->top_load = hop_max(self->top_load, shown->link_loads[link]);
}

static spot in_pixels(const canvas *self, spot at)
{
    return (spot){self->origin.x + at.x * self->unit, self->origin.y + at.y * self->unit};
}

static void write_heat_bar(const canvas *self, int baseline)
{
    FILE *const out = self->stream;
    fputs("<linearGradient id=\"heat\">", out);
    for (size_t i = 0; i < HOP_COUNT_OF(heat_stops); i++) {
        const double fraction = (double)i / LAST_STOP;
        fprintf(out, "<stop offset=\"%.2f\" stop-color=\"%s\"/>", fraction,
                heat_colour(fraction).text);
    }
    fprintf(out,
            "</linearGradient>\n<text x=\"%d\" y=\"%d\">0</text>"
            "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"10\" fill=\"url(#heat)\"/>"
            "<text x=\"%d\" y=\"%d\">%" PRIu64 "</text>\n",
            MARGIN, baseline, MARGIN + 2 * LETTER, baseline - 10, HEAT_BAR,
            MARGIN + 3 * LETTER + HEAT_BAR, baseline, self->top_load);
}

static void write_captions(const canvas *self)
{
    const char *const *const captions = self->shown->captions.items;
    int baseline = MARGIN + LINE * 2 / 3;
    fprintf(self->stream, "<g class=\"captions\" transform=\"scale(%.4f)\" font-size=\"12\">\n",
            self->zoom);
    for (size_t i = 0; i < self->shown->captions.count; i++, baseline += LINE) {
        fprintf(self->stream, "<text x=\"%d\" y=\"%d\"%s>", MARGIN, baseline,
                i == 0 ? " font-size=\"14\" font-weight=\"bold\"" : "");
        xml_write_text(self->stream, captions[i]);
        fputs("</text>\n", self->stream);
    }
    if (self->shown->link_loads)
        write_heat_bar(self, baseline);
    fputs("</g>\n", self->stream);
}

/* An edge of the intact topology, with its two links in the graph unless it has failed. */
typedef struct edge_view {
    const drawn_edge *edge;
    hop_id from, to;
    uint32_t there, back;
} edge_view;

static edge_view view_edge(const canvas *self, uint64_t index)
{
    const picture *const shown = self->shown;
    const drawn_edge *const edge = &shown->places.edges[index];
    edge_view view = {edge, hop_topology_surviving_id(shown->topology, edge->from),
                      hop_topology_surviving_id(shown->topology, edge->to), HOP_NO_LINK,
                      HOP_NO_LINK};
    if (view.from != HOP_NO_NODE && view.to != HOP_NO_NODE) {
        view.there = hop_adjacency_link(&shown->graph, (uint32_t)view.from, (uint32_t)view.to);
        view.back = hop_adjacency_link(&shown->graph, (uint32_t)view.to, (uint32_t)view.from);
    }
    return view;
}

/* Its number from 1, or 0 for none. */
static uint64_t path_along(const picture *shown, const edge_view *view)
{
    const uint32_t *const paths = shown->link_paths;
    return paths && view->there != HOP_NO_LINK ? hop_max(paths[view->there], paths[view->back]) : 0;
}

/* From the bottom up: what matters most is drawn last. */
typedef enum layer { FAINT, PLAIN, MARKED, LAYERS } layer;

typedef struct pen {
    layer layer;
    const char *classes;
    colour stroke;
    double width; /* 1 for a plain edge */
} pen;

static pen heat_pen(const canvas *self, const edge_view *view)
{
    const uint64_t *const loads = self->shown->link_loads;
    const uint64_t load = hop_max(loads[view->there], loads[view->back]);
    if (load == 0)
        return (pen){FAINT, "edge idle", {"#dde1e6"}, 1};
    const double fraction = (double)load / (double)self->top_load;
    return (pen){fraction > 0.5 ? MARKED : PLAIN, "edge", heat_colour(fraction),
                 1 + 2.5 * fraction};
}

static pen choose_pen(const canvas *self, const edge_view *view)
{
    const picture *const shown = self->shown;
    if (view->there == HOP_NO_LINK)
        return (pen){FAINT, "edge failed", {FAILED}, 1};
    if (shown->link_loads)
        return heat_pen(self, view);
    const uint64_t path = path_along(shown, view);
    if (path > 0)
        return (pen){MARKED, "edge path", distinct_colour((uint32_t)path - 1, 120, 82), 3.6};
    if (shown->groups && shown->groups[view->from] != shown->groups[view->to])
        return (pen){shown->link_paths ? PLAIN : MARKED, "edge cut", {CUT}, 1.2};
    if (topology_link_class(self->intact, view->edge->from, view->edge->port) == HOP_INTER)
        return (pen){FAINT, "edge inter", {INTER}, 0.8};
    return (pen){PLAIN, "edge", {EDGE}, 1};
}

static void write_load_tooltip(const canvas *self, const edge_view *view)
{
    const uint64_t *const loads = self->shown->link_loads;
    fputs("<title>", self->stream);
    xml_write_text(self->stream, hop_topology_name(self->intact, view->edge->from).text);
    fputs(" to ", self->stream);
    xml_write_text(self->stream, hop_topology_name(self->intact, view->edge->to).text);
    fprintf(self->stream, ": %" PRIu64 ", back: %" PRIu64 "</title>", loads[view->there],
            loads[view->back]);
}

static void write_edge(const canvas *self, const edge_view *view, const pen *with)
{
    const layout *const places = &self->shown->places;
    drawn_edge shape = *view->edge;
    const drawn_edge *const edge = &shape;
    if (path_along(self->shown, view) > 0) /* or it would seem to visit the nodes in its way */
        layout_steer_clear(places, self->intact->nodes, &shape);
    const spot *const nodes = places->nodes;
    const spot from = in_pixels(self, nodes[edge->from]), to = in_pixels(self, nodes[edge->to]);
    fprintf(self->stream, "<path class=\"%s\" d=\"M%.1f %.1f%c", with->classes, from.x, from.y,
            edge->curved ? 'C' : 'L');
    for (size_t i = 0; edge->curved && i < HOP_COUNT_OF(edge->controls); i++) {
        const spot control = in_pixels(self, edge->controls[i]);
        fprintf(self->stream, "%.1f %.1f ", control.x, control.y);
    }
    /* Lines shrink more slowly than the picture, or they would fade away. */
    const double width = with->width * (self->labelled ? 1.4 : 1) * sqrt(self->zoom);
    fprintf(self->stream, "%.1f %.1f\" stroke=\"%s\" stroke-width=\"%.2f\"%s>", to.x, to.y,
            with->stroke.text, width, view->there == HOP_NO_LINK ? DOTTED : "");
    if (self->shown->link_loads && view->there != HOP_NO_LINK)
        write_load_tooltip(self, view);
    fputs("</path>\n", self->stream);
}

typedef struct paint {
    const char *classes;
    colour fill;
    const char *outline, *letters;
} paint;

/* A node without a label is a dot, whose colour an outline would drown. */
static paint choose_paint(const canvas *self, hop_id id)
{
    const picture *const shown = self->shown;
    const char *const outline = self->labelled ? INK : "none";
    if (id == HOP_NO_NODE)
        return (paint){"node failed", {PAPER}, FAILED, FAILED};
    if (shown->link_paths && (id == shown->path_ends[0] || id == shown->path_ends[1]))
        return (paint){"node end", {INK}, INK, PAPER};
    if (!shown->groups)
        return (paint){"node", self->labelled ? (colour){NODE} : (colour){DOT}, outline, INK};
    const colour fill = self->labelled ? distinct_colour(shown->groups[id], 205, 48)
                                       : distinct_colour(shown->groups[id], 145, 85);
    return (paint){"node", fill, outline, INK};
}

/* Switches are square, and the nodes that have traffic round. */
static void write_node(const canvas *self, hop_id node)
{
    const hop_id id = hop_topology_surviving_id(self->shown->topology, node);
    const paint with = choose_paint(self, id);
    const spot at = in_pixels(self, self->shown->places.nodes[node]);
    const double width = node_width(self, node), radius = self->radius;
    const double corner = hop_topology_is_terminal(self->intact, node) ? radius : radius / 4;
    fprintf(self->stream, "<g class=\"%s\"><title>", with.classes);
    xml_write_text(self->stream, hop_topology_name(self->intact, node).text);
    fprintf(self->stream,
            "</title><rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"%.1f\" "
            "fill=\"%s\" stroke=\"%s\"%s/>",
            at.x - width / 2, at.y - radius, width, 2 * radius, corner, with.fill.text,
            with.outline, id == HOP_NO_NODE ? DOTTED : "");
    if (self->labelled) {
        fprintf(self->stream, "<text x=\"%.1f\" y=\"%.1f\" fill=\"%s\">", at.x, at.y + 4,
                with.letters);
        xml_write_text(self->stream, short_name(self, node).text);
        fputs("</text>", self->stream);
    }
    fputs("</g>\n", self->stream);
}

void picture_write(const picture *shown, FILE *stream)
{
    const hop_topology *const topology = shown->topology;
    canvas self = {.shown = shown, .intact = topology_intact(topology), .stream = stream};
    measure(&self);
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
            "viewBox=\"0 0 %.0f %.0f\" font-family=\"DejaVu Sans, Verdana, sans-serif\" "
            "fill=\"" INK "\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"" PAPER "\"/>\n",
            self.size.x / self.zoom, self.size.y / self.zoom, self.size.x, self.size.y);
    write_captions(&self);
    fputs("<g fill=\"none\" stroke-linecap=\"round\">\n", stream);
    for (layer current = 0; current < LAYERS; current++)
        for (uint64_t edge = 0; edge < self.intact->edges; edge++) {
            const edge_view view = view_edge(&self, edge);
            const pen with = choose_pen(&self, &view);
            if (with.layer == current)
                write_edge(&self, &view, &with);
        }
    fputs("</g>\n<g font-size=\"11\" text-anchor=\"middle\">\n", stream);
    for (hop_id node = 0; node < self.intact->nodes; node++)
        write_node(&self, node);
    fputs("</g>\n</svg>\n", stream);
}
