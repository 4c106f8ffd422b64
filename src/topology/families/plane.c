#include "topology/families/plane.h"

#include <math.h>

void circle_position(hop_id index, hop_id count, double gap, double xy[2])
{
    const double pitch = FULL_TURN / (double)count, angle = pitch * (double)index;
    const double radius = count > 1 ? gap / 2 / sin(pitch / 2) : 0;
    xy[0] = radius * sin(angle);
    xy[1] = -radius * cos(angle);
}

void lattice_position(const hop_id *sides, unsigned count, hop_id node, double xy[2])
{
    const double depth = count < 3 ? 0 : sides ? (double)sides[count - 3] : 2;
    const double pitch = count < 3 ? 1 : 0.75 * depth + 0.9;
    const double slope = sides ? 0.3 : 0.2; /* keeps parallel edges apart, and off the nodes */
    double extent[2] = {0, 0};
    xy[0] = xy[1] = 0;
    for (unsigned axis = 0; axis < count; axis++) {
        const hop_id side = sides ? sides[count - 1 - axis] : 2;
        double step[2] = {0.85, -0.65};
        if (axis != 2) {
            const unsigned along = axis < 2 ? axis : (axis + 1) % 2;
            step[along] = axis < 2 ? pitch : extent[along] + 1.3;
            step[!along] = axis < 2 ? 0 : slope * step[along];
        }
        for (unsigned i = 0; i < 2; i++) {
            xy[i] += step[i] * (double)(node % side);
            extent[i] += fabs(step[i]) * (double)(side - 1);
        }
        node /= side;
    }
}
