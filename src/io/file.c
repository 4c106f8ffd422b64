#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hopstep/bits.h>

#include "base/text.h"

enum { MOST_LINKS = 40, MOST_ATTEMPTS = 100, MOST_OPEN_FILES = 16 };

/* Copies of the temporary names, since a handler on one of MPI's threads could meet a scope's
 * memory as it is freed. Only a program that has asked for the handler uses them. */
static struct doomed_name {
    atomic_bool in_use;
    char path[PATH_MAX];
} doomed_names[MOST_OPEN_FILES];
static bool handles_signals;

void file_track_temporaries(void)
{
    handles_signals = true;
}

void file_remove_temporaries(void)
{
    for (size_t i = 0; i < MOST_OPEN_FILES; i++)
        if (doomed_names[i].in_use)
            unlink(doomed_names[i].path);
}

static void note_temporary(output_file *file, char *name)
{
    file->temporary = name;
    for (size_t i = 0; handles_signals && !file->doomed && i < MOST_OPEN_FILES; i++) {
        if (doomed_names[i].in_use)
            continue;
        file->doomed = &doomed_names[i];
        snprintf(file->doomed->path, PATH_MAX, "%s", name);
        file->doomed->in_use = true;
    }
}

static void forget_temporary(output_file *file)
{
    if (file->doomed)
        file->doomed->in_use = false;
    file->doomed = NULL;
    file->temporary = NULL;
}

static hop_status cannot_write(const output_file *file, int error)
{
    return hop_fail(file->scope, HOP_NO_RESOURCE, "cannot write %s: %s", file->path,
                    error == ENXIO ? "nothing is reading from it" : strerror(error));
}

static char *directory_of(hop_scope *scope, const char *path)
{
    char *const copy = hop_format(scope, "%s", path);
    return copy ? dirname(copy) : NULL;
}

/* Standard output or error if the file is open as one of them, as after `> file`; else -1. */
static int standard_descriptor(const struct stat *file)
{
    struct stat open;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &open) == 0 && open.st_dev == file->st_dev &&
            open.st_ino == file->st_ino)
            return descriptor;
    return -1;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static hop_status follow_links(output_file *file)
{
    char link[PATH_MAX];
    file->target = hop_format(file->scope, "%s", file->path);
    for (int links = 0; file->target && links < MOST_LINKS; links++) {
        const int length = (int)readlink(file->target, link, sizeof link);
        if (length <= 0)
            return HOP_OK;
        const char *const directory = directory_of(file->scope, file->target);
        if (!directory)
            return HOP_NO_RESOURCE;
        file->target = *link == '/' ? hop_format(file->scope, "%.*s", length, link)
                                    : hop_format(file->scope, "%s/%.*s", directory, length, link);
    }
    return cannot_write(file, ELOOP);
}

/* Sets the target, unless the file is to be written in place. A new file has the mode 0. */
static hop_status locate(output_file *file, struct stat *old)
{
    if (stat(file->path, old) != 0) {
        *old = (struct stat){0};
        return errno == ENOENT ? follow_links(file) : cannot_write(file, errno);
    }
    if (S_ISDIR(old->st_mode))
        return cannot_write(file, EISDIR);
    if (standard_descriptor(old) >= 0)
        return HOP_OK;
    if (access(file->path, W_OK) != 0)
        return cannot_write(file, errno);
    return S_ISREG(old->st_mode) ? follow_links(file) : HOP_OK;
}

const char *file_target(hop_scope *scope, const char *path)
{
    output_file file = {.scope = scope, .path = path};
    return follow_links(&file) == HOP_OK ? file.target : NULL;
}

hop_status file_check_writable(hop_scope *scope, const char *path)
{
    output_file file = {.scope = scope, .path = path};
    struct stat old;
    HOP_TRY(locate(&file, &old));
    if (!file.target)
        return HOP_OK;
    if (ends_with(file.target, "/"))
        return cannot_write(&file, EISDIR);
    const char *const directory = directory_of(scope, file.target);
    if (!directory)
        return HOP_NO_RESOURCE;
    return access(directory, W_OK | X_OK) == 0 ? HOP_OK : cannot_write(&file, errno);
}

/* Not mkstemp: the file must get its permissions from the umask. */
static int open_temporary(output_file *file, const struct stat *old)
{
    const char *const directory = directory_of(file->scope, file->target);
    for (int attempt = 0; directory && attempt < MOST_ATTEMPTS; attempt++) {
        char *const name =
            hop_format(file->scope, "%s/.hopstep-%ld-%d", directory, (long)getpid(), attempt);
        const int descriptor =
            name ? open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
        if (descriptor >= 0) {
            note_temporary(file, name);
            if (old->st_mode)
                fchmod(descriptor, old->st_mode & 0777);
        }
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static int open_in_place(const output_file *file, const struct stat *old)
{
    const int standard = standard_descriptor(old);
    if (standard >= 0) {
        fflush(stdout);
        return dup(standard);
    }
    /* Without O_NONBLOCK, a pipe that nobody reads would hang the program. */
    const int descriptor = open(file->path, O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, 0);
    return descriptor;
}

static void discard(void *resource)
{
    output_file *const file = resource;
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    forget_temporary(file);
}

hop_status file_create(hop_scope *scope, const char *path, output_file **file)
{
    output_file *const out = *file = hop_alloc(scope, 1, sizeof *out);
    if (!out)
        return HOP_NO_RESOURCE;
    *out = (output_file){.scope = scope, .path = path};
    struct stat old;
    HOP_TRY(locate(out, &old));
    HOP_TRY(scope_defer(scope, discard, out));
    const int descriptor = out->target ? open_temporary(out, &old) : open_in_place(out, &old);
    if (descriptor < 0)
        return cannot_write(out, errno);
    out->stream = fdopen(descriptor, "w");
    if (out->stream)
        return HOP_OK;
    close(descriptor);
    return cannot_write(out, ENOMEM);
}

/* Puts a new name on disk. The file is in place by now, and not every directory can be opened or
 * synced, so a failure here is none of the write. */
static void sync_directory(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

static hop_status put_in_place(output_file *file)
{
    if (rename(file->temporary, file->target) != 0)
        return cannot_write(file, errno);
    sync_directory(dirname(file->temporary));
    forget_temporary(file);
    return HOP_OK;
}

hop_status file_commit(output_file *file)
{
    HOP_TRY(file->scope->status);
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return cannot_write(file, errno ? errno : EIO);
    if (file->temporary && fsync(fileno(file->stream)) != 0)
        return cannot_write(file, errno);
    const int closed = fclose(file->stream);
    file->stream = NULL;
    if (closed != 0)
        return cannot_write(file, errno);
    if (!file->temporary)
        return HOP_OK;
    HOP_TRY(hop_progress(file->scope, "writing", 1, 1)); /* a signal may have removed it */
    return put_in_place(file);
}
