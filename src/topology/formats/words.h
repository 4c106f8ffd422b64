/* Reading formats whose lines are words between blanks. */
#ifndef TOPOLOGY_FORMATS_WORDS_H
#define TOPOLOGY_FORMATS_WORDS_H

#include "topology/formats/draft.h"

typedef struct word_reader {
    graph_draft *draft;
    char *rest; /* of the current line; NULL at the end of the file */
} word_reader;

word_reader words_begin(graph_draft *draft);

/* Moves to the next line that does not start with one of `comments` and, if asked, is not blank. */
hop_status words_next_line(word_reader *in, const char *comments, bool skip_blank);

bool words_left(const word_reader *in);

/* The line's next word, or "". */
const char *words_take(word_reader *in);

/* The next word as a number in a range. `what` is for the message: "the number of rows". */
hop_status words_number(word_reader *in, const char *what, uint64_t least, uint64_t most,
                        uint64_t *number);

/* Fails if the line goes on after `what`. */
hop_status words_end(word_reader *in, const char *what);

#endif
