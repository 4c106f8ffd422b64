/* Writes an algorithm's answer, the same on any number of ranks. */
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/output.h>

#include "comm/parallel_file.h"
#include "engine/run.h"
#include "io/csv.h"
#include "io/file.h"
#include "topology/names.h"

/* Rank 0 gets up to this many items in a round, from all ranks together. */
enum { ROUND_ITEMS = 1 << 16, INDEX_BITS = 64 };

typedef struct text_writer {
    hop_run *run;
    const comm *ranks;
    const hop_indexed_text *text;
    size_t done;
    hop_vector pieces; /* of text_piece */
} text_writer;

static uint64_t index_of(const text_writer *self, size_t item)
{
    return self->text->index ? self->text->index(self->text->user, item)
                             : hop_run_local_node(self->run, item);
}

/* This rank's items that are left to print, up to the index `last`. */
static size_t count_up_to(const text_writer *self, uint64_t last)
{
    size_t low = self->done, high = self->text->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (index_of(self, middle) <= last)
            low = middle + 1;
        else
            high = middle;
    }
    return low - self->done;
}

/* The last of 2^bits indices. */
static uint64_t end_of_span(uint64_t first, unsigned bits)
{
    return first + hop_min(hop_power_of_2(bits) - 1, UINT64_MAX - first);
}

typedef struct text_round {
    uint64_t last, items;
} text_round;

/* Collective. The longest span of 2^k indices whose items fit a round. So the rounds follow the
 * length of the text, however the ranks share it. */
static hop_status plan_round(const text_writer *self, text_round *next)
{
    uint64_t first = self->done < self->text->count ? index_of(self, self->done) : UINT64_MAX;
    HOP_TRY(comm_reduce(self->ranks, HOP_MIN, &first, 1));
    uint64_t items[INDEX_BITS];
    for (unsigned bits = 0; bits < INDEX_BITS; bits++)
        items[bits] = count_up_to(self, end_of_span(first, bits));
    HOP_TRY(comm_reduce(self->ranks, HOP_SUM, items, INDEX_BITS));
    unsigned bits = 0;
    while (bits + 1 < INDEX_BITS && items[bits + 1] <= ROUND_ITEMS)
        bits++;
    *next = (text_round){end_of_span(first, bits), items[bits]};
    return HOP_OK;
}

/* Prints the items up to the index `last`. Consecutive indices make one piece, since no other
 * rank's item can come between them. */
static hop_status print_items(text_writer *self, uint64_t last, FILE *out)
{
    const hop_indexed_text *const text = self->text;
    self->pieces.count = 0;
    while (self->done < text->count && index_of(self, self->done) <= last) {
        const uint64_t first = index_of(self, self->done);
        const long start = ftell(out);
        for (uint64_t previous = first; self->done < text->count; self->done++) {
            const uint64_t index = index_of(self, self->done);
            if (index > last || index - previous > 1)
                break;
            text->print(text->user, self->done, out);
            previous = index;
        }
        const text_piece piece = {.position = first, .length = (uint64_t)(ftell(out) - start)};
        HOP_TRY(hop_vector_append(self->ranks->scope, &self->pieces, &piece, sizeof piece));
    }
    return HOP_OK;
}

static hop_status write_round(text_writer *self, output_file *file, uint64_t last)
{
    hop_scope *const scope = self->ranks->scope;
    char *bytes = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&bytes, &length);
    hop_status status = out ? print_items(self, last, out) : HOP_OK;
    if (!out || (ferror(out) | fclose(out)) != 0)
        status = hop_fail(scope, HOP_NO_RESOURCE, "out of memory for the text of the output");
    if (status == HOP_OK)
        status = comm_append_text(self->ranks, file, self->pieces.items, self->pieces.count, bytes);
    free(bytes);
    return status;
}

hop_status hop_run_write_text(hop_run *run, const char *path, const hop_indexed_text *text)
{
    text_writer self = {.run = run, .text = text};
    HOP_TRY(run_ranks(run, &self.ranks));
    if (!text->print && text->count > 0)
        return hop_fail(self.ranks->scope, HOP_FAILED, "hop_run_write_text needs a `print`");
    for (size_t item = 1; text->index && item < text->count; item++)
        if (index_of(&self, item) < index_of(&self, item - 1))
            return hop_fail(self.ranks->scope, HOP_FAILED,
                            "hop_run_write_text needs its items by ascending index");
    output_file *file = NULL;
    if (self.ranks->rank == 0) {
        HOP_TRY(file_create(self.ranks->scope, path, &file));
        fputs(text->heading ? text->heading : "", file->stream);
    }
    uint64_t total = text->count;
    HOP_TRY(comm_reduce(self.ranks, HOP_SUM, &total, 1));
    for (uint64_t written = 0; written < total;) {
        text_round next;
        HOP_TRY(plan_round(&self, &next));
        HOP_TRY(write_round(&self, file, next.last));
        written += next.items;
        HOP_TRY(hop_progress(self.ranks->scope, "writing", (double)written, (double)total));
    }
    hop_vector_free(self.ranks->scope, &self.pieces);
    return comm_commit_file(self.ranks, file);
}

hop_status hop_run_write_whole(hop_run *run, const char *path, const void *user,
                               void (*print)(const void *user, FILE *out))
{
    const comm *ranks;
    HOP_TRY(run_ranks(run, &ranks));
    if (ranks->rank == 0) {
        if (!print)
            return hop_fail(ranks->scope, HOP_FAILED, "hop_run_write_whole needs a `print`");
        output_file *file = NULL;
        HOP_TRY(file_create(ranks->scope, path, &file));
        print(user, file->stream);
        HOP_TRY(file_commit(file));
    }
    return comm_agree(ranks);
}

void hop_print_node(FILE *out, const hop_topology *topology, hop_id node, char separator)
{
    const hop_name name = hop_topology_name(topology, node);
    if (separator == ',')
        csv_write_field(out, name.text);
    else
        fputs(name.text, out);
}
