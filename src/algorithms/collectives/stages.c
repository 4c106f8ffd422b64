/* The stages up to the run, which are the same for all nine collectives. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>

#include "algorithms/collectives/values.h"

static hop_status read_nodes(collective *self, const hop_options *options)
{
    const char *const group = self->kind->group;
    self->root = terminal_at(self, 0);
    HOP_TRY(hop_run_read_node(self->run, "root", &self->root));
    self->root_index = terminal_index(self, self->root);
    self->group = (hop_node_set){.count = self->facts.terminals};
    return group && hop_option_given(options, group)
               ? hop_run_count_nodes(self->run, group, &self->group.count)
               : HOP_OK;
}

static hop_status read_size(collective *self, const hop_options *options)
{
    self->bytes = hop_option_count(options, "words") * sizeof(hop_word);
    if (hop_option_given(options, "bytes")) {
        HOP_TRY(hop_run_refuse_option(self->run, "words", "with --bytes"));
        self->bytes = hop_option_count(options, "bytes");
    }
    if (self->segments <= self->bytes)
        return HOP_OK;
    return hop_fail(self->scope, HOP_BAD_INPUT,
                    "--segments %" PRIu32 " is more than the %" PRIu64 " bytes of a value",
                    self->segments, self->bytes);
}

hop_status collective_plan(hop_run *run, void *data)
{
    collective *const self = data;
    const hop_options *const options = hop_run_options(run);
    const collective_kind *const kind = hop_run_user(run);
    *self = (collective){
        .run = run,
        .scope = hop_run_scope(run),
        .topology = hop_run_topology(run),
        .facts = hop_topology_facts(hop_run_topology(run)),
        .model = hop_run_model(run),
        .kind = kind,
        .segments = (uint32_t)hop_max(hop_option_count(options, "segments"), 1),
        .parts = 1,
        .op = (hop_reduction)hop_option_choice(options, "op"),
        .counts_up = hop_option_choice(options, "values") == 1,
        .stream = hop_run_stream(run, "values"),
        .expected_steps = HOP_UNKNOWN,
        .lower_steps = HOP_UNKNOWN,
    };
    HOP_TRY(read_nodes(self, options));
    HOP_TRY(read_size(self, options));
    HOP_TRY(collective_choose_method(self));
    if (!(self->plan = hop_alloc(self->scope, 1, self->method->plan_size)))
        return HOP_NO_RESOURCE;
    if (self->method->cut)
        HOP_TRY(self->method->cut(self, &self->parts));
    self->words = (uint32_t)(hop_option_given(options, "bytes") ? values_sample_words(self)
                                                                : self->bytes / sizeof(hop_word));
    values_expect_memory(self);
    collective_expect_check(self);
    return self->method->plan(self);
}

hop_status collective_require_small(const collective *self)
{
    if (self->facts.nodes <= hop_power_of_2(31))
        return HOP_OK;
    return hop_fail(
        self->scope, HOP_NO_RESOURCE,
        "%s is too large: its schedule must fit in each rank's memory, and takes at most "
        "2^31 nodes",
        self->facts.spec);
}

hop_status collective_use_program(collective *self, hop_program program)
{
    void *const states = hop_alloc(self->scope, hop_run_local_nodes(self->run), program.state_size);
    if (!states)
        return HOP_NO_RESOURCE;
    program.size = sizeof program;
    program.user = self;
    program.states = states;
    program.max_words = self->words;
    self->program = program;
    return HOP_OK;
}

/* A plan's own bound counts on a value in each packet, and on no more than a step for each hop. */
static hop_status bound_steps(collective *self)
{
    if (!self->described && !self->model.slow_links && !self->model.has_bandwidth)
        return HOP_OK;
    const hop_time own =
        self->model.has_bandwidth || self->lower_steps == HOP_UNKNOWN ? 0 : self->lower_steps;
    HOP_TRY(collective_bound_by_links(self, &self->lower_steps));
    self->lower_steps = hop_max(self->lower_steps, own);
    return HOP_OK;
}

hop_status collective_setup(hop_run *run, void *data)
{
    collective *const self = data;
    const char *const group = self->kind->group;
    if (group && hop_option_given(hop_run_options(run), group))
        HOP_TRY(hop_run_read_nodes(run, group, "group", &self->group));
    HOP_TRY(values_create(self));
    HOP_TRY(self->method->setup(self));
    HOP_TRY(bound_steps(self));
    const bool is_known = self->model.plain && self->expected_steps != HOP_UNKNOWN;
    hop_run_expect_steps(run, is_known ? self->expected_steps : self->lower_steps);
    return HOP_OK;
}

hop_status collective_run(hop_run *run, void *data)
{
    collective *const self = data;
    return self->method->run ? self->method->run(self) : hop_run_program(run, &self->program);
}
