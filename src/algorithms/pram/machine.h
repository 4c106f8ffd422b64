/* The simulated PRAM: its processors and memory on the nodes, and what both methods do there. */
#ifndef ALGORITHMS_PRAM_MACHINE_H
#define ALGORITHMS_PRAM_MACHINE_H

#include <hopstep/node.h>
#include <hopstep/pram.h>
#include <hopstep/ranks.h>
#include <hopstep/vector.h>

typedef enum pram_method { PRAM_HASHING, PRAM_SORTING, PRAM_SAMPLE_SORTING } pram_method;
typedef enum access_kind { READING, WRITING } access_kind;

/* One processor's read or write, or several writes combined. */
typedef struct request {
    uint64_t address;
    hop_word value;
    uint64_t processor;
} request;

/* What every node knows. */
typedef struct pram_rules {
    const hop_pram_program *program;
    void *data; /* the program's */
    hop_pram_shape shape;
    const hop_topology *topology;
    hop_id terminals; /* which hold the cells; switches only forward and combine */
    bool has_switches;
    bool slow_sending; /* a packet may hold its link, or its sender, for several steps */
    pram_method method;
    hop_id hosts; /* processor p is on terminal, or with sorting column, p mod hosts */
    size_t slack; /* the most processors on a node */
    unsigned processor_bits;
    unsigned terms; /* of the polynomial that hashes addresses; 0 for no hashing */
    uint64_t coefficients[64];
    uint64_t lottery; /* draws the winners under crcw-arbitrary */
    uint64_t step;
    access_kind kind; /* which half of the step this is */
    hop_run *run;     /* only for the links, and to note a failure */
} pram_rules;

/* A node's cells, as a hash table. */
typedef struct memory_module {
    struct memory_cell *cells;
    uint32_t capacity;
} memory_module;

/* A node's state. */
typedef struct pram_node {
    memory_module memory;
    uint32_t first_processor, processors; /* the first is also its number among the hosts */
    hop_word *frames; /* for each processor: the value that it has read, and its registers */
    hop_votes votes;  /* of this step's processors */
    void *work;       /* the method's */
} pram_node;

/* The parts of a step whose times are reported. Hashing has only the access. */
typedef enum step_part {
    PART_SORT,
    PART_ELECT,
    PART_ACCESS,
    PART_SCAN,
    PART_DELIVER,
    PART_COUNT
} step_part;

typedef struct pram_machine {
    pram_rules rules;
    hop_run *run;
    hop_vector outgoing;       /* of pram_message: what the next routed part sends */
    hop_vector spare;          /* empty: takes turns with that */
    pram_node *states;         /* for this rank's nodes */
    struct memory_cell *slots; /* of their modules */
    size_t slot_count;
    void *work;                         /* the method's */
    hop_time part_steps[2][PART_COUNT]; /* by access_kind */
    hop_share answer;                   /* the cells, from the check on */
    hop_word *all_cells;                /* likewise, if the program needs them */
} pram_machine;

/* A way to serve all processors' reads or writes. */
typedef struct simulation {
    void (*expect_memory)(hop_run *run, const pram_rules *rules);
    hop_status (*setup)(pram_machine *machine);
    hop_status (*serve)(pram_machine *machine);
    hop_status (*report)(const pram_machine *machine);
} simulation;

extern const simulation hashing_simulation, sorting_simulation;

/* machine.c */

extern const char *const pram_model_names[];

static inline bool pram_allows_concurrent(hop_pram_model model, access_kind kind)
{
    return model > (kind == READING ? HOP_EREW : HOP_CREW);
}

static inline hop_word *processor_frame(const pram_rules *rules, const pram_node *self, size_t slot)
{
    return self->frames + slot * (1 + rules->shape.registers);
}

static inline bool is_cell_address(const hop_pram_shape *shape, uint64_t address)
{
    if (shape->spacing == 1)
        return address < shape->cells;
    return address % shape->spacing == 0 && address / shape->spacing < shape->cells;
}

static inline uint64_t cell_at_address(const hop_pram_shape *shape, uint64_t address)
{
    return shape->spacing == 1 ? address : address / shape->spacing;
}

/* Lets a node's slot-th processor do this half of its step. False if it makes no access. */
bool processor_issue(const pram_rules *rules, pram_node *self, uint32_t slot, request *made);

/* Whether one writer beats another under crcw-arbitrary. This orders all writers of an address. */
bool pram_wins_lottery(const pram_rules *rules, uint64_t step, uint64_t address, uint64_t one,
                       uint64_t other);

/* Notes a failure if the model forbids these two accesses to one address. */
void pram_judge(const pram_rules *rules, request one, request other);

/* The one write that stands for two to the same address. */
request pram_combine(const pram_rules *rules, request one, request other);

enum { MESSAGE_READ, MESSAGE_VALUE, MESSAGE_WRITE, MESSAGE_KEY };

/* A node program on the states, without callbacks. */
hop_program pram_program(const pram_machine *machine);

/* Adds the time since `start` to a part of this half step. */
void pram_charge(pram_machine *machine, step_part part, hop_time start);

/* modules.c */

/* Where the search for an address starts in a hash table. */
static inline uint32_t address_slot(uint64_t address, uint32_t capacity)
{
    const uint64_t mixed = (address ^ address >> 13) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)((mixed >> 32) * capacity >> 32);
}

/* The node that holds an address. */
hop_id address_home(const pram_rules *rules, uint64_t address);

/* What so many cells take in their modules. Setting them up takes as much more as the check. */
double modules_bytes(double cells);

/* Collective. Draws the hash function, and gives the nodes their cells with the first values. */
hop_status modules_setup(hop_run *run, pram_machine *machine);

/* Before each half step. */
void modules_begin_turn(const pram_machine *machine);

void module_prefetch(const pram_node *home, uint64_t address);

/* These judge and combine the accesses that reach a cell in one step, in any order. */
hop_word module_read(const pram_rules *rules, pram_node *home, request read);
void module_write(const pram_rules *rules, pram_node *home, request write);

/* For traces: a node's lowest cell. */
void module_describe(const void *user, const void *state, char *text, size_t size);

/* Collective. Sets the machine's `answer`, and adds it to the digest. */
hop_status modules_collect(hop_run *run, pram_machine *machine);

/* messages.c: those that travel alone. A failed allocation shows when they are sent. */

typedef struct pram_message {
    uint32_t from, to; /* nodes */
    hop_word header;   /* not counted; a node sends its messages by ascending header */
    hop_word words[2];
} pram_message;

typedef void message_handler(void *machine, void *pram_node, const pram_message *message);

void messages_expect_memory(hop_run *run, double messages);

void messages_post(pram_machine *machine, pram_message message);

/* Collective. Sends what has been posted, as one phase. */
hop_status messages_send(pram_machine *machine, step_part part, uint16_t type,
                         message_handler *arrive);

/* A header that has a processor above a tag, which is below the slack. */
static inline hop_word message_header(const pram_rules *rules, uint64_t processor, uint64_t tag)
{
    return processor << (64 - rules->processor_bits) | tag;
}

static inline uint32_t message_tag(const pram_rules *rules, const pram_message *message)
{
    return (uint32_t)(message->header & UINT64_MAX >> rules->processor_bits);
}

/* Posts a read or write. The `tag` comes back in the reply's header. */
void messages_request(pram_machine *machine, hop_id from, request access, uint32_t tag);

/* Collective. Sends the requests, and for reads then the values, to `take_value`. */
hop_status messages_serve(pram_machine *machine, message_handler *take_value);

/* Gives a value to the processor whose slot is the tag. */
message_handler messages_fill_frame;

/* interpreter.c: runs the program without a network, and rejects a machine that ended otherwise. */

double interpreter_bytes(const hop_pram_shape *shape); /* on all ranks together */

/* Collective. Also tells all ranks whether the cells are `alike`. */
hop_status interpreter_check(hop_run *run, const pram_machine *machine, bool *alike);

#endif
