/* At a deadlock every waiting node lacks some arbiter, whose holder is waiting too. Following them
 * must lead into a cycle, which after a lost message may be of one node. */
#include <stdlib.h>

#include <hopstep/bits.h>

#include "algorithms/mutex/contender.h"

enum { MOST_NAMED = 8, MOST_GATHERED = 1 << 20 /* on every rank */ };

typedef struct standstill {
    hop_id node;
    hop_id lacks, holder; /* its first missing arbiter, and who holds it; or HOP_NO_NODE */
    bool seen;
} standstill;

typedef struct standstills {
    standstill *items; /* by node */
    size_t count;
} standstills;

static hop_status gather(hop_run *run, const hop_program *program, standstills *all)
{
    const contest *const rules = program->user;
    standstill *const mine = hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof *mine);
    if (!mine)
        return HOP_NO_RESOURCE;
    size_t count = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const hop_peer peer = contender_peer(rules, contender_at(rules, program->states, i),
                                             contest_peer_at(rules, hop_run_local_node(run, i)));
        const bool waits = peer.phase == HOP_PEER_WAITING;
        const standstill own = {.node = peer.node,
                                .lacks = waits ? rules->protocol->missing_lock(&peer) : HOP_NO_NODE,
                                .holder = rules->protocol->lock_holder(peer.state)};
        if (peer.node != HOP_NO_NODE && (waits || own.holder != HOP_NO_NODE))
            mine[count++] = own;
    }
    uint64_t total = count;
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &total, 1));
    if (total > MOST_GATHERED)
        return HOP_OK;
    void *items = NULL;
    HOP_TRY(hop_run_gather(run, mine, count, sizeof *mine, &items, &all->count));
    qsort(items, all->count, sizeof *mine, hop_compare_words);
    all->items = items;
    return HOP_OK;
}

static standstill *find(const standstills *all, hop_id node)
{
    return bsearch(&node, all->items, all->count, sizeof *all->items, hop_compare_words);
}

static standstill *awaited_by(const standstills *all, const standstill *waiter)
{
    const standstill *const arbiter = find(all, waiter->lacks);
    return arbiter ? find(all, arbiter->holder) : NULL;
}

static hop_status name_cycle(hop_run *run, const contest *rules, const standstills *all,
                             const standstill *first)
{
    hop_scope *const scope = hop_run_scope(run);
    if (awaited_by(all, first) == first)
        return hop_fail(scope, HOP_FAILED,
                        "deadlock: node %s waits for arbiter %s, which takes it for the holder",
                        contest_name(rules, first->node).text,
                        contest_name(rules, first->lacks).text);
    const char *text = "";
    size_t length = 0;
    for (const standstill *at = first; text && (length == 0 || at != first); length++) {
        const standstill *const next = awaited_by(all, at);
        if (length < MOST_NAMED)
            text = hop_format(scope, "%s%snode %s waits for node %s, which holds arbiter %s", text,
                              length ? "; " : "", contest_name(rules, at->node).text,
                              contest_name(rules, next->node).text,
                              contest_name(rules, at->lacks).text);
        at = next;
    }
    if (!text)
        return HOP_NO_RESOURCE;
    return hop_fail(scope, HOP_FAILED, "deadlock, in a cycle of %zu nodes: %s%s", length, text,
                    length > MOST_NAMED ? "; and so on" : "");
}

hop_status explain_quorum_deadlock(hop_run *run, const hop_program *program)
{
    standstills all = {0};
    HOP_TRY(gather(run, program, &all));
    standstill *at = NULL;
    for (size_t i = all.count; i-- > 0;)
        if (all.items[i].lacks != HOP_NO_NODE)
            at = &all.items[i];
    for (; at && !at->seen; at = awaited_by(&all, at))
        at->seen = true;
    return at ? name_cycle(run, program->user, &all, at) : HOP_OK;
}
