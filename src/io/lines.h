/* A text file, line by line, in memory that does not grow with the file. */
#ifndef IO_LINES_H
#define IO_LINES_H

#include "base/vector.h"

enum { LONGEST_LINE = 1 << 26 };

typedef struct line_reader {
    hop_scope *scope;
    const char *path;
    uint64_t line;             /* the last one returned, from 1 */
    uint64_t bytes_read, size; /* for progress; the size of a pipe is 0 */
    bool unterminated;         /* the last line returned ended with the file, not with a newline */

    int descriptor;
    vector buffer;
    size_t next; /* where the next line starts in the buffer */
    bool after_cr, at_end;
} line_reader;

/* Takes files and pipes. The scope closes the reader. */
hop_status lines_open(hop_scope *scope, const char *path, line_reader **reader);

/* The next line without its LF, CRLF or CR, or NULL at the end. The caller may change the text,
 * which lasts until the next call. A BOM is dropped; UTF-16 and binary data are refused. */
hop_status lines_next(line_reader *reader, char **line);

/* The rest of the file as one text, with LF ending its lines. Refuses more than `most` bytes. */
hop_status lines_rest(line_reader *reader, size_t most, char **text);

/* Fail with HOP_BAD_INPUT and "PATH:LINE: message". */
hop_status lines_fail(const line_reader *reader, const char *format, ...) HOP_PRINTF(2);
hop_status lines_vfail(const line_reader *reader, uint64_t line, const char *format,
                       va_list arguments);

#endif
