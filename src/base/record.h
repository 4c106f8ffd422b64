/* The record: what a command reports, as a JSON object with fields named by dotted paths. */
#ifndef BASE_RECORD_H
#define BASE_RECORD_H

#include <jansson.h>

#include <hopstep/vector.h>

#include "base/scope.h"

enum { RECORD_SCHEMA = 1 };

/* The setters return nothing: a lack of memory fails the scope. */
typedef struct record {
    hop_scope *scope;
    json_t *root; /* released with the scope */
} record;

/* Starts with `schema` and `command`. */
hop_status record_open(hop_scope *scope, const char *command, record *out);

/* Takes over the reference to `value`. */
void record_set(const record *out, const char *path, json_t *value);

void record_count(const record *out, const char *path, uint64_t value);
void record_real(const record *out, const char *path, double value); /* null unless finite */
void record_text(const record *out, const char *path, const char *value);
void record_flag(const record *out, const char *path, bool value);

/* Has the scope release a new value, and returns it; NULL, after failing the scope, for NULL. */
json_t *json_keep(hop_scope *scope, json_t *value);
/* Both take over the reference to `value`, and fail the scope for lack of memory, of which a NULL
 * in any argument is a sign. */
hop_status json_push(hop_scope *scope, json_t *array, json_t *value);
hop_status json_put(hop_scope *scope, json_t *object, const char *key, json_t *value);
hop_status json_out_of_memory(hop_scope *scope);

/* A new value, or NULL: for bad syntax with the reason in `error`, and for lack of memory after
 * failing the scope. `flags` are jansson's. */
json_t *json_parse(hop_scope *scope, const char *text, size_t length, size_t flags,
                   json_error_t *error);

/* Appends a value as JSON, and then `end`, to a vector of char behind which it keeps a '\0'. A
 * failure leaves the text as it was. `flags` are jansson's. */
hop_status json_append(hop_scope *scope, hop_vector *text, const json_t *value, size_t flags,
                       const char *end);

bool text_is_utf8(const char *text);

/* A JSON string for users' text, such as a path; if it is not UTF-8, non-ASCII bytes become '?'. */
json_t *json_user_text(const char *text);

/* Visits every value that is no object, with its dotted path, until a visit fails. */
typedef hop_status field_visitor(void *user, const char *path, json_t *value);
hop_status record_visit(const record *whole, field_visitor *visit, void *user);

/* The value at a dotted path, borrowed; NULL if there is none. */
json_t *json_at(const json_t *root, const char *path);

#endif
