#include "output/records.h"

#include "io/csv.h"

hop_status record_print_json(hop_scope *scope, FILE *out, const json_t *root)
{
    hop_vector line = {0};
    HOP_TRY(json_append(scope, &line, root, 0, "\n"));
    fputs(line.items, out);
    hop_vector_free(scope, &line);
    return HOP_OK;
}

static hop_status put_flat(void *user, const char *path, json_t *value)
{
    const record *const row = user;
    return json_put(row->scope, row->root, path, json_incref(value));
}

hop_status records_flatten(hop_scope *scope, const json_t *records, flat_records *flat)
{
    *flat = (flat_records){json_keep(scope, json_array()), json_keep(scope, json_object())};
    HOP_TRY(scope->status);
    for (size_t i = 0; i < json_array_size(records); i++) {
        record row = {scope, json_object()};
        HOP_TRY(json_push(scope, flat->rows, row.root));
        HOP_TRY(record_visit(&(record){scope, json_array_get(records, i)}, put_flat, &row));
        if (json_object_update(flat->columns, row.root) != 0)
            return json_out_of_memory(scope);
    }
    return HOP_OK;
}

static hop_status print_cell(hop_scope *scope, FILE *out, const json_t *value)
{
    if (!value || json_is_null(value))
        return HOP_OK;
    if (json_is_string(value)) {
        csv_write_field(out, json_string_value(value));
        return HOP_OK;
    }
    /* Spreadsheets keep 15 digits. */
    const size_t flags = JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15);
    hop_vector text = {0};
    HOP_TRY(json_append(scope, &text, value, flags, ""));
    if (json_is_array(value))
        csv_write_field(out, text.items);
    else
        fputs(text.items, out);
    hop_vector_free(scope, &text);
    return HOP_OK;
}

/* The header if `row` is NULL. */
static hop_status print_row(hop_scope *scope, FILE *out, json_t *columns, const json_t *row)
{
    const char *path, *separator = "";
    json_t *unused;
    json_object_foreach (columns, path, unused) {
        fputs(separator, out);
        separator = ",";
        if (row)
            HOP_TRY(print_cell(scope, out, json_object_get(row, path)));
        else
            csv_write_field(out, path);
    }
    fputc('\n', out);
    return HOP_OK;
}

hop_status records_print_csv(hop_scope *scope, FILE *out, const json_t *records)
{
    flat_records flat;
    HOP_TRY(records_flatten(scope, records, &flat));
    HOP_TRY(print_row(scope, out, flat.columns, NULL));
    for (size_t i = 0; i < json_array_size(flat.rows); i++)
        HOP_TRY(print_row(scope, out, flat.columns, json_array_get(flat.rows, i)));
    return HOP_OK;
}
