/* Runs a test's own phases as an algorithm. */
#ifndef TESTS_ENGINE_FIXTURE_H
#define TESTS_ENGINE_FIXTURE_H

#include "engine/run.h"
#include "unit.h"

typedef hop_status phases(hop_run *run, void *user);

/* Collective. `line` is a topology and options, as "ring:8 jitter=2 link-loads". The run is
 * returned also when it fails, and the failure is then in test_scope on all ranks. */
hop_run *run_phases(const char *line, phases *body, void *user);

/* The same on a topology that the test has made; the line's is then only a word. */
hop_run *run_phases_on(const hop_topology *topology, const char *line, phases *body, void *user);

/* The same for a whole algorithm. A rejected answer is a failure. */
hop_run *run_algorithm(const char *line, const hop_algorithm *algorithm);

/* A number in the record of a run that did not fail. */
uint64_t recorded(const hop_run *run, const char *path);

/* The run must have ended with `verified: false`, exit code 1, and this in its message. */
void assert_rejected(const hop_run *run, const char *reason);

/* The sum over the ranks. */
uint64_t total_of(uint64_t mine);

#endif
