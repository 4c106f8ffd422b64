#include "algorithms/routing/sources.h"

#include <math.h>

hop_status sources_plan(hop_run *run, endpoints ends, sources *self)
{
    *self = (sources){run, hop_topology_nodes(hop_run_topology(run)),
                      .input = hop_option_text(hop_run_options(run), "input"),
                      .gaps = hop_run_stream(run, "injection"),
                      .destinations = hop_run_stream(run, "pattern")};
    hop_run_expect_memory(run, (double)self->nodes * sizeof(sender), 0);
    if (!self->input)
        return demand_from_options(run, ends, &self->wanted);
    const double pairs = hop_table_likely_rows(self->input);
    hop_run_expect_memory(run, (3 * pairs + (double)self->nodes) * sizeof(hop_word), 0);
    return hop_run_refuse_option(run, PATTERN_OPTION_NAMES, "with --input");
}

hop_status sources_setup(sources *self, const endpoints *ends, uint64_t bytes)
{
    hop_run *const run = self->run;
    if (self->input)
        HOP_TRY(rates_read(run, ends, self->input, &self->given));
    self->senders = hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof(sender));
    return self->senders ? link_times_survey(run, bytes, &self->links) : HOP_NO_RESOURCE;
}

/* What the busiest source sends at a load. */
static double peak_load(const sources *self, double load)
{
    return self->input ? load / self->given.mean * self->given.most : load;
}

double sources_most_load(const sources *self)
{
    return MOST_LOAD / peak_load(self, 1);
}

hop_status sources_start(sources *self, double load, hop_time steps)
{
    self->first_word += self->slots * self->nodes;
    self->load = load;
    self->start = hop_run_now(self->run);
    self->slots_per_step = (uint64_t)ceil(peak_load(self, load));
    const double slots = (double)steps * (double)self->slots_per_step;
    if (slots > 0x1p53 || (double)self->first_word + slots * (double)self->nodes >= 0x1p64)
        return hop_fail(hop_run_scope(self->run), HOP_NO_RESOURCE,
                        "too many steps for so many nodes");
    self->slots = steps * self->slots_per_step;
    for (size_t index = 0; index < hop_run_local_nodes(self->run); index++)
        self->senders[index] = sources_sender(self, index);
    return HOP_OK;
}

sender sources_sender(const sources *self, size_t index)
{
    const hop_id node = hop_run_local_node(self->run, index);
    const double load = self->input
                            ? self->load / self->given.mean * rates_of_source(&self->given, index)
                            : self->load;
    const hop_id source = self->input ? node : demand_source(&self->wanted, node);
    if (source == HOP_NO_NODE || load == 0)
        return (sender){HOP_NO_NODE, .slot = self->slots};
    const double slots_per_packet =
        (double)self->slots_per_step * (double)link_times_at(&self->links, node);
    return (sender){source, log1p(-load / slots_per_packet), .next = {.from = node}};
}

static hop_id destination(const sources *self, size_t index, const sender *node)
{
    if (self->input)
        return rates_destination(
            &self->given, index,
            hop_random_fraction(self->destinations, node->source, node->serial));
    return demand_destination(&self->wanted, node->source,
                              self->wanted.pattern->permutes ? 0 : node->serial);
}

/* The gaps are geometric, so silence costs nothing. */
bool sources_draw(const sources *self, size_t index, sender *node)
{
    if (node->slot == self->slots)
        return false;
    const double chance = hop_random_fraction(self->gaps, node->source, node->serial);
    const double gap = floor(log1p(-chance) / node->log_of_silence);
    if (!(gap < (double)(self->slots - node->slot)))
        return false;
    node->slot += (uint64_t)gap;
    node->next.to = destination(self, index, node);
    node->next.word = self->first_word + node->slot++ * self->nodes + node->next.from;
    node->serial++;
    return true;
}
