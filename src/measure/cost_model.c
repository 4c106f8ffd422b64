#include "measure/cost_model.h"

#include <string.h>

#include "io/file.h"
#include "io/lines.h"

#define FORMAT "hopstep-model"
enum { FORMAT_VERSION = 1, MOST_FILE_BYTES = 1 << 20 };

static double mean_words(uint64_t steps, uint64_t critical_words)
{
    return steps > 0 ? (double)critical_words / (double)steps : 0;
}

double cost_model_seconds(const cost_model *self, uint64_t steps, uint64_t critical_words)
{
    const model_piece *piece = &self->pieces[self->piece_count - 1];
    while (piece > self->pieces && (double)piece->from_words > mean_words(steps, critical_words))
        piece--;
    return (double)steps * piece->step_seconds + (double)critical_words * piece->word_seconds;
}

json_t *cost_model_json(const cost_model *self)
{
    json_t *pieces = json_array();
    for (const model_piece *piece = self->pieces; piece < self->pieces + self->piece_count;
         piece++) {
        json_t *const item =
            json_pack("{sI sf sf}", "from_words", (json_int_t)piece->from_words, "step_seconds",
                      piece->step_seconds, "word_seconds", piece->word_seconds);
        if (json_array_append_new(pieces, item) != 0) {
            json_decref(pieces);
            return NULL;
        }
    }
    return json_pack("{ss si ss sI sI so}", "format", FORMAT, "version", FORMAT_VERSION, "links",
                     link_kind_name(self->links), "least_words", (json_int_t)self->least_words,
                     "most_words", (json_int_t)self->most_words, "pieces", pieces);
}

hop_status cost_model_write(hop_scope *scope, const cost_model *self, const char *path)
{
    const json_t *const root = json_keep(scope, cost_model_json(self));
    if (!root)
        return HOP_NO_RESOURCE;
    output_file *file = NULL;
    HOP_TRY(file_create(scope, path, &file));
    if (json_dumpf(root, file->stream, JSON_INDENT(2)) != 0 && !ferror(file->stream))
        return hop_fail(scope, HOP_NO_RESOURCE, "out of memory for the model");
    fputc('\n', file->stream);
    return file_commit(file);
}

static bool is_size(double words)
{
    return words >= 0 && words <= 0x1p62;
}

static hop_status read_pieces(hop_scope *scope, const char *path, json_t *pieces, cost_model *self)
{
    self->piece_count = json_array_size(pieces);
    if (self->piece_count == 0 || self->piece_count > MODEL_MOST_PIECES)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: \"pieces\" must be a list of 1 to %d pieces",
                        path, MODEL_MOST_PIECES);
    double previous = -1;
    for (size_t i = 0; i < self->piece_count; i++) {
        model_piece *const piece = &self->pieces[i];
        double from = 0;
        json_error_t error;
        if (json_unpack_ex(json_array_get(pieces, i), &error, 0, "{sF sF sF}", "from_words", &from,
                           "step_seconds", &piece->step_seconds, "word_seconds",
                           &piece->word_seconds) != 0)
            return hop_fail(scope, HOP_BAD_INPUT, "%s: piece %zu: %s", path, i + 1, error.text);
        if (from <= previous || !is_size(from) || piece->step_seconds < 0 ||
            piece->word_seconds < 0)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: piece %zu: \"from_words\" must ascend, and no number may be "
                            "negative",
                            path, i + 1);
        piece->from_words = (uint64_t)from;
        previous = from;
    }
    return HOP_OK;
}

static hop_status read_fields(hop_scope *scope, const char *path, json_t *root, cost_model *self)
{
    const char *const format = json_string_value(json_object_get(root, "format"));
    if (!format || strcmp(format, FORMAT) != 0)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s is not a cost model; make one with hopstep fit RESULTS -o MODEL", path);
    if (json_number_value(json_object_get(root, "version")) != FORMAT_VERSION)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s is not of version %d of the model's format; fit it again", path,
                        FORMAT_VERSION);
    const char *links = NULL;
    double least = 0, most = 0;
    json_t *pieces = NULL;
    json_error_t error;
    if (json_unpack_ex(root, &error, 0, "{ss sF sF so}", "links", &links, "least_words", &least,
                       "most_words", &most, "pieces", &pieces) != 0)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: %s", path, error.text);
    if (!is_size(least) || !is_size(most))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: \"least_words\" and \"most_words\" must be from 0 to 2^62", path);
    *self = (cost_model){link_kind_named(links), (uint64_t)least, .most_words = (uint64_t)most};
    if (self->links == LINK_KINDS)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: \"links\" must be one of " LINK_KIND_CHOICES,
                        path);
    return read_pieces(scope, path, pieces, self);
}

hop_status cost_model_read(hop_scope *scope, const char *path, cost_model *self)
{
    line_reader *reader = NULL;
    char *text = NULL;
    HOP_TRY(lines_open(scope, path, &reader));
    HOP_TRY(lines_rest(reader, MOST_FILE_BYTES, &text));
    json_error_t error;
    json_t *const root = json_parse(scope, text, strlen(text), JSON_REJECT_DUPLICATES, &error);
    HOP_TRY(scope->status);
    if (!root)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s:%d: %s; a cost model is what hopstep fit RESULTS -o MODEL writes", path,
                        error.line, error.text);
    return json_keep(scope, root) ? read_fields(scope, path, root, self) : HOP_NO_RESOURCE;
}

void cost_model_predict(const cost_model *self, const record *run)
{
    const uint64_t steps = (uint64_t)json_integer_value(json_at(run->root, "cost.steps"));
    const uint64_t words = (uint64_t)json_integer_value(json_at(run->root, "cost.critical_words"));
    const double mean = mean_words(steps, words);
    record_real(run, "prediction.seconds", cost_model_seconds(self, steps, words));
    record_text(run, "prediction.links", link_kind_name(self->links));
    record_flag(run, "prediction.within_fitted_sizes",
                mean >= (double)self->least_words && mean <= (double)self->most_words);
    record_text(run, "prediction.note",
                "an extrapolation: every edge is such a link, and computing is free");
}
