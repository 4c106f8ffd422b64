#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "comm/exchange.h"
#include "unit.h"

static exchange open_graph(transport how, bool complete)
{
    uint64_t *const links_to = hop_alloc(test_scope, test_ranks->size, sizeof *links_to);
    for (int rank = 0; rank < test_ranks->size; rank++)
        links_to[rank] = complete ? rank != test_ranks->rank : abs(rank - test_ranks->rank) == 1;
    exchange x;
    assert_ok(exchange_open(test_ranks, how, links_to, &x));
    return x;
}

/* Only rank 0 sends the most, so ranks that are not its peers must learn of it. */
static size_t length_from(int rank, size_t most)
{
    return rank == 0 ? most : most / 100 * (size_t)(rank % 2);
}

static bool outboxes_arrive(exchange *x, size_t most, size_t bound)
{
    for (int peer = 0; peer < x->peer_count; peer++)
        for (size_t at = 0; at < length_from(test_ranks->rank, most); at++)
            *(hop_word *)hop_vector_extend(test_scope, &x->outbox[peer], 1, sizeof(hop_word)) =
                at * 64 + test_ranks->rank * 8 + x->peers[peer];
    const bool any = exchange_begin(x, bound);
    exchange_finish(x);
    exchange_expect(x, most);
    bool right = true;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const hop_word *const words = x->received[peer].items;
        const size_t count = any ? x->received[peer].count : 0;
        right &= count == length_from(x->peers[peer], most);
        for (size_t at = 0; at < count; at++)
            right &= words[at] == at * 64 + x->peers[peer] * 8 + test_ranks->rank;
    }
    return right;
}

START_TEST(outboxes_of_any_size_arrive)
{
    static const size_t sizes[] = {0, 1, 3, 4, 63, 64, 255, 256, 5000, 600000, 700000, 2};
    exchange x = open_graph(_i % 2, _i / 2);
    for (size_t i = 0; i < HOP_COUNT_OF(sizes); i++)
        assert_all(outboxes_arrive(&x, sizes[i], sizes[i]));
}
END_TEST

/* After many empty steps the slots have shrunk, few exchanges are timed, and the ranks take the
 * short way. */
START_TEST(outboxes_arrive_after_a_silence)
{
    static const size_t sizes[] = {3, 300, 1};
    exchange x = open_graph(_i % 2, _i / 2);
    for (size_t i = 0; i < HOP_COUNT_OF(sizes); i++) {
        bool right = true;
        for (int step = 0; step < 1100; step++)
            right &= outboxes_arrive(&x, 0, sizes[i]);
        assert_all(outboxes_arrive(&x, sizes[i], sizes[i]) && right);
    }
}
END_TEST

static double nothing_resident(void)
{
    return 0;
}

/* The last rank finds no memory for what is sent to it, and the others' words still arrive. */
START_TEST(a_receiver_without_memory_holds_nobody_up)
{
    enum { WORDS = 100000 };
    exchange x = open_graph(_i % 2, _i / 2);
    for (int peer = 0; peer < x.peer_count; peer++)
        memset(hop_vector_extend(test_scope, &x.outbox[peer], WORDS, sizeof(hop_word)), 1,
               WORDS * sizeof(hop_word));
    const bool starves = test_ranks->rank == test_ranks->size - 1 && x.peer_count > 0;
    if (starves)
        test_scope->bound = (memory_bound){.resident = nothing_resident};
    exchange_begin(&x, WORDS);
    exchange_finish(&x);
    test_scope->bound = (memory_bound){0};
    bool right = test_scope->status == (starves ? HOP_NO_RESOURCE : HOP_OK);
    for (int peer = 0; peer < x.peer_count; peer++)
        right &= x.received[peer].count == (starves ? 0 : WORDS);
    assert_all(right);
}
END_TEST

START_TEST(a_failure_of_one_rank_reaches_the_next_collective_of_the_others)
{
    uint64_t value = 1;
    if (test_ranks->rank == test_ranks->size - 1)
        hop_fail(test_scope, HOP_NO_RESOURCE, "alone");
    else
        comm_reduce(test_ranks, HOP_SUM, &value, 1);
    assert_all(comm_agree(test_ranks) == HOP_NO_RESOURCE);
    assert_all(strcmp(test_scope->message, "alone") == 0);
}
END_TEST

START_TEST(extremes_are_unsigned)
{
    const uint64_t mine = test_ranks->rank == 0 ? UINT64_MAX : 5;
    uint64_t least = mine, most = mine;
    assert_ok(comm_reduce(test_ranks, HOP_MIN, &least, 1));
    assert_ok(comm_reduce(test_ranks, HOP_MAX, &most, 1));
    assert_all(most == UINT64_MAX && least == (test_ranks->size > 1 ? 5 : UINT64_MAX));
}
END_TEST

static void add_tests(TCase *tests)
{
    /* On a line of ranks and on a complete graph, with each transport. */
    tcase_add_loop_test(tests, outboxes_of_any_size_arrive, 0, 4);
    tcase_add_loop_test(tests, outboxes_arrive_after_a_silence, 0, 4);
    tcase_add_loop_test(tests, a_receiver_without_memory_holds_nobody_up, 0, 4);
    tcase_add_test(tests, a_failure_of_one_rank_reaches_the_next_collective_of_the_others);
    tcase_add_test(tests, extremes_are_unsigned);
}

HOP_BUILTIN const test_suite exchange_suite = {
    .name = "exchange", .parallel = true, .add_tests = add_tests};
