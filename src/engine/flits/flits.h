/* Flow control: the executor of routed programs under --buffer, whose routers have finite buffers,
 * virtual channels (VCs) and credits. doc/flow-control.md defines the model. */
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
