/* Plans an allgather by trial runs, in which each link brings a value that its sender has and its
 * receiver lacks. In the first run that is the oldest. If this misses the lower bound, further runs
 * prefer what the receiver's other neighbours lack: they can use it, and can bring the rest. */
#include <hopstep/bits.h>

#include "algorithms/collectives/schedules/link_schedules.h"

enum { MOST_WORK = 1 << 30, RETRY_WORK = 1 << 27, MOST_ATTEMPTS = 64 }; /* in bits tested */
enum { CAREFUL_MOST_DEGREE = 12, GOOD_ENOUGH = 32 }; /* one step in so many above the bound */

/* The tables have a row for each node. */
typedef struct allgather_trial {
    const hop_adjacency *graph;
    uint32_t attempt, step;
    uint32_t *arrivals;       /* the node's values, oldest first */
    uint16_t *senders;        /* for each of those, from which of its neighbours */
    uint8_t *has;             /* a bit for each value */
    uint32_t *count, *usable; /* of its arrivals: now, and before this step */
    uint32_t *examined;       /* for each link, the far end's arrivals that are no use */
    uint64_t work;
} allgather_trial;

static bool has(allgather_trial *self, uint32_t node, uint32_t value)
{
    const size_t bit = (size_t)node * self->graph->nodes + value;
    self->work++;
    return self->has[bit / 8] >> bit % 8 & 1;
}

static void give(allgather_trial *self, uint32_t node, uint32_t value, uint32_t sender)
{
    const size_t row = (size_t)node * self->graph->nodes, bit = row + value;
    self->has[bit / 8] |= (uint8_t)(1U << bit % 8);
    self->arrivals[row + self->count[node]] = value;
    self->senders[row + self->count[node]++] = (uint16_t)sender;
}

/* What a link could bring: the far end's arrivals from the first that the node lacks. */
static const uint32_t *offers(allgather_trial *self, uint32_t node, uint32_t link, uint32_t *count)
{
    const uint32_t sender = self->graph->neighbors[link];
    const uint32_t *const offered = self->arrivals + (size_t)sender * self->graph->nodes;
    uint32_t next = self->examined[link];
    while (next < self->usable[sender] && has(self, node, offered[next]))
        next++;
    self->examined[link] = next;
    self->work++;
    *count = self->usable[sender] - next;
    return offered + next;
}

static void fetch_oldest(allgather_trial *self, uint32_t node)
{
    const uint32_t first = self->graph->first[node],
                   degree = hop_adjacency_degree(self->graph, node);
    for (uint32_t i = 0, count = 0; i < degree; i++) {
        const uint32_t *const offered = offers(self, node, first + i, &count);
        if (count > 0)
            give(self, node, *offered, i);
    }
}

typedef struct choice {
    uint32_t value;
    uint32_t among; /* 0 if there is none */
} choice;

/* Of a link's oldest and newest offers, the one that the fewest of the node's neighbours have. */
static choice choose_rarest(allgather_trial *self, uint32_t node, uint32_t link)
{
    const hop_adjacency *const graph = self->graph;
    uint32_t count = 0, fewest = UINT32_MAX;
    const uint32_t *const offered = offers(self, node, link, &count);
    const uint32_t window = 2U << self->attempt % 3;
    choice best = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (i == window && count > 2 * window)
            i = count - window;
        if (has(self, node, offered[i]))
            continue;
        uint32_t holders = 0;
        for (uint32_t other = graph->first[node]; other < graph->first[node + 1]; other++)
            holders += has(self, graph->neighbors[other], offered[i]);
        if (holders < fewest) {
            best.value = offered[i];
            fewest = holders;
        }
        best.among++;
    }
    return best;
}

/* The link with the least choice goes first; the attempt decides ties. */
static void fetch_rarest(allgather_trial *self, uint32_t node)
{
    const uint32_t first = self->graph->first[node],
                   degree = hop_adjacency_degree(self->graph, node);
    const uint64_t turn = self->attempt > 1
                              ? hop_hash(self->attempt, self->step * self->graph->nodes + node) >> 1
                              : 0;
    for (uint64_t fetched = 0;;) {
        choice next = {.among = UINT32_MAX};
        uint32_t sender = degree;
        for (uint32_t i = 0; i < degree; i++) {
            const uint32_t at = (uint32_t)((turn + i) % degree);
            const choice its =
                fetched >> at & 1 ? (choice){0} : choose_rarest(self, node, first + at);
            if (its.among > 0 && its.among < next.among) {
                next = its;
                sender = at;
            }
        }
        if (sender == degree)
            return;
        give(self, node, next.value, sender);
        fetched |= hop_power_of_2(sender);
    }
}

/* Returns whether a node still lacks a value. */
static bool take_step(allgather_trial *self)
{
    const hop_adjacency *const graph = self->graph;
    bool lacking = false;
    memcpy(self->usable, self->count, graph->nodes * sizeof *self->count);
    for (uint32_t node = 0; node < graph->nodes; node++) {
        if (self->count[node] == graph->nodes)
            continue;
        if (self->attempt > 0 && hop_adjacency_degree(graph, node) <= CAREFUL_MOST_DEGREE)
            fetch_rarest(self, node);
        else
            fetch_oldest(self, node);
        lacking |= self->count[node] < graph->nodes;
    }
    return lacking;
}

/* Returns its steps, or HOP_UNKNOWN if the work runs out. */
static hop_time attempt(hop_scope *scope, allgather_trial *self, uint32_t number)
{
    const uint32_t nodes = self->graph->nodes;
    const uint64_t limit = self->work + (number == 0 ? MOST_WORK : RETRY_WORK);
    self->attempt = number;
    memset(self->has, 0, (size_t)nodes * (nodes / 8 + 1));
    memset(self->count, 0, nodes * sizeof *self->count);
    memset(self->examined, 0, self->graph->links * sizeof *self->examined);
    for (uint32_t node = 0; node < nodes; node++)
        give(self, node, node, 0);
    for (self->step = 1; take_step(self); self->step++) {
        if (self->work > limit || hop_progress(scope, "planning", self->count[0], nodes) != HOP_OK)
            return HOP_UNKNOWN;
    }
    return self->step;
}

/* Leaves the best attempt in the tables. */
static hop_time best_attempt(hop_scope *scope, allgather_trial *self, hop_time lower_steps)
{
    hop_time best_steps = attempt(scope, self, 0);
    uint32_t best = 0;
    while (best_steps > lower_steps + lower_steps / GOOD_ENOUGH && self->work < RETRY_WORK &&
           self->attempt + 1 < MOST_ATTEMPTS) {
        const hop_time steps = attempt(scope, self, self->attempt + 1);
        if (steps < best_steps) {
            best_steps = steps;
            best = self->attempt;
        }
    }
    return best == self->attempt ? best_steps : attempt(scope, self, best);
}

/* Sorts a node's arrivals by sender, so that each link into it gets a stretch of the row. */
static void split_row(const allgather_trial *self, uint32_t node, const uint32_t *opposite,
                      link_schedule *schedules)
{
    const uint32_t nodes = self->graph->nodes, *const into = opposite + self->graph->first[node];
    uint32_t *const row = self->arrivals + (size_t)node * nodes;
    const uint16_t *const senders = self->senders + (size_t)node * nodes;
    uint32_t *const copy = self->usable, *const next = self->examined;
    memcpy(copy, row, nodes * sizeof *row);
    for (uint32_t i = 1; i < nodes; i++)
        schedules[into[senders[i]]].length++;
    for (uint32_t i = 0, first = 0; i < hop_adjacency_degree(self->graph, node); i++) {
        schedules[into[i]].list = row + first;
        next[i] = first;
        first += schedules[into[i]].length;
    }
    for (uint32_t i = 1; i < nodes; i++)
        row[next[senders[i]]++] = copy[i];
}

hop_status link_schedules_plan_greedily(collective *self, const hop_adjacency *graph,
                                        const uint32_t *opposite, link_schedule *schedules)
{
    hop_scope *const scope = self->scope;
    const uint32_t nodes = graph->nodes;
    allgather_trial trial = {.graph = graph,
                             .arrivals = hop_alloc(scope, nodes, nodes * sizeof(uint32_t)),
                             .senders = hop_alloc(scope, nodes, nodes * sizeof(uint16_t)),
                             .has = hop_alloc(scope, nodes, nodes / 8 + 1),
                             .count = hop_alloc(scope, nodes, sizeof(uint32_t)),
                             .usable = hop_alloc(scope, nodes, sizeof(uint32_t)),
                             .examined = hop_alloc(scope, graph->links, sizeof(uint32_t))};
    HOP_TRY(hop_scope_status(scope));
    self->expected_steps = best_attempt(scope, &trial, self->lower_steps);
    if (self->expected_steps == HOP_UNKNOWN) {
        hop_free(scope, trial.arrivals);
    } else {
        self->schedule = "greedy";
        for (uint32_t node = 0; node < nodes; node++)
            split_row(&trial, node, opposite, schedules);
    }
    HOP_FREE_ALL(scope, trial.senders, trial.has, trial.count, trial.usable, trial.examined);
    return hop_scope_status(scope);
}
