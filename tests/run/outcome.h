/* Command lines executed through the library, for the suites that compare whole runs. */
#ifndef TESTS_RUN_OUTCOME_H
#define TESTS_RUN_OUTCOME_H

#include <hopstep/hopstep.h>

#include "base/catalog.h"
#include "unit.h"

/* Some of the test's ranks, with a context of their own. It lasts as long as the test's scope. */
typedef struct team {
    comm ranks;
    hop_context *context;
    const char *output; /* a path for --output, which no other team uses */
} team;

/* Collective. Splits all ranks into teams of the given sizes, which end with 0, and gives this
 * rank's team and its place in the list. The ranks that are left over form one more team. */
const team *team_join(const int *sizes, size_t *place);

typedef struct outcome {
    hop_status status;
    /* On the team's rank 0, all that must not depend on how the line was run: the message, the
     * records outside `time` and `machine`, and a digest of the output file. */
    const char *text;
} outcome;

/* Collective in the team. Executes `hopstep LINE`, with --output if the algorithm writes. A crash
 * or a hang ends the suite with a message that names the line. */
outcome team_execute(const team *self, const hop_algorithm *algorithm, const char *line);

/* Its two halves. The first allocates only in the library. */
hop_status team_try(const team *self, const hop_algorithm *algorithm, const char *line);
outcome team_outcome(const team *self, hop_status status);

/* Collective. Gives every rank the outcome of rank 0. */
outcome outcome_of_rank_0(outcome own);

/* Whether the two agree; if not, prints both. Always true off the team's rank 0. */
bool outcome_matches(const team *self, const char *line, outcome expected, outcome got);

/* A whole number from the environment. */
uint64_t test_setting(const char *variable, uint64_t fallback);

/* The built-in algorithms, or only the one that TEST_ALGORITHM names. */
const hop_algorithm *tested_algorithm(int index);
int tested_algorithm_count(void);

#endif
