/* Slurm's topology.conf for a tree: lines such as "SwitchName=s0 Nodes=n[08-10,12],gpu1" and
 * "SwitchName=top Switches=s[0-1]". The nodes are the terminals. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/formats/words.h"

enum { SWITCH_NAME, NODES, SWITCHES, LINK_SPEED, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"SwitchName", "Nodes", "Switches", "LinkSpeed"};

enum { MOST_DIGITS = 18 };

/* The children of one switch, as their list is expanded. */
typedef struct children {
    graph_draft *draft;
    const char *parent;
    bool are_nodes;
    edge_facts link;
    char name[LONGEST_NODE_NAME + 2]; /* one byte too many, so that a longer name is refused */
} children;

/* "08-10" or "12", between brackets. */
typedef struct range {
    uint64_t first, last;
    int width;
} range;

static bool take_number(const char **at, uint64_t *number)
{
    const size_t digits = strspn(*at, "0123456789");
    *number = strtoull(*at, NULL, 10);
    *at += digits;
    return digits > 0 && digits <= MOST_DIGITS;
}

/* Moves from the [ or the comma before a range to the comma or the ] after it. */
static bool take_range(const char **at, range *numbers)
{
    numbers->width = (int)strspn(++*at, "0123456789");
    if (!take_number(at, &numbers->first))
        return false;
    numbers->last = numbers->first;
    if (**at == '-' && (++*at, !take_number(at, &numbers->last)))
        return false;
    return numbers->first <= numbers->last && (**at == ',' || **at == ']');
}

/* Checks the pattern at `*at`, which ends at a comma outside brackets, and moves past it. */
static hop_status check_pattern(const graph_draft *draft, const char **at)
{
    const char *const start = *at;
    double names = 1;
    size_t least_length = 0;
    for (; **at && !strchr(", \t", **at); ++*at, least_length++) {
        double choices = **at != '[';
        bool valid = **at != ']' && least_length < LONGEST_NODE_NAME;
        for (range numbers; valid && (**at == '[' || **at == ',');)
            if ((valid = take_range(at, &numbers)))
                choices += (double)(numbers.last - numbers.first + 1);
        if (!valid)
            return draft_fail(draft, "'%s' is no list of names such as n[08-10,12],gpu1",
                              excerpt_of(start).text);
        names = fmin(names * choices, 1e18);
    }
    return draft_require_fit(draft, (uint64_t)names, draft->edges.count + (uint64_t)names);
}

static hop_status refuse_namesake(const graph_draft *draft, const char *name)
{
    return draft_fail(draft, "'%s' is both a switch and a node; rename the switch",
                      excerpt_of(name).text);
}

/* NULL if the name has not come yet. */
static const node_facts *facts_of(graph_draft *draft, const char *name)
{
    const uint32_t node = name_table_find(&draft->names, name);
    return node == NO_NAME ? NULL : draft_facts(draft, node);
}

static hop_status add_child(const children *list)
{
    const node_facts *const known = facts_of(list->draft, list->name);
    if (known && known->terminal != list->are_nodes)
        return refuse_namesake(list->draft, list->name);
    if (!known && list->are_nodes)
        HOP_TRY(draft_declare(list->draft, list->name,
                              &(node_facts){.xy = {NAN, NAN}, .terminal = true}));
    return draft_connect(list->draft, list->parent, list->name, &list->link);
}

/* Adds each name that begins with the first `length` bytes of `name` and goes on as the pattern. */
static hop_status expand(children *list, size_t length, const char *pattern)
{
    const size_t plain = strcspn(pattern, "[, \t"), most = sizeof list->name - 1;
    snprintf(list->name + length, sizeof list->name - length, "%.*s", (int)plain, pattern);
    length = hop_min(length + plain, most);
    if (pattern[plain] != '[')
        return add_child(list);
    const char *at = pattern + plain, *const rest = strchr(at, ']') + 1;
    for (range numbers; *at != ']' && take_range(&at, &numbers);)
        for (uint64_t number = numbers.first; number <= numbers.last; number++) {
            const int digits = snprintf(list->name + length, sizeof list->name - length,
                                        "%0*" PRIu64, numbers.width, number);
            HOP_TRY(expand(list, hop_min(length + (size_t)digits, most), rest));
        }
    return HOP_OK;
}

static hop_status add_children(children *list, const char *patterns)
{
    for (const char *at = patterns; *(at += strspn(at, ", \t"));) {
        const char *const pattern = at;
        HOP_TRY(check_pattern(list->draft, &at));
        HOP_TRY(expand(list, 0, pattern));
    }
    return HOP_OK;
}

static hop_status refuse_key(const graph_draft *draft, const char *text)
{
    if (starts_with(text, "Block") || starts_with(text, "Ring"))
        return draft_fail(draft,
                          "'%s' is for another plugin than topology/tree, and names no links",
                          excerpt_of(text).text);
    return draft_fail(draft,
                      "'%s' stands where SwitchName=, Nodes=, Switches= or LinkSpeed= should",
                      excerpt_of(text).text);
}

/* Cuts KEY=VALUE off the text. */
static hop_status take_pair(const graph_draft *draft, char **text, const char *values[KEY_COUNT])
{
    const size_t length = strcspn(*text, "= \t");
    size_t key = 0;
    while (key < KEY_COUNT && !word_is_among(*text, length, keys[key]))
        key++;
    char *value = *text + length + strspn(*text + length, " \t");
    if (key == KEY_COUNT || *value != '=')
        return refuse_key(draft, *text);
    if (values[key])
        return draft_fail(draft, "%s is given twice", keys[key]);
    value += 1 + strspn(value + 1, " \t");
    const bool quoted = *value == '"';
    value += quoted;
    char *const end = value + strcspn(value, quoted ? "\"" : " \t");
    if (end == value || (quoted && !*end))
        return draft_fail(draft, "%s has no value, or its quote is not closed", keys[key]);
    *text = end + (*end != '\0');
    *end = '\0';
    values[key] = value;
    return HOP_OK;
}

static hop_status read_switch(graph_draft *draft, char *text)
{
    const char *values[KEY_COUNT] = {0};
    while (*(text += strspn(text, " \t")))
        HOP_TRY(take_pair(draft, &text, values));
    if (!values[SWITCH_NAME] || !values[NODES] == !values[SWITCHES])
        return draft_fail(draft, "a line needs SwitchName, and either Nodes or Switches");
    children list = {.draft = draft, .parent = values[SWITCH_NAME], .are_nodes = values[NODES]};
    const node_facts *const known = facts_of(draft, list.parent);
    if (known && known->terminal)
        return refuse_namesake(draft, list.parent);
    if (known && known->declared)
        return draft_fail(draft, "the switch '%s' is defined again", excerpt_of(list.parent).text);
    HOP_TRY(draft_declare(draft, list.parent, &NO_FACTS));
    if (values[LINK_SPEED])
        HOP_TRY(draft_edge_attribute(draft, &list.link, keys[LINK_SPEED], values[LINK_SPEED]));
    return add_children(&list, values[list.are_nodes ? NODES : SWITCHES]);
}

/* The next line without its comment, joined with those that a final backslash continues. It is
 * empty at the end of the file. */
static hop_status next_statement(graph_draft *draft, hop_vector *text)
{
    text->count = 0;
    for (bool goes_on = true; goes_on;) {
        char *line = NULL;
        HOP_TRY(lines_next(draft->source, &line));
        if (!line)
            break;
        size_t length = strcspn(line, "#");
        while (length > 0 && isblank((unsigned char)line[length - 1]))
            length--;
        if (text->count == 0)
            draft->line = draft->source->line;
        goes_on = length > 0 ? line[length - 1] == '\\' : text->count == 0;
        length -= length > 0 && goes_on;
        for (size_t i = 0; i < length; i++)
            HOP_TRY(hop_vector_append(draft->scope, text, &line[i], 1));
    }
    return hop_vector_append(draft->scope, text, "", 1);
}

/* Each item of topology.yaml's list begins with its name. */
static bool is_yaml(const char *text)
{
    text = first_statement(text);
    while (*text == '%' || starts_with(text, "---"))
        text = first_statement(text + strcspn(text, "\n"));
    return *text == '-' && starts_with(text + 1 + strspn(text + 1, " \n{"), "topology:");
}

static hop_status read_slurm(graph_draft *draft)
{
    if (is_yaml(lines_peek(draft->source)))
        return draft_fail(draft,
                          "Slurm's topology.yaml is not read; write its tree as in "
                          "topology.conf, a line for each switch: 'SwitchName=s1 "
                          "Nodes=n[1-4]', or for `children` 'SwitchName=top Switches=s[1-2]'");
    hop_vector text = {0};
    while (next_statement(draft, &text) == HOP_OK && text.count > 1)
        HOP_TRY(read_switch(draft, text.items));
    HOP_TRY(draft->scope->status);
    return draft_require_declared(draft);
}

static bool is_of_slurm(const char *text)
{
    if (is_yaml(text))
        return true;
    text = first_statement(text);
    const size_t length = strcspn(text, "= \t\n");
    return word_is_among(text, length, "SwitchName BlockName BlockSizes RingName") &&
           text[length + strspn(text + length, " \t")] == '=';
}

HOP_BUILTIN const graph_format slurm_format = {
    .name = "slurm",
    .extensions = ".slurm .conf",
    .summary = "Slurm's topology.conf: a tree of switches, with the nodes as terminals",
    .recognises = is_of_slurm,
    .read = read_slurm,
};
