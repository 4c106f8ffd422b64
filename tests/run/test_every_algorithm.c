/* Every algorithm's examples give the same record and output file however they are run. */
#include <string.h>

#include <hopstep/bits.h>

#include "run/outcome.h"

enum { FEW = 8, CROWD = 34, MOST_TEAMS = 3, MOST_ROUNDS = 5 };

/* In a round, teams of these sizes run at once. The first team of all gives the expectation. */
typedef struct round_plan {
    int sizes[MOST_TEAMS + 1];
    const char *options[MOST_TEAMS];
} round_plan;

/* Between them these try each engine with each transport and each placement. */
static const round_plan rounds_of_few[MOST_ROUNDS] = {
    {{1, 2, 5}, {"--engine reference", "--placement block", "--transport p2p --placement cyclic"}},
    {{1, 2, 5},
     {"", "--engine reference --placement cyclic", "--engine reference --transport p2p"}},
    {{3, 3, 2},
     {"--transport p2p --placement block", "--engine reference --placement block",
      "--placement cyclic"}},
    {{FEW}, {""}},
    {{FEW}, {"--engine reference --transport p2p --placement cyclic"}},
};

/* For the algorithms whose smallest network is too large for the few. */
static const round_plan rounds_of_crowd[MOST_ROUNDS] = {
    {{1, CROWD - 1}, {"--engine reference", ""}},
};

/* This rank's team and options in each round. */
typedef struct schedule {
    size_t count;
    const team *teams[MOST_ROUNDS];
    const char *options[MOST_ROUNDS];
} schedule;

static schedule join_teams(void)
{
    ck_assert(test_ranks->size == FEW || test_ranks->size == CROWD);
    const round_plan *const rounds = test_ranks->size == FEW ? rounds_of_few : rounds_of_crowd;
    schedule own = {0};
    for (size_t place; own.count < MOST_ROUNDS && rounds[own.count].sizes[0]; own.count++) {
        own.teams[own.count] = team_join(rounds[own.count].sizes, &place);
        own.options[own.count] = rounds[own.count].options[place];
    }
    return own;
}

static void compare_all_ways(const schedule *own, const hop_algorithm *algorithm,
                             const char *arguments)
{
    outcome expected = {0, ""};
    bool same = true;
    for (size_t i = 0; i < own->count; i++) {
        const char *const line =
            hop_format(test_scope, "run %s %s %s", algorithm->name, arguments, own->options[i]);
        const outcome got = team_execute(own->teams[i], algorithm, line);
        if (i == 0)
            expected = outcome_of_rank_0(got);
        same &= outcome_matches(own->teams[i], line, expected, got);
    }
    ck_assert_msg(on_all_ranks(same), "run %s %s differs", algorithm->name, arguments);
    ck_assert_msg(strstr(expected.text, "\"verified\": true"), "run %s %s: %.300s", algorithm->name,
                  arguments, expected.text);
}

START_TEST(examples_agree)
{
    const hop_algorithm *const algorithm = tested_algorithm(_i);
    ck_assert_msg(algorithm->examples && *algorithm->examples, "%s has no example",
                  algorithm->name);
    const schedule own = join_teams();
    for (const char *const *example = algorithm->examples; *example; example++)
        compare_all_ways(&own, algorithm, *example);
}
END_TEST

/* The smallest network that the algorithm takes, with the options of its first example if they
 * fit. `*ranks` gets the job that has more ranks than that has nodes. */
static const char *smallest_case(const team *alone, const hop_algorithm *algorithm, int *ranks)
{
    static const struct {
        const char *spec;
        int ranks;
    } networks[] = {{"hypercube:2", FEW},
                    {"ring:4", FEW},
                    {"shuffle-exchange:2", FEW},
                    {"bsn:line:2", CROWD},
                    {"bsn-mot:2", CROWD}};
    const char *const options = algorithm->examples[0] + strcspn(algorithm->examples[0], " ");
    for (size_t i = 0; i < 2 * HOP_COUNT_OF(networks); i++) {
        const char *const arguments =
            hop_format(test_scope, "%s%s", networks[i / 2].spec, i % 2 ? "" : options);
        const char *const line = hop_format(test_scope, "run %s %s", algorithm->name, arguments);
        *ranks = networks[i / 2].ranks;
        if (on_all_ranks(test_ranks->rank != 0 || team_try(alone, NULL, line) != HOP_BAD_INPUT))
            return arguments;
    }
    return NULL;
}

START_TEST(more_ranks_than_nodes_agree)
{
    const schedule own = join_teams();
    for (int i = 0; i < tested_algorithm_count(); i++) {
        const hop_algorithm *const algorithm = tested_algorithm(i);
        int ranks;
        const char *const arguments = smallest_case(own.teams[0], algorithm, &ranks);
        ck_assert_msg(arguments, "%s takes none of the small networks", algorithm->name);
        if (ranks == test_ranks->size)
            compare_all_ways(&own, algorithm, arguments);
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    if (test_ranks->size != CROWD)
        tcase_add_loop_test(tests, examples_agree, 0, tested_algorithm_count());
    tcase_add_test(tests, more_ranks_than_nodes_agree);
}

HOP_BUILTIN const test_suite every_algorithm_suite = {"every-algorithm", true, add_tests,
                                                      .only_by_name = true};
