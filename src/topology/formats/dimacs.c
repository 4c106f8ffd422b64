/* DIMACS: comments "c ...", a line "p PROBLEM NODES EDGES", and then "e FROM TO" or "a FROM TO
 * WEIGHT" for each edge, with nodes from 1. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/formats/words.h"

typedef struct dimacs_reader {
    word_reader in;
    uint64_t nodes, edges, problem_line;
    uint64_t listed; /* edges so far */
} dimacs_reader;

static hop_status read_problem(dimacs_reader *dimacs)
{
    word_reader *const in = &dimacs->in;
    HOP_TRY(words_next_line(in, "c", true));
    if (strcmp(words_take(in), "p") != 0 || !*words_take(in))
        return draft_fail(in->draft, "a DIMACS file begins with a line such as 'p edge 4 6'");
    HOP_TRY(words_number(in, "the number of nodes", 0, UINT64_MAX, &dimacs->nodes));
    HOP_TRY(words_number(in, "the number of edges", 0, UINT64_MAX, &dimacs->edges));
    HOP_TRY(words_end(in, "the number of edges"));
    dimacs->problem_line = in->draft->line;
    HOP_TRY(draft_require_fit(in->draft, dimacs->nodes, dimacs->edges));
    return draft_number_nodes(in->draft, 1, (uint32_t)dimacs->nodes);
}

static hop_status read_line(dimacs_reader *dimacs)
{
    word_reader *const in = &dimacs->in;
    const char *const kind = words_take(in);
    if (!is_one_of(kind, "e a n v d x"))
        return draft_fail(in->draft, "'%s' stands where 'e' or 'a' should", excerpt_of(kind).text);
    if (!word_is_among(kind, 1, "e a"))
        return draft_note_unused(in->draft, "the lines about nodes");
    uint64_t from = 0, to = 0;
    HOP_TRY(words_number(in, "an edge's first node", 1, dimacs->nodes, &from));
    HOP_TRY(words_number(in, "an edge's second node", 1, dimacs->nodes, &to));
    dimacs->listed++;
    return draft_weighted_edge_add(in->draft, (uint32_t)from - 1, (uint32_t)to - 1, words_take(in));
}

static hop_status read_dimacs(graph_draft *draft)
{
    dimacs_reader dimacs = {.in = words_begin(draft)};
    HOP_TRY(read_problem(&dimacs));
    draft->direction = AT_EITHER_END;
    while (words_next_line(&dimacs.in, "c", true) == HOP_OK && dimacs.in.rest)
        HOP_TRY(read_line(&dimacs));
    HOP_TRY(draft->scope->status);
    draft->line = dimacs.problem_line;
    /* Files of the colouring challenge count an edge twice, or list it twice. */
    if (dimacs.listed != dimacs.edges && 2 * dimacs.listed != dimacs.edges &&
        dimacs.listed != 2 * dimacs.edges)
        return draft_fail(draft, "this line says %" PRIu64 " edges, but the file has %" PRIu64,
                          dimacs.edges, dimacs.listed);
    if (dimacs.listed != dimacs.edges)
        hop_warn(draft->scope, "%s: has %" PRIu64 " edges, where its p line says %" PRIu64,
                 draft->path, dimacs.listed, dimacs.edges);
    return HOP_OK;
}

static bool has_problem_line(const char *text)
{
    while (*text == '\n' || (*text == 'c' && strchr(text, '\n')))
        text = strchr(text, '\n') + 1;
    int end = 0;
    (void)sscanf(text, "p%*[ \t]%*[a-zA-Z]%*[ \t]%*[0-9]%*[ \t]%*[0-9]%n", &end);
    return end > 0 && strchr("\n", text[end + (int)strspn(text + end, " \t")]);
}

static hop_status write_dimacs(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    fprintf(out, "p edge %" PRIu64 " %" PRIu64 "\n", topology->nodes, topology->edges);
    for (edge_walk edge = {.topology = topology}; graph_writes_edge(&edge);)
        fprintf(out, "e %" PRIu64 " %" PRIu64 "\n", edge.from + 1, edge.to + 1);
    return scope->status;
}

HOP_BUILTIN const graph_format dimacs_format = {
    .name = "dimacs",
    .extensions = ".dimacs .col .clq .gr",
    .summary = "DIMACS: 'p edge N M', then 'e FROM TO' with nodes from 1",
    .bare = true,
    .recognises = has_problem_line,
    .read = read_dimacs,
    .write = write_dimacs,
};
