/* A routed program: node x sends node N-1-x a message of 1 KiB, for which its id stands in. */
#include <inttypes.h>

#include <hopstep/plugin.h>
#include <hopstep/routed.h>

typedef struct mirror {
    hop_run *run;
    hop_id last;
    hop_word *received; /* for each of this rank's nodes, the sender's id + 1 */
} mirror;

static hop_time first_due(void *user, size_t index)
{
    (void)user, (void)index;
    return 0;
}

static hop_time take(void *user, size_t index, hop_id *to, hop_word *words)
{
    const mirror *const self = user;
    words[0] = hop_run_local_node(self->run, index);
    *to = self->last - words[0];
    return HOP_UNKNOWN;
}

static void end(void *user, const hop_outcome *outcomes, size_t count)
{
    const mirror *const self = user;
    for (size_t i = 0; i < count; i++)
        self->received[hop_run_local_index(self->run, outcomes[i].at)] = outcomes[i].words[0] + 1;
}

static hop_status setup(hop_run *run, void *data)
{
    mirror *const self = data;
    *self = (mirror){run, hop_topology_nodes(hop_run_topology(run)) - 1,
                     hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof(hop_word))};
    return self->received ? HOP_OK : HOP_NO_RESOURCE;
}

static hop_status send_all(hop_run *run, void *data)
{
    hop_routed program = {.size = sizeof program,
                          .user = data,
                          .words = 1,
                          .bytes = 1024,
                          .first_due = first_due,
                          .take = take,
                          .end = end};
    return hop_run_routed(run, &program);
}

static hop_status check(hop_run *run, void *data)
{
    const mirror *const self = data;
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        const hop_id node = hop_run_local_node(run, index);
        if (self->received[index] != self->last - node + 1)
            hop_run_reject(run, "node %" PRIu64 " has not heard from its mirror image", node);
        hop_run_digest(run, node, self->received[index]);
    }
    return HOP_OK;
}

static const hop_algorithm algorithm = {
    .size = sizeof algorithm,
    .name = "mirror",
    .summary = "every node sends a long message to its mirror image",
    .needs_connected = true,
    .data_size = sizeof(mirror),
    .setup = setup,
    .run = send_all,
    .check = check,
};

static const hop_algorithm *const algorithms[] = {&algorithm, NULL};
HOP_PLUGIN(.algorithms = algorithms);
