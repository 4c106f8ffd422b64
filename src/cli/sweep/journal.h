/* A sweep's file of records, as JSON Lines. It is also the only memory of what is done.
 *
 * A point's records are appended together and synced, under a lock, so several sweeps may share
 * the file. What a killed sweep has left unfinished is cut off. Nothing is collective. */
#ifndef CLI_SWEEP_JOURNAL_H
#define CLI_SWEEP_JOURNAL_H

#include <stdio.h>
#include <sys/types.h>

#include "base/record.h"

typedef enum point_state { POINT_NEW, POINT_DONE, POINT_FAILED } point_state;

typedef struct journal {
    hop_scope *scope;
    const char *path;
    FILE *file;
    off_t read;     /* the file is whole up to here */
    uint64_t lines; /* in that part */
    json_t *states; /* an object from the keys of points to their point_state */
} journal;

/* Creates the file, or reads it. One that holds anything but records is refused untouched. */
hop_status journal_open(hop_scope *scope, const char *path, journal **opened);

point_state journal_state(const journal *self, const char *key);

/* Adds a point's records, a non-empty array, unless another sweep has just done so. Each gets
 * `machine.sweep`. The point has failed if the last has an `error`. */
hop_status journal_append(journal *self, const char *key, const char *command, json_t *records);

#endif
