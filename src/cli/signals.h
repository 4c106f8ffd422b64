/* How the program, but not the library, answers signals. Those that it was told to ignore, or that
 * its host handles, are left alone. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

/* Before the first output: the signals that end the program first remove its temporary files. */
void signals_guard_files(void);

/* Whether that was called, so that the signals are not those of a host of the library. */
bool signals_are_ours(void);

/* For a command that runs on ranks: SIGTERM and SIGUSR1 fail it at the next hop_progress. If that
 * does not come within seconds, the process exits with HOP_STOPPED, and says so if it `speaks`. */
void signals_stop_cleanly(bool speaks);

/* The command has ended, so the process may take its time. */
void signals_command_over(void);

#endif
