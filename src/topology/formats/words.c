#include "topology/formats/words.h"

#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

static char *skip_blanks(char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

word_reader words_begin(graph_draft *draft)
{
    draft->line = 1;
    return (word_reader){.draft = draft};
}

hop_status words_next_line(word_reader *in, const char *comments, bool skip_blank)
{
    do {
        HOP_TRY(lines_next(in->draft->source, &in->rest));
        if (!in->rest)
            return HOP_OK;
        in->draft->line = in->draft->source->line;
        in->rest = skip_blanks(in->rest);
    } while (*in->rest ? strchr(comments, *in->rest) != NULL : skip_blank);
    return HOP_OK;
}

bool words_left(const word_reader *in)
{
    return in->rest && *in->rest;
}

const char *words_take(word_reader *in)
{
    if (!words_left(in))
        return "";
    char *const word = in->rest, *end = word;
    while (*end && *end != ' ' && *end != '\t')
        end++;
    in->rest = skip_blanks(end);
    *end = '\0';
    return word;
}

hop_status words_number(word_reader *in, const char *what, uint64_t least, uint64_t most,
                        uint64_t *number)
{
    const char *const word = words_take(in);
    if (parse_unsigned(word, number) == NUMBER_OK && *number >= least && *number <= most)
        return HOP_OK;
    if (!*word)
        return draft_fail(in->draft, "%s is missing", what);
    if (most == UINT64_MAX)
        return draft_fail(in->draft, "%s must be a whole number, not '%s'", what,
                          excerpt_of(word).text);
    return draft_fail(in->draft, "%s must be from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
                      least, most, excerpt_of(word).text);
}

hop_status words_end(word_reader *in, const char *what)
{
    return words_left(in)
               ? draft_fail(in->draft, "'%s' follows %s", excerpt_of(in->rest).text, what)
               : HOP_OK;
}
