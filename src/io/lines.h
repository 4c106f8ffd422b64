/* A text file, plain or gzip, line by line and as UTF-8, in memory that does not grow with it. */
#ifndef IO_LINES_H
#define IO_LINES_H

#include <iconv.h>

#include <hopstep/vector.h>

#include "io/file_options.h"

enum { LONGEST_LINE = 1 << 26 };

#define NOT_UTF8_ADVICE \
    "; the file is not UTF-8, so name its encoding, as in --encoding windows-1252"

typedef struct line_reader {
    hop_scope *scope;
    const char *path;
    uint64_t line;     /* the last one returned, from 1 */
    bool unterminated; /* that line ended with the file, not with a newline */

    struct gzFile_s *file;
    const char *encoding; /* as the user named it; NULL for UTF-8 */
    iconv_t converter;
    hop_vector undecoded; /* of char: a chunk, or the first bytes of a character that it cut */
    hop_vector buffer;
    size_t next; /* where the next line starts in the buffer */
    bool after_cr, at_end;
} line_reader;

/* Takes files and pipes. The scope closes the reader. */
hop_status lines_open(hop_scope *scope, const char *path, line_reader **reader);

/* The same for a user's input, whose encoding the options may name. */
hop_status lines_open_input(const input_file *file, line_reader **reader);

/* Before the first line is taken: the beginning of the text, from the file's first 64 KiB. */
const char *lines_peek(const line_reader *reader);

/* The next line without its LF, CRLF or CR, or NULL at the end. The caller may change the text,
 * which lasts until the next call. A BOM is dropped, and binary data is refused. */
hop_status lines_next(line_reader *reader, char **line);

/* The rest of the file as one text, with LF ending its lines. Refuses more than `most` bytes. */
hop_status lines_rest(line_reader *reader, size_t most, char **text);

/* Fail with HOP_BAD_INPUT and "PATH:LINE: message"; the line 0 is left out. A message that quotes
 * bytes which are not UTF-8 gets that advice. */
hop_status lines_fail(const line_reader *reader, const char *format, ...) HOP_PRINTF(2);
hop_status fail_at_line(hop_scope *scope, const char *path, uint64_t line, const char *format,
                        va_list arguments);

#endif
