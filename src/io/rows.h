/* Many records in little memory. A row is a record without nesting, whose fields are dotted paths.
 * It takes about as many bytes as its line of JSON, and far fewer than jansson's objects.
 */
#ifndef IO_ROWS_H
#define IO_ROWS_H

#include <hopstep/vector.h>

#include "base/record.h"

typedef enum value_kind {
    VALUE_NULL,
    VALUE_FLAG,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_LIST
} value_kind;

typedef struct field_value {
    uint32_t field; /* its number in the store */
    value_kind kind;
    union {
        int64_t integer; /* also a flag, as 0 or 1 */
        double real;
        const char *text; /* also a list, as JSON with reals of 6 digits */
    };
} field_value;

typedef struct result_row {
    json_t *fields;  /* the store's */
    uint32_t serial; /* how many rows the store had before it */
    uint32_t count;
    field_value values[];
} result_row;

typedef struct row_list {
    const result_row **items;
    size_t count;
} row_list;

/* Start with {.scope = ...}. The rows last as long as the scope. */
typedef struct row_store {
    hop_scope *scope;
    json_t *fields;  /* an object from every path to its number, in the order of first appearance */
    hop_vector rows; /* of const result_row * */
    hop_vector latest;  /* of field_value: each field's last value, whose text the next may share */
    hop_vector pending; /* of field_value: the row being added */
    char *room;
    size_t room_left;
} row_store;

hop_status row_store_add(row_store *store, json_t *root);

/* NULL if the row lacks the field. */
const field_value *row_at(const result_row *row, const char *field);
double row_number(const result_row *row, const char *field);    /* NAN unless it is a number */
const char *row_text(const result_row *row, const char *field); /* NULL unless it is a text */
bool row_flag(const result_row *row, const char *field);        /* whether it is true */

/* A field's value as it is shown; "" for none. */
typedef struct value_text {
    char text[256];
} value_text;

value_text value_text_of(const field_value *value);

/* In these three, a field that a row lacks is null. */
bool row_has(const result_row *row, const char *field);
bool rows_agree(const result_row *one, const result_row *other, const char *field);
bool rows_differ(row_list rows, const char *field);

/* By machine.started, and then by the order of reading. The list is not empty. */
const result_row *rows_newest(row_list rows);

typedef struct field_list {
    const char *const *items;
    size_t count;
} field_list;

#define FIELDS(...)                              \
    ((field_list){(const char *[]){__VA_ARGS__}, \
                  sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)})

/* Of a vector of const char *. */
static inline field_list fields_in(const hop_vector *fields)
{
    return (field_list){fields->items, fields->count};
}

/* Appends a field to such a vector, unless it is there. */
hop_status fields_add(hop_scope *scope, hop_vector *fields, const char *field);

typedef struct row_groups {
    row_list *items;
    size_t count;
} row_groups;

/* The rows that agree in all these fields, with groups and rows in the order of their appearance.
 * `items` is one block for hop_free. After a failure of the scope there are no groups. */
row_groups rows_grouped(hop_scope *scope, row_list rows, field_list fields);

#endif
