#include "algorithms/biswapped/phases.h"

#include <string.h>

bool is_first_processor(const void *user, site at, const void *state)
{
    (void)user, (void)state;
    return at.processor == 0;
}

static hop_word *value_at(void *state, size_t offset)
{
    return (hop_word *)((char *)state + offset);
}

static bool sends(const phase *what, site at, const void *state)
{
    return !what->sends || what->sends(what->user, at, state);
}

static void describe_payload(const void *user, const hop_message *message, char *text, size_t size)
{
    hop_keys_describe(((const running *)user)->what->keys, message->words, message->count, text,
                      size);
}

hop_status biswapped_run(const biswapped *net, const phase *what, hop_program program)
{
    static const char *const types[] = {
        [SWAP] = "swap", [SPREAD] = "spread", [FOLD] = "fold", NULL};
    const running self = {net, what};
    program.size = sizeof program;
    program.user = &self;
    program.states = net->states;
    program.state_size = net->state_size;
    program.max_words = what->words;
    program.type_names = types;
    program.describe_payload = what->keys ? describe_payload : NULL;
    return hop_run_program(net->run, &program);
}

static void start_swap(hop_node *node, void *state)
{
    const running *const self = hop_node_user(node);
    const phase *const what = self->what;
    if (sends(what, biswapped_site(self->net, hop_node_id(node)), state))
        hop_send(node, SWAP_PORT,
                 &(hop_message){.words = value_at(state, what->from),
                                .count = what->words,
                                .bytes = what->bytes,
                                .type = SWAP});
}

static void receive_swap(hop_node *node, void *state, const hop_packet *packet)
{
    const phase *const what = ((const running *)hop_node_user(node))->what;
    if (what->combine)
        what->combine(what->user, value_at(state, what->to), packet->words);
    else
        memcpy(value_at(state, what->to), packet->words, packet->count * sizeof(hop_word));
}

hop_status biswapped_swap(const biswapped *net, const phase *what)
{
    return biswapped_run(net, what, (hop_program){.start = start_swap, .receive = receive_swap});
}

static bool is_within(const biswapped *net, reach how_far, hop_id one, hop_id other)
{
    return how_far == WHOLE_GROUP || (how_far == OWN_ROW ? one / net->side == other / net->side
                                                         : one % net->side == other % net->side);
}

static void send_down(hop_node *node, const running *self, void *state, const hop_word *header)
{
    const biswapped *const net = self->net;
    const hop_adjacency *const group = net->in_group.graph;
    const uint32_t *const parent = net->trees[header[SPREAD_ROOT]].parent;
    const hop_id processor = hop_node_id(node) % net->size;
    const hop_message message = {.words = value_at(state, header[SPREAD_OFFSET]),
                                 .count = self->what->words,
                                 .bytes = self->what->bytes,
                                 .type = SPREAD,
                                 .header = header};
    for (uint32_t link = group->first[processor]; link < group->first[processor + 1]; link++) {
        const uint32_t other = group->neighbors[link];
        if (parent[other] == processor && is_within(net, self->what->reach, processor, other))
            hop_send(node, FIRST_GROUP_PORT + group->ports[link], &message);
    }
}

static void start_spread(hop_node *node, void *state)
{
    const running *const self = hop_node_user(node);
    const phase *const what = self->what;
    const site at = biswapped_site(self->net, hop_node_id(node));
    if (!sends(what, at, state))
        return;
    const hop_id first = what->slots ? at.processor - at.processor % what->slots : 0;
    const hop_id end = first + (what->slots ? what->slots : 1);
    for (hop_id slot = first; slot < end; slot++) {
        const hop_word header[] = {[SPREAD_ROOT] = at.processor,
                                   [SPREAD_OFFSET] =
                                       what->from + slot * what->words * sizeof(hop_word)};
        send_down(node, self, state, header);
    }
}

static void receive_spread(hop_node *node, void *state, const hop_packet *packet)
{
    memcpy(value_at(state, packet->header[SPREAD_OFFSET]), packet->words,
           packet->count * sizeof(hop_word));
    send_down(node, hop_node_user(node), state, packet->header);
}

hop_status biswapped_spread(const biswapped *net, const phase *what)
{
    return biswapped_run(net, what,
                         (hop_program){.header_words = SPREAD_HEADER_WORDS,
                                       .start = start_spread,
                                       .receive = receive_spread});
}

static hop_id root_of(const phase *what, site at)
{
    return what->root ? what->root(what->user, at) : 0;
}

static void send_up(hop_node *node, const running *self, site at, void *state)
{
    const hop_adjacency *const group = self->net->in_group.graph;
    const uint32_t parent = self->net->trees[root_of(self->what, at)].parent[at.processor];
    if (parent != at.processor)
        hop_send(node,
                 FIRST_GROUP_PORT +
                     group->ports[hop_adjacency_link(group, (uint32_t)at.processor, parent)],
                 &(hop_message){.words = value_at(state, self->what->from),
                                .count = self->what->words,
                                .bytes = self->what->bytes,
                                .type = FOLD});
}

static void start_fold(hop_node *node, void *state)
{
    const running *const self = hop_node_user(node);
    const hop_adjacency *const group = self->net->in_group.graph;
    const site at = biswapped_site(self->net, hop_node_id(node));
    const hop_id root = root_of(self->what, at);
    if (root == HOP_NO_NODE)
        return;
    hop_word *const unheard_children = state;
    *unheard_children = 0;
    for (uint32_t link = group->first[at.processor]; link < group->first[at.processor + 1]; link++)
        *unheard_children += self->net->trees[root].parent[group->neighbors[link]] == at.processor;
    if (*unheard_children == 0)
        send_up(node, self, at, state);
}

static void receive_fold(hop_node *node, void *state, const hop_packet *packet)
{
    const running *const self = hop_node_user(node);
    hop_word *const unheard_children = state;
    self->what->combine(self->what->user, value_at(state, self->what->from), packet->words);
    if (--*unheard_children == 0)
        send_up(node, self, biswapped_site(self->net, hop_node_id(node)), state);
}

hop_status biswapped_fold(const biswapped *net, const phase *what)
{
    return biswapped_run(net, what, (hop_program){.start = start_fold, .receive = receive_fold});
}
