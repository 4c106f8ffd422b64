/* The table reader's lower half: how a line falls into cells. */
#ifndef IO_CELLS_H
#define IO_CELLS_H

#include "base/vector.h"

/* The separator ' ' stands for any run of spaces and tabs. */
enum { BLANKS = ' ' };

typedef enum split_result { SPLIT_OK, SPLIT_BAD_QUOTE, SPLIT_NO_MEMORY } split_result;

/* Cuts a line in place into `cells`, a vector of char *, without the empty ones at the end. */
split_result cells_split(hop_scope *scope, char *line, char separator, vector *cells);

/* Whether the text ends inside a quoted cell, which then goes on in the next line. */
bool line_is_open(const char *line, bool starts_inside);

/* Whether a line is a comment, or has nothing but separators. */
bool line_is_void(const char *line);

/* Whether it is a spreadsheet's #DIV/0!, #N/A or the like: a lost value, not a comment. */
bool cell_is_formula_error(const char *text);

#endif
