/* A router for a mesh of two dimensions. Each packet corrects either its row or its column first,
 * at random. Under --buffer each order is free of deadlock by itself, and so gets its own class. */
#include <string.h>

#include <hopstep/plugin.h>
#include <hopstep/router.h>

typedef struct mesh {
    hop_id columns;
    hop_stream stream;
} mesh;

enum { DOWN, UP, RIGHT, LEFT }; /* a mesh's ports */

static hop_status plan(hop_run *run, void *data)
{
    const hop_topology *const topology = hop_run_topology(run);
    const hop_facts facts = hop_topology_facts(topology);
    if (strcmp(hop_topology_family(topology), "mesh") != 0 || facts.side_count != 2)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "--router either-order needs mesh:RxC");
    *(mesh *)data = (mesh){facts.sides[1], hop_run_stream(run, "either-order")};
    return HOP_OK;
}

static void launch(const void *data, const hop_parcel *parcel, hop_tag *tag)
{
    tag->notes[0] = hop_random_below(((const mesh *)data)->stream, parcel->word, 0, 2);
}

static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    const hop_id columns = ((const mesh *)data)->columns, at = hop_junction_node(junction);
    if (at == to)
        return HOP_NO_PORT;
    const bool row_first = tag->notes[0];
    if (row_first ? at / columns != to / columns : at % columns == to % columns)
        return at < to ? DOWN : UP;
    return at % columns < to % columns ? RIGHT : LEFT;
}

static uint64_t classes(const void *data, uint64_t longest_route)
{
    (void)data, (void)longest_route;
    return 2;
}

static uint64_t choose_class(const void *data, hop_id at, hop_port port, hop_id to,
                             const hop_tag *tag)
{
    (void)data, (void)at, (void)port, (void)to;
    return tag->notes[0];
}

static const hop_router either_order = {
    .size = sizeof either_order,
    .name = "either-order",
    .summary = "on a mesh, rows or columns first, at random",
    .data_size = sizeof(mesh),
    .plan = plan,
    .launch = launch,
    .choose = choose,
    .classes = classes,
    .choose_class = choose_class,
};

static const hop_router *const routers[] = {&either_order, NULL};
HOP_PLUGIN(.routers = routers);
