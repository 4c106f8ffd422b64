#include "base/record.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_KEY = 256, LONGEST_PATH = 1024, LONG_TEXT = 1 << 16 };

static void release(void *value)
{
    json_decref(value);
}

hop_status json_out_of_memory(hop_scope *scope)
{
    return hop_fail(scope, HOP_NO_RESOURCE, "out of memory for the records");
}

json_t *json_keep(hop_scope *scope, json_t *value)
{
    if (!value)
        json_out_of_memory(scope);
    return value && scope_defer(scope, release, value) == HOP_OK ? value : NULL;
}

hop_status json_push(hop_scope *scope, json_t *array, json_t *value)
{
    return json_array_append_new(array, value) == 0 ? HOP_OK : json_out_of_memory(scope);
}

hop_status json_put(hop_scope *scope, json_t *object, const char *key, json_t *value)
{
    return json_object_set_new_nocheck(object, key, value) == 0 ? HOP_OK
                                                                : json_out_of_memory(scope);
}

/* Without memory jansson reports bad syntax, so errno must tell. In a long string it even overruns
 * the buffer that it could not double, so the room for that is tried first. */
json_t *json_parse(hop_scope *scope, const char *text, size_t length, size_t flags,
                   json_error_t *error)
{
    if (length > LONG_TEXT)
        hop_free(scope, hop_alloc(scope, length, 4));
    if (scope->status != HOP_OK)
        return NULL;
    errno = 0;
    json_t *const value = json_loadb(text, length, flags, error);
    if (!value && errno == ENOMEM)
        json_out_of_memory(scope);
    return value;
}

/* Not json_dumps, nor a stream in memory: without room for a key, jansson leaves it out and goes
 * on. */
hop_status json_append(hop_scope *scope, hop_vector *text, const json_t *value, size_t flags,
                       const char *end)
{
    const size_t length = json_dumpb(value, NULL, 0, flags), end_size = strlen(end) + 1;
    if (length == 0 || !hop_vector_reserve(scope, text, length + end_size, 1))
        return json_out_of_memory(scope);
    char *const place = (char *)text->items + text->count;
    if (json_dumpb(value, place, length, flags) != length) {
        *place = '\0';
        return json_out_of_memory(scope);
    }
    memcpy(place + length, end, end_size);
    text->count += length + end_size - 1;
    return HOP_OK;
}

hop_status record_open(hop_scope *scope, const char *command, record *out)
{
    json_t *const root = json_pack("{siss}", "schema", RECORD_SCHEMA, "command", command);
    *out = (record){scope, json_keep(scope, root)};
    return out->root ? HOP_OK : HOP_NO_RESOURCE;
}

/* Copies the path's first name to `key`. Returns the rest, or NULL if there is no more. */
static const char *split_path(const char *path, char key[LONGEST_KEY])
{
    const size_t length = strcspn(path, ".");
    snprintf(key, LONGEST_KEY, "%.*s", (int)length, path);
    return path[length] ? path + length + 1 : NULL;
}

void record_set(const record *out, const char *path, json_t *value)
{
    json_t *object = out->root;
    char key[LONGEST_KEY];
    for (const char *rest = split_path(path, key); rest; rest = split_path(rest, key)) {
        if (!json_is_object(json_object_get(object, key)))
            json_object_set_new(object, key, json_object());
        object = json_object_get(object, key);
    }
    if (json_object_set_new(object, key, value) != 0)
        hop_fail(out->scope, HOP_NO_RESOURCE, "out of memory for the record's field %s", path);
}

void record_count(const record *out, const char *path, uint64_t value)
{
    /* jansson's integers end at 2^63-1. */
    record_set(out, path,
               value <= INT64_MAX ? json_integer((json_int_t)value)
                                  : json_sprintf("%" PRIu64, value));
}

void record_real(const record *out, const char *path, double value)
{
    record_set(out, path, isfinite(value) ? json_real(value) : json_null());
}

void record_text(const record *out, const char *path, const char *value)
{
    record_set(out, path, value ? json_user_text(value) : json_null());
}

void record_flag(const record *out, const char *path, bool value)
{
    record_set(out, path, json_boolean(value));
}

bool text_is_utf8(const char *text)
{
    json_t *const checked = json_string(text);
    const bool valid = checked != NULL;
    json_decref(checked);
    return valid;
}

json_t *json_user_text(const char *text)
{
    json_t *value = json_string(text);
    char *const ascii = value ? NULL : strdup(text);
    if (!ascii)
        return value;
    for (char *at = ascii; *at; at++)
        if (*at & 0x80)
            *at = '?';
    value = json_string(ascii);
    free(ascii);
    return value;
}

typedef struct field_walk {
    hop_scope *scope;
    field_visitor *visit;
    void *user;
    char path[LONGEST_PATH];
} field_walk;

/* The first `length` bytes of the path are the object's own, with the final dot. */
static hop_status visit_members(field_walk *walk, size_t length, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const size_t end = length + strlen(key);
        if (end >= LONGEST_PATH)
            return hop_fail(walk->scope, HOP_BAD_INPUT,
                            "a record has a field whose path has %d bytes or more", LONGEST_PATH);
        memcpy(walk->path + length, key, end - length);
        walk->path[end] = json_is_object(value) ? '.' : '\0';
        HOP_TRY(json_is_object(value) ? visit_members(walk, end + 1, value)
                                      : walk->visit(walk->user, walk->path, value));
    }
    return HOP_OK;
}

hop_status record_visit(const record *whole, field_visitor *visit, void *user)
{
    return visit_members(&(field_walk){whole->scope, visit, .user = user}, 0, whole->root);
}

json_t *json_at(const json_t *root, const char *path)
{
    char key[LONGEST_KEY];
    while ((path = split_path(path, key)))
        root = json_object_get(root, key);
    return json_object_get(root, key);
}
