#include "comm/binding.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

static void release(void *resource)
{
    binding *const self = resource;
    if (self->original && self->current && !hwloc_bitmap_isequal(self->original, self->current))
        hwloc_set_cpubind(self->topology, self->original, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(self->original);
    hwloc_bitmap_free(self->current);
    if (self->topology)
        hwloc_topology_destroy(self->topology);
}

/* Leaves out caches and devices, and the x86 back end, which visits every processor. */
static bool load_topology(hwloc_topology_t *topology)
{
    if (hwloc_topology_init(topology) != 0)
        return false;
    hwloc_topology_set_all_types_filter(*topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(*topology, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_type_filter(*topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
#if HWLOC_API_VERSION >= 0x00020100
    hwloc_topology_set_components(*topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
#endif
    return hwloc_topology_load(*topology) == 0;
}

hop_status binding_open(hop_scope *scope, binding **self)
{
    binding *const own = *self = hop_alloc(scope, 1, sizeof *own);
    if (!own)
        return HOP_NO_RESOURCE;
    HOP_TRY(scope_defer(scope, release, own));
    if (!load_topology(&own->topology))
        return hop_fail(scope, HOP_NO_RESOURCE, "hwloc cannot read the machine's layout: %s",
                        strerror(errno));
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(own->topology);
    if (!(own->original = hwloc_bitmap_alloc()))
        return hop_fail(scope, HOP_NO_RESOURCE, "out of memory in hwloc");
    if (hwloc_get_cpubind(own->topology, own->original, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_copy(own->original, all);
    hwloc_bitmap_and(own->original, own->original, all);
    if (!(own->current = hwloc_bitmap_dup(own->original)))
        return hop_fail(scope, HOP_NO_RESOURCE, "out of memory in hwloc");
    return HOP_OK;
}

bool binding_is_free(const binding *self)
{
    return hwloc_bitmap_isequal(self->current, hwloc_topology_get_topology_cpuset(self->topology));
}

/* hwloc_distrib weighs a core by its hardware threads, and would give two ranks to a core with two
 * while one with a single thread stays idle. So it gets a machine with one thread on each core. */
static void distribute_cores(hwloc_topology_t topology, int depth, hwloc_cpuset_t *shares,
                             unsigned count)
{
    hwloc_cpuset_t firsts = hwloc_bitmap_alloc();
    hwloc_obj_t core = NULL;
    while (firsts && (core = hwloc_get_next_obj_by_depth(topology, depth, core)))
        hwloc_bitmap_set(firsts, (unsigned)hwloc_bitmap_first(core->cpuset));
    hwloc_topology_t thinned;
    if (firsts && hwloc_topology_dup(&thinned, topology) == 0) {
        if (hwloc_topology_restrict(thinned, firsts, 0) == 0) {
            hwloc_obj_t root = hwloc_get_root_obj(thinned);
            hwloc_distrib(thinned, &root, 1, shares, count, INT_MAX, 0);
        }
        hwloc_topology_destroy(thinned);
    }
    hwloc_bitmap_free(firsts);
    while ((core = hwloc_get_next_obj_by_depth(topology, depth, core)))
        for (unsigned i = 0; i < count; i++)
            if (shares[i] && hwloc_bitmap_intersects(shares[i], core->cpuset))
                hwloc_bitmap_or(shares[i], shares[i], core->cpuset);
}

bool binding_take_share(hop_scope *scope, binding *self, unsigned index, unsigned count)
{
    if ((int)count > hwloc_bitmap_weight(self->current))
        return false;
    hwloc_cpuset_t *const shares = hop_alloc(scope, count, sizeof *shares);
    if (!shares)
        return false;
    /* Ranks share a core's hardware threads only when they outnumber the cores. */
    hwloc_obj_t root = hwloc_get_root_obj(self->topology);
    const int cores = hwloc_get_type_or_below_depth(self->topology, HWLOC_OBJ_CORE);
    if (count <= hwloc_get_nbobjs_by_depth(self->topology, cores))
        distribute_cores(self->topology, cores, shares, count);
    else
        hwloc_distrib(self->topology, &root, 1, shares, count, INT_MAX, 0);
    const bool bound = shares[index] &&
                       hwloc_set_cpubind(self->topology, shares[index], HWLOC_CPUBIND_THREAD) == 0;
    if (bound)
        hwloc_bitmap_copy(self->current, shares[index]);
    for (unsigned i = 0; i < count; i++)
        hwloc_bitmap_free(shares[i]);
    hop_free(scope, shares);
    return bound;
}

int binding_package(const binding *self)
{
    hwloc_obj_t object = hwloc_get_obj_covering_cpuset(self->topology, self->current);
    while (object && object->type != HWLOC_OBJ_PACKAGE)
        object = object->parent;
    return object ? (int)object->logical_index : -1;
}
