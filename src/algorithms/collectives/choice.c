/* Which method runs: the one that --method names, or else the default. */
#include <math.h>
#include <strings.h>

#include <hopstep/bits.h>
#include <hopstep/catalog.h>
#include <hopstep/routes.h>

#include "algorithms/collectives/forecast.h"
#include "algorithms/collectives/trees/paths.h"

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

static bool applies(const named_schedule *schedule, const hop_topology *topology)
{
    return !schedule->method->applies || schedule->method->applies(topology);
}

bool collective_offers_schedule(const hop_algorithm *algorithm, const hop_topology *topology,
                                const hop_options *options, const named_schedule *schedule)
{
    return applies(schedule, topology) &&
           !option_against(algorithm->user, schedule->method, options);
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

static void use_schedule(collective *self, const named_schedule *schedule)
{
    self->method = schedule->method;
    self->method_name = schedule->name;
    self->cheap = schedule->cheap;
}

/* NULL if there is none of that name. One that does not apply will refuse to plan. */
static const named_schedule *find_schedule(const collective *self, const char *name)
{
    const named_schedule *found = NULL;
    for (const named_schedule *each = self->kind->schedules; each->method; each++)
        if (strcasecmp(name, each->name) == 0 && !(found && applies(found, self->topology)))
            found = each;
    return found;
}

static hop_status use_named(collective *self, const char *name)
{
    const named_schedule *const named = find_schedule(self, name);
    if (named) {
        use_schedule(self, named);
        return HOP_OK;
    }
    const char *known = "";
    for (const named_schedule *each = self->kind->schedules; each->method && known; each++)
        if (each == find_schedule(self, each->name))
            known = hop_format(self->scope, "%s%s|", known, each->name);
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

static bool offers(const collective *self, const named_schedule *schedule)
{
    return schedule && collective_offers_schedule(hop_run_algorithm(self->run), self->topology,
                                                  hop_run_options(self->run), schedule);
}

/* The schedule or method with the best forecast. */
static hop_status use_suited(collective *self, const hop_options *options)
{
    /* That one waits for a link's delay N/2 times; the cheap one sends for half as long again. */
    if (self->method == &cube_alltoall_method &&
        2 * hop_run_link_delay(self->run, 0, 0) >
            hop_run_link_occupancy(self->run, 0, 0, self->bytes) + 1)
        use_schedule(self, find_schedule(self, "cheap"));
    const named_schedule *const pipeline = find_schedule(self, "pipeline");
    if (offers(self, pipeline))
        use_schedule(self, pipeline);
    schedule_forecast own;
    HOP_TRY(forecast_schedule(self, &own));
    if (self->method == &pipeline_method && own.segments == 1)
        use_schedule(self, find_schedule(self, "tree"));
    const hop_method *quicker;
    HOP_TRY(forecast_quicker_method(
        self, option_against(self->kind, self->method, options) ? INFINITY : own.steps, &quicker));
    if (quicker)
        use_described(self, quicker);
    return HOP_OK;
}

/* If the options rule them all out, the first is there to be refused or replaced. */
static const named_schedule *first_on_offer(const collective *self)
{
    for (const named_schedule *each = self->kind->schedules; each->method; each++)
        if (offers(self, each))
            return each;
    return find_schedule(self, self->kind->schedules->name);
}

static hop_status use_default(collective *self, const hop_options *options)
{
    const collective_kind *const kind = self->kind;
    use_schedule(self, first_on_offer(self));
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
