#include "topology/families/cube.h"

#include <limits.h>
#include <stdio.h>

hop_status cube_create(const hop_spec *spec, unsigned least, unsigned most, hop_shape *shape)
{
    uint64_t bits = 0;
    HOP_TRY(hop_spec_number(spec, least, most, &bits));
    cube *const self = hop_alloc(hop_spec_scope(spec), 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (cube){.bits = (unsigned)bits, .width = hop_power_of_2((unsigned)bits)};
    shape->data = self;
    shape->nodes = self->width;
    return HOP_OK;
}

unsigned cube_dimension(const void *data)
{
    return ((const cube *)data)->bits;
}

hop_id cube_width(const void *data)
{
    return ((const cube *)data)->width;
}

void cube_label(const void *data, hop_id node, char *text, size_t size)
{
    const size_t digits = hop_max(cube_dimension(data), 1), shown = hop_min(digits, size - 1);
    for (size_t i = 0; i < shown; i++)
        text[i] = node >> (digits - 1 - i) & 1 ? '1' : '0';
    text[shown] = '\0';
}

void cube_row_label(const void *data, hop_id node, char *text, size_t size)
{
    char column[64];
    cube_label(data, node, column, sizeof column);
    snprintf(text, size, "(%u,%s)", cube_row(data, node), column);
}

void cube_row_position(const void *data, hop_id node, double xy[2])
{
    const cube *const self = data;
    xy[0] = (double)cube_column(self, node);
    xy[1] = cube_row(self, node) * (1 + (double)self->width / (4 * self->bits));
}

hop_column_map cube_rotated_map(const void *data, unsigned row)
{
    return (hop_column_map){.rotation = row % cube_dimension(data)};
}

/* On the cycle unrolled, a walk from 0 to `end` that reaches both -back and `on` first makes the
 * excursion that leads away from its end. */
static void offer_walk(cycle_walk *best, unsigned back, unsigned on, int end)
{
    const unsigned net = (unsigned)(end < 0 ? -end : end);
    if (end < 0)
        back = back > net ? back : net;
    else
        on = on > net ? on : net;
    const unsigned length = 2 * (back + on) - net;
    if (length < best->length)
        *best = (cycle_walk){length, end < 0 ? on > 0 : back == 0};
}

cycle_walk cube_cycle_walk(const cube *self, hop_id at, hop_id to, unsigned span)
{
    const unsigned rows = self->bits, row = cube_row(self, at), goal = cube_row(self, to);
    const int ahead = (int)(goal >= row ? goal - row : goal + rows - row);
    /* The level k rows on is bit D-1-k. The nearer levels are passed forwards, the rest back. */
    hop_id levels = hop_rotate_left(cube_column(self, at ^ to), row, rows);
    cycle_walk best = {.length = UINT_MAX};
    for (unsigned on = 0;;) {
        const unsigned back = levels ? hop_floor_log2(levels) + 1 : 0;
        offer_walk(&best, back, on, ahead);
        offer_walk(&best, back, on, ahead - (int)rows);
        if (!levels)
            return best;
        on = rows - back + span;
        levels ^= hop_power_of_2(back - 1);
    }
}
