/* Rows and columns on mmt and omult. A line's tree has stations: its cells, numbered from 0, and
 * after them the relays that join those. All lines' trees have one shape.
 *
 * On mmt:n the cell (an + x, bn + y) is node (a,b,x,y). The n cells of a row in each block are a
 * tree, whose root has an inter link to block (a,x); there the last column joins them.
 * On omult:n the cell (r,c) is leaf 0 of tree (r,c). It has an inter link to leaf c of tree (r,0),
 * which joins the row. Columns are alike. */
#include "algorithms/biswapped/array.h"

#define NO_STATION UINT32_MAX

enum { ALONG, LINE, STATION, CAME_FROM, OFFSET, HEADER_WORDS };

typedef struct station {
    uint32_t parent, first_child, next_sibling;
} station;

/* In a state's word `for_phases`. A node is at most one cell and one relay of the rows. */
typedef struct partial_sums {
    uint16_t heard[2];
    uint32_t of_relay;
} partial_sums;

static bool is_mmt(const biswapped *net)
{
    return net->layout == MMT_ARRAY;
}

static hop_id count_stations(const biswapped *net)
{
    return net->size + (is_mmt(net) ? net->side : 2 * net->side - 1);
}

static hop_id parent_of(const biswapped *net, hop_id number)
{
    const hop_id n = net->side, relays = net->size;
    if (number >= relays)
        return number == relays ? NO_STATION : relays + (number - relays - 1) / 2;
    if (!is_mmt(net))
        return relays + n - 1 + number;
    return number % n ? number - number % n + (number % n - 1) / 2 : relays + number / n;
}

hop_id array_node(const biswapped *net, hop_id row, hop_id column)
{
    const hop_id n = net->side;
    return is_mmt(net) ? ((row / n * n + column / n) * n + row % n) * n + column % n
                       : (row * n + column) * (2 * n - 1) + n - 1;
}

site array_site(const biswapped *net, hop_id node)
{
    const hop_id n = net->side;
    if (is_mmt(net))
        return (site){0, node / (n * n * n) * n + node / n % n, node / (n * n) % n * n + node % n};
    const hop_id tree = node / (2 * n - 1);
    return (site){node % (2 * n - 1) == n - 1 ? 0 : NO_PART, tree / n, tree % n};
}

static hop_id node_of_station(const biswapped *net, reach along, hop_id line, hop_id number)
{
    const hop_id n = net->side, relay = number - net->size;
    if (number < net->size)
        return along == OWN_ROW ? array_node(net, line, number) : array_node(net, number, line);
    if (!is_mmt(net))
        return (along == OWN_ROW ? line * n : line) * (2 * n - 1) + relay;
    return along == OWN_ROW ? (line * n + relay) * n + n - 1
                            : ((line % n * n + line / n) * n + n - 1) * n + relay;
}

double array_bytes(const biswapped *net)
{
    return (double)count_stations(net) * sizeof(station);
}

hop_status array_plan_tree(biswapped *net)
{
    const hop_id count = count_stations(net);
    station *const tree = net->stations = hop_alloc(hop_run_scope(net->run), count, sizeof *tree);
    if (!tree)
        return HOP_NO_RESOURCE;
    for (hop_id number = 0; number < count; number++)
        tree[number] = (station){(uint32_t)parent_of(net, number), NO_STATION, NO_STATION};
    for (hop_id number = count; number-- > 0;) {
        if (tree[number].parent == NO_STATION)
            continue;
        tree[number].next_sibling = tree[tree[number].parent].first_child;
        tree[tree[number].parent].first_child = (uint32_t)number;
    }
    return HOP_OK;
}

/* From the header's station to one beside it, which may be on the same node. */
static void send_to_station(hop_node *node, const hop_word *at, uint32_t to, uint16_t type,
                            hop_word value)
{
    const biswapped *const net = ((const running *)hop_node_user(node))->net;
    const hop_word header[] = {at[ALONG], at[LINE], to, at[STATION], at[OFFSET]};
    const hop_message message = {.words = &value, .count = 1, .type = type, .header = header};
    const hop_id next = node_of_station(net, (reach)at[ALONG], at[LINE], to);
    if (next == hop_node_id(node))
        hop_send_to(node, next, &message);
    else
        hop_send(node, hop_topology_port_to(hop_node_topology(node), hop_node_id(node), next),
                 &message);
}

static void flood(hop_node *node, void *state, const hop_word *at, hop_word value)
{
    const biswapped *const net = ((const running *)hop_node_user(node))->net;
    const station *const here = &net->stations[at[STATION]];
    if (at[STATION] < net->size)
        *(hop_word *)((char *)state + at[OFFSET]) = value;
    if (here->parent != NO_STATION && here->parent != at[CAME_FROM])
        send_to_station(node, at, here->parent, SPREAD, value);
    for (uint32_t child = here->first_child; child != NO_STATION;
         child = net->stations[child].next_sibling)
        if (child != at[CAME_FROM])
            send_to_station(node, at, child, SPREAD, value);
}

/* A cell hears itself too. The root sends the total down again. */
static void add_up(hop_node *node, void *state, const hop_word *at, hop_word value)
{
    const biswapped *const net = ((const running *)hop_node_user(node))->net;
    const station *const here = &net->stations[at[STATION]];
    const bool is_cell = at[STATION] < net->size;
    partial_sums *const sums = state;
    if (is_cell)
        value = *(hop_word *)((char *)state + at[OFFSET]) += value;
    else
        value = sums->of_relay += (uint32_t)value;
    unsigned due = is_cell;
    for (uint32_t child = here->first_child; child != NO_STATION;
         child = net->stations[child].next_sibling)
        due++;
    if (++sums->heard[is_cell] != due)
        return;
    if (here->parent != NO_STATION)
        send_to_station(node, at, here->parent, FOLD, value);
    else
        flood(node, state, (hop_word[]){OWN_ROW, at[LINE], at[STATION], NO_STATION, at[OFFSET]},
              value);
}

static void start_spread(hop_node *node, void *state)
{
    const running *const self = hop_node_user(node);
    const phase *const what = self->what;
    const site at = array_site(self->net, hop_node_id(node));
    if (at.part == NO_PART || (what->sends && !what->sends(what->user, at, state)))
        return;
    for (reach along = OWN_ROW; along <= OWN_COLUMN; along++) {
        const hop_id line = along == OWN_ROW ? at.group : at.processor;
        const hop_id place = along == OWN_ROW ? at.processor : at.group;
        if (!what->along[along])
            continue;
        const size_t offset = what->along[along] + (what->gathers ? place * sizeof(hop_word) : 0);
        flood(node, state, (hop_word[]){along, line, place, NO_STATION, offset},
              *(const hop_word *)((char *)state + offset));
    }
}

static void start_sum(hop_node *node, void *state)
{
    const running *const self = hop_node_user(node);
    const site at = array_site(self->net, hop_node_id(node));
    *(partial_sums *)state = (partial_sums){0};
    if (at.part != NO_PART)
        add_up(
            node, state,
            (hop_word[]){OWN_ROW, at.group, at.processor, NO_STATION, self->what->along[OWN_ROW]},
            0);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    (packet->type == SPREAD ? flood : add_up)(node, state, packet->header, packet->words[0]);
}

static hop_status run_phase(const biswapped *net, phase what,
                            void (*start)(hop_node *node, void *state))
{
    what.words = 1;
    return biswapped_run(
        net, &what,
        (hop_program){.header_words = HEADER_WORDS, .start = start, .receive = receive});
}

hop_status array_spread(const biswapped *net, const phase *what)
{
    return run_phase(net, *what, start_spread);
}

hop_status array_sum_rows(const biswapped *net, size_t offset)
{
    return run_phase(net, (phase){.along[OWN_ROW] = offset}, start_sum);
}
