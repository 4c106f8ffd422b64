/* Runs of an algorithm from a formatted line, as run_algorithm takes it. */
#ifndef TESTS_ALGORITHMS_LINES_H
#define TESTS_ALGORITHMS_LINES_H

#include "engine/fixture.h"

#define RUN_LINE(algorithm, ...) run_algorithm(hop_format(test_scope, __VA_ARGS__), &(algorithm))

static inline double recorded_real(const hop_run *run, const char *path)
{
    assert_ok(test_scope->status);
    const json_t *const value = json_at(run->record.root, path);
    ck_assert_msg(json_is_number(value), "the record has no number %s", path);
    return json_number_value(value);
}

#endif
