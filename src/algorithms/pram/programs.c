#include "algorithms/pram/programs.h"

#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/catalog.h>

#include "algorithms/matrix.h"

static bool reads_option(const hop_pram_program *program, const char *name)
{
    for (const char *const *own = program->options; own && *own; own++)
        if (strcmp(*own, name) == 0)
            return true;
    return false;
}

static hop_status refuse_unread_options(const hop_run *run, const hop_pram_program *program)
{
    static const char *const names[] = {"size", "input", "column", "pattern"};
    const hop_options *const options = hop_run_options(run);
    char when[128];
    snprintf(when, sizeof when, "to the program %s", program->name);
    for (size_t i = 0; i < HOP_COUNT_OF(names); i++)
        if (!reads_option(program, names[i]))
            HOP_TRY(hop_run_refuse_option(run, names[i], when));
    if (!hop_option_given(options, "input"))
        return hop_run_refuse_option(run, "column", "without --input");
    return hop_run_refuse_option(run, "size pattern", "with --input");
}

hop_status pram_choose_program(hop_run *run, const hop_pram_program **program)
{
    const hop_pram_program *const found = hop_run_choose(run, HOP_PRAM_PROGRAM_KIND, "program");
    if (!found)
        return HOP_BAD_INPUT;
    if (!found->plan || !found->initial || !found->read || !found->compute ||
        found->model > HOP_CRCW_SUM)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "the PRAM program %s needs one of the six models, and the callbacks plan, "
                        "initial, read and compute",
                        found->name);
    *program = found;
    return refuse_unread_options(run, found);
}

uint64_t pram_size(const hop_run *run, uint64_t fallback)
{
    const hop_options *const options = hop_run_options(run);
    return hop_option_given(options, "size") ? hop_option_count(options, "size") : fallback;
}

hop_status pram_require_half_words(hop_run *run, uint64_t count, const char *what)
{
    if (count < UINT32_MAX)
        return HOP_OK;
    return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                    "the program %s keeps two numbers in a cell, and so takes at most 2^32 - 2 %s",
                    hop_option_text(hop_run_options(run), "program"), what);
}

hop_status pram_single_input(const hop_run *run, const char **path)
{
    const hop_options *const options = hop_run_options(run);
    *path = hop_option_text(options, "input");
    if (hop_option_nth(options, "input", 1))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "--input: the program %s reads one file",
                        hop_option_text(options, "program"));
    return HOP_OK;
}

hop_status value_list_open(hop_run *run, uint64_t default_size, value_list *list)
{
    *list = (value_list){.count = pram_size(run, default_size),
                         .stream = hop_run_stream(run, "pram-input")};
    HOP_TRY(pram_single_input(run, &list->path));
    if (!list->path)
        return HOP_OK;
    hop_items values;
    HOP_TRY(integers_read(run, list->path, MOST_INPUT_VALUES, &values));
    list->values = values.items;
    list->count = values.count;
    return HOP_OK;
}

int64_t value_at(const value_list *list, uint64_t index)
{
    return list->values ? list->values[index]
                        : (int64_t)hop_random_below(list->stream, 0, index, 1000000);
}

hop_word value_list_initial(const void *list, uint64_t cell)
{
    return cell < ((const value_list *)list)->count ? (hop_word)value_at(list, cell) : 0;
}

void value_list_print(const void *list, uint64_t cell, hop_word value, char separator, FILE *out)
{
    (void)separator;
    if (cell < ((const value_list *)list)->count)
        fprintf(out, "%" PRId64 "\n", (int64_t)value);
}
