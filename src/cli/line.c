#include "cli/line.h"

#include <string.h>

#include "cli/argv.h"
#include "cli/digest.h"
#include "cli/files.h"
#include "comm/memory.h"
#include "run/driver.h"
#include "run/networks.h"
#include "run/placing.h"
#include "run/plugin.h"

const hop_option common_options[] = {
    {"format", HOP_CHOICE, "text|json|csv", "text", "how to print the records", .unrecorded = true},
    {"quiet", HOP_FLAG, .help = "show no progress and no warnings", .letter = 'q',
     .unrecorded = true},
    {"tag", HOP_TEXT, "TEXT", .help = "a label for the records, such as the month or the machine",
     .unrecorded = true},
    {"plugin", HOP_INPUT_FILE, "FILE", NULL, "add what this shared object defines", .repeats = true,
     .unrecorded = true},
    {"help", HOP_FLAG, .help = "show the help, also of a command or an algorithm", .letter = 'h',
     .repeats = true, .unrecorded = true},
    {"version", HOP_FLAG, .help = "show the version", .unrecorded = true},
    {0},
};

static hop_status load_plugins(command_line *line, const char *const *words)
{
    hop_options common = {.scope = &line->scope};
    HOP_TRY(options_declare(&common, common_options));
    HOP_TRY(argv_pick(&common, words, "plugin"));
    const char *path;
    for (size_t i = 0; (path = hop_option_nth(&common, "plugin", i)); i++)
        HOP_TRY(plugin_load(&line->scope, &line->catalog, path));
    return HOP_OK;
}

static hop_status refuse_command(command_line *line, const char *name)
{
    if (catalog_find(&line->catalog, HOP_ALGORITHM_KIND, &(suggestion){.typed = name}))
        return hop_fail(&line->scope, HOP_BAD_INPUT,
                        "%s is an algorithm, not a command; try hopstep run %s TOPOLOGY", name,
                        name);
    suggestion best = {.typed = name};
    catalog_find(NULL, COMMAND_KIND, &best);
    return hop_fail(&line->scope, HOP_BAD_INPUT,
                    "unknown command '%s'%s; hopstep --help lists them", name, best.hint);
}

static hop_status find_command(command_line *line, const char *const *words)
{
    hop_vector found = {0};
    HOP_TRY(argv_preview(&line->options, words, &found));
    const char *const *const arguments = found.items;
    for (size_t i = 0; i < found.count && !line->command; i++)
        line->command = catalog_find(NULL, COMMAND_KIND, &(suggestion){.typed = arguments[i]});
    if (!line->command)
        return HOP_OK;
    HOP_TRY(options_declare(&line->options, line->command->options));
    for (const hop_option *const *list = line->command->more_options; list && *list; list++)
        HOP_TRY(options_declare(&line->options, *list));
    if (line->command->takes_algorithm)
        HOP_TRY(options_declare(&line->options, run_options));
    return options_declare(&line->options, line->command->takes_topology ? topology_options : NULL);
}

static const hop_algorithm *algorithm_named(const command_line *line, suggestion *name)
{
    for (const hop_algorithm *const *own = line->command->own_algorithms; own && *own; own++) {
        if (strcmp((*own)->name, name->typed) == 0)
            return *own;
        suggestion_offer(name, (*own)->name);
    }
    return catalog_find(&line->catalog, HOP_ALGORITHM_KIND, name);
}

static hop_status refuse_algorithm(command_line *line, const char *name)
{
    suggestion best = {.typed = name};
    algorithm_named(line, &best);
    return hop_fail(&line->scope, HOP_BAD_INPUT,
                    "unknown algorithm '%s'%s; hopstep %s --help lists them", name, best.hint,
                    line->command->name);
}

static hop_status find_algorithm(command_line *line, const char *const *words)
{
    hop_vector found = {0};
    HOP_TRY(argv_preview(&line->options, words, &found));
    /* Failing those, any word: a flag of the algorithm may have the name of a global option that
     * would take the next word as its value. */
    for (size_t i = 0; words[i]; i++)
        HOP_TRY(hop_vector_append(&line->scope, &found, &words[i], sizeof *words));
    const char *const *const arguments = found.items;
    for (size_t i = 1; i < found.count; i++) {
        line->call.algorithm = algorithm_named(line, &(suggestion){.typed = arguments[i]});
        if (line->call.algorithm)
            return options_declare_algorithm(&line->options, line->call.algorithm->options,
                                             line->command->options);
    }
    return HOP_OK;
}

static hop_status refuse_unknown_names(command_line *line, const char *const *words)
{
    hop_vector found = {0};
    HOP_TRY(argv_preview(&line->options, words, &found));
    const char *const *const arguments = found.items;
    if (!line->command)
        return found.count > 0 ? refuse_command(line, arguments[0]) : HOP_OK;
    const bool lacks_algorithm = line->command->takes_algorithm && !line->call.algorithm;
    return lacks_algorithm && found.count > 1 ? refuse_algorithm(line, arguments[1]) : HOP_OK;
}

/* For --help and --version, which work whatever else is wrong with the options. */
static hop_status find_flag(command_line *line, const char *const *words, const char *name,
                            bool *given)
{
    if (!options_hides(&line->options, name))
        HOP_TRY(argv_pick(&line->options, words, name));
    *given = hop_option_given(&line->options, name);
    return HOP_OK;
}

static hop_status take_arguments(command_line *line, const char *const *arguments, size_t count)
{
    const command *const chosen = line->command;
    if (!chosen || count == 0)
        return hop_fail(&line->scope, HOP_BAD_INPUT, "no command given; hopstep --help lists them");
    if (strcmp(arguments[0], chosen->name) != 0)
        return refuse_command(line, arguments[0]);
    invocation *const call = &line->call;
    call->arguments = arguments + 1;
    call->argument_count = count - 1;
    if (call->argument_count < chosen->least_arguments)
        return hop_fail(&line->scope, HOP_BAD_INPUT, "%s takes %s, as in: hopstep %s", chosen->name,
                        chosen->arguments, chosen->example);
    if (call->algorithm && strcmp(call->arguments[0], call->algorithm->name) != 0)
        return refuse_algorithm(line, call->arguments[0]);
    if (call->argument_count > chosen->most_arguments)
        return hop_fail(&line->scope, HOP_BAD_INPUT, "unexpected argument '%s'; %s takes %s",
                        call->arguments[chosen->most_arguments], chosen->name, chosen->arguments);
    return HOP_OK;
}

/* Which options exist depends on the arguments, and which words are arguments on the options.
 * So the words are read several times, each time with more options declared. */
hop_status line_parse(command_line *line, const catalog *known, const char *const *words)
{
    *line = (command_line){
        .catalog = *known, .options.scope = &line->scope, .call.options = &line->options};
    line->call.started = time(NULL);
    const bool opens_with_help = words[0] && strcmp(words[0], "help") == 0;
    words += opens_with_help;
    HOP_TRY(load_plugins(line, words));
    HOP_TRY(options_declare(&line->options, common_options));
    HOP_TRY(find_command(line, words));
    if (line->command && line->command->takes_algorithm)
        HOP_TRY(find_algorithm(line, words));
    HOP_TRY(find_flag(line, words, "version", &line->wants_version));
    if (line->wants_version)
        return HOP_OK;
    HOP_TRY(refuse_unknown_names(line, words));
    HOP_TRY(find_flag(line, words, "help", &line->wants_help));
    line->wants_help |= opens_with_help;
    if (line->wants_help)
        return HOP_OK;
    hop_vector arguments = {0};
    HOP_TRY(argv_read(&line->options, words, &arguments));
    line->call.tag = hop_option_text(&line->options, "tag");
    return take_arguments(line, arguments.items, arguments.count);
}

bool line_needs_ranks(const command_line *line)
{
    return line->command && !line->command->without_mpi && !line->wants_help &&
           !line->wants_version;
}

static hop_status invoke(command_line *line, const line_setting *setting)
{
    invocation *const call = &line->call;
    line->scope.bound = memory_bound_alone();
    call->scope = &line->scope;
    call->ranks = &line->ranks;
    call->catalog = &line->catalog;
    call->command = line->command;
    call->validate_only = setting->validate_only;
    call->sink = setting->sink;
    call->loader = loader_for(&line->ranks);
    call->loader.options = &line->options;
    call->loader.catalog = &line->catalog;
    call->loader.is_for_run = line->command->takes_algorithm;
    if (line->ranks.rank == 0)
        HOP_TRY(files_check(call, setting->sweep));
    if (line->ranks.rank == 0 && !setting->sweep)
        call->inputs = digest_inputs(call->scope, call, NULL, NULL);
    HOP_TRY(call->scope->status);
    if (line->command->takes_algorithm && !setting->validate_only)
        HOP_TRY(placing_arrange(&line->options, &line->ranks));
    call->began = seconds_now();
    return line->command->execute(call);
}

static hop_status carry_out(command_line *line, const line_setting *setting)
{
    HOP_TRY(comm_agree(&line->ranks));
    if (!line->wants_help && !line->wants_version)
        return invoke(line, setting);
    if (line->ranks.rank != 0 || setting->validate_only)
        return HOP_OK;
    if (line->wants_version)
        puts(PACKAGE_STRING);
    else
        help_print(stdout, line);
    return HOP_OK;
}

hop_status line_execute(command_line *line, const line_setting *setting)
{
    line->ranks = *setting->ranks;
    line->ranks.scope = &line->scope;
    if (line->ranks.rank == 0 && !hop_option_given(&line->options, "quiet"))
        line->scope.listener = setting->listener;
    const hop_status status = carry_out(line, setting);
    /* Only the first failure is kept, so this shows only if its cause gave no message. */
    if (status != HOP_OK)
        hop_fail(&line->scope, status, "the command failed without giving a reason");
    return comm_agree(&line->ranks);
}
