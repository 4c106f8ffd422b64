#include "io/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"

enum { CHUNK_BYTES = 1 << 20 };

/* Rows and texts are many and small, and are never freed singly. */
static void *take_room(row_store *store, size_t bytes)
{
    bytes = hop_ceil_div(bytes, alignof(result_row)) * alignof(result_row);
    if (bytes > CHUNK_BYTES / 16)
        return hop_alloc(store->scope, bytes, 1);
    if (bytes > store->room_left) {
        store->room = hop_alloc(store->scope, CHUNK_BYTES, 1);
        store->room_left = store->room ? CHUNK_BYTES : 0;
    }
    return store->room ? store->room + (store->room_left -= bytes) : NULL;
}

static bool has_text(const field_value *value)
{
    return value->kind == VALUE_TEXT || value->kind == VALUE_LIST;
}

static void set_text(row_store *store, field_value *latest, value_kind kind, const char *text)
{
    if (latest->kind == kind && strcmp(latest->text, text) == 0)
        return;
    const size_t size = strlen(text) + 1;
    char *const copy = take_room(store, size);
    if (copy)
        *latest = (field_value){latest->field, kind, .text = memcpy(copy, text, size)};
}

static void set_value(row_store *store, field_value *latest, const json_t *value)
{
    if (json_is_string(value)) {
        set_text(store, latest, VALUE_TEXT, json_string_value(value));
    } else if (json_is_array(value)) {
        hop_vector list = {0};
        if (json_append(store->scope, &list, value, JSON_REAL_PRECISION(6), "") == HOP_OK)
            set_text(store, latest, VALUE_LIST, list.items);
        hop_vector_free(store->scope, &list);
    } else if (json_is_real(value)) {
        *latest = (field_value){latest->field, VALUE_REAL, .real = json_real_value(value)};
    } else if (json_is_integer(value)) {
        *latest = (field_value){latest->field, VALUE_INTEGER, .integer = json_integer_value(value)};
    } else {
        *latest = (field_value){latest->field, json_is_null(value) ? VALUE_NULL : VALUE_FLAG,
                                .integer = json_is_true(value)};
    }
}

static hop_status add_value(void *user, const char *path, json_t *value)
{
    row_store *const store = user;
    const json_t *const known = json_object_get(store->fields, path);
    const uint32_t field =
        (uint32_t)(known ? (size_t)json_integer_value(known) : store->latest.count);
    if (!known) {
        HOP_TRY(json_put(store->scope, store->fields, path, json_integer(field)));
        HOP_TRY(hop_vector_append(store->scope, &store->latest, &(field_value){.field = field},
                                  sizeof(field_value)));
    }
    field_value *const latest = (field_value *)store->latest.items + field;
    set_value(store, latest, value);
    HOP_TRY(store->scope->status);
    return hop_vector_append(store->scope, &store->pending, latest, sizeof *latest);
}

hop_status row_store_add(row_store *store, json_t *root)
{
    if (!store->fields && !(store->fields = json_keep(store->scope, json_object())))
        return HOP_NO_RESOURCE;
    store->pending.count = 0;
    HOP_TRY(record_visit(&(record){store->scope, root}, add_value, store));
    const size_t bytes = store->pending.count * sizeof(field_value);
    result_row *const row = take_room(store, sizeof *row + bytes);
    if (!row)
        return HOP_NO_RESOURCE;
    *row = (result_row){store->fields, (uint32_t)store->rows.count, (uint32_t)store->pending.count};
    memcpy(row->values, store->pending.items, bytes);
    return hop_vector_append(store->scope, &store->rows, &row, sizeof row);
}

const field_value *row_at(const result_row *row, const char *field)
{
    const json_t *const known = json_object_get(row->fields, field);
    const json_int_t number = json_integer_value(known);
    for (size_t i = 0; known && i < row->count; i++)
        if (row->values[i].field == number)
            return &row->values[i];
    return NULL;
}

static field_value value_or_null(const result_row *row, const char *field)
{
    const field_value *const value = row_at(row, field);
    return value ? *value : (field_value){.kind = VALUE_NULL};
}

double row_number(const result_row *row, const char *field)
{
    const field_value value = value_or_null(row, field);
    if (value.kind == VALUE_INTEGER)
        return (double)value.integer;
    return value.kind == VALUE_REAL ? value.real : NAN;
}

const char *row_text(const result_row *row, const char *field)
{
    const field_value value = value_or_null(row, field);
    return value.kind == VALUE_TEXT ? value.text : NULL;
}

bool row_flag(const result_row *row, const char *field)
{
    const field_value value = value_or_null(row, field);
    return value.kind == VALUE_FLAG && value.integer;
}

static value_text shortened(const char *text)
{
    value_text shown;
    const size_t length = text_fitting(text, sizeof shown.text - sizeof "…");
    snprintf(shown.text, sizeof shown.text, "%.*s%s", (int)length, text, text[length] ? "…" : "");
    return shown;
}

value_text value_text_of(const field_value *value)
{
    value_text shown = {""};
    switch (value ? value->kind : VALUE_NULL) {
    case VALUE_NULL:
        break;
    case VALUE_FLAG:
        return shortened(value->integer ? "true" : "false");
    case VALUE_INTEGER:
        snprintf(shown.text, sizeof shown.text, "%" PRId64, value->integer);
        break;
    case VALUE_REAL:
        snprintf(shown.text, sizeof shown.text, "%.6g", value->real);
        break;
    case VALUE_TEXT:
    case VALUE_LIST:
        return shortened(value->text);
    }
    return shown;
}

bool row_has(const result_row *row, const char *field)
{
    return value_or_null(row, field).kind != VALUE_NULL;
}

bool rows_agree(const result_row *one, const result_row *other, const char *field)
{
    const field_value a = value_or_null(one, field), b = value_or_null(other, field);
    return a.kind == b.kind &&
           (has_text(&a) ? strcmp(a.text, b.text) == 0 : a.integer == b.integer);
}

bool rows_differ(row_list rows, const char *field)
{
    for (size_t i = 1; i < rows.count; i++)
        if (!rows_agree(rows.items[0], rows.items[i], field))
            return true;
    return false;
}

/* Such times sort as texts. A record without one is older than the field. */
static const char *start_of(const result_row *row)
{
    const char *const started = row_text(row, "machine.started");
    return started ? started : "";
}

const result_row *rows_newest(row_list rows)
{
    const result_row *newest = rows.items[0];
    for (size_t i = 1; i < rows.count; i++)
        if (strcmp(start_of(rows.items[i]), start_of(newest)) >= 0)
            newest = rows.items[i];
    return newest;
}

hop_status fields_add(hop_scope *scope, hop_vector *fields, const char *field)
{
    for (size_t i = 0; i < fields->count; i++)
        if (strcmp(fields_in(fields).items[i], field) == 0)
            return HOP_OK;
    return hop_vector_append(scope, fields, &field, sizeof field);
}

static uint64_t hash_of(const result_row *row, field_list fields)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < fields.count; i++) {
        const field_value value = value_or_null(row, fields.items[i]);
        const uint64_t parts[] = {hash, value.kind,
                                  has_text(&value) ? XXH3_64bits(value.text, strlen(value.text))
                                                   : (uint64_t)value.integer};
        hash = XXH3_64bits(parts, sizeof parts);
    }
    return hash;
}

typedef struct keyed_row {
    uint64_t key, index;
} keyed_row;

static int compare_keyed(const void *left, const void *right)
{
    const keyed_row *const a = left, *const b = right;
    return a->key != b->key ? hop_compare_words(&a->key, &b->key)
                            : hop_compare_words(&a->index, &b->index);
}

/* Sorts by hash, and then by the index of the first row with that hash. Returns how many differ. */
static size_t sort_into_groups(keyed_row *order, size_t count)
{
    size_t groups = 0;
    qsort(order, count, sizeof *order, compare_keyed);
    for (size_t i = 0; i < count; groups++)
        for (const keyed_row first = order[i]; i < count && order[i].key == first.key; i++)
            order[i].key = first.index;
    qsort(order, count, sizeof *order, compare_keyed);
    return groups;
}

row_groups rows_grouped(hop_scope *scope, row_list rows, field_list fields)
{
    keyed_row *const order = hop_alloc(scope, rows.count, sizeof *order);
    if (scope->status != HOP_OK)
        return (row_groups){0};
    for (size_t i = 0; i < rows.count; i++)
        order[i] = (keyed_row){hash_of(rows.items[i], fields), i};
    const size_t count = sort_into_groups(order, rows.count);
    row_groups groups = {
        .items = hop_alloc(scope, count * sizeof(row_list) + rows.count * sizeof *rows.items, 1)};
    if (!groups.items)
        return groups;
    const result_row **const members = (const result_row **)(groups.items + count);
    for (size_t i = 0; i < rows.count; i++) {
        members[i] = rows.items[order[i].index];
        if (order[i].key == order[i].index)
            groups.items[groups.count++].items = &members[i];
        groups.items[groups.count - 1].count++;
    }
    hop_free(scope, order);
    return groups;
}
