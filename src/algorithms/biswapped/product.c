/* matmul --method gather, for matrices of up to M x M. Entry (r,c) of both factors and of the
 * product is on node (0,r,c). */
#include <hopstep/bits.h>

#include "algorithms/biswapped/array.h"
#include "algorithms/matmul/method.h"

typedef struct product_node {
    hop_word for_phases;
    hop_word terms; /* received so far */
    double b, sum;
    double line[]; /* in part 0 the group's row of A, in part 1 its column of B; in an array both */
} product_node;

static hop_status choose_side(hop_run *run, product *job, uint64_t *side)
{
    biswapped *const net = job->work;
    HOP_TRY(biswapped_plan_or_array(run, "--method gather", false, net));
    *side = net->size;
    return HOP_OK;
}

static hop_status plan(hop_run *run, product *job)
{
    (void)run;
    biswapped *const net = job->work;
    const hop_id lines = net->layout == TWO_PARTS ? 1 : 2;
    biswapped_plan_memory(net, sizeof(product_node) + lines * net->size * sizeof(double), net->size,
                          1);
    if (net->layout == TWO_PARTS && net->side)
        job->expected_steps = 2 * net->size;
    return biswapped_require_size(net, "without --method cannon, the longest side of a matrix",
                                  hop_max(job->a.rows, hop_max(job->b.rows, job->b.columns)));
}

static double *entry_of_b(const biswapped *net, site at, product_node *me)
{
    return net->layout == TWO_PARTS ? &me->b : &me->line[net->size + at.group];
}

static void place_entries(const void *user, site at, void *state)
{
    const product *const job = user;
    product_node *const me = state;
    if (at.part != 0)
        return;
    me->line[at.processor] = matrix_entry(&job->a, at.group, at.processor);
    *entry_of_b(job->work, at, me) = matrix_entry(&job->b, at.group, at.processor);
}

static hop_status setup(hop_run *run, product *job)
{
    (void)run;
    HOP_TRY(biswapped_setup(job->work));
    biswapped_compute(job->work, job, place_entries);
    return biswapped_plan_all_trees(job->work);
}

static bool in_first_part(const void *user, site at, const void *state)
{
    (void)user, (void)state;
    return at.part == 0;
}

static void enter_b(const void *user, site at, void *state)
{
    (void)user;
    product_node *const me = state;
    if (at.part == 1)
        me->line[at.processor] = me->b;
}

/* In mct along the rows and then the columns, which keeps every leaf's link busy throughout. */
static hop_status allgather(const biswapped *net)
{
    phase step = {.from = offsetof(product_node, line), .words = 1, .slots = 1};
    if (net->side) {
        step.reach = OWN_ROW;
        HOP_TRY(biswapped_spread(net, &step));
        step.reach = OWN_COLUMN;
        step.slots = net->side;
    }
    return biswapped_spread(net, &step);
}

static void send_term(hop_node *node, void *state, uint64_t term)
{
    const biswapped *const net = hop_node_user(node);
    const hop_word entry = hop_word_of_real(((const product_node *)state)->line[term]);
    hop_send(node, SWAP_PORT, &(hop_message){.words = &entry, .count = 1});
    if (term + 1 < net->size)
        hop_set_timer(node, 1, term + 1);
}

static void start_column(hop_node *node, void *state)
{
    if (biswapped_site(hop_node_user(node), hop_node_id(node)).part == 1)
        send_term(node, state, 0);
}

static void add_term(hop_node *node, void *state, const hop_packet *packet)
{
    const biswapped *const net = hop_node_user(node);
    product_node *const me = state;
    if (me->terms == net->size)
        hop_node_fail(node, "it gets more terms than its row has");
    else
        me->sum += me->line[me->terms++] * hop_real_of_word(packet->words[0]);
}

static void add_all_terms(const void *user, site at, void *state)
{
    (void)at;
    const hop_id size = ((const biswapped *)user)->size;
    product_node *const me = state;
    for (hop_id term = 0; term < size; term++)
        me->sum += me->line[term] * me->line[size + term];
}

/* Every entry of A spreads along its row, and of B along its column. */
static hop_status multiply_on_array(const biswapped *net)
{
    const size_t row = offsetof(product_node, line), column = row + net->size * sizeof(double);
    HOP_TRY(array_spread(
        net, &(phase){.along = {[OWN_ROW] = row, [OWN_COLUMN] = column}, .gathers = true}));
    biswapped_compute(net, net, add_all_terms);
    return HOP_OK;
}

static hop_status execute(hop_run *run, product *job)
{
    static const char *const types[] = {"column", NULL};
    const biswapped *const net = job->work;
    if (net->layout != TWO_PARTS)
        return multiply_on_array(net);
    const size_t b = offsetof(product_node, b);
    HOP_TRY(biswapped_swap(net, &(phase){.from = b, .to = b, .words = 1, .sends = in_first_part}));
    biswapped_compute(net, NULL, enter_b);
    HOP_TRY(allgather(net));
    const hop_program columns = {.size = sizeof columns,
                                 .user = net,
                                 .states = net->states,
                                 .state_size = net->state_size,
                                 .max_words = 1,
                                 .start = start_column,
                                 .receive = add_term,
                                 .timer = send_term,
                                 .type_names = types};
    return hop_run_program(run, &columns);
}

static void report(hop_run *run, product *job, size_t index)
{
    const site at = biswapped_local_site(job->work, index);
    if (at.part == 0)
        product_report(run, job, at.group, at.processor,
                       ((const product_node *)biswapped_state(job->work, index))->sum);
}

/* The padding is zeros, which need not come in. */
static void list_blocks(product *job, hop_id node, size_t index, bool answer, hop_blocks *blocks)
{
    const site at = biswapped_local_site(job->work, index);
    product_node *const me = biswapped_state(job->work, index);
    if (at.part != 0)
        return;
    if (answer && at.group < job->a.rows && at.processor < job->b.columns)
        hop_blocks_add(blocks, node, &me->sum, 1);
    if (!answer && at.group < job->a.rows && at.processor < job->a.columns)
        hop_blocks_add(blocks, node, &me->line[at.processor], 1);
    if (!answer && at.group < job->b.rows && at.processor < job->b.columns)
        hop_blocks_add(blocks, node, entry_of_b(job->work, at, me), 1);
}

const product_method gather_method = {.name = "gather",
                                      .work_size = sizeof(biswapped),
                                      .adds_in_order = true,
                                      .choose_side = choose_side,
                                      .plan = plan,
                                      .setup = setup,
                                      .run = execute,
                                      .report = report,
                                      .list_blocks = list_blocks};
