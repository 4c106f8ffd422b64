#include "topology/spec.h"

#include <string.h>
#include <unistd.h>

#include <hopstep/bits.h>

#include "io/file_options.h"
#include "topology/families/sizes.h"
#include "topology/faults.h"
#include "topology/file_graph.h"
#include "topology/names.h"
#include "topology/outages.h"
#include "topology/terminals.h"
#include "topology/verify.h"

enum { USUAL_SEED = 1, DEEPEST_NESTING = 8 };

const hop_option topology_options[] = {
    {.name = "terminals",
     .kind = HOP_COUNT,
     .value = "P",
     .least = 1,
     .most = MOST_TERMINALS_EACH,
     .help = "make each node a switch with P terminals; tapers fattree and dragonfly"},
    {.name = "among",
     .kind = HOP_CHOICE,
     .value = "terminals|all",
     .fallback = "terminals",
     .help = "the nodes that take part, in a network with switches"},
    {.name = "fail-nodes",
     .kind = HOP_TEXT,
     .value = "SET",
     .help = "remove these nodes: 0,1,11-13, random:K or random:10%; 5@10 fails in step 10"},
    {.name = "fail-links",
     .kind = HOP_TEXT,
     .value = "LINKS",
     .help = "remove these edges: 3:7,4:5, random:K or random:10%; 3:7@100-200 for a time"},
    {.name = "topology-seed",
     .kind = HOP_COUNT,
     .value = "N",
     .fallback = "1",
     .most = UINT64_MAX,
     .help = "the seed of random graphs and random faults"},
    {.name = "labels",
     .kind = HOP_CHOICE,
     .value = "ids|native",
     .fallback = "ids",
     .help = "show a family's nodes as numbers, or as the textbooks write them"},
    {.name = "graph-format",
     .kind = HOP_TEXT,
     .value = "FORMAT",
     .help = "the graph file's format, where its extension does not tell (see `hopstep list`)"},
    {.name = "link-class",
     .kind = HOP_TEXT,
     .value = "NAME",
     .help = "the graph file's column or attribute that calls each edge intra or inter"},
    {.name = "link-delay",
     .kind = HOP_TEXT,
     .value = "NAME[:UNIT]",
     .help = "its column or attribute for the links' delays, or none (default: delay or latency)"},
    {.name = "link-bandwidth",
     .kind = HOP_TEXT,
     .value = "NAME[:UNIT]",
     .help = "the same for their bandwidths, as in speed:Gb/s (default: bandwidth)"},
    FILE_OPTIONS,
    {0},
};

/* One command's loading: it notes which options found a use. */
typedef struct loading {
    const topology_loader *loader;
    unsigned depth;
    graph_text read;
    bool used_the_seed;
    hop_port terminals_each; /* of --terminals, until the topology or its family has taken them */
} loading;

const char *loader_option(const topology_loader *loader, const char *name)
{
    return loader->options ? hop_option_text(loader->options, name) : NULL;
}

static bool has_chosen(const loading *self, const char *name, const char *choice)
{
    return self->loader->options && option_is(self->loader->options, name, choice);
}

static uint64_t take_seed(loading *self)
{
    self->used_the_seed = true;
    const hop_options *const options = self->loader->options;
    return options ? hop_option_count(options, "topology-seed") : USUAL_SEED;
}

uint64_t spec_seed(const hop_spec *spec)
{
    return take_seed(spec->loading);
}

hop_port spec_terminals_each(const hop_spec *spec, hop_port usual)
{
    const hop_port wanted = spec->loading->terminals_each;
    if (spec->loading->depth > 0 || wanted == 0)
        return usual;
    spec->loading->terminals_each = 0;
    return wanted;
}

hop_scope *hop_spec_scope(const hop_spec *spec)
{
    return spec->loader->scope;
}

const void *hop_spec_user(const hop_spec *spec)
{
    return spec->family->user;
}

const char *hop_spec_text(const hop_spec *spec)
{
    return spec->text;
}

static hop_status load_member(loading *self, const hop_family *family, const char *text,
                              hop_topology **topology)
{
    hop_scope *const scope = self->loader->scope;
    const char *const colon = strchr(text, ':');
    if (!colon || !colon[1])
        return hop_fail(scope, HOP_BAD_INPUT, "the topology %s needs a size: %s:%s%s%s",
                        family->name, family->name, family->parameters ? family->parameters : "N",
                        family->example ? ", as in " : "", family->example ? family->example : "");
    const hop_spec spec = {self->loader, family, colon + 1, self};
    hop_shape shape = {.edges = HOP_UNKNOWN};
    const hop_status status = family->create(&spec, &shape);
    if (status != HOP_OK) /* the message counts only if the family gave none */
        return hop_fail(scope, status, "%s could not be created", text);
    const bool built_in =
        catalog_find(NULL, HOP_FAMILY_KIND, &(suggestion){.typed = family->name}) == family;
    /* A built-in family knows its edges unless they are past counting. */
    if (shape.nodes > MOST_NODES || (built_in && shape.edges == HOP_UNKNOWN))
        return hop_fail(scope, HOP_BAD_INPUT, "%s is too large: " TOPOLOGY_LIMITS, text);
    HOP_TRY(topology_create(scope, family, &shape, text, topology));
    return built_in ? HOP_OK : topology_verify(scope, *topology);
}

/* The text alone decides between a family and a file, since not every rank can see the file. If it
 * names neither, the other ranks get that failure from the one that reads. */
static hop_status load(loading *self, const char *text, hop_topology **topology)
{
    hop_scope *const scope = self->loader->scope;
    suggestion name = {.typed = hop_format(scope, "%.*s", (int)strcspn(text, ":"), text)};
    if (!name.typed)
        return HOP_NO_RESOURCE;
    const hop_family *const family = catalog_find(self->loader->catalog, HOP_FAMILY_KIND, &name);
    if (family)
        return load_member(self, family, text, topology);
    if (strpbrk(name.hint[0] ? name.typed : text, "./") ||
        loader_option(self->loader, "graph-format") || self->loader->reads_elsewhere ||
        access(text, F_OK) == 0) {
        self->read = file_graph_is_table(self->loader, text)
                         ? GRAPH_TABLE
                         : (graph_text)hop_max(self->read, GRAPH_TEXT);
        return file_graph_load(self->loader, text, topology);
    }
    return hop_fail(scope, HOP_BAD_INPUT,
                    "unknown topology '%.200s'%s; give FAMILY:SIZE from `hopstep list`, or a graph "
                    "file",
                    text, name.hint);
}

hop_status spec_load_factor(const hop_spec *spec, const char *text, const hop_topology **factor)
{
    if (++spec->loading->depth > DEEPEST_NESTING)
        return spec_refuse(spec, "at most %d topologies may be nested", DEEPEST_NESTING);
    hop_topology *loaded = NULL;
    HOP_TRY(load(spec->loading, text, &loaded));
    spec->loading->depth--;
    *factor = loaded;
    return HOP_OK;
}

static hop_status load_labelled(loading *self, const char *text, bool is_host,
                                const hop_topology **topology)
{
    const hop_options *const options = self->loader->options;
    hop_topology *loaded = NULL;
    self->terminals_each =
        is_host && options ? (hop_port)option_count_or(options, "terminals", 0) : 0;
    HOP_TRY(load(self, text, &loaded));
    if (self->terminals_each > 0)
        HOP_TRY(
            topology_with_terminals(self->loader->scope, loaded, self->terminals_each, &loaded));
    loaded->among_all = has_chosen(self, "among", "all");
    *topology = loaded;
    return has_chosen(self, "labels", "native") ? topology_use_labels(self->loader->scope, loaded)
                                                : HOP_OK;
}

static hop_status apply_faults(loading *self, const hop_topology **topology)
{
    const topology_loader *const loader = self->loader;
    hop_scope *const scope = loader->scope;
    const fault_lists nodes = fault_lists_of(scope, *topology, loader_option(loader, "fail-nodes"));
    const fault_lists links = fault_lists_of(scope, *topology, loader_option(loader, "fail-links"));
    if ((nodes.timed || links.timed) && !loader->is_for_run)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--fail-%s %s: a timed failure applies only to a run of an algorithm",
                        nodes.timed ? "nodes" : "links", nodes.timed ? nodes.timed : links.timed);
    const uint64_t seed = nodes.has_random || links.has_random ? take_seed(self) : 0;
    if (!nodes.untimed && !links.untimed)
        return scope->status;
    hop_topology *faulty = NULL;
    HOP_TRY(topology_with_faults(scope, *topology, nodes.untimed, links.untimed, seed, &faulty));
    if (faulty->edges < (*topology)->edges || faulty->nodes < (*topology)->nodes)
        *topology = faulty;
    return HOP_OK;
}

static hop_status refuse_unused_options(const loading *self)
{
    const hop_options *const options = self->loader->options;
    if (options && !self->used_the_seed)
        HOP_TRY(
            options_refuse(options, "topology-seed", "without a random graph or random faults"));
    if (options && self->read == NO_GRAPH_FILE)
        HOP_TRY(options_refuse(options, "graph-format link-class link-delay link-bandwidth",
                               "unless the topology is a graph file"));
    return HOP_OK;
}

hop_status topology_load_pair(const topology_loader *loader, const char *spec,
                              const hop_topology **topology, const char *other_spec,
                              const hop_topology **other)
{
    loading self = {.loader = loader};
    HOP_TRY(load_labelled(&self, spec, !other_spec || loader->second_is_guest, topology));
    HOP_TRY(apply_faults(&self, topology));
    if (other_spec)
        HOP_TRY(load_labelled(&self, other_spec, !loader->second_is_guest, other));
    if (loader->options)
        HOP_TRY(file_options_check(loader->options, (const char *[]){spec, other_spec}, self.read));
    return refuse_unused_options(&self);
}

hop_status topology_load(const topology_loader *loader, const char *spec,
                         const hop_topology **topology)
{
    return topology_load_pair(loader, spec, topology, NULL, NULL);
}

void topology_record(const hop_topology *topology, const record *out)
{
    record_text(out, "topology.spec", topology->spec);
    record_count(out, "topology.nodes", topology->nodes);
    record_count(out, "topology.terminals", topology_terminal_count(topology));
    record_count(out, "topology.edges", topology->edges);
    const hop_topology *const intact = topology_intact(topology);
    record_count(out, "topology.lost_nodes", intact->nodes - topology->nodes);
    record_count(out, "topology.lost_edges", intact->edges - topology->edges);
}
