/* Random command lines, run in random ways, against the reference engine on one rank. The
 * environment gives DIFFERENTIAL_CASES and DIFFERENTIAL_SEED, and in DIFFERENTIAL_FAULTS of how
 * many lines one has faults during its run. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <hopstep/bits.h>

#include "run/driver.h"
#include "run/outcome.h"

enum { CASES_PER_SPLIT = 20 };

/* The same on all ranks. */
typedef struct dice {
    hop_stream stream;
    uint64_t game, throws;
} dice;

typedef struct draft {
    char text[512];
} draft;

static unsigned below(dice *random, uint64_t bound)
{
    return (unsigned)hop_random_below(random->stream, random->game, random->throws++, bound);
}

static bool one_in(dice *random, unsigned chances)
{
    return below(random, chances) == 0;
}

static HOP_PRINTF(2) void append(draft *line, const char *format, ...)
{
    const size_t used = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + used, sizeof line->text - used, format, arguments);
    va_end(arguments);
}

/* Each # becomes a number from 1 to `most`. */
static const struct shape {
    const char *pattern;
    unsigned most;
} shapes[] = {
    {"hypercube:#", 6},
    {"hypercube:#", 5},
    {"butterfly:#", 3},
    {"wrapped-butterfly:#", 4},
    {"ccc:#", 4},
    {"debruijn:#", 5},
    {"shuffle-exchange:#", 5},
    {"line:#", 12},
    {"ring:#", 20},
    {"mesh:#x#", 6},
    {"torus:#x#", 6},
    {"torus:#x#x#", 3},
    {"complete:#", 9},
    {"tree:#", 4},
    {"double-rooted-tree:#", 4},
    {"mot:#", 4},
    {"benes:#", 3},
    {"crossbar:#", 6},
    {"mct:#", 4},
    {"bsn-mot:#", 3},
    {"bsn:ring:#", 5},
    {"otis:mesh:#x#", 2},
    {"omult:#", 2},
    {"mmt:#", 2},
    {"hyperx:#x#", 4},
    {"kautz:#x#", 3},
    {"star:#", 4},
    {"torus:#x# --terminals 2", 3},
};

static void draw_topology(dice *random, draft *line)
{
    const struct shape *const shape = &shapes[below(random, HOP_COUNT_OF(shapes))];
    for (const char *at = shape->pattern; *at; at++) {
        if (*at == '#')
            append(line, "%u",
                   (unsigned)hop_max(below(random, shape->most), below(random, shape->most)) + 1);
        else
            append(line, "%c", *at);
    }
}

static void draw_choice(dice *random, const char *choices, draft *line)
{
    unsigned count = 1;
    for (const char *at = choices; *at; at++)
        count += *at == '|';
    for (unsigned skipped = below(random, count); skipped > 0; skipped--)
        choices = strchr(choices, '|') + 1;
    append(line, " %.*s", (int)strcspn(choices, "|"), choices);
}

static void draw_option(dice *random, const hop_option *option, draft *line)
{
    if (option->kind > HOP_CHOICE || strstr(line->text, option->name))
        return;
    append(line, " --%s", option->name);
    if (option->kind == HOP_CHOICE)
        draw_choice(random, option->value, line);
    else if (option->kind == HOP_COUNT)
        append(line, " %" PRIu64, option->least + below(random, one_in(random, 4) ? 40 : 4));
    else if (option->kind == HOP_REAL)
        append(line, " 0.%u", 1 + below(random, 9));
}

static void draw_model(dice *random, draft *line)
{
    static const struct {
        const char *name, *value;
        unsigned most;
    } extras[] = {
        {"--ports", "one", 0},          {"--jitter", "", 4},
        {"--link-loads", "", 0},        {"--fail-links", "random:", 3},
        {"--fail-nodes", "random:", 2}, {"--on", "hypercube:", 6},
        {"--max-steps", "", 30},        {"--delay", "", 9},
        {"--overhead", "", 3},          {"--bandwidth", "0.", 9},
    };
    for (size_t i = 0; i < HOP_COUNT_OF(extras); i++) {
        if (!one_in(random, 11) || strstr(line->text, extras[i].name))
            continue;
        append(line, " %s %s", extras[i].name, extras[i].value);
        if (extras[i].most)
            append(line, "%u", 1 + below(random, extras[i].most));
    }
    if (strstr(line->text, "--bandwidth") && !strstr(line->text, "--switching") &&
        one_in(random, 3))
        append(line, " --switching store");
    if (strstr(line->text, " bsn") && !strstr(line->text, "--inter-delay") && one_in(random, 3))
        append(line, " --inter-delay %u", 2 + below(random, 3));
    if (strstr(line->text, " mot:") && !strstr(line->text, "--wire-delay") && one_in(random, 3))
        append(line, " --wire-delay log");
}

static void draw_outage(dice *random, const char *option, draft *line)
{
    if (!one_in(random, 4) || strstr(line->text, option))
        return;
    const unsigned count = 1 + below(random, 2), from = below(random, 12);
    append(line, " %s random:%u@%u", option, count, from);
    if (one_in(random, 2))
        append(line, "-%u", from + 1 + below(random, 30));
}

static void draw_faults(dice *random, draft *line)
{
    if (one_in(random, 2))
        append(line, " --loss 0.%02u", 1 + below(random, 20));
    if (one_in(random, 2))
        append(line, " --duplicate 0.%02u", 1 + below(random, 20));
    if (one_in(random, 3))
        append(line, strstr(line->text, "--jitter") ? " --reorder" : " --jitter 3 --reorder");
    if (one_in(random, 2))
        append(line, " --reliable");
    draw_outage(random, "--fail-nodes", line);
    draw_outage(random, "--fail-links", line);
}

/* An example of the algorithm, more or less changed. */
static draft draw_line(dice *random, const hop_algorithm *algorithm)
{
    size_t examples = 0;
    while (algorithm->examples[examples])
        examples++;
    const char *const example = algorithm->examples[below(random, examples)];
    const int spec_length = (int)strcspn(example, " ");
    draft line = {""};
    append(&line, "run %s ", algorithm->name);
    if (one_in(random, 3))
        append(&line, "%.*s", spec_length, example);
    else
        draw_topology(random, &line);
    if (!one_in(random, 4))
        append(&line, "%s", example + spec_length);
    for (const hop_option *option = algorithm->options; option && option->name; option++)
        if (one_in(random, 5))
            draw_option(random, option, &line);
    draw_model(random, &line);
    if (algorithm->list_blocks && !strstr(line.text, "--io-nodes") && one_in(random, 4))
        append(&line, " --io-nodes random:%u", 1 + below(random, 3));
    if (one_in(random, (unsigned)test_setting("DIFFERENTIAL_FAULTS", 5)))
        draw_faults(random, &line);
    if (!strstr(line.text, "--max-steps")) /* one long run would take the time of many short ones */
        append(&line, " --max-steps 1500");
    if (!strstr(line.text, "--seed"))
        append(&line, " --seed %u", below(random, 1000000));
    return line;
}

static void draw_way(dice random, size_t place, draft *line)
{
    if (place == 0) {
        append(line, " --engine reference");
        return;
    }
    random.throws += 1000 * place;
    append(line, " --engine %s", one_in(&random, 3) ? "reference" : "fast");
    for (const hop_option *option = run_options; option->name; option++)
        if (strcmp(option->name, "transport") == 0 || strcmp(option->name, "placement") == 0)
            draw_option(&random, option, line);
}

/* A conflict of accesses, under the very model that the line has put in place of the program's. */
static bool breaks_chosen_model(const char *line, const char *message)
{
    char model[32], ending[64];
    const char *const option = strstr(line, "--pram-model");
    if (!option || sscanf(option, "--pram-model %31s", model) != 1)
        return false;
    snprintf(ending, sizeof ending, "which --pram-model %s forbids", model);
    return strstr(message, ending);
}

static bool lacks_a_repair(const char *line)
{
    for (const char *at = line; (at = strchr(at, '@')); at++)
        if (at[strcspn(at, "- ")] != '-')
            return true;
    return false;
}

/* Only these may end a line that was accepted. */
static bool is_sound(const char *line, outcome result)
{
    if (result.status == HOP_FAILED && strstr(result.text, "Faults met") &&
        (!strstr(line, "--reliable") || lacks_a_repair(line)))
        return true;
    if (result.status == HOP_FAILED && strstr(result.text, "\"verified\": false"))
        return strstr(result.text, "no convergence");
    if (result.status == HOP_FAILED)
        return strstr(result.text, "not over after") || breaks_chosen_model(line, result.text) ||
               (strstr(line, "--variant textbook") && strstr(result.text, "deadlock, in a cycle"));
    return result.status == HOP_OK || result.status == HOP_BAD_INPUT;
}

/* Of the many wrong values that faults leave, a check names the first on the lowest rank. */
static outcome without_wrong_value(outcome result)
{
    const char *const check = strstr(result.text, "the check of "), *const faults =
                                                                        check ? strstr(check,
                                                                                       "Faults met")
                                                                              : NULL;
    if (faults)
        result.text =
            hop_format(test_scope, "%.*s%s", (int)(check - result.text), result.text, faults);
    return result;
}

/* Returns how the reference ended, and clears `*good` on a rank that saw something wrong. */
static hop_status try_case(dice random, const team *own, size_t place, bool *good)
{
    const hop_algorithm *const algorithm =
        tested_algorithm((int)below(&random, (uint64_t)tested_algorithm_count()));
    draft line = draw_line(&random, algorithm);
    draw_way(random, place, &line);
    const outcome whole = team_execute(own, algorithm, line.text), got = without_wrong_value(whole);
    const outcome expected = outcome_of_rank_0(got);
    *good &= outcome_matches(own, line.text, expected, got);
    if (test_ranks->rank == 0 && !is_sound(line.text, whole)) {
        fprintf(stderr, "# hopstep %s\n#   %s\n", line.text, whole.text);
        *good = false;
    }
    return expected.status;
}

START_TEST(random_lines_agree_with_the_reference)
{
    ck_assert_int_gt(test_ranks->size, 1);
    const uint64_t cases = test_setting("DIFFERENTIAL_CASES", 600);
    const hop_stream stream = hop_stream_for(test_setting("DIFFERENTIAL_SEED", 1), "differential");
    const team *own = NULL;
    size_t place = 0;
    bool good = true;
    uint64_t accepted = 0, drawn = 0;
    /* Many lines are refused. The refusals must agree too, but do not count. */
    for (; accepted < cases && drawn < 5 * cases; drawn++) {
        dice random = {stream, drawn, 0};
        const int second = 1 + (int)below(&random, (uint64_t)test_ranks->size - 1);
        if (drawn % CASES_PER_SPLIT == 0)
            own = team_join((const int[]){1, second, 0}, &place);
        accepted += try_case(random, own, place, &good) != HOP_BAD_INPUT;
    }
    if (test_ranks->rank == 0)
        printf("# %" PRIu64 " lines drawn, %" PRIu64 " run\n", drawn, accepted);
    assert_all(good);
    ck_assert_uint_eq(accepted, cases);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_lines_agree_with_the_reference);
}

HOP_BUILTIN const test_suite differential_suite = {"differential", true, add_tests,
                                                   .only_by_name = true};
