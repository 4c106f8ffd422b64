/* Output files of one process, which appear whole or not at all. Nothing is collective.
 *
 * A regular file is written under a temporary name and renamed, so a failure keeps what was there.
 * SIGKILL leaves that name behind; a file without a name would not do, since other processes
 * open it too. A symbolic link is followed. Devices, pipes and /dev/stdout are written
 * in place. */
#ifndef IO_FILE_H
#define IO_FILE_H

#include <stdio.h>

#include "base/scope.h"

typedef struct output_file {
    FILE *stream; /* writes need no checks: file_commit finds their errors */
    hop_scope *scope;
    const char *path;
    char *target, *temporary;   /* NULL when writing in place */
    struct doomed_name *doomed; /* the temporary one, for the signal handler; or NULL */
} output_file;

/* A program calls the first before its first output, and its signal handlers may call the second.
 */
void file_track_temporaries(void);
void file_remove_temporaries(void);

/* Where symbolic links lead, also if no file is there yet; NULL after recording a failure. */
const char *file_target(hop_scope *scope, const char *path);

/* Fails now, before long work, if file_create would. A path that cannot be written to is
 * HOP_NO_RESOURCE, like any failed write. */
hop_status file_check_writable(hop_scope *scope, const char *path);

/* Unless it is committed, the file vanishes with the scope. Other processes may write to
 * `temporary` meanwhile. */
hop_status file_create(hop_scope *scope, const char *path, output_file **file);

/* Closes the file and puts it in place, unless the scope has failed. A regular file is then on
 * disk; other processes must have synced what they wrote to it. */
hop_status file_commit(output_file *file);

#endif
