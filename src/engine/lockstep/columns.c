/* The columns, and the choice between the executors that move them. */
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/routes.h>

#include "engine/lockstep/executors.h"
#include "engine/routed.h"
#include "engine/run.h"

unsigned hop_columns_dimension(const hop_topology *topology)
{
    const hop_normal_host *const host = topology->extras->normal;
    return host ? host->dimension(topology->data)
                : hop_floor_log2(topology_terminal_count(topology));
}

hop_rows hop_columns_rows(const hop_topology *topology)
{
    const hop_normal_host *const host = topology->extras->normal;
    return host ? (hop_rows){host->style, host->cyclic} : (hop_rows){HOP_CROSS_ROUTED, false};
}

static hop_column_map map_of_row(const hop_topology *topology, unsigned row)
{
    const hop_normal_host *const host = topology->extras->normal;
    return host ? host->map(topology->data, row) : (hop_column_map){0};
}

/* On row D no family's columns are rotated. */
static hop_column_map home_map(const hop_topology *topology)
{
    return map_of_row(topology, hop_columns_dimension(topology));
}

hop_id hop_column_home(const hop_topology *topology, hop_id column)
{
    return topology->extras->normal ? home_map(topology).base + column
                                    : hop_topology_terminal(topology, column);
}

hop_id hop_column_at_home(const hop_topology *topology, hop_id node)
{
    const hop_id column = topology->extras->normal ? node - home_map(topology).base
                                                   : hop_topology_terminal_index(topology, node);
    return column < hop_power_of_2(hop_columns_dimension(topology)) ? column : HOP_NO_NODE;
}

void hop_columns_place_freely(hop_run *run)
{
    run->network.may_order_columns = topology_intact(run->network.topology)->extras->namer;
}

static bool goes_by_structure(const hop_run *run)
{
    return run->network.may_order_columns && !option_is(run->options, "column-order", "ids");
}

void columns_set_map(hop_columns *columns, hop_column_map where)
{
    const placement *const nodes = &columns->network->placement;
    columns->map = where;
    if (columns->order)
        return;
    columns->first = placement_count_below(nodes, where.base);
    columns->count = placement_count_below(nodes, where.base + hop_power_of_2(columns->dimension)) -
                     columns->first;
}

static hop_status list_local_columns(hop_columns *columns)
{
    const network *const net = columns->network;
    const size_t nodes = net->placement.local_count;
    columns->ids = hop_alloc(net->scope, nodes, sizeof *columns->ids);
    columns->slots = hop_alloc(net->scope, nodes, sizeof *columns->slots);
    HOP_TRY(net->scope->status);
    memset(columns->slots, 0xff, nodes * sizeof *columns->slots);
    for (uint32_t column = 0; column < hop_power_of_2(columns->dimension); column++) {
        const location at = placement_locate(&net->placement, columns_home(columns, column));
        if (at.rank != net->placement.rank)
            continue;
        columns->slots[at.index] = (uint32_t)columns->count;
        columns->ids[columns->count++] = column;
    }
    return HOP_OK;
}

hop_columns *hop_columns_create_on(hop_run *run, size_t state_words, hop_outer_row row)
{
    network *const net = &run->network;
    if (run_require(run, NEEDS_PLACEMENT) != HOP_OK)
        return NULL;
    if (state_words == 0 || state_words > UINT32_MAX) {
        hop_fail(net->scope, HOP_BAD_INPUT, "a column holds from 1 to 2^32-1 words, not %zu",
                 state_words);
        return NULL;
    }
    hop_columns *const columns = hop_alloc(net->scope, 1, sizeof *columns);
    if (!columns || (!net->column_order &&
                     column_order_create(net->scope, net->topology, goes_by_structure(run),
                                         &net->column_order) != HOP_OK))
        return NULL;
    const unsigned dimension = hop_columns_dimension(net->topology);
    *columns = (hop_columns){net, dimension, state_words, .row = row == HOP_ROW_0 ? 0 : dimension,
                             .order = net->column_order};
    if (columns->order && list_local_columns(columns) != HOP_OK)
        return NULL;
    columns_set_map(columns, map_of_row(net->topology, columns->row));
    columns->states = hop_alloc(net->scope, columns->count, state_words * sizeof(hop_word));
    return columns->states ? columns : NULL;
}

hop_columns *hop_columns_create(hop_run *run, size_t state_words)
{
    return hop_columns_create_on(run, state_words, HOP_HOME_ROW);
}

hop_id hop_columns_node(const hop_columns *columns, hop_id column)
{
    const hop_column_map where = columns->map;
    return columns->order
               ? columns->order->homes[column]
               : where.base + hop_rotate_left(column, where.rotation, columns->dimension);
}

size_t hop_columns_local(const hop_columns *columns)
{
    return columns->count;
}

hop_id hop_columns_id(const hop_columns *columns, size_t index)
{
    if (columns->order)
        return columns->ids[index];
    const hop_id node = placement_node(&columns->network->placement, columns->first + index);
    return hop_rotate_right(node - columns->map.base, columns->map.rotation, columns->dimension);
}

hop_word *hop_columns_states(const hop_columns *columns)
{
    return columns->states;
}

static bool runs_fast(const network *net)
{
    return network_allows_fast(net) && !net->counts_link_loads && lockstep_fits_fast(net);
}

static bool is_routed_fast(const network *net)
{
    return !net->topology->extras->normal && routed_runs_fast(net);
}

void hop_columns_expect_memory(hop_run *run, size_t state_words)
{
    const hop_topology *const topology = hop_run_topology(run);
    const hop_normal_host *const host = topology->extras->normal;
    const unsigned dimension = hop_columns_dimension(topology);
    const double columns = (double)hop_power_of_2(dimension), words = (double)state_words;
    const double states = columns * words * sizeof(hop_word);
    if (runs_fast(&run->network)) {
        const bool rotates = dimension > 1 && host->map(topology->data, 1).rotation != 0;
        const int ranks = run->network.placement.ranks;
        const double received = ranks > 1 ? fmin(ranks, columns) * words * sizeof(hop_word) : 0;
        hop_run_expect_memory(run, states, 0);
        network_expect_phase(&run->network, (rotates ? states : 0) + received, false);
        return;
    }
    const double packets = host && host->style == HOP_CROSS_ON_THE_WAY ? 2 : 1;
    hop_run_expect_memory(run, packets * states,
                          column_order_bytes(topology, goes_by_structure(run)));
    if (!is_routed_fast(&run->network)) {
        hop_run_expect_packets(run, packets * columns, words, !host);
        return;
    }
    hop_run_expect_routes(run, INFINITY, INFINITY);
    hop_routed_expect_packets(run, &(hop_routed){.words = (uint32_t)state_words}, columns);
}

/* Copies the moves in which something happens. */
static size_t drop_idle_moves(hop_column_map from, const lockstep_move *moves, size_t count,
                              lockstep_move *kept)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < count; from = moves[i++].to)
        if (moves[i].operation || !same_map(from, moves[i].to))
            kept[kept_count++] = moves[i];
    return kept_count;
}

hop_status lockstep_run(hop_run *run, hop_columns *columns, const hop_normal *normal,
                        const lockstep_move *moves, size_t move_count)
{
    network *const net = columns->network;
    HOP_TRY(run_require(run, NEEDS_CLOCK));
    lockstep_move *const kept = hop_alloc(net->scope, move_count, sizeof *kept);
    if (!kept)
        return HOP_NO_RESOURCE;
    const lockstep program = {
        .run = run,
        .columns = columns,
        .normal = normal,
        .sent_words = normal->sent_words ? normal->sent_words : columns->state_words,
        .moves = kept,
        .move_count = drop_idle_moves(columns->map, moves, move_count, kept),
    };
    HOP_TRY(runs_fast(net)        ? lockstep_execute(&program)
            : is_routed_fast(net) ? lockstep_route(&program)
                                  : lockstep_adapt(&program));
    hop_free(net->scope, kept);
    net->cost.phases++;
    return HOP_OK;
}
