#include "output/console.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <hopstep/bits.h>

enum { BAR_WIDTH = 12 };
static const double first_delay = 2, bar_interval = 0.1, line_interval = 5, least_observed = 0.5;

void console_clear(console *self)
{
    if (self->bar_shown)
        fputs("\r\033[K", stderr);
    self->bar_shown = false;
}

void console_say(console *self, const char *kind, const char *message)
{
    char line[MESSAGE_SIZE];
    snprintf(line, sizeof line, "%s", message);
    for (char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    console_clear(self);
    fprintf(stderr, "hopstep: %s: %s\n", kind, line);
}

static void warn(void *user, const char *message)
{
    console *const self = user;
    for (size_t i = 0; i < HOP_COUNT_OF(self->warned); i++)
        if (strcmp(self->warned[i], message) == 0)
            return;
    snprintf(self->warned[self->warnings++ % HOP_COUNT_OF(self->warned)], MESSAGE_SIZE, "%s",
             message);
    console_say(self, "warning", message);
}

/* The pace is that since the first report of this piece of work. */
static void follow_task(console *self, const char *what, double done, double total, double now)
{
    struct task *const task = &self->task;
    if (total == task->total && done >= task->first_done &&
        strncmp(what, task->what, sizeof task->what - 1) == 0)
        return;
    *task = (struct task){.began = now, .first_done = done, .total = total};
    snprintf(task->what, sizeof task->what, "%s", what);
}

static void describe_time_left(const struct task *task, double done, double now, char *text,
                               size_t size)
{
    const double observed = now - task->began;
    if (observed < least_observed || done <= task->first_done || done >= task->total)
        return;
    const double left = observed * (task->total - done) / (done - task->first_done);
    const double unit = left < 120 ? 1 : left < 7200 ? 60 : 3600;
    snprintf(text, size, ", about %.0f %s left", ceil(left / unit),
             unit == 1    ? "s"
             : unit == 60 ? "min"
                          : "h");
}

static void show_progress(void *user, const char *what, double done, double total)
{
    static const char full_bar[BAR_WIDTH + 1] = "############";
    console *const self = user;
    const double now = seconds_now(), elapsed = now - self->started;
    follow_task(self, what, done, total, now);
    if (now < self->next_report)
        return;
    /* Lines grow rarer, so that a job of hours leaves a short log. */
    self->next_report = now + (self->is_terminal ? bar_interval : fmax(line_interval, elapsed / 4));
    const double share = total > 0 ? fmax(0, fmin(1, done / total)) : 0;
    char amount[64], left[48] = "";
    if (total <= 0)
        snprintf(amount, sizeof amount, "%.0f", done);
    else if (self->is_terminal)
        snprintf(amount, sizeof amount, "[%-*.*s] %.0f%%", BAR_WIDTH, (int)(share * BAR_WIDTH),
                 full_bar, floor(100 * share));
    else
        snprintf(amount, sizeof amount, "%.0f%%", floor(100 * share));
    describe_time_left(&self->task, done, now, left, sizeof left);
    fprintf(stderr, self->is_terminal ? "\r%.30s %s, %.0f s%s\033[K" : "hopstep: %s %s, %.0f s%s\n",
            what, amount, elapsed, left);
    self->bar_shown = self->is_terminal;
}

listener console_open(console *self)
{
    const double now = seconds_now();
    *self = (console){
        .is_terminal = isatty(STDERR_FILENO), .started = now, .next_report = now + first_delay};
    return (listener){.user = self, .warn = warn, .progress = show_progress};
}
