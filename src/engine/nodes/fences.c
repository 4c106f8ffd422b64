/* Catches a callback that goes beyond its state or its packet. */
#include <sys/mman.h>
#include <unistd.h>

#include "engine/nodes/inspect.h"

enum { MARGIN = 256 };

typedef struct fences {
    inspector between;
    char *pages; /* room for the longest payload, and then a page that nothing may touch */
    size_t room, page;
} fences;

/* The state stays where it is, since the program may hold pointers into it. So the states that
 * follow are set aside during the call, and the last node's goes unchecked. */
static void call_within_state(executor *self, const callback *call)
{
    const size_t size = self->program.state_size, index = self->node.index;
    const size_t margin = hop_min((self->net->placement.local_count - 1 - index) * size, MARGIN);
    unsigned char *const beyond = state_of(self, index + 1), others[MARGIN];
    memcpy(others, beyond, margin);
    memset(beyond, POISON, margin);
    inspector_call(self, &self->inspector->program, call);
    size_t intact = 0;
    while (intact < margin && beyond[intact] == POISON)
        intact++;
    memcpy(beyond, others, margin);
    if (intact < margin)
        hop_node_fail(&self->node, "its `%s` callback writes to byte %zu of a state of %zu bytes",
                      callback_name(call->kind), size + intact, size);
}

static void call_within_fences(executor *self, const callback *call)
{
    const fences *const around = (const fences *)self->inspector;
    callback fenced = *call;
    if (call->kind == CALLS_RECEIVE) {
        const size_t bytes = call->packet.count * sizeof(hop_word);
        fenced.packet.words =
            memcpy(around->pages + around->room - bytes, call->packet.words, bytes);
    }
    call_within_state(self, &fenced);
}

static void unmap(void *resource)
{
    const fences *const around = resource;
    munmap(around->pages, around->room + around->page);
}

hop_status fences_attach(executor *self)
{
    hop_scope *const scope = self->net->scope;
    fences *const around = hop_alloc(scope, 1, sizeof *around);
    if (!around)
        return HOP_NO_RESOURCE;
    around->between.inspect = call_within_fences;
    around->page = (size_t)getpagesize();
    around->room =
        hop_ceil_div(self->program.max_words * sizeof(hop_word), around->page) * around->page;
    around->pages = mmap(NULL, around->room + around->page, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (around->pages == MAP_FAILED)
        return hop_fail(scope, HOP_NO_RESOURCE, "out of memory for --check-callbacks strict");
    HOP_TRY(scope_defer(scope, unmap, around));
    mprotect(around->pages + around->room, around->page, PROT_NONE);
    self->net->turn.fence = around->pages + around->room;
    inspector_attach(self, &around->between);
    return HOP_OK;
}
