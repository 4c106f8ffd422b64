/* What the Check suites share. A suite is one file with one descriptor. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <check.h>

#include "comm/comm.h"
#include "topology/topology.h"

typedef struct test_suite {
    const char *name;
    bool parallel; /* runs on several ranks too */
    void (*add_tests)(TCase *tests);
    bool only_by_name; /* has a script of its own in tests/suites/ */
} test_suite;

/* A scope, and all ranks attached to it; both are new for each test. */
extern hop_scope *test_scope;
extern const comm *test_ranks;

/* A topology that must load. */
const hop_topology *test_topology(const char *spec);

/* For parallel suites, where an assertion that fails on one rank would hang the others. */
bool on_all_ranks(bool holds);
#define assert_all(condition) ck_assert_msg(on_all_ranks(condition), "%s", #condition)
#define assert_ok(call) ck_assert_msg(on_all_ranks((call) == HOP_OK), "%s", test_scope->message)

#endif
