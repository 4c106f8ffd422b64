/* Warnings, errors and progress on standard error. */
#ifndef OUTPUT_CONSOLE_H
#define OUTPUT_CONSOLE_H

#include "base/scope.h"

typedef struct console {
    bool is_terminal, bar_shown;
    double started, next_report; /* by seconds_now */
    struct task {
        char what[64];
        double began, first_done, total;
    } task;                       /* the work that was last reported */
    char warned[4][MESSAGE_SIZE]; /* the latest warnings, which are not said again */
    size_t warnings;
} console;

/* Work that lasts over two seconds from now shows its share done and the time left: a bar on a
 * terminal, otherwise a line now and then. The console must outlast the listener. */
listener console_open(console *self);

/* Takes the bar away, before anything else is printed. */
void console_clear(console *self);

/* "hopstep: KIND: MESSAGE", on one line whatever the message holds. */
void console_say(console *self, const char *kind, const char *message);

#endif
