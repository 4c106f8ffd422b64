/* A plug-in that misuses the interface in the way that the variable MISUSE names. */
#include <stdlib.h>
#include <string.h>

#include <hopstep/catalog.h>
#include <hopstep/family.h>
#include <hopstep/output.h>
#include <hopstep/plugin.h>
#include <hopstep/protocol.h>
#include <hopstep/ranks.h>
#include <hopstep/routed.h>
#include <hopstep/routes.h>
#include <hopstep/table.h>

static bool does(const char *misuse)
{
    const char *const chosen = getenv("MISUSE");
    return chosen && strcmp(chosen, misuse) == 0;
}

static bool does_in(const char *stage, hop_run *run, const char *misuse)
{
    return does(hop_format(hop_run_scope(run), "%s:%s", stage, misuse));
}

static hop_status misuse_stage(hop_run *run, const char *stage)
{
    hop_id node = 1;
    hop_items items;
    if (does_in(stage, run, "distance"))
        hop_run_distance(run, 0, node);
    if (does_in(stage, run, "count"))
        hop_run_local_nodes(run);
    if (does_in(stage, run, "index"))
        hop_run_local_index(run, node);
    if (does_in(stage, run, "columns"))
        hop_columns_create(run, 1);
    if (does_in(stage, run, "note") && hop_run_rank(run) + 1 == hop_run_rank_count(run))
        hop_run_note_failure(run, 0, 0, "noted in %s", stage);
    if (does_in(stage, run, "alone") && hop_run_rank(run) == 1)
        return hop_run_prefix_sum(run, &node);
    if (does_in(stage, run, "deal"))
        return hop_run_deal(run, &node, 1, sizeof node, &items.items, &items.count);
    const hop_input input = {.size = sizeof input,
                             .path = "nodes.txt",
                             .recipient = HOP_TO_NODE,
                             .item_size = sizeof node};
    return does_in(stage, run, "read") ? hop_run_read(run, &input, &items) : HOP_OK;
}

static hop_status plan(hop_run *run, void *data)
{
    (void)data;
    return misuse_stage(run, "plan");
}

static hop_status setup(hop_run *run, void *data)
{
    (void)data;
    return misuse_stage(run, "setup");
}

static hop_status check(hop_run *run, void *data)
{
    (void)data;
    return misuse_stage(run, "check");
}

static hop_time first_due(void *user, size_t index)
{
    (void)user, (void)index;
    return 0;
}

/* Its endless packets go to their own node, and so take no memory. */
static hop_time take(void *run, size_t index, hop_id *to, hop_word *words)
{
    static int forgets = -1, repeats;
    if (forgets < 0)
        forgets = does("no destination"), repeats = does("endless take");
    words[0] = 0;
    if (!forgets)
        *to = hop_run_local_node(run, index);
    return repeats ? 0 : HOP_UNKNOWN;
}

static void end(void *user, const hop_outcome *outcomes, size_t count)
{
    (void)user, (void)outcomes, (void)count;
}

static void tell_itself(hop_node *node, void *state)
{
    (void)state;
    hop_send_to(node, hop_node_id(node), &(hop_message){0});
}

static void answer_itself(hop_node *node, void *state, const hop_packet *packet)
{
    (void)packet;
    tell_itself(node, state);
}

static hop_status run_phase(hop_run *run, void *data)
{
    (void)data;
    HOP_TRY(misuse_stage(run, "run"));
    if (does("echo"))
        return hop_run_program(run, &(hop_program){.size = sizeof(hop_program),
                                                   .start = tell_itself,
                                                   .receive = answer_itself});
    hop_routed program = {.size = sizeof program,
                          .user = run,
                          .words = 1,
                          .first_due = first_due,
                          .take = take,
                          .end = end,
                          .bytes = (UINT64_C(1) << 40) + does("bytes"),
                          .router = does("router") ? hop_run_choose(run, HOP_ROUTER_KIND, "router")
                                                   : NULL};
    return hop_run_routed(run, &program);
}

static void print_stranger(const void *run, size_t item, FILE *out)
{
    hop_print_node(out, hop_run_topology(run), 1000000 + item, ',');
}

static hop_status write_answer(hop_run *run, void *data, const char *path)
{
    (void)data;
    if (does("whole"))
        return hop_run_write_whole(run, path, NULL, NULL);
    const hop_indexed_text text = {.count = hop_run_local_nodes(run),
                                   .user = run,
                                   .print = does("stranger") ? print_stranger : NULL};
    return does("text") || text.print ? hop_run_write_text(run, path, &text)
                                      : misuse_stage(run, "write");
}

static const hop_algorithm misuse = {
    .size = sizeof misuse,
    .name = "misuse",
    .options =
        (const hop_option[]){{.name = "router", .kind = HOP_TEXT, .fallback = "valiant"}, {0}},
    .plan = plan,
    .setup = setup,
    .run = run_phase,
    .check = check,
    .write = write_answer,
};

static hop_id member(const void *data, hop_id node, size_t slot)
{
    (void)data, (void)node;
    return does("members") ? 1000 + slot : slot;
}

static size_t slot_of(const void *data, hop_id node, hop_id other)
{
    (void)data, (void)node;
    return other + 1;
}

static hop_status plan_quorums(hop_run *run, void *data, hop_protocol_shape *shape)
{
    (void)data;
    const hop_id nodes = hop_topology_nodes(hop_run_topology(run));
    shape->quorums = does("slots")
                         ? (hop_quorums){.slots = nodes + 3}
                         : (hop_quorums){.slots = nodes, .member = member, .slot = slot_of};
    return HOP_OK;
}

static void ask_all(hop_peer *peer)
{
    peer->send_all(peer, &(hop_message){0});
}

static bool accept(hop_peer *peer, const hop_packet *packet)
{
    (void)peer, (void)packet;
    return true;
}

static const hop_protocol asking = {.size = sizeof asking,
                                    .name = "asking",
                                    .type_names = (const char *const[]){"ASK", NULL},
                                    .plan = plan_quorums,
                                    .request = ask_all,
                                    .release = ask_all,
                                    .receive = accept};

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    (void)spec;
    shape->nodes = 8;
    shape->ports = 2;
    return HOP_OK;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    (void)data;
    return (node + (port ? 7 : 1)) % 8;
}

static int part(const void *data, hop_id node, int parts)
{
    (void)data;
    return does("negative part") ? -1 : (int)node / (8 / parts);
}

static void refine(const void *data, hop_family *family, hop_family_extras *extras)
{
    (void)data, (void)family;
    static const hop_node_namer namer;
    static const hop_normal_host host;
    extras->namer = does("namer") ? &namer : NULL;
    extras->normal = does("normal") ? &host : NULL;
    extras->shortest_routes = does("shortest");
}

static const hop_family loop = {.size = sizeof loop,
                                .name = "loop",
                                .parameters = "N",
                                .example = "loop:8",
                                .create = create,
                                .neighbor = neighbor,
                                .extras = &(hop_family_extras){.part = part, .refine = refine}};

HOP_PLUGIN(.algorithms = (const hop_algorithm *const[]){&misuse, NULL},
           .protocols = (const hop_protocol *const[]){&asking, NULL},
           .families = (const hop_family *const[]){&loop, NULL});
