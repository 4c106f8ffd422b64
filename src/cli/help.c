/* The help, written from the descriptors. */
#include <string.h>

#include "base/text.h"
#include "cli/line.h"
#include "cli/subjects.h"
#include "output/wrap.h"
#include "run/driver.h"

enum { NAME_WIDTH = 22, SUBJECT_WIDTH = 13, OPTION_WIDTH = 30 };

static void print_paragraph(FILE *out, const char *text)
{
    if (!text)
        return;
    fputc('\n', out);
    wrap_text(out, text, 0);
}

void help_print_option(FILE *out, const option_value *value)
{
    const hop_option *const option = value->option;
    char start[8] = "    --", term[256], meaning[1024];
    if (value->letter)
        snprintf(start, sizeof start, value->hidden ? "-%c" : "-%c, --", value->letter);
    snprintf(term, sizeof term, "%s%s %s", start, value->hidden ? "" : option->name,
             option->value ? option->value : "");
    const char *const help = option->help ? option->help : "";
    snprintf(meaning, sizeof meaning, option->fallback ? "%s (default: %s)" : "%s", help,
             option->fallback);
    wrap_entry(out, term, meaning, OPTION_WIDTH);
}

/* NULL if the line's command and algorithm do not take the option. */
static const option_value *offered(const command_line *line, const hop_option *option)
{
    const command *const chosen = line->command;
    if (chosen && chosen->refuses && chosen->refuses(line->call.algorithm, option))
        return NULL;
    return options_in_force(&line->options, option);
}

/* A title goes before the first entry, if there is one. */
static void print_title(FILE *out, const char **title)
{
    if (*title)
        fprintf(out, "\n%s:\n", *title);
    *title = NULL;
}

static void print_options(FILE *out, const command_line *line, const char **title,
                          const hop_option *list)
{
    for (const hop_option *option = list; option && option->name; option++) {
        const option_value *const value = offered(line, option);
        if (value && !subject_of(option)) {
            print_title(out, title);
            help_print_option(out, value);
        }
    }
}

static void print_subjects(FILE *out, const command_line *line)
{
    const char *title = "More options, which `hopstep list SUBJECT` explains";
    for (const subject *each = subjects; each->name; each++) {
        char names[1024] = "";
        for (const char *const *name = each->options; *name; name++)
            if (offered(line, shared_option(*name)))
                text_append(names, sizeof names, " --%s", *name);
        if (*names) {
            print_title(out, &title);
            wrap_entry(out, each->name, names + 1, SUBJECT_WIDTH);
        }
    }
}

static void print_shared_options(FILE *out, const command_line *line)
{
    const command *const chosen = line->command;
    const char *title = line->call.algorithm ? "Other options" : "Options";
    if (chosen) {
        print_options(out, line, &title, chosen->options);
        for (const hop_option *const *list = chosen->more_options; list && *list; list++)
            print_options(out, line, &title, *list);
    }
    print_options(out, line, &title, run_options);
    print_options(out, line, &title, topology_options);
    print_options(out, line, &title, common_options);
    print_subjects(out, line);
}

static void print_algorithms(FILE *out, const command_line *line)
{
    fputs("\nAlgorithms, each with a --help of its own:\n", out);
    for (const hop_algorithm *const *own = line->command->own_algorithms; own && *own; own++)
        wrap_entry(out, (*own)->name, (*own)->summary, NAME_WIDTH);
    const hop_algorithm *each;
    for (size_t i = 0; (each = catalog_at(&line->catalog, HOP_ALGORITHM_KIND, i)); i++)
        wrap_entry(out, each->name, each->summary, NAME_WIDTH);
}

static void print_program_help(FILE *out)
{
    fputs("Usage: [mpirun -np RANKS] hopstep COMMAND [ARGUMENT...] [OPTION...]\n", out);
    print_paragraph(out, "Runs parallel algorithms on an emulated processor network, and reports "
                         "the checked answer, the exact cost in the model and the time taken. A "
                         "TOPOLOGY is family:size, as in hypercube:10, or the path of a graph "
                         "file.");
    fputs("\nCommands:\n", out);
    const command *each;
    for (size_t i = 0; (each = catalog_at(NULL, COMMAND_KIND, i)); i++)
        wrap_entry(out, each->name, each->summary, NAME_WIDTH / 2);
    fputs("\nExamples:\n"
          "  hopstep list\n"
          "  hopstep run bitonic-sort --help\n"
          "  mpirun -np 2 hopstep run bitonic-sort hypercube:10\n",
          out);
}

static void print_command_help(FILE *out, const command_line *line)
{
    const command *const chosen = line->command;
    fprintf(out, "Usage: hopstep %s %s [OPTION...]\n", chosen->name, chosen->arguments);
    print_paragraph(out, chosen->help ? chosen->help : chosen->summary);
    if (chosen->takes_algorithm)
        print_algorithms(out, line);
    fprintf(out, "\nExample:\n  hopstep %s\n", chosen->example);
}

static bool has_refused_option(const command_line *line, const char *example)
{
    for (const char *at = example; (at = strstr(at, " --")); at++) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(at + 3, " ="), at + 3);
        const option_value *const value = options_value(&line->options, name);
        if (value && !offered(line, value->option))
            return true;
    }
    return false;
}

/* The examples are written for `run`, so another command may take only their topology. */
static void print_algorithm_help(FILE *out, const command_line *line)
{
    const hop_algorithm *const algorithm = line->call.algorithm;
    const char *const verb = line->command->name;
    fprintf(out, "Usage: hopstep %s %s%s [OPTION...]\n", verb, algorithm->name,
            strchr(line->command->arguments, ' '));
    print_paragraph(out, algorithm->help ? algorithm->help : algorithm->summary);
    const char *const example = algorithm->examples ? algorithm->examples[0] : NULL;
    if (example)
        fprintf(out, "\nExample:\n  hopstep %s %s %.*s\n", verb, algorithm->name,
                (int)strcspn(example, has_refused_option(line, example) ? " " : ""), example);
    print_options(out, line, &(const char *){"Options of the algorithm"}, algorithm->options);
}

void help_print(FILE *out, const command_line *line)
{
    if (!line->command)
        print_program_help(out);
    else if (line->call.algorithm)
        print_algorithm_help(out, line);
    else
        print_command_help(out, line);
    print_shared_options(out, line);
}
