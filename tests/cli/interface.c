/* A plug-in that uses what no built-in descriptor does: a family's extras and user pointer from
 * outside, and public calls with odd arguments. */
#include <math.h>

#include <hopstep/bits.h>
#include <hopstep/family.h>
#include <hopstep/plugin.h>
#include <hopstep/pram.h>
#include <hopstep/ranks.h>

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    const unsigned *const bits = hop_spec_user(spec);
    shape->data = (void *)bits;
    shape->nodes = hop_power_of_2(*bits);
    shape->ports = *bits;
    return HOP_OK;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    (void)data;
    return node ^ hop_power_of_2(port);
}

static hop_port route(const void *data, hop_id at, hop_id to)
{
    (void)data;
    return hop_floor_log2(at ^ to);
}

static unsigned dimension(const void *data)
{
    return *(const unsigned *)data;
}

static hop_column_map in_place(const void *data, unsigned row)
{
    (void)data, (void)row;
    return (hop_column_map){0};
}

static void formulas(const void *data, hop_formulas *known)
{
    known->diameter = dimension(data);
}

static void describe(const void *data, hop_facts *facts)
{
    (void)data;
    facts->terminals = 5;
}

static const hop_family cube = {
    .size = sizeof cube,
    .name = "cube",
    .parameters = "4",
    .example = "cube:4",
    .create = create,
    .neighbor = neighbor,
    .route = route,
    .extras = &(const hop_family_extras){.connected = true,
                                         .formulas = formulas,
                                         .normal = &(const hop_normal_host){.dimension = dimension,
                                                                            .map = in_place},
                                         .describe = describe},
    .user = &(const unsigned){4},
};

static void take(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                 const hop_word *received)
{
    (void)user, (void)operation, (void)column;
    *state = *received;
}

/* One move, and then home again. */
static hop_status move_once(hop_run *run, void *data)
{
    (void)data;
    const hop_options *const options = hop_run_options(run);
    hop_columns *const columns = hop_columns_create(run, 1);
    const hop_operation cross = {.bit = (unsigned)hop_option_count(options, "bit")};
    const hop_move move = {(int)hop_option_real(options, "rows"),
                           hop_option_given(options, "bit") ? &cross : NULL};
    const hop_normal normal = {.size = sizeof normal, .combine = take};
    if (!columns)
        return HOP_NO_RESOURCE;
    HOP_TRY(hop_run_moves(run, columns, &normal, &move, 1));
    return hop_run_normal(run, columns, &normal);
}

static hop_status report(hop_run *run, void *data)
{
    (void)data;
    const hop_topology *const topology = hop_run_topology(run);
    const hop_id nodes = hop_topology_nodes(topology);
    hop_result_flag(run, "absent",
                    hop_topology_terminal(topology, nodes) == HOP_NO_NODE &&
                        hop_topology_terminal_index(topology, nodes) == HOP_NO_NODE &&
                        hop_topology_port_to(topology, nodes, 0) == HOP_NO_PORT &&
                        hop_topology_return_port(topology, 0, 99) == HOP_NO_PORT &&
                        hop_topology_degree(topology, nodes) == 0 &&
                        hop_run_local_index(run, nodes) == HOP_NOT_LOCAL);
    hop_result_count(run, "terminals", hop_topology_facts(topology).terminals);
    hop_result_count(run, "steps", hop_run_cost(run).steps);
    hop_result_count(run, "huge", UINT64_MAX);
    hop_result_null(run, "none");
    hop_result_ints(run, "empty", NULL, 0);
    hop_result_reals(run, "pairs", (const double[]){1, NAN, 0.5, -2}, 2, 2);
    void *dealt;
    size_t count;
    return hop_run_deal(run, &nodes, hop_option_given(hop_run_options(run), "misdeal"),
                        sizeof nodes, &dealt, &count);
}

static const hop_algorithm probe = {
    .size = sizeof probe,
    .name = "probe",
    .options = (const hop_option[]){{.name = "rows", .kind = HOP_REAL, .value = "R"},
                                    {.name = "bit", .kind = HOP_COUNT, .value = "B"},
                                    {.name = "misdeal", .kind = HOP_FLAG},
                                    {0}},
    .run = move_once,
    .check = report,
};

static hop_status plan_idle(hop_run *run, void *data, hop_pram_shape *shape)
{
    (void)run, (void)data;
    shape->processors = *(const uint64_t *)shape->user;
    shape->cells = shape->steps = 1;
    return HOP_OK;
}

static hop_word zero(const void *data, uint64_t cell)
{
    (void)data, (void)cell;
    return 0;
}

static uint64_t read_nothing(const void *data, const hop_processor *self)
{
    (void)data, (void)self;
    return HOP_PRAM_IDLE;
}

static hop_store write_nothing(const void *data, const hop_processor *self, hop_word value)
{
    (void)data, (void)self;
    return (hop_store){HOP_PRAM_IDLE, value};
}

static const hop_pram_program idle = {
    .size = sizeof idle,
    .name = "idle",
    .plan = plan_idle,
    .initial = zero,
    .read = read_nothing,
    .compute = write_nothing,
    .user = &(const uint64_t){37},
};

HOP_PLUGIN(.algorithms = (const hop_algorithm *const[]){&probe, NULL},
           .families = (const hop_family *const[]){&cube, NULL},
           .pram_programs = (const hop_pram_program *const[]){&idle, NULL});
