#include "comm/parallel_file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hopstep/bits.h>

enum { WORDS_PER_CALL = 1 << 18 };

/* One rank's access to its own part of a binary file. MPI-IO would add nothing to that, and does
 * not take every path. */
typedef struct word_file {
    hop_scope *scope;
    const char *name; /* for messages */
    bool writing;
    int descriptor;
} word_file;

static hop_status fail_access(const word_file *file, const char *reason)
{
    return hop_fail(file->scope, file->writing ? HOP_NO_RESOURCE : HOP_BAD_INPUT,
                    "cannot %s %s: %s", file->writing ? "write" : "read", file->name, reason);
}

static hop_status open_words(word_file *file, const char *path)
{
    file->descriptor = open(path, (file->writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    return file->descriptor < 0 ? fail_access(file, strerror(errno)) : HOP_OK;
}

static hop_status move_words(const word_file *file, uint64_t first, hop_word *words, size_t count)
{
    for (size_t done = 0, bytes = count * sizeof *words; done < bytes;) {
        const off_t offset = (off_t)(first * sizeof *words + done);
        char *const rest = (char *)words + done;
        const ssize_t moved = file->writing ? pwrite(file->descriptor, rest, bytes - done, offset)
                                            : pread(file->descriptor, rest, bytes - done, offset);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return fail_access(file, moved == 0 ? "it ends early" : strerror(errno));
        done += moved > 0 ? (size_t)moved : 0;
    }
    return HOP_OK;
}

static hop_status close_words(const word_file *file)
{
    if (file->writing && fsync(file->descriptor) != 0)
        fail_access(file, strerror(errno));
    return close(file->descriptor) == 0 ? file->scope->status : fail_access(file, strerror(errno));
}

static hop_status measure_words(hop_scope *scope, const char *path, uint64_t *count)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return hop_fail(scope, HOP_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(about.st_mode))
        return hop_fail(scope, HOP_BAD_INPUT, "cannot read %s: binary input must be a regular file",
                        path);
    const uint64_t bytes = (uint64_t)about.st_size;
    if (bytes % sizeof(hop_word) != 0)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s has %" PRIu64 " bytes, but a binary file holds whole 8-byte values",
                        path, bytes);
    *count = bytes / sizeof(hop_word);
    return HOP_OK;
}

hop_status comm_count_words(const comm *ranks, const char *path, uint64_t *count)
{
    if (ranks->rank == 0)
        HOP_TRY(measure_words(ranks->scope, path, count));
    return comm_broadcast(ranks, 0, count, sizeof *count);
}

hop_status comm_read_words(const comm *ranks, const char *path, uint64_t first, hop_word *words,
                           size_t count)
{
    word_file file = {.scope = ranks->scope, .name = path};
    HOP_TRY(open_words(&file, path));
    move_words(&file, first, words, count);
    HOP_TRY(close_words(&file));
    for (size_t i = 0; i < count; i++)
        words[i] = le64toh(words[i]);
    return comm_agree(ranks);
}

static hop_status write_part(word_file *file, const char *temporary, uint64_t first,
                             const hop_word *words, size_t count)
{
    hop_word *const buffer = hop_alloc(file->scope, hop_min(count, WORDS_PER_CALL), sizeof *buffer);
    if (!buffer)
        return HOP_NO_RESOURCE;
    HOP_TRY(open_words(file, temporary));
    for (size_t done = 0; done < count && file->scope->status == HOP_OK; done += WORDS_PER_CALL) {
        const size_t length = hop_min(count - done, WORDS_PER_CALL);
        for (size_t i = 0; i < length; i++)
            buffer[i] = htole64(words[done + i]);
        move_words(file, first + done, buffer, length);
    }
    hop_free(file->scope, buffer);
    return close_words(file);
}

hop_status comm_commit_file(const comm *ranks, output_file *out)
{
    HOP_TRY(comm_agree(ranks));
    if (out)
        HOP_TRY(file_commit(out));
    return comm_agree(ranks);
}

hop_status comm_write_words(const comm *ranks, const char *path, const hop_word *words,
                            size_t count)
{
    output_file *out = NULL;
    void *temporary = NULL;
    size_t name_size = 0;
    if (ranks->rank == 0) {
        HOP_TRY(file_create(ranks->scope, path, &out));
        if (!out->temporary)
            return hop_fail(ranks->scope, HOP_NO_RESOURCE,
                            "cannot write %s: binary output must be a regular file", path);
        temporary = out->temporary;
        name_size = strlen(out->temporary) + 1;
    }
    HOP_TRY(comm_share(ranks, &temporary, &name_size));
    uint64_t first = count;
    HOP_TRY(comm_prefix_sum(ranks, &first));
    word_file file = {.scope = ranks->scope, .name = path, .writing = true};
    if (count > 0)
        HOP_TRY(write_part(&file, temporary, first, words, count));
    return comm_commit_file(ranks, out);
}

static hop_status write_pieces(output_file *out, text_piece *pieces, size_t count,
                               const char *bytes)
{
    for (size_t i = 0, offset = 0; i < count; offset += pieces[i++].length)
        pieces[i].offset = offset;
    qsort(pieces, count, sizeof *pieces, hop_compare_words);
    for (size_t i = 0; i < count; i++)
        if (fwrite(bytes + pieces[i].offset, 1, pieces[i].length, out->stream) != pieces[i].length)
            return hop_fail(out->scope, HOP_NO_RESOURCE, "cannot write %s: %s", out->path,
                            strerror(errno));
    return HOP_OK;
}

hop_status comm_append_text(const comm *ranks, output_file *out, const text_piece *pieces,
                            size_t count, const char *bytes)
{
    void *all_pieces, *all_bytes;
    size_t piece_count, byte_count, length = 0;
    for (size_t i = 0; i < count; i++)
        length += pieces[i].length;
    HOP_TRY(comm_collect(ranks, 0, pieces, count, sizeof *pieces, &all_pieces, &piece_count));
    HOP_TRY(comm_collect(ranks, 0, bytes, length, 1, &all_bytes, &byte_count));
    if (out)
        HOP_TRY(write_pieces(out, all_pieces, piece_count, all_bytes));
    HOP_FREE_ALL(ranks->scope, all_pieces, all_bytes);
    return HOP_OK;
}
