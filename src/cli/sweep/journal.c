#include "cli/sweep/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hopstep/bits.h>

enum { LOCK_ATTEMPTS = 300, MICROSECONDS_BETWEEN_ATTEMPTS = 10000 };

static hop_status fail_to(const journal *self, const char *verb)
{
    return hop_fail(self->scope, HOP_NO_RESOURCE, "cannot %s %s: %s", verb, self->path,
                    strerror(errno));
}

static bool set_lock(const journal *self, int how, short type)
{
    return fcntl(fileno(self->file), how, &(struct flock){.l_type = type, .l_whence = SEEK_SET}) ==
           0;
}

/* Some cluster file systems have no locks; there, each sweep needs a file of its own. */
static void lock(journal *self)
{
    for (int attempt = 1; !self->lockless; attempt++) {
        if (set_lock(self, attempt > LOCK_ATTEMPTS ? F_SETLKW : F_SETLK, F_WRLCK))
            return;
        self->lockless = errno != EAGAIN && errno != EACCES && errno != EINTR;
        if (self->lockless)
            hop_warn(self->scope,
                     "cannot lock %s (%s); sweeps that run at the same time would damage it, so "
                     "give each its own --output",
                     self->path, strerror(errno));
        else if (attempt == LOCK_ATTEMPTS)
            hop_warn(self->scope, "waiting for another process to unlock %s", self->path);
        usleep(MICROSECONDS_BETWEEN_ATTEMPTS);
    }
}

static void unlock(const journal *self)
{
    set_lock(self, F_SETLK, F_UNLCK);
}

/* What a crash leaves is the start of a record, or zeros. */
static bool is_torn_record(const char *line, size_t length)
{
    static const char start[] = "{\"schema\"";
    return line[length - 1] != '\n' &&
           strncmp(line, start, hop_min(strlen(line), sizeof start - 1)) == 0;
}

/* A key of self->inputs, which the caller frees. A command has no newline. */
static char *name_of(const journal *self, const char *command, const char *tag)
{
    return hop_format(self->scope, "%s\n%s", command ? command : "", tag ? tag : "");
}

static point_state state_after(const json_t *last_record)
{
    if (json_integer_value(json_object_get(last_record, "status")) == HOP_NO_RESOURCE)
        return POINT_NEW;
    return json_object_get(last_record, "error") ? POINT_FAILED : POINT_DONE;
}

/* Notes how a record's point ended, and says whether more of its records must follow. */
static bool note_record(journal *self, const json_t *root)
{
    const json_t *const mark = json_at(root, "machine.sweep");
    const char *const key = json_string_value(json_object_get(mark, "point"));
    if (!key)
        return false;
    if (!json_equal(json_object_get(mark, "record"), json_object_get(mark, "records")))
        return true;
    json_put(self->scope, self->states, key, json_integer(state_after(root)));
    json_t *const inputs = json_at(root, "machine.inputs");
    if (json_is_string(inputs)) {
        char *const name = name_of(self, json_string_value(json_object_get(mark, "command")),
                                   json_string_value(json_at(root, "machine.tag")));
        json_put(self->scope, self->inputs, name, json_incref(inputs));
        hop_free(self->scope, name);
    }
    const json_t *const outputs = json_object_get(mark, "outputs");
    json_t *const command = json_object_get(mark, "command");
    for (size_t i = 0; command && i < json_array_size(outputs); i++)
        if (json_is_string(json_array_get(outputs, i)))
            json_put(self->scope, self->writers, json_string_value(json_array_get(outputs, i)),
                     json_incref(command));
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
        json_t *const root = json_parse(self->scope, line, (size_t)length, 0, NULL);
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
    /* Without memory getline may stop early and set no error, and the rest must not be cut off. */
    if (!feof(self->file))
        fail_to(self, "read");
    free(line);
    return self->scope->status;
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
    self->states = json_keep(scope, json_object());
    self->writers = json_keep(scope, json_object());
    self->inputs = json_keep(scope, json_object());
    HOP_TRY(scope->status);
    lock(self);
    const hop_status status = catch_up(self);
    unlock(self);
    return status;
}

point_state journal_state(const journal *self, const journal_entry *entry)
{
    char *const name = name_of(self, entry->command, entry->tag);
    const char *const newest = json_string_value(json_object_get(self->inputs, name));
    hop_free(self->scope, name);
    if (newest && strcmp(newest, entry->inputs.text) != 0)
        return POINT_NEW;
    return (point_state)json_integer_value(json_object_get(self->states, entry->point.text));
}

void journal_check_outputs(journal *self, const journal_entry *entry)
{
    const named_file *const outputs = entry->outputs.items;
    for (size_t i = 0; i < entry->outputs.count && journal_state(self, entry) == POINT_DONE; i++) {
        const char *const writer =
            json_string_value(json_object_get(self->writers, outputs[i].path));
        if (access(outputs[i].path, F_OK) != 0 || (writer && strcmp(writer, entry->command) != 0))
            json_object_del(self->states, entry->point.text);
    }
}

static hop_status write_records(journal *self, const json_t *records)
{
    hop_vector text = {0};
    for (size_t i = 0; i < json_array_size(records); i++)
        HOP_TRY(json_append(self->scope, &text, json_array_get(records, i), 0, "\n"));
    write_synced(self, text.items, text.count);
    hop_vector_free(self->scope, &text);
    return self->scope->status;
}

static void name_point(const record *out, const journal_entry *entry)
{
    record_text(out, "machine.sweep.point", entry->point.text);
    record_text(out, "machine.sweep.command", entry->command);
    if (entry->outputs.count > 0)
        record_set(out, "machine.sweep.outputs", json_array());
    const named_file *const outputs = entry->outputs.items;
    for (size_t i = 0; i < entry->outputs.count; i++)
        json_push(out->scope, json_at(out->root, "machine.sweep.outputs"),
                  json_user_text(outputs[i].path));
}

hop_status journal_append(journal *self, const journal_entry *entry, json_t *records)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        const record each = {self->scope, json_array_get(records, i)};
        name_point(&each, entry);
        record_count(&each, "machine.sweep.record", i + 1);
        record_count(&each, "machine.sweep.records", json_array_size(records));
    }
    HOP_TRY(self->scope->status);
    lock(self);
    if (catch_up(self) == HOP_OK && journal_state(self, entry) == POINT_NEW &&
        write_records(self, records) == HOP_OK)
        catch_up(self);
    unlock(self);
    return self->scope->status;
}
