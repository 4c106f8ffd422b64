#include "io/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"

enum { CHUNK = 1 << 16, WRITER_WAIT_MS = 3000 };

hop_status lines_vfail(const line_reader *reader, uint64_t line, const char *format,
                       va_list arguments)
{
    char cause[MESSAGE_SIZE];
    vsnprintf(cause, sizeof cause, format, arguments);
    return hop_fail(reader->scope, HOP_BAD_INPUT, "%s:%" PRIu64 ": %s", reader->path,
                    line ? line : 1, cause);
}

hop_status lines_fail(const line_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const hop_status status = lines_vfail(reader, reader->line, format, arguments);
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

static hop_status refuse_binary(line_reader *reader, const char *zero)
{
    for (const char *at = reader->buffer.items; at < zero; at++)
        reader->line += *at == '\n';
    reader->line++;
    return lines_fail(reader, "a zero byte: this is UTF-16, compressed or binary (such as .xlsx); "
                              "save it as UTF-8 text");
}

/* Drops the lines already returned, and appends a chunk. Leaves room for a final zero. */
static hop_status fill(line_reader *reader)
{
    vector *const buffer = &reader->buffer;
    buffer->count -= reader->next;
    if (reader->next > 0)
        memmove(buffer->items, (char *)buffer->items + reader->next, buffer->count);
    reader->next = 0;
    if (!vector_reserve(reader->scope, buffer, CHUNK + 1, 1))
        return HOP_NO_RESOURCE;
    char *const fresh = (char *)buffer->items + buffer->count;
    const ssize_t got = read(reader->descriptor, fresh, CHUNK);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ? HOP_OK : cannot_read(reader, strerror(errno));
    reader->at_end = got == 0;
    reader->bytes_read += (uint64_t)got;
    const size_t size = unify_line_ends(reader, fresh, (size_t)got);
    const char *const zero = memchr(fresh, 0, size);
    buffer->count += size;
    return zero ? refuse_binary(reader, zero) : HOP_OK;
}

/* A named pipe that nobody writes to must neither hang the program nor pass for an empty file. */
static hop_status await_writer(line_reader *reader)
{
    struct pollfd pipe_end = {.fd = reader->descriptor, .events = POLLIN};
    if (poll(&pipe_end, 1, WRITER_WAIT_MS) != 0)
        return HOP_OK;
    HOP_TRY(fill(reader));
    return reader->at_end ? cannot_read(reader, "nothing is writing to this pipe") : HOP_OK;
}

static void close_reader(void *reader)
{
    close(((line_reader *)reader)->descriptor);
}

hop_status lines_open(hop_scope *scope, const char *path, line_reader **reader)
{
    line_reader *const in = *reader = hop_alloc(scope, 1, sizeof *in);
    if (!in)
        return HOP_NO_RESOURCE;
    *in = (line_reader){.scope = scope, .path = path};
    in->descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (in->descriptor < 0 || fstat(in->descriptor, &status) != 0)
        return cannot_read(in, strerror(errno));
    HOP_TRY(scope_defer(scope, close_reader, in));
    in->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    if (S_ISFIFO(status.st_mode))
        HOP_TRY(await_writer(in));
    fcntl(in->descriptor, F_SETFL, 0);
    while (in->buffer.count < 3 && !in->at_end)
        HOP_TRY(fill(in));
    if (in->buffer.count >= 3 && memcmp(in->buffer.items, "\xEF\xBB\xBF", 3) == 0)
        in->next = 3;
    return HOP_OK;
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
    while (!reader->at_end && reader->size <= most && reader->bytes_read <= most)
        HOP_TRY(fill(reader));
    if (!reader->at_end)
        return hop_fail(reader->scope, HOP_NO_RESOURCE, "%s is larger than the limit of %s",
                        reader->path, format_bytes((double)most).text);
    ((char *)reader->buffer.items)[reader->buffer.count] = '\0';
    *text = (char *)reader->buffer.items + reader->next;
    reader->next = reader->buffer.count;
    return HOP_OK;
}
