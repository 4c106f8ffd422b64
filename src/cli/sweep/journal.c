#include "cli/sweep/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "output/records.h"

static hop_status fail_to(const journal *self, const char *verb)
{
    return hop_fail(self->scope, HOP_NO_RESOURCE, "cannot %s %s: %s", verb, self->path,
                    strerror(errno));
}

/* Some cluster file systems have no locks; there, each sweep needs a file of its own. */
static void set_lock(const journal *self, short type)
{
    fcntl(fileno(self->file), F_SETLKW, &(struct flock){.l_type = type, .l_whence = SEEK_SET});
}

/* What a crash leaves is the start of a record, or zeros. */
static bool is_torn_record(const char *line, size_t length)
{
    static const char start[] = "{\"schema\"";
    return line[length - 1] != '\n' &&
           strncmp(line, start, min_u64(strlen(line), sizeof start - 1)) == 0;
}

/* Notes a record's point as done, and says whether more of its records must follow. */
static bool note_record(journal *self, const json_t *root)
{
    const json_t *const mark = json_at(root, "machine.sweep");
    const char *const key = json_string_value(json_object_get(mark, "point"));
    if (!key)
        return false;
    if (!json_equal(json_object_get(mark, "record"), json_object_get(mark, "records")))
        return true;
    json_put(self->scope, self->states, key,
             json_integer(json_object_get(root, "error") ? POINT_FAILED : POINT_DONE));
    return false;
}

/* Reads on to the end of the last whole point, whose last line is `unended` without a newline. */
static hop_status read_on(journal *self, bool *unended)
{
    char *line = NULL;
    size_t capacity = 0;
    uint64_t number = self->lines;
    bool open_point = false;
    for (ssize_t length;
         self->scope->status == HOP_OK && (length = getline(&line, &capacity, self->file)) > 0;) {
        number++;
        json_t *const root = json_loadb(line, (size_t)length, 0, NULL);
        const bool is_record = json_object_get(root, "schema");
        if (is_record)
            open_point = note_record(self, root);
        json_decref(root);
        if (!is_record && strspn(line, " \t\r\n") != (size_t)length) {
            if (!is_torn_record(line, (size_t)length))
                hop_fail(self->scope, HOP_BAD_INPUT,
                         "%s:%" PRIu64
                         ": this is not a record of hopstep; remove the line, or give "
                         "--output another file",
                         self->path, number);
        } else if (!open_point) {
            self->read = ftello(self->file);
            self->lines = number;
            *unended = line[length - 1] != '\n';
        }
    }
    free(line);
    return ferror(self->file) ? fail_to(self, "read") : self->scope->status;
}

static hop_status write_synced(journal *self, const char *text, size_t size)
{
    const int descriptor = fileno(self->file);
    ssize_t written = 0;
    for (size_t done = 0; done < size && written >= 0; done += (size_t)written)
        written = write(descriptor, text + done, size - done);
    if (written >= 0 && fsync(descriptor) == 0)
        return HOP_OK;
    const hop_status status = fail_to(self, "write");
    return ftruncate(descriptor, self->read) == 0 ? status : fail_to(self, "mend");
}

/* Learns what has been added, and leaves the file ready for more. The caller holds the lock. */
static hop_status catch_up(journal *self)
{
    bool unended = false;
    if (fflush(self->file) != 0 || fseeko(self->file, self->read, SEEK_SET) != 0)
        return fail_to(self, "read");
    HOP_TRY(read_on(self, &unended));
    if (ftello(self->file) > self->read) {
        hop_warn(self->scope, "%s: cut off an unfinished point after line %" PRIu64, self->path,
                 self->lines);
        if (ftruncate(fileno(self->file), self->read) != 0)
            return fail_to(self, "mend");
    }
    if (unended) {
        HOP_TRY(write_synced(self, "\n", 1));
        self->read++;
    }
    return HOP_OK;
}

static void close_file(void *file)
{
    fclose(file);
}

hop_status journal_open(hop_scope *scope, const char *path, journal **opened)
{
    journal *const self = *opened = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (journal){.scope = scope, .path = path};
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return hop_fail(
            scope, HOP_BAD_INPUT,
            "--output: %s is not a regular file, and a sweep must read its results again", path);
    if (!(self->file = fopen(path, "a+")))
        return fail_to(self, "write");
    HOP_TRY(scope_defer(scope, close_file, self->file));
    if (!(self->states = json_keep(scope, json_object())))
        return HOP_NO_RESOURCE;
    set_lock(self, F_WRLCK);
    const hop_status status = catch_up(self);
    set_lock(self, F_UNLCK);
    return status;
}

point_state journal_state(const journal *self, const char *key)
{
    return (point_state)json_integer_value(json_object_get(self->states, key));
}

static hop_status write_records(journal *self, const json_t *records)
{
    char *text = NULL;
    size_t size = 0;
    FILE *const out = open_memstream(&text, &size);
    if (!out)
        return fail_to(self, "write");
    for (size_t i = 0; i < json_array_size(records); i++)
        record_print_json(self->scope, out, json_array_get(records, i));
    if (fclose(out) != 0)
        fail_to(self, "write");
    if (self->scope->status == HOP_OK)
        write_synced(self, text, size);
    free(text);
    return self->scope->status;
}

hop_status journal_append(journal *self, const char *key, const char *command, json_t *records)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        const record each = {self->scope, json_array_get(records, i)};
        record_text(&each, "machine.sweep.point", key);
        record_text(&each, "machine.sweep.command", command);
        record_count(&each, "machine.sweep.record", i + 1);
        record_count(&each, "machine.sweep.records", json_array_size(records));
    }
    HOP_TRY(self->scope->status);
    set_lock(self, F_WRLCK);
    if (catch_up(self) == HOP_OK && journal_state(self, key) == POINT_NEW &&
        write_records(self, records) == HOP_OK)
        catch_up(self);
    set_lock(self, F_UNLCK);
    return self->scope->status;
}
