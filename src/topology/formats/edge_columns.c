#include "topology/formats/edge_columns.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"
#include "io/csv.h"

enum { WATCHED_COLUMNS = 64 };

const char *const terminal_ends[4] = {"neither", "source", "target", "both"};

static const char *first_cell(const hop_table *in, size_t column)
{
    return in->sample.count ? cell_at(&row_in(&in->sample, 0)->cells, column) : "";
}

static size_t ends_named(const char *word)
{
    size_t ends = 0;
    while (ends < HOP_COUNT_OF(terminal_ends) && strcasecmp(word, terminal_ends[ends]) != 0)
        ends++;
    return ends;
}

/* The column with the earliest of these headings, or NO_COLUMN. The role's unit may follow it. */
static size_t column_headed(const hop_table *in, const char *headings, edge_role role)
{
    for (size_t length; headings && *headings; headings += length + (headings[length] == ' ')) {
        length = strcspn(headings, " ");
        excerpt wanted = excerpt_of(headings);
        wanted.text[length] = '\0';
        for (size_t column = in->margin; column < in->width; column++)
            if (column != in->columns[0] && column != in->columns[1] &&
                edge_name_is_among(table_heading(in, column), role, wanted.text))
                return column;
    }
    return NO_COLUMN;
}

static hop_status find_role(edge_columns *columns, edge_role role)
{
    const hop_table *const in = columns->in;
    const edge_attribute *const chosen = &columns->draft->attributes[role];
    const char *const third = first_cell(in, in->margin + 2);
    size_t *const column = &columns->of_role[role];
    *column = column_headed(in, chosen->usual_names, role);
    const bool may_have_dictionaries =
        *third == '{' || (!*third && !*table_heading(in, in->margin + 2));
    if (!chosen->name ||
        (may_have_dictionaries && parse_unsigned(chosen->name, &(uint64_t){0}) != NUMBER_OK))
        return HOP_OK;
    const char *const option = hop_format(in->file.scope, "--%s", edge_role_options[role]);
    HOP_TRY(option ? table_find_column(in, option, chosen->name, column) : HOP_NO_RESOURCE);
    if ((*column < in->width || in->weights_are_optional) && *column != in->columns[0] &&
        *column != in->columns[1])
        return HOP_OK;
    return hop_table_fail(in, "%s %s: that is no column beside the edge's ends", option,
                          chosen->name);
}

bool edge_columns_use(const edge_columns *columns, size_t column)
{
    for (edge_role role = 0; role < EDGE_ROLES; role++)
        if (column == columns->of_role[role])
            return true;
    return column == columns->of_terminals || column == columns->in->columns[0] ||
           column == columns->in->columns[1];
}

hop_status edge_columns_find(graph_draft *draft, const hop_table *in, edge_columns *columns)
{
    const size_t terminals = column_headed(in, TERMINALS_HEADING, EDGE_CLASS);
    const bool names_ends = ends_named(first_cell(in, terminals)) < HOP_COUNT_OF(terminal_ends);
    *columns = (edge_columns){
        .draft = draft, .in = in, .of_terminals = names_ends ? terminals : NO_COLUMN};
    for (edge_role role = 0; role < EDGE_ROLES; role++) {
        HOP_TRY(find_role(columns, role));
        columns->units[role] =
            draft_edge_unit(draft, role, table_heading(in, columns->of_role[role]));
    }
    for (size_t column = 0; column < WATCHED_COLUMNS; column++)
        columns->settled |= (uint64_t)(column < in->margin || edge_columns_use(columns, column))
                            << column;
    return HOP_OK;
}

/* Cuts a key or a value of Python off the text, without its quotes. It ends at one of `ends`. */
static const char *take_literal(char **text, const char *ends)
{
    char *const start = *text + strspn(*text, " "), *end = start;
    char quote = '\0';
    for (int depth = 0; *end && (quote || depth > 0 || !strchr(ends, *end)); end++)
        if (quote && *end == '\\' && end[1])
            end++;
        else if (quote ? *end == quote : *end == '\'' || *end == '"')
            quote = (char)(quote ? '\0' : *end);
        else if (!quote)
            depth += (strchr("([{", *end) != NULL) - (strchr(")]}", *end) != NULL);
    *text = end + (*end != '\0');
    while (end > start && end[-1] == ' ')
        end--;
    const bool quoted = end > start + 1 && strchr("'\"", *start);
    end[-quoted] = '\0';
    /* numpy 2 shows a number as np.float64(2.5). */
    char *const bracket = starts_with(start, "np.") ? strchr(start, '(') : NULL;
    if (bracket)
        bracket[strcspn(bracket, ")")] = '\0';
    return bracket ? bracket + 1 : start + quoted;
}

static hop_status read_dictionary(graph_draft *draft, char *text, edge_facts *facts)
{
    for (text++; *text;) {
        const char *const name = take_literal(&text, ":}");
        HOP_TRY(draft_edge_attribute(draft, facts, name, take_literal(&text, ",}")));
    }
    return HOP_OK;
}

static hop_status read_other_cell(edge_columns *columns, size_t column, edge_facts *facts)
{
    const hop_table *const in = columns->in;
    char *const cell = cell_at(&in->row, column);
    if (*cell == '{')
        return read_dictionary(columns->draft, cell, facts);
    if (!*cell)
        return HOP_OK;
    columns->settled |= UINT64_C(1) << column;
    const char *const heading = table_heading(in, column);
    char name[sizeof(excerpt)];
    snprintf(name, sizeof name, *heading ? "column %zu (%.*s)" : "column %zu", column + 1,
             (int)text_fitting(heading, 40), heading);
    return in->columns_are_chosen ? HOP_OK : draft_note_unused(columns->draft, name);
}

static hop_status mark_terminal(graph_draft *draft, uint32_t node)
{
    node_facts *const facts = draft_facts(draft, node);
    if (facts)
        facts->terminal = true;
    return draft->scope->status;
}

static hop_status read_terminal_ends(const edge_columns *columns, const uint32_t ends[2])
{
    const char *const word = cell_at(&columns->in->row, columns->of_terminals);
    const size_t which = ends_named(word);
    if (which == HOP_COUNT_OF(terminal_ends))
        return draft_fail(columns->draft,
                          "the terminals are source, target, both or neither, not '%s'",
                          excerpt_of(word).text);
    for (size_t end = 0; end < 2; end++)
        if (which >> end & 1)
            HOP_TRY(mark_terminal(columns->draft, ends[end]));
    return HOP_OK;
}

hop_status edge_columns_add_row(edge_columns *columns, const uint32_t ends[2])
{
    const hop_table *const in = columns->in;
    edge_facts facts = {0};
    for (edge_role role = 0; role < EDGE_ROLES; role++) {
        if (columns->of_role[role] == NO_COLUMN)
            continue;
        const char *value = cell_at(&in->row, columns->of_role[role]);
        HOP_TRY(table_quantity_text(in, &value));
        HOP_TRY(draft_edge_value(columns->draft, &facts, role, columns->units[role].text, value));
    }
    for (size_t column = 0; column < hop_min(in->row.filled, WATCHED_COLUMNS); column++)
        if (!(columns->settled >> column & 1))
            HOP_TRY(read_other_cell(columns, column, &facts));
    if (columns->of_terminals != NO_COLUMN)
        HOP_TRY(read_terminal_ends(columns, ends));
    return draft_edge_add(columns->draft, ends[0], ends[1], &facts);
}

static hop_status mark_named_terminal(graph_draft *draft, const char *name)
{
    const uint32_t node = name_table_find(&draft->names, name);
    return node == NO_NAME
               ? draft_fail(draft, "the terminal '%s' is in no row", excerpt_of(name).text)
               : mark_terminal(draft, node);
}

/* A name, or else a range such as 0-15. */
static hop_status mark_terminals(graph_draft *draft, const char *word)
{
    int length = 0;
    (void)sscanf(word, "%*[0-9]-%*[0-9]%n", &length);
    if (length == 0 || word[length] || name_table_find(&draft->names, word) != NO_NAME)
        return mark_named_terminal(draft, word);
    const unsigned long long last = strtoull(strchr(word, '-') + 1, NULL, 10);
    for (unsigned long long number = strtoull(word, NULL, 10);; number++) {
        char name[24];
        snprintf(name, sizeof name, "%llu", number);
        HOP_TRY(mark_named_terminal(draft, name));
        if (number == last)
            return HOP_OK;
    }
}

hop_status edge_columns_finish(const edge_columns *columns)
{
    graph_draft *const draft = columns->draft;
    const char *const comment = table_comment(columns->in, TERMINALS_MARK);
    if (!comment)
        return HOP_OK;
    char *const list = hop_format(draft->scope, "%s", comment + strlen(TERMINALS_MARK));
    cells words = {0};
    draft->line = 0;
    if (!list || !cells_split(draft->scope, list, BLANKS, SIZE_MAX, &words))
        return draft_fail(draft, "a quote is not closed in the list of terminals");
    for (size_t i = 0; i < words.filled; i++)
        HOP_TRY(mark_terminals(draft, csv_unguarded(cell_at(&words, i))));
    return HOP_OK;
}
