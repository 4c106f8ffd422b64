/* A plug-in that makes the mistake which its macro MISTAKE names. */
#include <string.h>

#include <hopstep/node.h>
#include <hopstep/plugin.h>

#ifndef MISTAKE
#define MISTAKE NONE
#endif
enum { NONE, INTERFACE, SIZE, NAME_TAKEN, FAMILY_TAKEN, NO_CHECK };

static void start(hop_node *node, void *state)
{
    (void)state;
    if (hop_node_id(node) == 5)
        hop_set_timer(node, 3, 0);
}

static void timer(hop_node *node, void *state, uint64_t tag)
{
    (void)state, (void)tag;
    static const hop_word words[2];
    const char *const what = hop_node_user(node);
    if (strcmp(what, "port") == 0)
        hop_send(node, 9, &(hop_message){.words = words, .count = 1});
    else if (strcmp(what, "packet") == 0)
        hop_send(node, 0, &(hop_message){.words = words, .count = 2});
    else if (strcmp(what, "waiting") == 0)
        hop_set_waiting(node, true);
    else if (strcmp(what, "endless") == 0)
        hop_set_timer(node, 1, 0);
    else if (strcmp(what, "spinning") == 0)
        hop_set_timer(node, 0, 0);
}

static hop_status run_program(hop_run *run, void *data)
{
    (void)data;
    return hop_run_program(run, &(hop_program){.size = sizeof(hop_program),
                                               .user = hop_option_text(hop_run_options(run), "do"),
                                               .max_words = 1,
                                               .start = start,
                                               .timer = timer});
}

static hop_status check(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

static const hop_algorithm blunder = {
    .size = MISTAKE == SIZE ? 0 : sizeof blunder,
    .name = MISTAKE == NAME_TAKEN ? "token" : "blunder",
    .options = (const hop_option[]){{.name = "do", .kind = HOP_TEXT, .fallback = "nothing"}, {0}},
    .run = run_program,
    .check = MISTAKE == NO_CHECK ? NULL : check,
};

/* Member 0 has links that lead one way, and member 1 a link to a node that does not exist. */
static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    shape->data = hop_alloc(hop_spec_scope(spec), 1, sizeof(uint64_t));
    shape->nodes = 8;
    shape->ports = 1;
    return shape->data ? hop_spec_number(spec, 0, 1, shape->data) : HOP_NO_RESOURCE;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    (void)port;
    return *(const uint64_t *)data == 0 ? (node + 1) % 8 : node ^ 64;
}

static const hop_family broken = {.size = sizeof broken,
                                  .name = MISTAKE == FAMILY_TAKEN ? "Ring" : "broken",
                                  .parameters = "N",
                                  .example = "broken:0",
                                  .create = create,
                                  .neighbor = neighbor};

HOP_API const hop_plugin hop_plugin_contents = {
    .interface_version = HOP_INTERFACE_VERSION + (MISTAKE == INTERFACE),
    .algorithms = (const hop_algorithm *const[]){&blunder, NULL},
    .families = (const hop_family *const[]){&broken, NULL},
};
