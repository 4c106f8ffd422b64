/* The files of `run --trace` and `run --timeline`. */
#ifndef OUTPUT_TRACE_TRACE_FILES_H
#define OUTPUT_TRACE_TRACE_FILES_H

#include "run/driver.h"

extern const hop_option trace_options[];

/* Both are collective, and do nothing without those options. The first comes after driver_plan,
 * and refuses what could not be written; the second comes after driver_finish, or with the
 * `failure` that ended the run before that. */
hop_status trace_files_check(const driver *run);
hop_status trace_files_write(const driver *run, const char *failure);

#endif
