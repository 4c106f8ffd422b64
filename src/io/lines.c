#include "io/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <hopstep/table.h>

#include "base/number.h"
#include "base/record.h"

enum { CHUNK = 1 << 16, WRITER_WAIT_MS = 3000 };
enum { MOST_EXPANSION = 4 }; /* bytes of UTF-8 for one in another encoding */

hop_status fail_at_line(hop_scope *scope, const char *path, uint64_t line, const char *format,
                        va_list arguments)
{
    char cause[MESSAGE_SIZE], place[24] = "";
    vsnprintf(cause, sizeof cause, format, arguments);
    if (line > 0)
        snprintf(place, sizeof place, ":%" PRIu64, line);
    return hop_fail(scope, HOP_BAD_INPUT, "%s%s: %s%s", path, place, cause,
                    text_is_utf8(cause) ? "" : NOT_UTF8_ADVICE);
}

hop_status lines_fail(const line_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const hop_status status =
        fail_at_line(reader->scope, reader->path, reader->line, format, arguments);
    va_end(arguments);
    return status;
}

static hop_status cannot_read(const line_reader *reader, const char *cause)
{
    return hop_fail(reader->scope, HOP_BAD_INPUT, "cannot read %s: %s", reader->path, cause);
}

/* Turns CRLF and CR into LF, also where a chunk ends between the two. Returns the new size. */
static size_t unify_line_ends(line_reader *reader, char *bytes, size_t size)
{
    if (!reader->after_cr && !memchr(bytes, '\r', size))
        return size;
    size_t kept = 0;
    bool after_cr = reader->after_cr;
    for (size_t i = 0; i < size; i++) {
        const char byte = bytes[i];
        bytes[kept] = (char)(byte == '\r' ? '\n' : byte);
        kept += !(after_cr && byte == '\n');
        after_cr = byte == '\r';
    }
    reader->after_cr = after_cr;
    return kept;
}

/* Fails on the line that the buffer has reached. */
static hop_status refuse_text(line_reader *reader, const char *cause)
{
    for (size_t i = 0; i < reader->buffer.count; i++)
        reader->line += ((const char *)reader->buffer.items)[i] == '\n';
    reader->line++;
    return lines_fail(reader, "%s", cause);
}

/* Appends up to CHUNK bytes, and leaves room for a final zero. */
static hop_status read_chunk(line_reader *reader, hop_vector *bytes)
{
    if (!hop_vector_reserve(reader->scope, bytes, CHUNK + 1, 1))
        return HOP_NO_RESOURCE;
    const int got = gzread(reader->file, (char *)bytes->items + bytes->count, CHUNK);
    int error = Z_OK;
    gzerror(reader->file, &error);
    if (error == Z_MEM_ERROR)
        return hop_fail(reader->scope, HOP_NO_RESOURCE, "out of memory for reading %s",
                        reader->path);
    if (error != Z_OK)
        return cannot_read(reader, error == Z_ERRNO ? strerror(errno)
                                                    : "the compressed data is damaged or cut off");
    bytes->count += (size_t)got;
    reader->at_end = got < CHUNK;
    return HOP_OK;
}

/* Appends a chunk as UTF-8, up to bytes that the encoding does not have. */
static hop_status decode_chunk(line_reader *reader, bool *valid)
{
    hop_vector *const from = &reader->undecoded, *const to = &reader->buffer;
    HOP_TRY(read_chunk(reader, from));
    size_t room = MOST_EXPANSION * from->count;
    if (!hop_vector_reserve(reader->scope, to, room + 1, 1))
        return HOP_NO_RESOURCE;
    char *in = from->items, *out = (char *)to->items + to->count;
    *valid = iconv(reader->converter, &in, &from->count, &out, &room) != (size_t)-1 ||
             (errno == EINVAL && !reader->at_end);
    memmove(from->items, in, from->count);
    to->count = (size_t)(out - (char *)to->items);
    return HOP_OK;
}

/* Drops the lines already returned, and appends a chunk. */
static hop_status fill(line_reader *reader)
{
    hop_vector *const buffer = &reader->buffer;
    const size_t kept = buffer->count -= reader->next;
    if (reader->next > 0)
        memmove(buffer->items, (char *)buffer->items + reader->next, kept);
    reader->next = 0;
    bool valid = true;
    HOP_TRY(reader->encoding ? decode_chunk(reader, &valid) : read_chunk(reader, buffer));
    char *const fresh = (char *)buffer->items + kept;
    const size_t size = unify_line_ends(reader, fresh, buffer->count - kept);
    fresh[size] = '\0';
    buffer->count = kept + strlen(fresh);
    if (buffer->count < kept + size)
        return refuse_text(reader, "a zero byte: save a binary file (such as .xlsx) as text, and "
                                   "give --encoding utf-16 for a file in that encoding");
    return valid ? HOP_OK : refuse_text(reader, "this is not text in the --encoding given");
}

/* A named pipe that nobody writes to must neither hang the program nor pass for an empty file.
 * While a writer has it open but is silent, reading fails. */
static bool lacks_writer(int descriptor)
{
    struct pollfd pipe_end = {.fd = descriptor, .events = POLLIN};
    char byte;
    return poll(&pipe_end, 1, WRITER_WAIT_MS) == 0 && read(descriptor, &byte, 1) >= 0;
}

static void close_file(void *file)
{
    gzclose(file);
}

static hop_status open_file(line_reader *reader)
{
    const int descriptor = open(reader->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    struct stat about;
    if (descriptor < 0 || fstat(descriptor, &about) != 0)
        return cannot_read(reader, strerror(errno));
    if (!(reader->file = gzdopen(descriptor, "r"))) {
        close(descriptor);
        return hop_fail(reader->scope, HOP_NO_RESOURCE, "out of memory for reading %s",
                        reader->path);
    }
    HOP_TRY(scope_defer(reader->scope, close_file, reader->file));
    if (S_ISFIFO(about.st_mode) && lacks_writer(descriptor))
        return cannot_read(reader, "nothing is writing to this pipe");
    fcntl(descriptor, F_SETFL, 0);
    return HOP_OK;
}

static void close_converter(void *reader)
{
    iconv_close(((line_reader *)reader)->converter);
}

static hop_status open_converter(line_reader *reader)
{
    reader->converter = iconv_open("UTF-8", reader->encoding);
    if ((intptr_t)reader->converter != -1)
        return scope_defer(reader->scope, close_converter, reader);
    return hop_fail(reader->scope, HOP_BAD_INPUT,
                    "--encoding takes a name that `iconv -l` lists, such as windows-1252, not '%s'",
                    reader->encoding);
}

hop_status lines_open_input(const input_file *file, line_reader **reader)
{
    line_reader *const in = *reader = hop_alloc(file->scope, 1, sizeof *in);
    if (!in)
        return HOP_NO_RESOURCE;
    *in = (line_reader){.scope = file->scope, .path = file->path};
    HOP_TRY(file_option(file, "encoding", &in->encoding));
    if (in->encoding)
        HOP_TRY(open_converter(in));
    HOP_TRY(open_file(in));
    HOP_TRY(fill(in));
    if (strncmp(in->buffer.items, "\xEF\xBB\xBF", 3) == 0)
        in->next = 3;
    return HOP_OK;
}

hop_status lines_open(hop_scope *scope, const char *path, line_reader **reader)
{
    return lines_open_input(&(input_file){.scope = scope, .path = path}, reader);
}

const char *lines_peek(const line_reader *reader)
{
    return (const char *)reader->buffer.items + reader->next;
}

hop_status lines_next(line_reader *reader, char **line)
{
    for (size_t searched = 0;;) {
        char *const start = (char *)reader->buffer.items + reader->next;
        const size_t size = reader->buffer.count - reader->next;
        const char *const newline = memchr(start + searched, '\n', size - searched);
        if (newline || (reader->at_end && size > 0)) {
            const size_t length = newline ? (size_t)(newline - start) : size;
            start[length] = '\0';
            reader->next += length + (newline != NULL);
            reader->unterminated = !newline;
            reader->line++;
            *line = start;
            return HOP_OK;
        }
        *line = NULL;
        if (reader->at_end)
            return HOP_OK;
        if (size > LONGEST_LINE) {
            reader->line++;
            return lines_fail(reader, "the line is longer than %s",
                              format_bytes(LONGEST_LINE).text);
        }
        searched = size;
        HOP_TRY(fill(reader));
    }
}

hop_status lines_rest(line_reader *reader, size_t most, char **text)
{
    struct stat about;
    const bool fits = stat(reader->path, &about) != 0 || (size_t)about.st_size <= most;
    while (fits && !reader->at_end && reader->buffer.count <= most)
        HOP_TRY(fill(reader));
    if (!reader->at_end)
        return hop_fail(reader->scope, HOP_NO_RESOURCE, "%s is larger than the limit of %s",
                        reader->path, format_bytes((double)most).text);
    *text = (char *)reader->buffer.items + reader->next;
    reader->next = reader->buffer.count;
    return HOP_OK;
}

double hop_table_likely_rows(const char *path)
{
    struct stat about;
    hop_scope quiet = {0};
    line_reader *reader = NULL;
    double rows = 0;
    if (stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
        lines_open(&quiet, path, &reader) == HOP_OK) {
        for (const char *at = lines_peek(reader); (at = strchr(at, '\n')); at++)
            rows++;
        if (!reader->at_end)
            rows *= (double)about.st_size / (double)gzoffset(reader->file);
    }
    scope_close(&quiet);
    return rows;
}
