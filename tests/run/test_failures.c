/* An allocation that fails on one rank ends the command on all, with one message. The test
 * program is linked with --wrap, so the library's calls of calloc and realloc come here, and
 * jansson has a hook. popt has none, and ends the process when it has no memory. */
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/record.h"
#include "run/outcome.h"
#include "scratch.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names */
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
json_t *__real_json_loadb(const char *text, size_t length, size_t flags, json_error_t *error);

static uint64_t countdown; /* the allocation that takes it to 0 fails */

static bool fails_now(void)
{
    return countdown > 0 && --countdown == 0;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails_now() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return fails_now() ? NULL : __real_realloc(memory, size);
}

/* jansson's parser is spared: without memory it reports bad syntax, or overruns a buffer. */
json_t *__wrap_json_loadb(const char *text, size_t length, size_t flags, json_error_t *error)
{
    const uint64_t paused = countdown;
    countdown = 0;
    json_t *const value = __real_json_loadb(text, length, flags, error);
    countdown = paused;
    return value;
}

json_t *__wrap_json_loads(const char *text, size_t flags, json_error_t *error)
{
    return __wrap_json_loadb(text, strlen(text), flags, error);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Executes the line while the victim's n-th allocation fails; false if it makes fewer. */
static bool fail_allocation(const team *all, const hop_algorithm *algorithm, const char *line,
                            int victim, uint64_t n)
{
    countdown = test_ranks->rank == victim ? n : 0;
    const hop_status status = team_try(all, algorithm, line);
    const bool reached = on_all_ranks(countdown == 0);
    countdown = 0;
    const outcome got = team_outcome(all, status);
    const char *const message = hop_context_message(all->context);
    const outcome first = outcome_of_rank_0((outcome){status, message});
    const bool holds = reached ? status == HOP_NO_RESOURCE && strstr(message, "memory") &&
                                     strcmp(message, first.text) == 0
                               : status == HOP_OK;
    ck_assert_msg(on_all_ranks(holds), "%s, when allocation %d of rank %d fails: %.300s", line,
                  (int)n, victim, got.text);
    return reached;
}

/* FAILURE_STRIDE=1 tries every allocation. */
START_TEST(any_allocation_may_fail)
{
    const hop_algorithm *const algorithm = tested_algorithm(_i);
    const uint64_t stride = test_setting("FAILURE_STRIDE", 11);
    size_t place;
    const team *const all = team_join((const int[]){0}, &place);
    for (size_t i = 0; algorithm->examples[i]; i++) {
        const char *const line = hop_format(test_scope, "run %s %s --engine %s", algorithm->name,
                                            algorithm->examples[i], i % 2 ? "reference" : "fast");
        const int victim = (int)((i + (size_t)_i) % (size_t)test_ranks->size);
        uint64_t n = 1 + (i + (size_t)_i) % stride;
        while (fail_allocation(all, algorithm, line, victim, n))
            n += stride * (1 + n / 512);
        ck_assert_uint_gt(n, stride);
    }
}
END_TEST

static void *allocate_for_jansson(size_t size)
{
    return fails_now() ? NULL : malloc(size);
}

/* A benchmark at two sizes, and a run on two numbers of ranks. */
static const char *sample_records(void)
{
    const char *text = "";
    for (int i = 0; i < 4; i++)
        text = hop_format(
            test_scope,
            "%s{\"schema\": 1, \"command\": \"%s\", \"algorithm\": \"exchange\", \"seed\": \"%d\", "
            "\"verified\": true, \"topology\": {\"spec\": \"ring:4\", \"nodes\": 4}, "
            "\"cost\": {\"steps\": %d, \"critical_words\": %d}, \"result\": {\"bytes\": %d}, "
            "\"time\": {\"%s\": 0.%d}, "
            "\"machine\": {\"ranks\": %d, \"link\": {\"kind\": \"same-host\"}}}\n",
            text, i < 2 ? "bench" : "run", i, 1 + i / 3, 1 << 4 * i, i < 2 ? 8 << 4 * i : 0,
            i < 2 ? "median" : "run", i + 1, 1 + i % 2);
    return text;
}

/* The first %s is the file to write, and the second holds `plan`, or else the sample records. */
static const struct {
    const char *line, *output, *plan;
} other_lines[] = {
    {"run token ring:3 --link-loads --trace %s", "trace.jsonl"},
    {"run bitonic-sort hypercube:1 --trace %s", "trace.html"},
    {"run route ring:4 --dry-run --ranks 2"},
    {"info ccc:3 --measure all"},
    {"path torus:3x3 0 4 --disjoint nodes"},
    {"embed ring:4 hypercube:2 -o %s", "map.csv"},
    {"export ring:3 -o %s", "ring.gml"},
    {"draw ring:4 --path 0:2 --ranks 2 -o %s", "ring.svg"},
    {"list routers"},
    {"bench link ring:3 -m 8 -i 1 -x 0 --samples"},
    {"bench allreduce ring:3 -m 8 -i 1 -x 0 --native"},
    {"fit -o %s %s", "links.model"},
    {"report -o %s %s", "report.html"},
    {"report -o %s %s --x spec --y steps --by command", "table.csv"},
    {"sweep -o %s %s", "results", "info ring:{3,4}"},
};

static const char *shared_text(const char *of_rank_0)
{
    return outcome_of_rank_0((outcome){HOP_OK, of_rank_0}).text;
}

/* jansson's allocations fail too. Some failures cost nothing, such as that of a cache, so a
 * command may also end as if there had been none. */
START_TEST(no_command_loses_anything_in_silence)
{
    const uint64_t stride = test_setting("FAILURE_STRIDE", 11);
    const char *const plan = other_lines[_i].plan, *const name = other_lines[_i].output;
    size_t place;
    team all = *team_join((const int[]){0}, &place);
    all.output = shared_text(scratch_path(name ? name : "none"));
    const char *const line =
        hop_format(test_scope, other_lines[_i].line, all.output,
                   shared_text(scratch_file("input", plan ? plan : sample_records())));
    const outcome whole = team_execute(&all, NULL, line);
    ck_assert_msg(on_all_ranks(whole.status == HOP_OK), "%s: %s", line, whole.text);
    /* The text ends with the digest of the output file, in which a sweep has times. */
    const size_t repeatable = strlen(whole.text) - (plan ? 16 : 0);
    json_set_alloc_funcs(allocate_for_jansson, free);
    bool reached = true, sound = true;
    for (uint64_t n = 1; reached; n += stride) {
        countdown = test_ranks->rank == 0 ? n : 0;
        const hop_status status = team_try(&all, NULL, line);
        reached = on_all_ranks(countdown == 0);
        countdown = 0;
        const outcome got = team_outcome(&all, status);
        const bool is_unharmed = status == HOP_OK && strncmp(got.text, whole.text, repeatable) == 0;
        const bool says_so = status == HOP_NO_RESOURCE ? strstr(got.text, "memory")
                                                       : strstr(got.text, "1 of 2 points failed");
        if (is_unharmed || says_so)
            continue;
        fprintf(stderr, "# %s, when allocation %d fails: %.300s\n", line, (int)n, got.text);
        sound = false;
    }
    assert_all(sound);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, tested_algorithm_count());
    tcase_add_loop_test(tests, no_command_loses_anything_in_silence, 0, HOP_COUNT_OF(other_lines));
}

HOP_BUILTIN const test_suite failures_suite = {"failures", true, add_tests, .only_by_name = true};
