/* A cost model: a step whose largest packet has w words takes step_seconds + w * word_seconds,
 * with the constants of the piece in which w lies. Nothing here is collective. */
#ifndef MEASURE_COST_MODEL_H
#define MEASURE_COST_MODEL_H

#include "base/record.h"
#include "measure/link_kind.h"

enum { MODEL_MOST_PIECES = 8 };

typedef struct model_piece {
    uint64_t from_words; /* up to the next piece's; 0 in the first */
    double step_seconds, word_seconds;
} model_piece;

typedef struct cost_model {
    link_kind links;
    uint64_t least_words, most_words; /* the packets to which it was fitted */
    size_t piece_count;
    model_piece pieces[MODEL_MOST_PIECES];
} cost_model;

/* The piece is that of the run's mean step. */
double cost_model_seconds(const cost_model *self, uint64_t steps, uint64_t critical_words);

/* What a model file holds: a new value, or NULL for lack of memory. */
json_t *cost_model_json(const cost_model *self);

hop_status cost_model_write(hop_scope *scope, const cost_model *self, const char *path);
hop_status cost_model_read(hop_scope *scope, const char *path, cost_model *self);

/* Adds `prediction` to the record of a run, from its `cost`. */
void cost_model_predict(const cost_model *self, const record *run);

#endif
