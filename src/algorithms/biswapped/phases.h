/* The phases of which the algorithms on a biswapped network are made. Each is a node program that
 * works in all groups at once, and ends before the next starts. */
#ifndef ALGORITHMS_BISWAPPED_PHASES_H
#define ALGORITHMS_BISWAPPED_PHASES_H

#include <hopstep/graph.h>
#include <hopstep/node.h>
#include <hopstep/sorting.h>

/* Node (part * M + group) * M + processor. Its swap link leads to (1 - part, processor, group). */
typedef struct site {
    unsigned part;
    hop_id group, processor;
} site;

enum { NO_PART = 2 }; /* of a node that is no cell of an array */
enum { SWAP_PORT = 0, FIRST_GROUP_PORT = 1 };
enum { SPREAD_ROOT, SPREAD_OFFSET, SPREAD_HEADER_WORDS }; /* whose tree; where the value belongs */

/* The shortest paths to one processor of a group, by the lowest ports. */
typedef struct group_tree {
    uint32_t *parent;
    hop_time height;
} group_tree;

typedef enum layout { TWO_PARTS, MMT_ARRAY, OMULT_ARRAY } layout; /* see array.h */

typedef struct biswapped {
    hop_run *run;
    layout layout;
    hop_id size; /* M: the processors of a group, and the groups of a part */
    hop_id side; /* n if the groups are mct:n, and of mmt:n and omult:n; otherwise 0 */
    size_t state_size;
    char *states; /* each begins with the word `for_phases`, in which a fold counts its children */
    hop_search in_group;
    group_tree *trees;        /* by root; only the planned ones are filled */
    struct station *stations; /* of an array, in place of the last two */
} biswapped;

/* For `plan`. Refuses another network than bsn:F. */
hop_status biswapped_plan(hop_run *run, const char *who, biswapped *net);

/* The same for an algorithm that also runs on an array. If it needs rows, F must be mct. */
hop_status biswapped_plan_or_array(hop_run *run, const char *who, bool needs_rows, biswapped *net);

/* Sets the size of a state. Declares the states, so many trees, and a packet of so many words for
 * half of the nodes. */
void biswapped_plan_memory(biswapped *net, size_t state_size, hop_id trees, size_t words);

/* Refuses an input that needs groups of more than M, and names the network that would do. */
hop_status biswapped_require_size(const biswapped *net, const char *what, uint64_t needed);

/* For `setup`, and not collective: zeroed states, and the trees that the phases will use. */
hop_status biswapped_setup(biswapped *net);
hop_status biswapped_plan_tree(biswapped *net, hop_id root);
hop_status biswapped_plan_all_trees(biswapped *net); /* an array needs none */

site biswapped_site(const biswapped *net, hop_id node);

/* Of this rank's node `index`. */
site biswapped_local_site(const biswapped *net, size_t index);
void *biswapped_state(const biswapped *net, size_t index);

typedef enum reach { WHOLE_GROUP, OWN_ROW, OWN_COLUMN } reach;

/* Collective, for checks. Gives every rank, in new memory, so many words from this offset in the
 * state of each node (0,0,p), which are a row, or of each node (0,g,0), which are a column. */
hop_status biswapped_gather(const biswapped *net, reach along, size_t from, size_t words,
                            hop_word **all);

/* Lets every node, or every cell of an array, compute on its own state. */
void biswapped_compute(const biswapped *net, const void *user,
                       void (*compute)(const void *user, site at, void *state));

typedef struct phase {
    const void *user;
    size_t from;          /* the offset in a state of the value that moves */
    uint32_t words;       /* in that value */
    uint64_t bytes;       /* optional: its length, as in a hop_message */
    const hop_keys *keys; /* for traces, if it is one of these */

    /* Swaps and spreads: the nodes that send; NULL for all. */
    bool (*sends)(const void *user, site at, const void *state);
    /* Swaps: where the receiver stores the value, or calls `combine` on it if there is one. */
    size_t to;
    /* Spreads: how far a value goes. With `slots`, `from` is an array with a value for each
     * processor, and a sender spreads the aligned run of that many which includes its own. */
    reach reach;
    hop_id slots;
    /* Folds: the processor that gets the group's result (NULL: 0), or HOP_NO_NODE to rest. */
    hop_id (*root)(const void *user, site at);
    void (*combine)(const void *user, void *into, const hop_word *received);

    /* Spreads in an array, in place of `from` and `words`. */
    size_t along[OWN_COLUMN + 1]; /* by reach: the word's offset in a state, or 0 for none */
    bool gathers;                 /* that is an array, with a word for each cell of the line */
} phase;

enum { SWAP, SPREAD, FOLD }; /* the types of packets */

/* A phase's hop_node_user. */
typedef struct running {
    const biswapped *net;
    const phase *what;
} running;

/* Collective. The program needs only its callbacks and the length of its header. */
hop_status biswapped_run(const biswapped *net, const phase *what, hop_program program);

/* Collective. A spread goes down the sender's tree, and a fold up the root's. */
hop_status biswapped_swap(const biswapped *net, const phase *what);
hop_status biswapped_spread(const biswapped *net, const phase *what);
hop_status biswapped_fold(const biswapped *net, const phase *what);

/* For `sends`. */
bool is_first_processor(const void *user, site at, const void *state);

#endif
