/* Which method runs: the one that --method names, or else the default. */
#include <math.h>
#include <strings.h>

#include <hopstep/bits.h>
#include <hopstep/catalog.h>
#include <hopstep/routes.h>

#include "algorithms/collectives/forecast.h"
#include "algorithms/collectives/paths.h"

static bool is_given(const hop_options *options, const char *name, const char *usual)
{
    return name && hop_option_given(options, name) &&
           strcasecmp(hop_option_text(options, name), usual) != 0;
}

/* The option that a method cannot follow, or NULL. */
static const char *option_against(const collective_kind *kind, const collective_method *method,
                                  const hop_options *options)
{
    if (method != &tree_method && is_given(options, kind->group, "all"))
        return kind->group;
    if (method == &pipeline_method && hop_option_given(options, "segments"))
        return "segments";
    if (method == &pipeline_method && hop_option_given(options, "on"))
        return "on"; /* the host's links are out of its sight */
    return !method->cut && hop_option_count(options, "segments") > 1 ? "segments" : NULL;
}

bool collective_offers_plan(const hop_algorithm *algorithm, const hop_topology *topology,
                            const hop_options *options, unsigned plan)
{
    const collective_kind *const kind = algorithm->user;
    const collective_method *const method = kind->methods[plan];
    return kind->names[plan] && (!method->applies || method->applies(topology)) &&
           !option_against(kind, method, options);
}

bool collective_offers_method(const hop_algorithm *algorithm, const hop_options *options,
                              const hop_method *method)
{
    const collective_kind *const kind = algorithm->user;
    return (method->functions & kind->function) && !option_against(kind, &rounds_method, options);
}

static void use_described(collective *self, const hop_method *method)
{
    self->method = &rounds_method;
    self->described = method;
    self->method_name = method->name;
}

static void use_plan(collective *self, unsigned plan)
{
    const collective_kind *const kind = self->kind;
    const bool is_special = plan == 0 && kind->special && kind->special != kind->methods[1] &&
                            kind->special->applies(self->topology);
    self->method = is_special ? kind->special : kind->methods[plan];
    self->method_name = kind->names[plan];
    self->cheap = plan == 1 && kind->methods[1] == kind->methods[0];
}

static hop_status use_named(collective *self, const char *name)
{
    const char *known = "";
    for (unsigned plan = 0; plan < MOST_PLANS && self->kind->names[plan] && known; plan++) {
        if (strcasecmp(name, self->kind->names[plan]) == 0) {
            use_plan(self, plan);
            return HOP_OK;
        }
        known = hop_format(self->scope, "%s%s|", known, self->kind->names[plan]);
    }
    const hop_method *method;
    for (size_t i = 0; known && (method = hop_run_descriptor(self->run, HOP_METHOD_KIND, i)); i++) {
        if (!(method->functions & self->kind->function))
            continue;
        if (strcasecmp(name, method->name) == 0) {
            use_described(self, method);
            return HOP_OK;
        }
        known = hop_format(self->scope, "%s%s|", known, method->name);
    }
    return hop_fail(self->scope, HOP_BAD_INPUT, "--method of %s takes %sall, not '%s'",
                    hop_run_algorithm(self->run)->name, known ? known : "", name);
}

static bool offers(const collective *self, unsigned plan)
{
    return collective_offers_plan(hop_run_algorithm(self->run), self->topology,
                                  hop_run_options(self->run), plan);
}

/* The plan or method with the best forecast. */
static hop_status use_suited(collective *self, const hop_options *options)
{
    /* That plan waits for a link's delay N/2 times; the cheap one sends for half as long again. */
    if (self->method == &cube_alltoall_method &&
        2 * hop_run_link_delay(self->run, 0, 0) >
            hop_run_link_occupancy(self->run, 0, 0, self->bytes) + 1)
        use_plan(self, 1);
    if (offers(self, PIPELINE_PLAN))
        use_plan(self, PIPELINE_PLAN);
    plan_forecast plan;
    HOP_TRY(forecast_plan(self, &plan));
    if (self->method == &pipeline_method && plan.segments == 1)
        use_plan(self, 0);
    const hop_method *quicker;
    HOP_TRY(forecast_quicker_method(
        self, option_against(self->kind, self->method, options) ? INFINITY : plan.steps, &quicker));
    if (quicker)
        use_described(self, quicker);
    return HOP_OK;
}

static hop_status use_default(collective *self, const hop_options *options)
{
    const collective_kind *const kind = self->kind;
    use_plan(self, kind->special && kind->special == kind->methods[1] && offers(self, 1));
    if (!self->model.has_bandwidth || !kind->function ||
        option_against(kind, &rounds_method, options))
        return HOP_OK;
    hop_run_omit_option(self->run, "method");
    const bool has_routes = is_small(self) || hop_topology_rule(self->topology) != HOP_NO_RULE;
    return self->facts.terminals > 1 && has_routes ? use_suited(self, options) : HOP_OK;
}

hop_status collective_choose_method(collective *self)
{
    const hop_options *const options = hop_run_options(self->run);
    if (hop_option_given(options, "method"))
        HOP_TRY(use_named(self, hop_option_text(options, "method")));
    else
        HOP_TRY(use_default(self, options));
    const char *const option = option_against(self->kind, self->method, options);
    if (!option)
        return HOP_OK;
    return hop_fail(self->scope, HOP_BAD_INPUT, "--%s does not apply to the method %s", option,
                    self->method_name);
}
