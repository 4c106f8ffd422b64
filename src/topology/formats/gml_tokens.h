/* The words, strings and brackets of a GML file. */
#ifndef TOPOLOGY_FORMATS_GML_TOKENS_H
#define TOPOLOGY_FORMATS_GML_TOKENS_H

#include <stdio.h>

#include "topology/formats/words.h"

typedef enum gml_kind { GML_END, GML_OPEN, GML_CLOSE, GML_WORD, GML_STRING } gml_kind;

/* Start with `in` opened. */
typedef struct gml_tokens {
    word_reader in;
    gml_kind kind;
    hop_vector text; /* of char: the word, or the string in UTF-8 */
} gml_tokens;

hop_status gml_advance(gml_tokens *tokens);

/* GML is ASCII: quotes, ampersands and other characters are written as entities. */
void gml_write_string(FILE *out, const char *text);

#endif
