/* Reads an algorithm's input from a table, so that no rank need hold all of it. */
#include <inttypes.h>
#include <string.h>

#include <hopstep/table.h>
#include <hopstep/vector.h>

#include "engine/run.h"
#include "io/table.h"
#include "run/pair_matrix.h"
#include "topology/names.h"

/* A table on its way from rank 0 to the ranks. */
typedef struct reading {
    hop_run *run;
    const hop_input *input;
    hop_table *table;   /* on rank 0: this, */
    line_reader *lines; /* or this for a file that is no table */
    hop_vector batch;   /* the items that have yet to leave it */
    uint64_t items;
    struct {
        uint64_t rows, ended;
    } so_far;
} reading;

static hop_status open_input(reading *self)
{
    hop_run *const run = self->run;
    const hop_input *const input = self->input;
    const hop_options *const options = hop_run_options(run);
    const bool is_list = !input->lists && (!input->fields || !input->fields[1]);
    const table_layout layout = {.fields = input->fields,
                                 .optional_fields = input->optional_fields,
                                 .ignorable = input->ignorable,
                                 .unordered = input->unordered,
                                 .ragged = input->lists,
                                 .column = is_list ? hop_option_text(options, "column") : NULL,
                                 .is_name = is_list ? NULL : topology_has_name,
                                 .user = hop_run_topology(run)};
    const input_file file = {hop_run_scope(run), input->path, run->options};
    if (input->matrix_side > 0)
        return pair_matrix_open(&file, &layout, input->matrix_side, &self->table);
    line_reader *source = NULL;
    HOP_TRY(lines_open_input(&file, &source));
    if (input->is_no_table && input->is_no_table(input->user, lines_peek(source))) {
        self->lines = source;
        return file_options_refuse_table(&file);
    }
    HOP_TRY(table_sample(&file, source, &layout, &self->table));
    return table_start(self->table, &layout);
}

static bool is_pair_matrix(const reading *self)
{
    return self->input->matrix_side > 0 && !self->table->layout.fields;
}

static hop_status read_item(void *user, const hop_table *row)
{
    reading *const self = user;
    const hop_input *const input = self->input;
    if (self->items++ == input->most_items && input->most_items > 0)
        return hop_table_fail(row, "the file may have at most %" PRIu64 " entries",
                              input->most_items);
    void *const item = hop_vector_extend(row->file.scope, &self->batch, 1, input->item_size);
    if (!item)
        return HOP_NO_RESOURCE;
    memset(item, 0, input->item_size);
    HOP_TRY(input->read_item ? input->read_item(input->user, row, item)
                             : hop_table_int(row, 0, item));
    if (input->recipient != HOP_TO_NODE)
        return HOP_OK;
    hop_id node;
    memcpy(&node, item, sizeof node);
    if (node == HOP_NO_NODE)
        self->batch.count--;
    else if (node >= hop_topology_nodes(hop_run_topology(self->run)))
        return hop_fail(row->file.scope, HOP_FAILED, "an item of %s is for no node", input->path);
    return HOP_OK;
}

/* Cuts the cells that name no node at the punctuation of lists. */
static hop_status split_list(const reading *self, hop_vector *words)
{
    static const char marks[] = " \t,;:=()[]{}";
    const hop_table *const in = self->table;
    for (size_t column = 0; column < in->row.filled; column++) {
        char *const cell = cell_at(&in->row, column), *rest = NULL;
        const char *const cuts = topology_has_name(hop_run_topology(self->run), cell) ? "" : marks;
        for (char *word = strtok_r(cell, cuts, &rest); word; word = strtok_r(NULL, cuts, &rest))
            HOP_TRY(hop_vector_append(in->file.scope, words, &word, sizeof word));
    }
    return HOP_OK;
}

static bool is_list_entry(const reading *self, const char *word)
{
    return cell_resembles_number(word) || topology_has_name(hop_run_topology(self->run), word);
}

/* Above the first list, a row that starts with another word is a title or the header. */
static bool is_list_heading(const reading *self, const hop_table *in)
{
    if (self->items > 0 || in->header_choice != HEADER_UNSAID)
        return false;
    size_t words = 0;
    while (words < in->row.texts.count && !is_list_entry(self, cell_at(&in->row, words)))
        words++;
    if (words > 0 && words < in->row.texts.count)
        table_warn_at(in, in->line, "took this row for a title, since it starts with no node");
    return words > 0;
}

static hop_status read_list(reading *self)
{
    hop_table pair = *self->table;
    size_t columns[] = {0, 1};
    pair.row = (cells){0};
    pair.columns = columns;
    pair.field_count = 2;
    HOP_TRY(split_list(self, &pair.row.texts));
    const bool is_header = is_list_heading(self, &pair);
    for (; !is_header && columns[1] < pair.row.texts.count; columns[1]++)
        HOP_TRY(read_item(self, &pair));
    hop_vector_free(pair.file.scope, &pair.row.texts);
    return HOP_OK;
}

/* A matrix's cell is shown to the algorithm as a row of one field. */
static hop_status read_row(reading *self)
{
    if (self->input->lists)
        return read_list(self);
    if (is_pair_matrix(self))
        return pair_matrix_read_row(self->table, topology_intact(hop_run_topology(self->run)),
                                    self->input->matrix_side, read_item, self);
    if (self->input->fields)
        return read_item(self, self->table);
    hop_table cell = *self->table;
    for (cell.field_count = 1; cell.columns < self->table->columns + self->table->field_count;
         cell.columns++)
        HOP_TRY(read_item(self, &cell));
    return HOP_OK;
}

static hop_status read_lines(reading *self, uint64_t most)
{
    for (uint64_t i = 0; i < most && !self->so_far.ended; i++) {
        char *line = NULL;
        HOP_TRY(lines_next(self->lines, &line));
        self->so_far.rows = self->lines->line;
        self->so_far.ended = !line;
        HOP_TRY(self->input->read_line(self->input->user, line, &self->batch));
    }
    return HOP_OK;
}

static hop_status read_rows(reading *self, uint64_t most)
{
    if (self->lines)
        return read_lines(self, most);
    for (uint64_t row = 0; self->table && row < most && !self->so_far.ended; row++) {
        self->so_far.ended = !table_next(self->table);
        if (!self->so_far.ended)
            HOP_TRY(read_row(self));
        else if (is_pair_matrix(self))
            HOP_TRY(pair_matrix_close(self->table, self->input->matrix_side));
        self->so_far.rows = self->table->rows;
    }
    return hop_run_scope(self->run)->status;
}

static hop_status share_all(const comm *ranks, reading *self, hop_items *read)
{
    HOP_TRY(read_rows(self, UINT64_MAX));
    HOP_TRY(comm_broadcast(ranks, 0, &self->so_far, sizeof self->so_far));
    size_t bytes = self->batch.count * self->input->item_size;
    if (self->so_far.rows == 0)
        return hop_fail(ranks->scope, HOP_BAD_INPUT, "%s: the file has no entries",
                        self->input->path);
    HOP_TRY(comm_share(ranks, &self->batch.items, &bytes));
    *read = (hop_items){self->batch.items, bytes / self->input->item_size, self->so_far.rows};
    return HOP_OK;
}

static hop_status deal_in_batches(const comm *ranks, reading *self, hop_items *read)
{
    const size_t size = self->input->item_size;
    hop_vector mine = {0};
    hop_vector *const batch = &self->batch;
    for (int turn = 0; !self->so_far.ended; turn = (turn + 1) % ranks->size) {
        void *received;
        size_t count;
        HOP_TRY(read_rows(self, HOP_TURN_ROWS));
        HOP_TRY(comm_broadcast(ranks, 0, &self->so_far, sizeof self->so_far));
        if (self->input->recipient == HOP_TO_NODE)
            HOP_TRY(hop_run_deal(self->run, batch->items, batch->count, size, &received, &count));
        else
            HOP_TRY(comm_collect(ranks, turn, batch->items, batch->count, size, &received, &count));
        batch->count = 0;
        void *const room = count ? hop_vector_extend(ranks->scope, &mine, count, size) : NULL;
        if (room)
            memcpy(room, received, count * size);
        hop_free(ranks->scope, received);
        HOP_TRY(ranks->scope->status);
    }
    hop_vector_free(ranks->scope, batch);
    *read = (hop_items){mine.items, mine.count, self->so_far.rows};
    return HOP_OK;
}

hop_status hop_run_read(hop_run *run, const hop_input *input, hop_items *read)
{
    const comm *ranks;
    HOP_TRY(run_ranks(run, &ranks));
    const size_t least = input->read_item && input->recipient != HOP_TO_NODE ? 1 : sizeof(hop_id);
    size_t fields = 0;
    while (input->size == sizeof *input && input->fields && input->fields[fields])
        fields++;
    if (input->size != sizeof *input || !input->path || input->item_size < least ||
        !input->is_no_table != !input->read_line ||
        (input->fields && (fields == 0 || fields > MOST_FIELDS)))
        return hop_fail(ranks->scope, HOP_FAILED,
                        "a hop_input needs .size = sizeof(hop_input), a .path, and the .item_size "
                        "of its items");
    if (input->recipient == HOP_TO_NODE)
        HOP_TRY(run_require(run, NEEDS_PLACEMENT));
    reading self = {.run = run, .input = input};
    if (ranks->rank == 0)
        HOP_TRY(open_input(&self));
    return (input->recipient == HOP_TO_ALL ? share_all : deal_in_batches)(ranks, &self, read);
}
