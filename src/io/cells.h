/* How a line of a table falls into cells, and what kind of thing a cell holds. */
#ifndef IO_CELLS_H
#define IO_CELLS_H

#include <hopstep/vector.h>

/* The separator ' ' stands for any run of spaces and tabs. */
enum { BLANKS = ' ' };

typedef struct cells {
    hop_vector texts; /* of char * */
    size_t filled;    /* how many there are without the empty ones at the end */
} cells;

/* Cuts a line in place. Between blanks, a # starts a note unless it is glued to one of the first
 * `width` cells. False for a bad quote, or after recording a failure. */
bool cells_split(hop_scope *scope, char *line, char separator, size_t width, cells *row);

/* "" past the last. */
static inline char *cell_at(const cells *row, size_t column)
{
    return column < row->texts.count ? ((char **)row->texts.items)[column] : "";
}

/* Whether a row has so many fields, apart from empty ones that a spreadsheet added. */
static inline bool cells_fit(const cells *row, size_t width)
{
    return row->filled <= width && width <= row->texts.count;
}

/* Whether the text ends inside a quoted cell, which then goes on in the next line. */
bool line_is_open(const char *line, bool starts_inside);

typedef enum line_kind {
    LINE_OF_CELLS,
    LINE_MARKED, /* starts with # or %, as a comment does */
    LINE_EMPTY   /* has nothing but separators */
} line_kind;

line_kind line_kind_of(const char *line);

/* Whether it is a number, or stands in the place of one: a slip such as "l23", a date, or a
 * missing value. To take these for headings would lose a row in silence. */
bool cell_resembles_number(const char *text);

#endif
