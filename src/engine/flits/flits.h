/* Flow control: the executor of routed programs under --buffer, whose routers have finite buffers,
 * virtual channels (VCs) and credits. doc/flow-control.md has the terms; this is the exact model.
 *
 * A lane is one VC of one port; lanes are numbered by port, and then by VC. An input lane is a
 * queue of B flits, and its sender starts with B credits. The router delay R is spread over the
 * stages as b = min(R, 1), c = min(R, 2) and w = max(R - 3, 0). On a link of delay L, a router's
 * flit travels for L + c steps; a terminal's flit, and every credit, for L + b. In each step:
 *
 * 1. Arrival. Credits and flits arrive. A terminal consumes its flit, and returns the credit.
 * 2. Injection. A terminal with a credit sends one flit of its oldest packet, even in the step of
 *    birth. A head picks among the VCs with credit.
 * 3. Route. A head gets its port and class w steps after it has reached its lane's front: on
 *    arrival, or in the step after the tail before it has left.
 * 4. VC allocation. Each routed head asks for all free output lanes of its port and class, even
 *    those without credit. Lanes are matched, and the packet holds its match.
 * 5. Switch allocation. A lane with a flit, and a held output lane with credit, asks for that port;
 *    if R >= 3, not in the step of the allocation. Input ports are matched with output ports, and
 *    each picks among its lanes that asked for that output.
 * 6. Move. Each picked flit leaves, spends a credit and sends one upstream. A tail frees its output
 *    lane for the next step.
 *
 * To pick is to take the first candidate at or cyclically after a pointer, which starts at 0 and
 * then moves just past it. To match is one round of iSLIP: each output picks an input that asks,
 * each input picks among the outputs that picked it, and only matched pairs move their pointers.
 * Under cut-through, a head considers only lanes with credits for its whole packet, in 2 and 4. */
#ifndef ENGINE_FLITS_FLITS_H
#define ENGINE_FLITS_FLITS_H

#include <hopstep/routed.h>

struct network;

enum { MOST_VCS = 1 << 12, MOST_ROUTER_DELAY = 1000 };

/* How the topology's routes use classes of VCs, so that no buffers wait in a cycle. */
typedef enum class_rule { ONE_CLASS, BY_WRAP_AROUND, BY_GLOBAL_LINKS, BY_HOPS } class_rule;

typedef struct flow_control {
    /* From the options. */
    uint32_t buffer;    /* in flits; 0 without flow control */
    uint32_t given_vcs; /* or 0 */
    uint32_t router_delay;
    bool cut_through, classless;

    /* From flits_plan, and then for the phase. */
    uint64_t bytes;      /* of a packet */
    uint32_t flits;      /* of one; 0 until a program has been planned */
    bool has_slow_links; /* which carry less than a flit a step */
    uint32_t vcs, classes;
    class_rule rule;
    uint32_t rule_classes;  /* of one route, where the router follows the topology's; else 1 */
    uint64_t longest_route; /* in links between routers */
} flow_control;

/* After model_choose: reads the options. Under --buffer a link carries a word a step, unless it has
 * a bandwidth. */
hop_status flits_choose(const hop_options *options, struct network *net);

/* For the `plan` stage: settles the rest of the network's flow control, and declares the memory
 * for so many packets. It refuses what flow control cannot run. */
hop_status flits_plan(struct network *net, const hop_routed *program, double packets);

/* Collective, after routes_prepare. Runs a phase until no packet is left or due, and fails at a
 * deadlock. */
hop_status flits_run(struct network *net, const hop_routed *program);

/* For hop_junction_queue: the credits that a router's port lacks. */
struct flit_executor;
uint64_t flits_missing_credits(const struct flit_executor *self, hop_id node, hop_port port);

#endif
