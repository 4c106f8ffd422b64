/* Replays the fuzzers' corpus, and every input of it cut off at every byte. */
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/targets.h"
#include "scratch.h"
#include "unit.h"

static const char *const targets[] = {"spec",  "table",         "edges",     "metis",     "mtx",
                                      "gml",   "anynet",        "adjacency", "matrix",    "dimacs",
                                      "slurm", "ibnetdiscover", "ns3",       "node-link", "goal"};

START_TEST(no_input_breaks_a_parser)
{
    glob_t inputs;
    const char *const pattern =
        hop_format(test_scope, "%s/fuzz/corpus/%s/*", TESTS_DIR, targets[_i]);
    ck_assert_msg(glob(pattern, 0, NULL, &inputs) == 0, "nothing matches %s", pattern);
    for (char **input = inputs.gl_pathv; *input; input++) {
        ck_assert_msg(try_input(targets[_i], *input), "%s", *input);
        const char *const text = scratch_read(*input), *const cut = scratch_file("cut.txt", text);
        for (off_t size = (off_t)strlen(text); size-- > 0;)
            ck_assert_msg(truncate(cut, size) == 0 && try_input(targets[_i], cut),
                          "%s, cut to %ld bytes", *input, (long)size);
    }
    globfree(&inputs);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_input_breaks_a_parser, 0, HOP_COUNT_OF(targets));
}

HOP_BUILTIN const test_suite corpus_suite = {.name = "corpus", .add_tests = add_tests};
