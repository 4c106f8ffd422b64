#include "topology/outages.h"

#include <stdlib.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "topology/faults.h"
#include "topology/node_sets.h"

/* A file's names may hold an @ too, also that of a link's second end. */
static char *find_time(const hop_topology *topology, char *item)
{
    char *const at = strrchr(item, '@');
    for (const char *name = item; at && name <= at; name += strcspn(name, ":") + 1)
        if (topology_has_name(topology, name))
            return NULL;
    return at;
}

fault_lists fault_lists_of(hop_scope *scope, const hop_topology *topology, const char *text)
{
    fault_lists lists = {text, .has_random = text && random_count_text(text)};
    if (!text || !strchr(text, '@'))
        return lists;
    lists.untimed = NULL;
    for (char *rest = hop_format(scope, "%s", text); rest;) {
        char *const item = next_list_item(&rest);
        const char **const list = find_time(topology, item) ? &lists.timed : &lists.untimed;
        *list = *list ? hop_format(scope, "%s,%s", *list, item) : item;
        lists.has_random |= random_count_text(item) != NULL;
    }
    return lists;
}

typedef struct reader {
    hop_scope *scope;
    const hop_topology *topology;
    link_timing *timing;
    uint64_t seed;
    hop_vector items, changes;
} reader;

static bool read_step(const reader *self, const char *text, hop_time *step)
{
    hop_quantity time;
    if (!hop_quantity_parse(HOP_OF_TIME, text, NULL, &time))
        return false;
    self->timing->physical |= hop_quantity_is_physical(time);
    *step = timing_steps(self->timing, time);
    return true;
}

/* A number may hold a dash too, as 1e-6s does. */
static bool read_times(const reader *self, char *text, outage *when)
{
    when->until = HOP_UNKNOWN;
    bool found = read_step(self, text, &when->from);
    for (char *dash = strchr(text, '-'); dash && !found; dash = strchr(dash + 1, '-')) {
        *dash = '\0';
        found = read_step(self, text, &when->from) && read_step(self, dash + 1, &when->until);
        *dash = '-';
    }
    return found;
}

static hop_status add_nodes(reader *self, const char *text, outage when)
{
    hop_node_set nodes;
    HOP_TRY(topology_parse_set(self->scope, self->topology, "--fail-nodes", text, SET_OF_FAULTS,
                               hop_stream_for(self->seed, "failed nodes"), &nodes));
    when.other = HOP_NO_NODE;
    for (hop_id i = 0; i < nodes.count; i++) {
        when.one = node_set_member(&nodes, i);
        HOP_TRY(hop_vector_append(self->scope, &self->items, &when, sizeof when));
    }
    return HOP_OK;
}

static hop_status add_links(reader *self, const char *text, outage when)
{
    hop_vector links = {0};
    HOP_TRY(topology_parse_links(self->scope, self->topology, text, self->seed, &links));
    for (size_t i = 0; i < links.count; i++) {
        const failed_link link = ((const failed_link *)links.items)[i];
        HOP_TRY(hop_vector_append(self->scope, &self->items,
                                  &(outage){link.low, link.high, when.from, when.until},
                                  sizeof when));
    }
    return HOP_OK;
}

static hop_status read_option(reader *self, const hop_options *options, const char *name,
                              hop_status (*add)(reader *, const char *, outage))
{
    hop_scope *const scope = self->scope;
    const char *const timed =
        fault_lists_of(scope, self->topology, hop_option_text(options, name)).timed;
    for (char *rest = timed ? hop_format(scope, "%s", timed) : NULL; rest;) {
        char *const item = next_list_item(&rest), *const at = strrchr(item, '@');
        outage when = {0};
        if (!read_times(self, at + 1, &when))
            return hop_fail(scope, HOP_BAD_INPUT,
                            "--%s: in '%s', the @ is not followed by the time of a failure, as in "
                            "@10 or @2us, or by that and the time of its repair, as in @100-200",
                            name, item);
        if (when.until <= when.from)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "--%s: in '%s', the repair does not come after the failure", name,
                            item);
        *at = '\0';
        self->seed++; /* so that each random item draws anew */
        HOP_TRY(add(self, item, when));
        HOP_TRY(hop_vector_append(scope, &self->changes, &when.from, sizeof when.from));
        HOP_TRY(hop_vector_append(scope, &self->changes, &when.until, sizeof when.until));
    }
    return scope->status;
}

static int compare_outages(const void *left, const void *right)
{
    const outage *const a = left, *const b = right;
    return a->one != b->one       ? hop_compare_words(&a->one, &b->one)
           : a->other != b->other ? hop_compare_words(&a->other, &b->other)
           : a->from != b->from   ? hop_compare_words(&a->from, &b->from)
                                  : hop_compare_words(&a->until, &b->until);
}

hop_status outages_read(hop_scope *scope, const hop_options *options, const hop_topology *topology,
                        link_timing *timing, outages *self)
{
    reader in = {scope, topology, timing,
                 .seed = hop_hash(0, hop_option_count(options, "topology-seed"))};
    HOP_TRY(read_option(&in, options, "fail-nodes", add_nodes));
    HOP_TRY(read_option(&in, options, "fail-links", add_links));
    if (in.items.count == 0)
        return HOP_OK;
    qsort(in.items.items, in.items.count, sizeof(outage), compare_outages);
    qsort(in.changes.items, in.changes.count, sizeof(hop_time), hop_compare_words);
    *self = (outages){in.items.items, in.items.count, in.changes.items, in.changes.count};
    return HOP_OK;
}

/* The part's first outage that is not over at that time, or one that never begins. */
static outage next_of_part(const outages *self, hop_id one, hop_id other, hop_time time)
{
    const outage first = {hop_min(one, other), hop_max(one, other), 0, 0};
    size_t at = 0;
    for (size_t end = self->count; at < end;) {
        const size_t middle = at + (end - at) / 2;
        if (compare_outages(&self->items[middle], &first) < 0)
            at = middle + 1;
        else
            end = middle;
    }
    for (const outage *each = self->items + at;
         each < self->items + self->count && each->one == first.one && each->other == first.other;
         each++)
        if (each->until > time)
            return *each;
    return (outage){.from = HOP_UNKNOWN};
}

static outage next_outage(const outages *self, hop_id one, hop_id other, hop_time time)
{
    if (self->count == 0)
        return (outage){.from = HOP_UNKNOWN};
    outage first = next_of_part(self, one, other, time);
    for (size_t end = 0; other != HOP_NO_NODE && end < 2; end++) {
        const outage of_node = next_of_part(self, end ? other : one, HOP_NO_NODE, time);
        first = of_node.from < first.from ? of_node : first;
    }
    return first;
}

hop_time outages_next_down(const outages *self, hop_id one, hop_id other, hop_time time)
{
    return hop_max(next_outage(self, one, other, time).from, time);
}

hop_time outages_next_up(const outages *self, hop_id one, hop_id other, hop_time time)
{
    while (time != HOP_UNKNOWN && outages_is_down(self, one, other, time))
        time = next_outage(self, one, other, time).until;
    return time;
}

hop_time outages_next_change(const outages *self, hop_time time)
{
    const size_t past = hop_count_below(self->changes, self->change_count, time + 1);
    return past < self->change_count ? self->changes[past] : HOP_UNKNOWN;
}

static hop_status list_links(hop_scope *scope, const hop_topology *topology, const outage *part,
                             hop_vector *links)
{
    if (part->other != HOP_NO_NODE)
        return hop_vector_append(scope, links, &(failed_link){part->one, part->other},
                                 sizeof(failed_link));
    for (hop_port port = topology_ports(topology, part->one); port-- > 0;) {
        const failed_link link =
            link_between(part->one, topology_neighbor(topology, part->one, port));
        if (link.high != HOP_NO_NODE)
            HOP_TRY(hop_vector_append(scope, links, &link, sizeof link));
    }
    return HOP_OK;
}

hop_status outages_leave(hop_scope *scope, const outages *self, const hop_topology *topology,
                         hop_time time, const hop_topology **left)
{
    hop_vector links = {0};
    for (const outage *each = self->items; each < self->items + self->count; each++)
        if (each->from <= time && time < each->until)
            HOP_TRY(list_links(scope, topology, each, &links));
    *left = topology;
    return links.count > 0 ? topology_without_links(scope, topology, links, left) : HOP_OK;
}
