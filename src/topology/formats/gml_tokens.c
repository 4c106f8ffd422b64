#include "topology/formats/gml_tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static hop_status append(gml_tokens *tokens, const char *text, size_t length)
{
    if (!hop_vector_reserve(tokens->in.draft->scope, &tokens->text, length + 1, 1))
        return HOP_NO_RESOURCE;
    char *const end = (char *)tokens->text.items + tokens->text.count;
    memcpy(end, text, length);
    end[length] = '\0';
    tokens->text.count += length;
    return HOP_OK;
}

/* GML has HTML's names for the characters of ISO 8859-1. 0 for another name. */
static unsigned long named_character(const char *name, size_t length)
{
    static const char ascii[] = "\"&<>'";
    static const char names[] =
        "quot amp lt gt apos " /* and from U+00A0 on: */
        "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg "
        "plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 "
        "iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml "
        "Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash "
        "Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring "
        "aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve "
        "oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml ";
    size_t index = 0;
    for (const char *at = names; *at; at = strchr(at, ' ') + 1, index++)
        if (strncmp(at, name, length) == 0 && at[length] == ' ')
            return index < strlen(ascii) ? (unsigned char)ascii[index]
                                         : 0xA0 + index - strlen(ascii);
    return 0;
}

/* The character of the entity at `text`, and its length; 0 if there is none. */
static size_t read_entity(const char *text, unsigned long *code)
{
    const size_t length = strcspn(text + 1, ";& ");
    if (text[1] != '#' && text[1 + length] == ';')
        return (*code = named_character(text + 1, length)) ? length + 2 : 0;
    const bool hex = text[1] == '#' && text[2] == 'x';
    if (text[1] != '#' || !isxdigit((unsigned char)text[2 + hex]))
        return 0;
    char *end = NULL;
    *code = strtoul(text + 2 + hex, &end, hex ? 16 : 10);
    return *end == ';' && *code > 0 && *code <= 0x10FFFF ? (size_t)(end + 1 - text) : 0;
}

/* In place: no entity is shorter than its character in UTF-8. */
static void decode_entities(char *text)
{
    char *to = text;
    while (*text) {
        unsigned long code = 0;
        const size_t length = *text == '&' ? read_entity(text, &code) : 0;
        if (length == 0) {
            *to++ = *text++;
            continue;
        }
        text += length;
        int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *to++ = (char)(tail ? 0xFF80U >> tail | code >> 6 * tail : code);
        while (tail-- > 0)
            *to++ = (char)(0x80 | (code >> 6 * tail & 0x3F));
    }
    *to = '\0';
}

void gml_write_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned code = *at++;
        if (code >= 0xC0)
            code &= code >= 0xF0 ? 0x07 : code >= 0xE0 ? 0x0F : 0x1F;
        while ((*at & 0xC0) == 0x80)
            code = code << 6 | (*at++ & 0x3F);
        fprintf(out, code < ' ' || code > '~' || code == '"' || code == '&' ? "&#%u;" : "%c", code);
    }
    fputc('"', out);
}

static hop_status read_string(gml_tokens *tokens)
{
    word_reader *const in = &tokens->in;
    const uint64_t first_line = in->draft->line;
    for (in->rest++; in->rest && tokens->text.count < LONGEST_LINE;) {
        const size_t length = strcspn(in->rest, "\"");
        HOP_TRY(append(tokens, in->rest, length));
        if (in->rest[length]) {
            in->rest += length + 1;
            decode_entities(tokens->text.items);
            return HOP_OK;
        }
        HOP_TRY(append(tokens, " ", 1));
        HOP_TRY(words_next_line(in, "", true));
    }
    in->draft->line = first_line;
    return draft_fail(in->draft, "this string is never closed; is the file cut off?");
}

hop_status gml_advance(gml_tokens *tokens)
{
    word_reader *const in = &tokens->in;
    if (in->rest)
        in->rest += strspn(in->rest, " \t");
    if (!words_left(in) || *in->rest == '#')
        HOP_TRY(words_next_line(in, "#", true));
    tokens->text.count = 0;
    const char *const start = in->rest ? in->rest : "";
    if (*start == '"') {
        tokens->kind = GML_STRING;
        return read_string(tokens);
    }
    tokens->kind = *start == '['   ? GML_OPEN
                   : *start == ']' ? GML_CLOSE
                   : *start        ? GML_WORD
                                   : GML_END;
    const size_t length = tokens->kind == GML_WORD ? strcspn(start, " \t[]\"") : *start != '\0';
    if (in->rest)
        in->rest += length;
    return append(tokens, start, length);
}
