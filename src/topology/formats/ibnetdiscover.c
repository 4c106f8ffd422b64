/* An InfiniBand fabric, as ibnetdiscover prints it and ibsim reads it: a record for each switch,
 * adapter and router, with a line for each port that has a cable.
 *
 *     Switch 8 "S-01"           # "leaf" base port 0 lid 1 lmc 0
 *     [3] "H-02"[1](03)         # "n1 mlx5_0" lid 2 4xEDR
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/formats/words.h"

/* The part of a switch that reduces for SHARP. It has an adapter's record, but runs no program. */
#define AGGREGATION_NODE "Mellanox Technologies Aggregation Node"

typedef struct fabric_reader {
    word_reader in;
    const char *id;          /* of the current record; NULL above the first */
    name_table descriptions; /* and for each, the first node that has it: */
    hop_vector described;    /* of uint32_t */
} fabric_reader;

static bool starts_record(const char *line)
{
    int end = 0;
    (void)sscanf(line, "%*s %*[0-9] \"%n", &end);
    return end > 0 && word_is_among(line, strcspn(line, " \t"), "switch ca hca rt");
}

/* ibnetdiscover -p begins each line with a kind of node, a LID, a port and a GUID. */
static bool is_port_listing(const char *line)
{
    int end = 0;
    (void)sscanf(line, "%*s %*[0-9] %*[0-9] 0x%n", &end);
    return end > 0 && word_is_among(line, strcspn(line, " \t"), "sw ca rt");
}

/* "vendid=0x2c9", and the headings of --grouping. */
static bool is_remark(const char *line)
{
    return line[strcspn(line, "= \t\n")] == '=' ||
           word_is_among(line, strcspn(line, " \t\n"), "chassis non-chassis hostname:");
}

/* Cuts the next id out of the line, and moves on to what follows it. */
static hop_status take_id(word_reader *in, const char **id)
{
    char *const open = in->rest + strcspn(in->rest, "\"#");
    char *const close = *open == '"' ? strchr(open + 1, '"') : NULL;
    if (!close)
        return draft_fail(in->draft, "an id in quotes is missing; is the file cut off?");
    *close = '\0';
    *id = open + 1;
    in->rest = close + 1;
    return HOP_OK;
}

/* It may hold quotes itself. NULL if there is none. */
static const char *description_in(char *comment)
{
    char *const open = strchr(comment, '"'), *const close = strrchr(comment, '"');
    if (open == close)
        return NULL;
    *close = '\0';
    return open + 1;
}

static hop_status label_by_id(graph_draft *draft, uint32_t node)
{
    char id[LONGEST_NODE_NAME + 1];
    name_table_print(&draft->names, node, id, sizeof id);
    return draft_attribute(draft, draft_facts(draft, node), "label", id);
}

/* A node goes by its description, unless another has the same. */
static hop_status label_node(fabric_reader *fabric, const char *description)
{
    graph_draft *const draft = fabric->in.draft;
    const uint32_t node = name_table_find(&draft->names, fabric->id);
    HOP_TRY(label_by_id(draft, node));
    if (!description)
        return HOP_OK;
    uint32_t index = 0;
    HOP_TRY(name_table_add(draft->scope, &fabric->descriptions, description, &index));
    if (index < fabric->described.count)
        return label_by_id(draft, ((const uint32_t *)fabric->described.items)[index]);
    HOP_TRY(hop_vector_append(draft->scope, &fabric->described, &node, sizeof node));
    return draft_attribute(draft, draft_facts(draft, node), "label", description);
}

static hop_status read_record(fabric_reader *fabric)
{
    word_reader *const in = &fabric->in;
    const char *const kind = words_take(in), *id = NULL;
    HOP_TRY(take_id(in, &id));
    const char *const description = description_in(in->rest);
    node_facts facts = NO_FACTS;
    facts.terminal =
        ends_with(kind, "ca") && !(description && strstr(description, AGGREGATION_NODE));
    HOP_TRY(draft_declare(in->draft, id, &facts));
    if (!(fabric->id = hop_format(in->draft->scope, "%s", id)))
        return HOP_NO_RESOURCE;
    return label_node(fabric, description);
}

/* The data rate of a word such as "4xEDR", or 0. */
static unsigned long megabits_of(const char *word)
{
    static const struct {
        const char *name;
        unsigned long megabits;
    } lanes[] = {{"xSDR", 2000},    {"xDDR", 4000},   {"xQDR", 8000},
                 {"xFDR10", 10000}, {"xFDR", 13640},  {"xEDR", 25000},
                 {"xHDR", 50000},   {"xNDR", 100000}, {"xXDR", 200000}};
    enum { MOST_LANES = 12 };
    char *speed = NULL;
    const unsigned long width = strtoul(word, &speed, 10);
    for (size_t i = 0; width <= MOST_LANES && i < HOP_COUNT_OF(lanes); i++)
        if (starts_with(speed, lanes[i].name) &&
            !isalnum((unsigned char)speed[strlen(lanes[i].name)]))
            return width * lanes[i].megabits;
    return 0;
}

static hop_status read_port(fabric_reader *fabric)
{
    word_reader *const in = &fabric->in;
    const char *peer = NULL;
    if (!fabric->id)
        return draft_fail(in->draft, "a port stands above the first Switch or Ca record");
    HOP_TRY(take_id(in, &peer));
    if (in->rest[strspn(in->rest, " \t")] != '[')
        return draft_fail(in->draft, "the port of '%s' is missing", excerpt_of(peer).text);
    if (strchr(in->rest, '"')) /* the peer's description might hold anything */
        in->rest = strrchr(in->rest, '"');
    unsigned long megabits = 0;
    while (words_left(in) && megabits == 0)
        megabits = megabits_of(words_take(in));
    edge_facts facts = {0};
    char rate[32];
    snprintf(rate, sizeof rate, "%luMb/s", megabits);
    if (megabits > 0)
        HOP_TRY(draft_edge_attribute(in->draft, &facts, "bandwidth", rate));
    return draft_connect(in->draft, fabric->id, peer, &facts);
}

static hop_status read_line(fabric_reader *fabric)
{
    const char *const line = fabric->in.rest;
    if (*line == '[')
        return read_port(fabric);
    if (starts_record(line))
        return read_record(fabric);
    if (is_port_listing(line))
        return draft_fail(fabric->in.draft,
                          "this is a list of ports; run ibnetdiscover without -p or --ports");
    return is_remark(line) ? HOP_OK
                           : draft_fail(fabric->in.draft,
                                        "'%s' is neither a Switch, Ca or Rt record nor a [port]",
                                        excerpt_of(line).text);
}

static hop_status read_fabric(graph_draft *draft)
{
    fabric_reader fabric = {.in = words_begin(draft)};
    draft->direction = ARCS;
    while (words_next_line(&fabric.in, "#", true) == HOP_OK && fabric.in.rest)
        HOP_TRY(read_line(&fabric));
    HOP_TRY(draft->scope->status);
    return draft_require_declared(draft);
}

static bool has_record(const char *text)
{
    text = first_statement(text);
    while (is_remark(text))
        text = first_statement(text + strcspn(text, "\n"));
    /* A row of an edge list may begin in the same way, but ports do not follow it. */
    return (starts_record(text) && strstr(text, "\n[")) || is_port_listing(text);
}

HOP_BUILTIN const graph_format ibnetdiscover_format = {
    .name = "ibnetdiscover",
    .extensions = ".ibnetdiscover .ibnet .ibsim",
    .summary = "an InfiniBand fabric, with its adapters as terminals and its cables' rates",
    .recognises = has_record,
    .read = read_fabric,
};
