#include "cli/methods.h"

#include <strings.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/collective.h"
#include "topology/timing.h"

typedef struct race {
    const invocation *call;
    hop_status (*perform)(const invocation *call, void *user);
    void *user;
    hop_vector names; /* of const char * */
    json_t *records;  /* on rank 0 */

    const char *name; /* in hand */
    bool validates;
} race;

static hop_status add_name(race *self, const char *name)
{
    const char *const *const names = self->names.items;
    for (size_t i = 0; i < self->names.count; i++)
        if (strcasecmp(names[i], name) == 0)
            return HOP_OK;
    return hop_vector_append(self->call->scope, &self->names, &name, sizeof name);
}

/* Otherwise a pipeline is the tree again. The runs themselves report what is amiss. */
static bool has_bandwidth(const hop_options *options, const hop_topology *topology)
{
    hop_scope quiet = {0};
    link_timing timing = {0};
    (void)timing_resolve(&quiet, options, topology, &timing);
    scope_close(&quiet);
    return timing.has_bandwidth;
}

static hop_status add_all(race *self, const hop_topology *topology)
{
    const invocation *const call = self->call;
    const collective_kind *const kind = call->algorithm->user;
    const hop_options options = options_of_algorithm(call->options);
    for (const named_schedule *each = kind->schedules; each->method; each++)
        if (collective_offers_schedule(call->algorithm, topology, &options, each) &&
            (each->method != &pipeline_method || has_bandwidth(call->options, topology)))
            HOP_TRY(add_name(self, each->name));
    const hop_method *method;
    for (size_t i = 0; (method = catalog_at(call->catalog, HOP_METHOD_KIND, i)); i++)
        if (collective_offers_method(call->algorithm, &options, method))
            HOP_TRY(add_name(self, method->name));
    return HOP_OK;
}

static hop_status read_names(race *self, const hop_topology *topology, const char *text)
{
    char *rest = hop_format(self->call->scope, "%s", text);
    if (!rest)
        return HOP_NO_RESOURCE;
    for (const char *name; (name = strtok_r(rest, ", ", &rest));)
        HOP_TRY(strcasecmp(name, "all") == 0 ? add_all(self, topology) : add_name(self, name));
    return self->names.count > 0
               ? HOP_OK
               : hop_fail(self->call->scope, HOP_BAD_INPUT, "--method '%s' names no method", text);
}

/* They would overwrite each other's. */
static hop_status refuse_files(const hop_options *options)
{
    const option_value *const values = options->values.items;
    for (size_t i = 0; i < options->values.count; i++)
        if (values[i].option->kind == HOP_OUTPUT_FILE)
            HOP_TRY(options_refuse(options, values[i].option->name, "to several methods at once"));
    return HOP_OK;
}

static hop_status perform_one(const comm *ranks, void *user)
{
    const race *const self = user;
    hop_options *const options = hop_alloc(ranks->scope, 1, sizeof *options);
    if (!options)
        return HOP_NO_RESOURCE;
    HOP_TRY(options_copy(ranks->scope, self->call->options, options));
    options_value(options, "method")->text = self->name;
    if (hop_option_given(options, "native") &&
        self->name != *(const char *const *)self->names.items)
        options_value(options, "native")->given = (hop_vector){0};
    if (self->validates)
        ranks->scope->listener.warn = NULL;
    invocation one = *self->call;
    one.scope = ranks->scope;
    one.ranks = ranks;
    one.options = options;
    one.validate_only = self->validates;
    one.sink = (record_sink){self->records, keep_record};
    return self->perform(&one, self->user);
}

static hop_status perform_all(race *self, bool validates)
{
    self->validates = validates;
    for (size_t i = 0; i < self->names.count; i++) {
        self->name = ((const char *const *)self->names.items)[i];
        HOP_TRY(in_own_scope(self->call->ranks, perform_one, self));
    }
    return HOP_OK;
}

static double time_of(const json_t *root)
{
    const json_t *const median = json_at(root, "time.median");
    return json_number_value(median ? median : json_at(root, "cost.steps"));
}

static json_t *quickest_beside(const json_t *records, const json_t *root)
{
    const json_t *best = root, *with_native = NULL;
    for (size_t i = json_array_size(records); i-- > 0;) {
        const json_t *const other = json_array_get(records, i);
        if (!json_equal(json_at(other, "result.bytes"), json_at(root, "result.bytes")))
            continue;
        best = time_of(other) <= time_of(best) ? other : best;
        with_native = json_at(other, "time.native") ? other : with_native;
    }
    return with_native &&
                   json_number_value(json_at(with_native, "time.native.median")) < time_of(best)
               ? json_at(with_native, "machine.native_call")
               : json_at(best, "result.method");
}

/* After a failure the records so far still go out, but none is called the quickest. */
static void pass_records_on(const race *self, bool are_all)
{
    const invocation *const call = self->call;
    for (size_t i = 0; i < json_array_size(self->records) && call->sink.take; i++) {
        const record result = {call->scope, json_array_get(self->records, i)};
        if (are_all && json_at(result.root, "result.method"))
            record_set(&result, "result.quickest",
                       json_incref(quickest_beside(self->records, result.root)));
        call->sink.take(call->sink.user, &result);
    }
}

hop_status each_method(const invocation *call, const hop_topology *topology,
                       hop_status (*perform)(const invocation *call, void *user), void *user)
{
    const char *const text = hop_option_text(call->options, "method");
    if (call->algorithm->run != collective_run || !text ||
        (!strchr(text, ',') && strcasecmp(text, "all") != 0))
        return perform(call, user);
    race self = {call, perform, user, .records = json_keep(call->scope, json_array())};
    HOP_TRY(read_names(&self, topology, text));
    HOP_TRY(refuse_files(call->options));
    HOP_TRY(perform_all(&self, true));
    if (call->validate_only)
        return HOP_OK;
    const hop_status status = perform_all(&self, false);
    pass_records_on(&self, status == HOP_OK);
    return status == HOP_OK ? comm_agree(call->ranks) : status;
}
