#include "output/report/all_pairs.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "io/xml.h"
#include "output/report/chart.h"

enum { WIDTH = 600, LEFT = 130, TOP = 140, SIDE = 440 };
enum { MOST_NAMED = 32, MOST_NUMBERED = 10, MOST_LISTED = 4 }; /* hosts */

/* A pair takes the last shade whose ratio, of its time to a good pair's, it reaches. */
static const struct shade {
    double ratio;
    const char *colour, *ink;
} shades[] = {{0, "#e8f1f7", "#222"},
              {1.15, "#fde9b8", "#222"},
              {1.4, "#f5a953", "#222"},
              {2, "#c94f00", "#fff"},
              {4, "#6e1400", "#fff"}};

typedef struct matrix {
    FILE *out;
    const json_t *pairs, *hosts;
    size_t count;
    double cell, good_seconds;
} matrix;

static void write_name(const matrix *self, size_t host)
{
    const char *const name = json_string_value(json_array_get(self->hosts, host));
    xml_write_text(self->out, name ? name : "");
}

/* Of a large matrix only the cells that differ from its background are written. */
static void write_cell(const matrix *self, size_t row, size_t column)
{
    const double seconds =
        json_number_value(json_array_get(json_array_get(self->pairs, row), column));
    const double x = LEFT + (double)column * self->cell, y = TOP + (double)row * self->cell;
    const struct shade *shade = &shades[HOP_COUNT_OF(shades) - 1];
    while (shade > shades && !(seconds >= shade->ratio * self->good_seconds))
        shade--;
    const bool is_small = self->count <= MOST_NAMED;
    if (!is_small && shade == shades)
        return;
    const double size = is_small ? self->cell : fmax(self->cell, 1.5);
    const tick_text time = quantity_text(UNIT_SECONDS, seconds);
    fprintf(self->out,
            "<rect class='pair' x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s' "
            "stroke='%s'><title>",
            x, y, size, size, row == column ? "#fff" : shade->colour, is_small ? "#fff" : "none");
    write_name(self, row);
    if (row != column) {
        fputs(" and ", self->out);
        write_name(self, column);
        fprintf(self->out, ": %s", time.text);
    }
    fputs("</title></rect>\n", self->out);
    if (self->count <= MOST_NUMBERED && row != column)
        fprintf(
            self->out,
            "<text x='%.1f' y='%.1f' text-anchor='middle' font-size='%.0f' fill='%s'>%s</text>\n",
            x + size / 2, y + size / 2 + 4, fmin(size / 5.2, 13), shade->ink, time.text);
}

/* Without its domain, and small enough for the margin. A rank's number follows a colon. */
static void write_label(const matrix *self, const char *place, size_t host)
{
    enum { LONGEST = 24, FITTING = 13, FONT_SIZE = 12 };
    const char *name = json_string_value(json_array_get(self->hosts, host));
    name = name ? name : "";
    const bool is_address = isdigit((unsigned char)*name);
    const int length = (int)strcspn(name, is_address ? ":" : ".:");
    char label[LONGEST + 1];
    snprintf(label, sizeof label, "%.*s%s", length, name, name + strcspn(name, ":"));
    fprintf(self->out, "<text %s font-size='%zu'>", place,
            (size_t)FONT_SIZE * FITTING / hop_max(strlen(label), FITTING));
    xml_write_text(self->out, label);
    fputs("</text>\n", self->out);
}

static void write_names_and_key(const matrix *self)
{
    for (size_t host = 0; host < self->count; host += hop_ceil_div(self->count, MOST_NAMED)) {
        const double middle = ((double)host + 0.5) * self->cell + 4;
        char place[80];
        snprintf(place, sizeof place, "x='%d' y='%.1f' text-anchor='end'", LEFT - 6, TOP + middle);
        write_label(self, place, host);
        snprintf(place, sizeof place, "transform='translate(%.1f %d) rotate(-90)'", LEFT + middle,
                 TOP - 6);
        write_label(self, place, host);
    }
    for (int i = 0, x = LEFT; i < (int)HOP_COUNT_OF(shades); i++, x += SIDE / 5)
        fprintf(self->out,
                "<rect x='%d' y='%d' width='14' height='14' fill='%s'/>"
                "<text x='%d' y='%d'>%s %g×</text>\n",
                x, TOP + SIDE + 14, shades[i].colour, x + 18, TOP + SIDE + 25, i ? "≥" : "&lt;",
                shades[i ? i : 1].ratio);
}

static const json_t *list_in(hop_scope *scope, const result_row *row, const char *field)
{
    const field_value *const value = row_at(row, field);
    json_error_t error;
    return value && value->kind == VALUE_LIST
               ? json_keep(scope, json_parse(scope, value->text, strlen(value->text), 0, &error))
               : NULL;
}

hop_status all_pairs_write(hop_scope *scope, FILE *out, const result_row *row)
{
    matrix self = {out, list_in(scope, row, "time.pairs"),
                   list_in(scope, row, "machine.link.hosts"),
                   .good_seconds = row_number(row, "time.good_pair")};
    HOP_TRY(scope->status);
    self.count = json_array_size(self.pairs);
    self.cell = SIDE / (double)hop_max(self.count, 1);
    svg_begin(out, WIDTH, TOP + SIDE + 42);
    fprintf(out,
            "<text x='14' y='21' font-size='14' font-weight='bold'>%s one way; a good pair takes %s"
            "</text>\n<text x='14' y='38'>",
            quantity_text(UNIT_BYTES, row_number(row, "result.bytes")).text,
            quantity_text(UNIT_SECONDS, self.good_seconds).text);
    xml_write_text(out, value_text_of(row_at(row, "machine.started")).text);
    const json_t *const slow = list_in(scope, row, "result.slow_hosts");
    for (size_t i = 0; i < hop_min(json_array_size(slow), MOST_LISTED + 1); i++) {
        const char *const name = json_string_value(json_array_get(slow, i));
        fputs(i ? ", " : row_has(row, "machine.started") ? "; slow: " : "slow: ", out);
        xml_write_text(out, name && i < MOST_LISTED ? name : "…");
    }
    fprintf(out, "</text>\n<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>\n", LEFT, TOP,
            SIDE, SIDE, shades->colour);
    for (size_t cell = 0; cell < self.count * self.count; cell++)
        write_cell(&self, cell / self.count, cell % self.count);
    write_names_and_key(&self);
    fputs("</svg>\n", out);
    return HOP_OK;
}
