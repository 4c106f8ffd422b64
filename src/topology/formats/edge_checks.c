/* What shows, once an edge list is read, that it holds a slip or is something else. */
#include "topology/formats/edge_checks.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"

/* For each node: at which ends it stands, and whether it does so below the first row. */
enum { FIRST_END = 1, SECOND_END = 2, BELOW_FIRST_ROW = 4 };

name_kind kind_of_name(const char *name)
{
    int64_t number = 0;
    if (parse_signed(name, &number) != NUMBER_MALFORMED)
        return WHOLE_NUMBER;
    const bool numeric = !name[strspn(name, "0123456789+-eE.,;#%' \xC2\xA0")];
    return numeric && strpbrk(name, "0123456789") ? SLIP : WORD;
}

static hop_status note_new_name(edge_watch *watch, const char *name)
{
    const hop_table *const in = watch->in;
    const name_kind kind = kind_of_name(name);
    if (kind == WHOLE_NUMBER)
        return HOP_OK;
    *(kind == SLIP ? &watch->slips : &watch->words) += 1;
    if (watch->odd_line == 0) {
        watch->odd_line = in->line;
        watch->odd_name = excerpt_of(name);
    }
    const bool is_heading = strcmp(name, table_heading(in, in->columns[0])) == 0 ||
                            strcmp(name, table_heading(in, in->columns[1])) == 0;
    if (!is_heading || in->layout.names_are_literal || in->header_is_comment ||
        in->header_choice == HEADER_YES)
        return HOP_OK;
    if (strcmp(cell_at(&in->row, in->columns[0]), table_heading(in, in->columns[0])) == 0 &&
        strcmp(cell_at(&in->row, in->columns[1]), table_heading(in, in->columns[1])) == 0)
        return hop_table_fail(in, "the header comes again; delete this row");
    if (in->value_columns)
        return HOP_OK;
    return table_fail_at(in, in->header->line,
                         "this may be a header or an edge, since a node is called '%s'; give "
                         "--header yes or --header no",
                         excerpt_of(name).text);
}

hop_status edge_watch_row(edge_watch *watch, const uint32_t nodes[2])
{
    const hop_table *const in = watch->in;
    for (size_t end = 0; end < 2; end++) {
        if (nodes[end] == watch->ends.count) {
            HOP_TRY(hop_vector_append(watch->draft->scope, &watch->ends, &(uint8_t){0}, 1));
            HOP_TRY(note_new_name(watch, cell_at(&in->row, in->columns[end])));
        }
        ((uint8_t *)watch->ends.items)[nodes[end]] |=
            (uint8_t)(FIRST_END << end | (in->rows > 1 ? BELOW_FIRST_ROW : 0));
    }
    uint64_t number = 0;
    if (watch->counted_up + 1 == in->rows &&
        name_is_number(cell_at(&in->row, in->columns[0]), &number)) {
        watch->first_number = in->rows == 1 ? number : watch->first_number;
        watch->counted_up += number == watch->first_number + watch->counted_up;
    }
    if (!in->columns_are_chosen && !watch->draft->format_is_given)
        listing_add(&watch->listing, &in->row, in->margin);
    return HOP_OK;
}

static size_t count_nodes(const edge_watch *watch, uint8_t mask)
{
    size_t count = 0;
    for (size_t node = 0; node < watch->ends.count; node++)
        count += (((const uint8_t *)watch->ends.items)[node] & mask) == mask;
    return count;
}

static uint8_t ends_of(const edge_watch *watch, const char *name)
{
    const uint32_t node = name_table_find(&watch->draft->names, name);
    return node == NO_NAME ? 0 : ((const uint8_t *)watch->ends.items)[node];
}

/* Names of one series: "a" and "b", or "sw1" and "sw7". */
static bool has_kin_below(const hop_table *in, const char *name)
{
    const size_t stem = strcspn(name, "0123456789_-.");
    for (size_t i = 2; i < 2 * in->sample.count; i++) {
        const char *const other = cell_at(&row_in(&in->sample, i / 2)->cells, in->columns[i % 2]);
        if (name[1] ? name[stem] && strncmp(name, other, stem) == 0 &&
                          strcspn(other, "0123456789_-.") == stem
                    : !other[1])
            return true;
    }
    return false;
}

static bool is_lone_word(const edge_watch *watch, const char *name)
{
    return kind_of_name(name) == WORD && !(ends_of(watch, name) & BELOW_FIRST_ROW) &&
           !has_kin_below(watch->in, name);
}

/* Of the numbers that name nodes there. */
static uint64_t largest_below_first_row(const edge_watch *watch)
{
    const uint64_t *const keys = watch->draft->names.keys.items;
    uint64_t largest = 0;
    for (size_t node = 0; node < watch->ends.count; node++)
        if (((const uint8_t *)watch->ends.items)[node] & BELOW_FIRST_ROW && keys[node] <= INT64_MAX)
            largest = hop_max(largest, keys[node]);
    return largest;
}

/* Whether two cells of the first row are the numbers of nodes and edges of the rest. Each edge may
 * stand twice, and nodes without edges not at all. */
static bool are_counts(const edge_watch *watch, const char *nodes_text, const char *edges_text)
{
    const uint64_t rows = watch->in->rows - 1, named = count_nodes(watch, BELOW_FIRST_ROW);
    uint64_t nodes = 0, edges = 0;
    if (parse_unsigned(nodes_text, &nodes) != NUMBER_OK ||
        parse_unsigned(edges_text, &edges) != NUMBER_OK || rows < 2)
        return false;
    const bool lone_edges = !(ends_of(watch, edges_text) & BELOW_FIRST_ROW);
    if (edges == rows || 2 * edges == rows)
        return nodes == named || (nodes > named && nodes >= largest_below_first_row(watch) &&
                                  edges == rows && rows > 2);
    return nodes == named && lone_edges && edges > rows && rows > 3; /* and the file is cut off */
}

static hop_status check_first_row(const edge_watch *watch)
{
    const hop_table *const in = watch->in;
    if (in->rows < 2 || in->header_choice != HEADER_UNSAID ||
        (in->header && (!in->header_is_comment || in->columns_are_named)))
        return HOP_OK;
    const sample_row *const first = row_in(&in->sample, 0);
    const char *const one = cell_at(&first->cells, in->columns[0]);
    const char *const other = cell_at(&first->cells, in->columns[1]);
    const char *const third = cell_at(&first->cells, in->columns[1] + 1);
    const bool both_lone = !((ends_of(watch, one) | ends_of(watch, other)) & BELOW_FIRST_ROW);
    if ((are_counts(watch, one, other) && (!*third || kind_of_name(third) == WHOLE_NUMBER)) ||
        (word_is_among(one, strcspn(one, ":="), "nodes vertices edges links") &&
         kind_of_name(other) == WHOLE_NUMBER) ||
        (both_lone && are_counts(watch, other, one)) ||
        (strcmp(one, other) == 0 && are_counts(watch, one, third)))
        return table_fail_at(in, first->line,
                             "'%s' may be an edge, or the counts of nodes and edges; give "
                             "--skip-rows %" PRIu64 " to skip it, or --header no to keep it",
                             excerpt_of(first->text).text, first->line);
    if (is_lone_word(watch, one) && is_lone_word(watch, other))
        return table_fail_at(in, first->line,
                             "'%s' may be a header or an edge, since its names never come again; "
                             "give --header yes or --header no",
                             excerpt_of(first->text).text);
    return HOP_OK;
}

/* Whether the sample's third column looks like the other end of the second's edges. Small weights
 * are numbers of nodes too, but often that of their own row's. */
static bool third_holds_nodes(const edge_watch *watch, bool one_is_constant)
{
    const hop_table *const in = watch->in;
    const size_t third = in->columns[1] + 1;
    const char *const first = cell_at(&row_in(&in->sample, 0)->cells, third);
    size_t nodes = 0;
    bool varies = false, repeats = false, loops = false;
    for (size_t i = 0; i < in->sample.count; i++) {
        const cells *const row = &row_in(&in->sample, i)->cells;
        const uint8_t ends = ends_of(watch, cell_at(row, third));
        nodes += (ends & SECOND_END) || (ends && kind_of_name(first) == WORD);
        varies |= strcmp(cell_at(row, third), first) != 0;
        for (size_t k = 0; k < i; k++)
            repeats |=
                strcmp(cell_at(row, third), cell_at(&row_in(&in->sample, k)->cells, third)) == 0;
        loops |= watch->counted_up == in->rows &&
                 strcmp(cell_at(row, third), cell_at(row, third - 1)) == 0;
    }
    if (!*first || *first == '{' || watch->third_is_used || loops)
        return false;
    if (kind_of_name(first) == WORD)
        return nodes > 0 || (!repeats && one_is_constant && in->rows > 2);
    const bool tagged = one_is_constant && watch->words == 1 && kind_of_name(first) == WHOLE_NUMBER;
    const bool has_ids = count_nodes(watch, FIRST_END) == in->rows;
    return varies && (tagged || 4 * nodes >= (has_ids ? 1 : 3) * in->sample.count);
}

/* In "link,0,1", "e1,a,b" and "a -> b", the first two columns have no node in common. In "0,5,6",
 * "1,5,7" the first may number the rows. */
static hop_status check_third_column(const edge_watch *watch)
{
    const hop_table *const in = watch->in;
    const size_t seconds = count_nodes(watch, SECOND_END), third = in->columns[1] + 1;
    const bool numbers_rows =
        watch->counted_up == in->rows && (seconds < in->rows || watch->draft->loops == in->rows);
    const bool is_star = count_nodes(watch, FIRST_END) == 1 && watch->words + watch->slips == 0;
    if (in->columns_are_named || in->rows < 2 || is_star ||
        (count_nodes(watch, FIRST_END | SECOND_END) > 0 && !numbers_rows) ||
        !third_holds_nodes(watch, seconds == 1 || count_nodes(watch, FIRST_END) == 1))
        return HOP_OK;
    const size_t idle = seconds == 1 && !numbers_rows ? third : third - 1;
    return table_fail_at(
        in, row_in(&in->sample, 0)->line,
        "column %zu seems to hold nodes, and column %zu to hold none; give the two "
        "ends, as in --columns %zu,%zu",
        third + 1, idle, 2 * third - 1 - idle, third + 1);
}

/* "0:1", "[1" or "0 -> 1"; or "B,D" where B is a node. */
static bool is_list(const edge_watch *watch, const char *name)
{
    excerpt first = excerpt_of(name);
    first.text[strcspn(first.text, ",")] = '\0';
    return (!name[strspn(name, "0123456789 ,:[]()->")] && strpbrk(name, " :[](>") &&
            strpbrk(name, "0123456789")) ||
           (strchr(name, ',') && ends_of(watch, first.text));
}

/* Such names show a file that is cut in the wrong places, if no node stands at both ends. */
static bool has_lists_for_names(const edge_watch *watch)
{
    const cells *const row = &row_in(&watch->in->sample, watch->in->sample.count / 2)->cells;
    const char *const one = cell_at(row, watch->in->columns[0]);
    const char *const other = cell_at(row, watch->in->columns[1]);
    return watch->listing.rows > 1 && count_nodes(watch, FIRST_END | SECOND_END) == 0 &&
           (is_list(watch, one) || is_list(watch, other)) && !(*one == '(' && *other == '(');
}

static hop_status check_listing(const edge_watch *watch)
{
    const hop_table *const in = watch->in;
    const listing_kind kind = listing_kind_of(&watch->listing);
    if (!in->columns_are_named && in->width > in->margin + 3 &&
        listing_has_degrees(&watch->listing))
        return table_fail_at(in, row_in(&in->sample, 0)->line, DEGREES_MESSAGE);
    if (!in->columns_are_named && watch->listing.rows > 2 && in->width > in->margin + 2 &&
        watch->ends.count <= 2 && ends_of(watch, "0"))
        return table_fail_at(
            in, row_in(&in->sample, 0)->line,
            "this seems to be an adjacency matrix with other columns; give "
            "--graph-format matrix and its --columns, or else --graph-format edges");
    const bool enough = kind == HEADED_ROWS ? in->width > in->margin + 2 && in->rows > 2
                                            : in->rows > 3 && !in->columns_are_named;
    if ((kind == NOT_MUTUAL || !enough) && !has_lists_for_names(watch))
        return HOP_OK;
    return table_fail_at(
        in, row_in(&in->sample, 0)->line,
        "a row seems to hold more than one edge; give --graph-format adjacency for a list of "
        "neighbours, another --separator, or else --graph-format edges");
}

static hop_status check_odd_names(const edge_watch *watch)
{
    graph_draft *const draft = watch->draft;
    const uint64_t odd = watch->words + watch->slips;
    if (odd == 0 || 2 * odd >= draft->names.keys.count)
        return HOP_OK;
    draft->line = watch->odd_line;
    if (watch->words == 0)
        return draft_fail(draft,
                          "'%s' is not a whole number, as most nodes are; look for a decimal "
                          "point, a thousands separator, or another separator than in other rows",
                          watch->odd_name.text);
    hop_warn(draft->scope, "%s:%" PRIu64 ": took '%s' for a node, though most are numbers",
             draft->path, draft->line, watch->odd_name.text);
    return HOP_OK;
}

bool is_respelt(const char *name, spelling *plain)
{
    double value = 0;
    if (parse_real(name, &value) != NUMBER_OK || value != floor(value) || fabs(value) > 1e15)
        return false;
    snprintf(plain->text, sizeof plain->text, "%.0f", value);
    return strcmp(plain->text, name) != 0;
}

bool is_written_as_real(const char *name)
{
    return strpbrk(name, ".+") != NULL;
}

/* Among numbers, "7", "007" and "7.0" as three nodes are a slip. But if all are written as reals,
 * as numpy and pandas do, the whole numbers become their labels, and so their names. */
static hop_status check_spellings(graph_draft *draft)
{
    draft->line = 0;
    for (uint32_t node = 0; draft->names.text.count && node < draft->names.keys.count; node++) {
        char name[LONGEST_NODE_NAME + 1];
        spelling plain;
        name_table_print(&draft->names, node, name, sizeof name);
        if (!is_respelt(name, &plain))
            continue;
        if (name_table_find(&draft->names, plain.text) != NO_NAME)
            return draft_fail(draft, "nodes are called both '%s' and '%s'; write a number one way",
                              plain.text, excerpt_of(name).text);
        node_facts *const facts = is_written_as_real(name) ? draft_facts(draft, node) : NULL;
        if (facts)
            HOP_TRY(draft_attribute(draft, facts, "label", plain.text));
    }
    return draft->scope->status;
}

/* "Bern", "bern" and "Bern." are three nodes, but were probably meant as one. */
static hop_status warn_of_twins(const graph_draft *draft)
{
    name_table folded = {0};
    for (uint32_t node = 0, twin = 0; node < draft->names.keys.count; node++) {
        char name[LONGEST_NODE_NAME + 1];
        name_table_print(&draft->names, node, name, sizeof name);
        const excerpt written = excerpt_of(name);
        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        const size_t length = strlen(name);
        if (length > 1 && name[length - 1] == '.')
            name[length - 1] = '\0';
        HOP_TRY(name_table_add(draft->scope, &folded, name, &twin));
        if (twin == node)
            continue;
        name_table_print(&draft->names, twin, name, sizeof name);
        hop_warn(draft->scope, "%s: took '%s' and '%s' for two nodes", draft->path,
                 excerpt_of(name).text, written.text);
        break;
    }
    name_table_free(draft->scope, &folded);
    return HOP_OK;
}

static bool count_after(const char *comment, const char *word, uint64_t *count)
{
    const char *const at = comment ? comment + strlen(word) : "";
    char *end = NULL;
    if (isdigit((unsigned char)*at))
        *count = strtoull(at, &end, 10);
    return end && (!*end || isspace((unsigned char)*end));
}

/* SNAP's "# Nodes: 4 Edges: 6". Its files list an edge once or twice, and a loop once; a loop
 * counts for one, a half or nothing. */
static hop_status check_counts(const edge_watch *watch)
{
    const hop_table *const in = watch->in;
    const uint64_t rows = in->rows, loops = watch->draft->loops;
    uint64_t nodes = 0, edges = 0;
    if (!count_after(table_comment(in, "# Nodes: "), "# Nodes: ", &nodes) ||
        !count_after(table_comment(in, "Edges: "), "Edges: ", &edges))
        return HOP_OK;
    const bool fits = (edges >= rows - loops && edges <= rows) ||
                      (edges <= rows && 2 * edges >= rows - loops && 2 * edges <= rows + loops);
    if (fits && watch->ends.count <= nodes)
        return HOP_OK;
    return draft_fail(watch->draft,
                      "the file ends with %zu nodes and %" PRIu64 " edges, but its header says "
                      "%" PRIu64 " and %" PRIu64 "; if it is not cut off, correct that comment",
                      watch->ends.count, rows, nodes, edges);
}

hop_status edge_watch_finish(const edge_watch *watch)
{
    HOP_TRY(check_counts(watch));
    if (watch->in->layout.names_are_literal || watch->in->sample.count == 0)
        return HOP_OK;
    HOP_TRY(check_first_row(watch));
    HOP_TRY(check_listing(watch));
    HOP_TRY(check_third_column(watch));
    HOP_TRY(check_odd_names(watch));
    return watch->words ? warn_of_twins(watch->draft) : check_spellings(watch->draft);
}
