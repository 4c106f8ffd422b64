/* A sweep's file of records, as JSON Lines. It is also the only memory of what is done.
 *
 * A point's records are appended together and synced, under a lock, so several sweeps may share
 * the file. What a killed sweep has left unfinished is cut off. Nothing is collective. */
#ifndef CLI_SWEEP_JOURNAL_H
#define CLI_SWEEP_JOURNAL_H

#include <stdio.h>
#include <sys/types.h>

#include "cli/files.h"

typedef enum point_state { POINT_NEW, POINT_DONE, POINT_FAILED } point_state;

/* A point as the journal knows it. */
typedef struct journal_entry {
    const char *command, *tag; /* the tag may be NULL */
    digest_text inputs, point;
    hop_vector outputs; /* of named_file */
} journal_entry;

typedef struct journal {
    hop_scope *scope;
    const char *path;
    FILE *file;
    off_t read;      /* the file is whole up to here */
    uint64_t lines;  /* in that part */
    json_t *states;  /* an object from machine.sweep.point to a point_state */
    json_t *inputs;  /* an object from a tag and command to the newest machine.inputs */
    json_t *writers; /* an object from the path of an output to the last command that wrote it */
    bool lockless;   /* the file system has refused a lock */
} journal;

/* Creates the file, or reads it. One that holds anything but records is refused untouched. */
hop_status journal_open(hop_scope *scope, const char *path, journal **opened);

/* A point is new again once its command has run on other inputs, since readers take only the
 * newest records; and after it ran out of memory or disk, which says nothing of the next job. */
point_state journal_state(const journal *self, const journal_entry *entry);

/* Makes a point new again if a file that it wrote has gone, or another command has since written
 * it. Its records stay. */
void journal_check_outputs(journal *self, const journal_entry *entry);

/* Adds a point's records, a non-empty array, unless another sweep has just done so. Each gets
 * `machine.sweep`. The point has failed if the last has an `error`. */
hop_status journal_append(journal *self, const journal_entry *entry, json_t *records);

#endif
