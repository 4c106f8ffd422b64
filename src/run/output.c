/* Writes an algorithm's answer, the same on any number of ranks. */
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/output.h>

#include "comm/parallel_file.h"
#include "engine/run.h"
#include "io/csv.h"
#include "io/file.h"
#include "topology/names.h"

/* Rank 0 gets about this many items in a round, from all ranks together. */
enum { ROUND_ITEMS = 1 << 16, LEAST_ITEMS_PER_RANK = 64 };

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
    output_file *file = NULL;
    if (self.ranks->rank == 0) {
        HOP_TRY(file_create(self.ranks->scope, path, &file));
        fputs(text->heading ? text->heading : "", file->stream);
    }
    const size_t share = hop_max(ROUND_ITEMS / (size_t)self.ranks->size, LEAST_ITEMS_PER_RANK);
    for (uint64_t last = 0; last != UINT64_MAX;) {
        /* The round ends at the first index by which some rank has given its share. */
        last = text->count - self.done > share ? index_of(&self, self.done + share) : UINT64_MAX;
        HOP_TRY(comm_reduce(self.ranks, HOP_MIN, &last, 1));
        HOP_TRY(write_round(&self, file, last));
        hop_progress(self.ranks->scope, "writing", (double)self.done, (double)text->count);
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
