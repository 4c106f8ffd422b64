/* What goes wrong during a run: which crossings it befalls, and the account of it. The executor's
 * part is in nodes/losses.c and nodes/reliable.c. */
#ifndef ENGINE_FAULTS_H
#define ENGINE_FAULTS_H

#include "engine/clock.h"
#include "topology/outages.h"

/* Zeroed, nothing goes wrong, and nothing guards against it. */
typedef struct fault_model {
    double loss, duplicate; /* the chances of a crossing */
    bool reorder, reliable;
    outages down;
} fault_model;

static inline bool faults_by_chance(const fault_model *faults)
{
    return faults->loss > 0 || faults->duplicate > 0 || faults->reorder;
}

static inline bool faults_apply(const fault_model *faults)
{
    return faults_by_chance(faults) || faults->reliable || faults->down.count > 0;
}

/* Under --on, chance strikes on the host's links, and the parts that fail are the guest's. */
hop_status faults_choose(const hop_options *options, struct network *guest,
                         struct network *physical);

typedef enum fault_kind {
    LOST_TO_OUTAGE,
    LOST_BY_CHANCE,
    DUPLICATED,
    REORDERED,
    FAULT_KINDS
} fault_kind;

/* What one rank has met, in all phases. */
typedef struct fault_log {
    uint64_t lost, duplicated, acknowledgements, resent;
    first_failure first[FAULT_KINDS]; /* by step and link */
} fault_log;

/* Notes a fault in this step, at a node's port, or at the node for HOP_NO_PORT. `type` names the
 * packet, or is NULL. */
void faults_note(struct network *net, fault_kind kind, hop_id node, hop_port port,
                 const char *type);

/* Decides what becomes of a packet that enters a link which is up. */
struct passage;
void faults_befall(const struct network *net, hop_id node, hop_port port, struct passage *way);

/* Whether the link to a neighbour is down now; for HOP_NO_NODE, whether the node is. */
bool faults_is_down(const struct network *net, hop_id node, hop_id neighbor);

/* Collective, after the run stage, also one that has failed. Appends to a text of MESSAGE_SIZE
 * bytes the first outage and the first fault of each kind. */
hop_status faults_recount(struct network *net, char *text);

/* Collective. Adds this rank's counts, of the guest and the host, to the record's cost. */
hop_status faults_record(const struct network *guest, const struct network *physical,
                         const record *out);

#endif
