#include "graph/delay_tables.h"

#include <string.h>

typedef struct visit {
    hop_time time;
    uint32_t node;
} visit;

struct delay_tables {
    hop_scope *scope;
    const hop_adjacency *graph;
    const hop_time *delays; /* the same in both directions */
    hop_time **rows;        /* for each destination, NULL or every node's time to it */
    visit *heap;            /* from 1, the earliest first; a link adds at most one */
    size_t waiting;
    uint32_t filled; /* rows */
};

double delay_tables_bytes(const hop_adjacency *graph, double destinations)
{
    return graph->nodes * (destinations * sizeof(hop_time) + sizeof(hop_time *)) +
           (double)graph->links * (sizeof(hop_time) + sizeof(visit));
}

delay_tables *delay_tables_open(hop_scope *scope, const backbone *network)
{
    const hop_adjacency *const graph = &network->graph;
    delay_tables *const self = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (delay_tables){scope, graph, network->delays,
                           .rows = hop_alloc(scope, graph->nodes, sizeof *self->rows),
                           .heap = hop_alloc(scope, graph->links + 2, sizeof *self->heap)};
    return scope->status == HOP_OK ? self : NULL;
}

void delay_tables_close(delay_tables *self)
{
    if (!self)
        return;
    for (uint32_t node = 0; node < self->graph->nodes; node++)
        hop_free(self->scope, self->rows[node]);
    HOP_FREE_ALL(self->scope, self->rows, self->heap, self);
}

static void push(delay_tables *self, visit added)
{
    size_t hole = ++self->waiting;
    for (; hole > 1 && self->heap[hole / 2].time > added.time; hole /= 2)
        self->heap[hole] = self->heap[hole / 2];
    self->heap[hole] = added;
}

static visit pop(delay_tables *self)
{
    visit *const heap = self->heap;
    const visit earliest = heap[1], last = heap[self->waiting--];
    size_t hole = 1;
    for (size_t child = 2; child <= self->waiting; hole = child, child *= 2) {
        child += heap[child + 1].time < heap[child].time; /* at worst that is `last` */
        if (heap[child].time >= last.time)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    return earliest;
}

static hop_time *find_times(delay_tables *self, uint32_t to)
{
    const hop_adjacency *const graph = self->graph;
    hop_time *const times = hop_alloc(self->scope, graph->nodes, sizeof *times);
    if (!times)
        return NULL;
    hop_progress(self->scope, "routing tables", self->filled++, 0);
    memset(times, UINT8_MAX, graph->nodes * sizeof *times);
    for (push(self, (visit){times[to] = 0, to}); self->waiting > 0;) {
        const visit at = pop(self);
        if (at.time > times[at.node])
            continue;
        for (uint32_t link = graph->first[at.node]; link < graph->first[at.node + 1]; link++) {
            const uint32_t before = graph->neighbors[link];
            const hop_time time = at.time + self->delays[link];
            if (time < times[before])
                push(self, (visit){times[before] = time, before});
        }
    }
    return times;
}

hop_port delay_tables_ports(delay_tables *self, uint32_t at, uint32_t to, hop_port *ports)
{
    if (!self->rows[to] && !(self->rows[to] = find_times(self, to)))
        return 0;
    const hop_adjacency *const graph = self->graph;
    const hop_time *const times = self->rows[to];
    hop_port count = 0;
    for (uint32_t link = graph->first[at], end = graph->first[at + 1]; link < end; link++) {
        ports[count] = graph->ports[link];
        count += self->delays[link] + times[graph->neighbors[link]] == times[at];
    }
    return count;
}
