#include "algorithms/pram/scan.h"

#include <inttypes.h>
#include <stdio.h>

static keyed join(const column_scan *scan, keyed nearer, keyed farther)
{
    if (!nearer.key)
        return farther;
    return farther.key && scan->join ? scan->join(scan->user, nearer, farther) : nearer;
}

static void combine(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                    const hop_word *received)
{
    const column_scan *const scan = user;
    keyed *const totals = (keyed *)state, *const inflows = totals + scan->width;
    const keyed *const theirs = (const keyed *)received;
    const bool from_upstream = (column >> operation->bit & 1) != scan->downwards;
    for (size_t i = 0; i < scan->width; i++) {
        if (from_upstream) {
            totals[i] = join(scan, totals[i], theirs[i]);
            inflows[i] = join(scan, inflows[i], theirs[i]);
        } else {
            totals[i] = join(scan, theirs[i], totals[i]);
        }
    }
}

static void describe(const void *user, const hop_word *state, char *text, size_t size)
{
    const keyed inflow = ((const keyed *)state)[((const column_scan *)user)->width];
    if (inflow.key)
        snprintf(text, size, "inflow %" PRId64, (int64_t)inflow.value);
    else
        snprintf(text, size, "no inflow");
}

hop_status scan_columns(hop_run *run, hop_columns *columns, column_scan scan)
{
    hop_operation operations[64];
    const unsigned dimension = hop_columns_dimension(hop_run_topology(run));
    for (unsigned bit = 0; bit < dimension; bit++)
        operations[bit] = (hop_operation){.bit = bit};
    const hop_normal normal = {
        .size = sizeof normal,
        .user = &scan,
        .operations = operations,
        .operation_count = dimension,
        .sent_words = 2 * scan.width,
        .combine = combine,
        .describe = describe,
    };
    return hop_run_normal(run, columns, &normal);
}

size_t column_host(const hop_run *run, const hop_columns *columns, size_t index)
{
    const hop_id home = hop_column_home(hop_run_topology(run), hop_columns_id(columns, index));
    return hop_run_local_index(run, home);
}
