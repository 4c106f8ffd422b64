/* An edge's attributes: its class, its delay, its bandwidth, and the names of other numbers. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"
#include "topology/formats/draft.h"

enum { MOST_UNUSED_NAMED = 6 };

const char *const edge_role_options[EDGE_ROLES] = {"link-class", "link-delay", "link-bandwidth"};

static hop_dimension dimension_of(edge_role role)
{
    return role == EDGE_DELAY ? HOP_OF_TIME : HOP_OF_BANDWIDTH;
}

hop_status draft_choose_attribute(graph_draft *draft, edge_role role, const char *option)
{
    static const char *const usual[EDGE_ROLES] = {NULL, "delay latency", "bandwidth"};
    edge_attribute *const chosen = &draft->attributes[role];
    *chosen = (edge_attribute){.name = option, .usual_names = option ? NULL : usual[role]};
    if (!option || role == EDGE_CLASS)
        return HOP_OK;
    const char *const colon = strrchr(option, ':');
    if (strcmp(option, "none") == 0)
        chosen->name = NULL;
    if (!colon)
        return HOP_OK;
    if (!colon[1] || !hop_quantity_parse(dimension_of(role), "1", colon + 1, &(hop_quantity){0}))
        return hop_fail(draft->scope, HOP_BAD_INPUT, "--%s %s: '%s' is no unit such as %s",
                        edge_role_options[role], option, colon + 1,
                        role == EDGE_DELAY ? "steps, ns or ms" : "words, b/s or Gb/s");
    chosen->name = hop_format(draft->scope, "%.*s", (int)(colon - option), option);
    chosen->unit = colon + 1;
    return draft->scope->status;
}

bool edge_name_is_among(const char *name, edge_role role, const char *names)
{
    static const char gaps[] = " _-.([";
    const size_t stem = strcspn(name, gaps);
    if (!word_is_among(name, stem, names))
        return false;
    const char *const rest = name + stem + strspn(name + stem, gaps);
    return !name[stem] || (!strpbrk(rest, gaps) && *heading_unit(name, dimension_of(role)).text);
}

excerpt draft_edge_unit(const graph_draft *draft, edge_role role, const char *name)
{
    const char *const given = draft->attributes[role].unit;
    return given ? excerpt_of(given) : heading_unit(name, dimension_of(role));
}

static bool is_wanted(const graph_draft *draft, edge_role role, const char *name)
{
    const edge_attribute *const chosen = &draft->attributes[role];
    return chosen->name ? strcasecmp(name, chosen->name) == 0
                        : edge_name_is_among(name, role, chosen->usual_names);
}

static hop_status read_class(const graph_draft *draft, edge_facts *facts, const char *value)
{
    facts->has_class = *value != '\0';
    facts->inter = strcasecmp(value, "inter") == 0;
    if (!*value || facts->inter || strcasecmp(value, "intra") == 0)
        return HOP_OK;
    return draft_fail(draft, "--link-class %s: '%s' is neither intra nor inter",
                      draft->attributes[EDGE_CLASS].name, excerpt_of(value).text);
}

hop_status draft_edge_value(graph_draft *draft, edge_facts *facts, edge_role role, const char *unit,
                            const char *value)
{
    draft->attributes[role].found = true;
    if (role == EDGE_CLASS)
        return read_class(draft, facts, value);
    hop_quantity *const quantity =
        role == EDGE_DELAY ? &facts->speed.delay : &facts->speed.bandwidth;
    const bool is_valid = hop_quantity_parse(dimension_of(role), value, unit, quantity);
    if (is_valid && !*unit && is_fraction_of_step(value, *quantity))
        return draft_fail(draft,
                          "the delay %s is no whole number of steps; name its unit, as in "
                          "--link-delay NAME:ms or NAME:steps, or give --link-delay none",
                          excerpt_of(value).text);
    if (is_valid || !*value || is_one_of(value, "na n/a #n/a nan none null -"))
        return HOP_OK;
    return draft_fail(draft, "a %s is %s, not '%s'; --%s none ignores them",
                      edge_role_options[role] + strlen("link-"),
                      hop_dimension_forms(dimension_of(role)), excerpt_of(value).text,
                      edge_role_options[role]);
}

hop_status draft_note_unused(graph_draft *draft, const char *name)
{
    uint32_t index = 0;
    return draft->unused.keys.count > MOST_UNUSED_NAMED
               ? HOP_OK
               : name_table_add(draft->scope, &draft->unused, excerpt_of(name).text, &index);
}

static bool is_numeric(const char *value)
{
    hop_quantity any;
    return parse_real(value, &(double){0}) == NUMBER_OK ||
           hop_quantity_parse(HOP_OF_TIME, value, NULL, &any) ||
           hop_quantity_parse(HOP_OF_BANDWIDTH, value, NULL, &any);
}

hop_status draft_edge_attribute(graph_draft *draft, edge_facts *facts, const char *name,
                                const char *value)
{
    if (draft->attributes[EDGE_DELAY].usual_names && *value) {
        /* Of the two usual names, "delay" goes first. */
        const bool is_latency = edge_name_is_among(name, EDGE_DELAY, "latency");
        if (is_latency && facts->has_delay)
            return draft_note_unused(draft, name);
        facts->has_latency |= is_latency;
        facts->has_delay |= edge_name_is_among(name, EDGE_DELAY, "delay");
        if (facts->has_delay && facts->has_latency)
            HOP_TRY(draft_note_unused(draft, "latency"));
    }
    bool used = false;
    for (edge_role role = 0; role < EDGE_ROLES; role++)
        if (is_wanted(draft, role, name)) {
            used = true;
            HOP_TRY(draft_edge_value(draft, facts, role, draft_edge_unit(draft, role, name).text,
                                     value));
        }
    if (used || name_table_find(&draft->unused, name) != NO_NAME ||
        is_one_of(name, "id key label name") || !is_numeric(value))
        return HOP_OK;
    return draft_note_unused(draft, name);
}

hop_status draft_weighted_edge_add(graph_draft *draft, uint32_t from, uint32_t to,
                                   const char *weight)
{
    edge_facts facts = {0};
    const bool may_be_used =
        draft->attributes[EDGE_DELAY].name || draft->attributes[EDGE_BANDWIDTH].name;
    if (*weight && (may_be_used || (draft->unused.keys.count == 0 && strtod(weight, NULL) != 1)))
        HOP_TRY(draft_edge_attribute(draft, &facts, "weight", weight));
    return draft_edge_add(draft, from, to, &facts);
}

hop_status draft_require_attributes(const graph_draft *draft)
{
    for (edge_role role = EDGE_DELAY; role < EDGE_ROLES; role++) {
        const edge_attribute *const chosen = &draft->attributes[role];
        if (chosen->name && !chosen->found)
            return draft_fail(draft, "--%s %s: no edge has an attribute of that name%s%s",
                              edge_role_options[role], chosen->name,
                              draft->unused.keys.count ? "; the file has " : "",
                              draft_list_unused(draft).text);
    }
    return HOP_OK;
}

unused_list draft_list_unused(const graph_draft *draft)
{
    unused_list list = {""};
    for (uint32_t i = 0; i < draft->unused.keys.count; i++) {
        excerpt name = {"others"};
        if (i < MOST_UNUSED_NAMED)
            name_table_print(&draft->unused, i, name.text, sizeof name.text);
        text_append(list.text, sizeof list.text, "%s%s",
                    i == 0                             ? ""
                    : i + 1 < draft->unused.keys.count ? ", "
                                                       : " and ",
                    name.text);
    }
    return list;
}
