/* Runs the Check suites named on the command line. Without names it runs all of them on one
 * rank, and the parallel ones on several. Rank 0 prints TAP. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/catalog.h"
#include "comm/launch.h"
#include "topology/spec.h"

#include "suites.inc"

static hop_scope scope;
static comm ranks;
hop_scope *test_scope = &scope;
const comm *test_ranks = &ranks;

static void renew_scope(void)
{
    scope_close(&scope);
    scope = (hop_scope){0};
}

const hop_topology *test_topology(const char *spec)
{
    const hop_topology *topology = NULL;
    const hop_status status = topology_load(&(topology_loader){.scope = &scope}, spec, &topology);
    ck_assert_msg(status == HOP_OK, "%s", scope.message);
    return topology;
}

bool on_all_ranks(bool holds)
{
    int all = holds;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all;
}

static bool is_wanted(const test_suite *suite, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], suite->name) == 0)
            return true;
    return argc == 1 && !suite->only_by_name && (suite->parallel || ranks.size == 1);
}

/* Only rank 0's results are in the TAP. */
static void report_failures(SRunner *runner)
{
    TestResult **const failures = srunner_failures(runner);
    for (int i = 0; i < srunner_ntests_failed(runner); i++)
        fprintf(stderr, "# rank %d: %s:%d: %s\n", ranks.rank, tr_lfile(failures[i]),
                tr_lno(failures[i]), tr_msg(failures[i]));
    free(failures);
}

int main(int argc, char **argv)
{
    const launch started = launch_detect();
    if (launch_start(&scope, &started, &ranks) != HOP_OK) {
        printf("Bail out! %s\n", scope.message);
        return EXIT_FAILURE;
    }
    Suite *const all = suite_create("hopstep");
    for (size_t i = 0; i < HOP_COUNT_OF(builtins); i++) {
        const test_suite *const suite = builtins[i].descriptor;
        if (!is_wanted(suite, argc, argv))
            continue;
        TCase *const tests = tcase_create(suite->name);
        tcase_add_checked_fixture(tests, renew_scope, NULL);
        suite->add_tests(tests);
        suite_add_tcase(all, tests);
    }
    SRunner *const runner = srunner_create(all);
    srunner_set_fork_status(runner, CK_NOFORK); /* MPI does not survive a fork */
    if (ranks.rank == 0)
        srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    if (ranks.rank != 0)
        report_failures(runner);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    renew_scope();
    fflush(stdout);
    launch_end();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
