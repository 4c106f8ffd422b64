/* Options that name nodes. */
#include <hopstep/names.h>

#include "base/number.h"
#include "topology/node_sets.h"

hop_status hop_run_read_node(hop_run *run, const char *option, hop_id *node)
{
    const char *const text = hop_option_text(hop_run_options(run), option);
    const char *const where = hop_format(hop_run_scope(run), "--%s", option);
    if (!where)
        return HOP_NO_RESOURCE;
    return text ? topology_parse_terminal(hop_run_scope(run), hop_run_topology(run), where, text,
                                          node)
                : HOP_OK;
}

hop_status hop_run_read_nodes(hop_run *run, const char *option, const char *purpose,
                              hop_node_set *set)
{
    const char *const text = hop_option_text(hop_run_options(run), option);
    const char *const where = hop_format(hop_run_scope(run), "--%s", option);
    if (!where)
        return HOP_NO_RESOURCE;
    return text ? topology_parse_set(hop_run_scope(run), hop_run_topology(run), where, text,
                                     SET_OF_TERMINALS, hop_run_stream(run, purpose), set)
                : HOP_OK;
}

hop_status hop_run_count_nodes(hop_run *run, const char *option, hop_id *count)
{
    const char *const text = hop_option_text(hop_run_options(run), option);
    if (!text)
        return HOP_OK;
    const char *const drawn = random_count_text(text);
    hop_node_set set = {0};
    if (!drawn || parse_unsigned(drawn, &set.count) != NUMBER_OK ||
        set.count > topology_terminal_count(hop_run_topology(run)))
        HOP_TRY(hop_run_read_nodes(run, option, option, &set));
    if (drawn || set.members)
        hop_run_expect_memory(run, 0, (double)set.count * sizeof *set.members);
    hop_free(hop_run_scope(run), (void *)set.members);
    *count = set.count;
    if (set.count == 0)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "--%s must name at least one node",
                        option);
    return HOP_OK;
}
