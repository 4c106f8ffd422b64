/* The options with which a user settles how a file is read. Each is given as VALUE, or for one of
 * several files as FILE=VALUE. */
#ifndef IO_FILE_OPTIONS_H
#define IO_FILE_OPTIONS_H

#include "base/options.h"
#include "base/scope.h"

/* clang-format off */
#define FILE_OPTIONS                                                                          \
    {"columns", HOP_TEXT, "LIST", .repeats = true,                                            \
     .help = "a table's columns to read, in order: headings, or numbers from 1"},             \
    {"separator", HOP_TEXT, "C", .repeats = true,                                             \
     .help = "what stands between a table's fields: a character, tab or blanks"},             \
    {"header", HOP_TEXT, "yes|no", .repeats = true,                                           \
     .help = "whether a table's first row names its columns"},                                \
    {"skip-rows", HOP_TEXT, "N", .repeats = true,                                             \
     .help = "the lines above a table that are not part of it"},                              \
    {"encoding", HOP_TEXT, "NAME", .repeats = true,                                           \
     .help = "of files that are not UTF-8: windows-1252, utf-16, or any that `iconv -l` lists"}
/* clang-format on */

/* A file to be read. */
typedef struct input_file {
    hop_scope *scope;
    const char *path;
    const hop_options *options; /* the command's, or NULL */
} input_file;

/* The value of one of those options for this file, or NULL. A plain VALUE is refused where the
 * command reads another file too, since it might spoil that one; an encoding is for all. */
hop_status file_option(const input_file *file, const char *name, const char **value);

/* For a file that has turned out to be no table: refuses the options that are for tables. */
hop_status file_options_refuse_table(const input_file *file);

/* False for one of the words that an option takes in place of a file, as in "FILE|random". */
bool option_names_file(const hop_option *option, const char *text);

/* The most that a command's topologies took from files. */
typedef enum graph_text { NO_GRAPH_FILE, GRAPH_TEXT, GRAPH_TABLE } graph_text;

/* Refuses those options where they find no file to apply to. The second spec may be NULL. */
hop_status file_options_check(const hop_options *options, const char *const specs[2],
                              graph_text read);

#endif
