/* The state machines and their sets, without a network. */
#include <hopstep/bits.h>

#include "algorithms/interleavings.h"
#include "unit.h"

extern const hop_protocol maekawa_protocol, lamport_protocol, ricart_agrawala_protocol;

static quorums built(quorum_kind kind, hop_id nodes)
{
    quorums sets = quorums_plan(kind, nodes);
    assert_ok(quorums_build(test_scope, &sets));
    return sets;
}

static bool intersect(const quorums *sets, hop_id one, hop_id other)
{
    for (size_t slot = 0; slot < sets->slots; slot++) {
        const hop_id member = quorum_member(sets, one, slot);
        if (member != HOP_NO_NODE && quorum_slot(sets, other, member) != HOP_NO_SLOT)
            return true;
    }
    return false;
}

/* Also that slots, members and size agree, and that membership is mutual. */
static bool meets_all_others(const quorums *sets, hop_id node)
{
    size_t size = 0;
    for (hop_id other = 0; other < sets->nodes; other++) {
        const size_t slot = quorum_slot(sets, node, other);
        size += slot != HOP_NO_SLOT;
        if (!intersect(sets, node, other) ||
            (slot == HOP_NO_SLOT) != (quorum_slot(sets, other, node) == HOP_NO_SLOT) ||
            (slot != HOP_NO_SLOT && quorum_member(sets, node, slot) != other))
            return false;
    }
    return size == quorum_size(sets, node) && quorum_slot(sets, node, node) != HOP_NO_SLOT;
}

START_TEST(any_two_sets_intersect)
{
    for (unsigned dimension = 0; dimension <= 11; dimension++) {
        for (quorum_kind kind = QUORUM_BAE; kind <= QUORUM_GUPTA; kind++) {
            const quorums sets = built(kind, hop_power_of_2(dimension));
            ck_assert(meets_all_others(&sets, sets.nodes / 3));
        }
    }
    for (hop_id nodes = 1; nodes <= 50; nodes++) {
        const quorums sets = built(QUORUM_GRID, nodes);
        for (hop_id node = 0; node < nodes; node++)
            ck_assert(meets_all_others(&sets, node));
    }
}
END_TEST

START_TEST(the_sets_of_the_4_cube)
{
    const hop_id bae[] = {0, 1, 2, 3, 4, 8, 12}, gupta[] = {0, 2, 3, 4, 5, 6, 8, 9, 10, 12};
    ck_assert_uint_eq(built(QUORUM_BAE, 16).slots, HOP_COUNT_OF(bae));
    ck_assert_mem_eq(built(QUORUM_BAE, 16).offsets, bae, sizeof bae);
    ck_assert_uint_eq(built(QUORUM_GUPTA, 16).slots, HOP_COUNT_OF(gupta));
    ck_assert_mem_eq(built(QUORUM_GUPTA, 16).offsets, gupta, sizeof gupta);
}
END_TEST

static void assert_flawless(scenario given, uint64_t least_states)
{
    const findings found = explore(&given);
    ck_assert_uint_eq(found.deadlocks, 0);
    ck_assert_uint_eq(found.overlaps, 0);
    ck_assert_uint_eq(found.refused_messages, 0);
    ck_assert_uint_gt(found.endings, 0);
    ck_assert_uint_ge(found.states, least_states);
}

/* Each may hear of the others' requests before making its own, which gives all six priorities. */
START_TEST(three_requesters_in_every_interleaving)
{
    assert_flawless((scenario){&maekawa_protocol, built(QUORUM_BAE, 4), .accesses = {1, 1, 1}},
                    100000);
}
END_TEST

START_TEST(repeated_accesses_in_every_interleaving)
{
    assert_flawless((scenario){&maekawa_protocol, built(QUORUM_BAE, 4), .accesses = {2, 2}}, 1000);
    assert_flawless((scenario){&maekawa_protocol, built(QUORUM_GRID, 3), .accesses = {0, 2, 2}},
                    1000);
}
END_TEST

START_TEST(asking_everyone_in_every_interleaving)
{
    const quorums two = {.nodes = 2}, three = {.nodes = 3};
    assert_flawless((scenario){&lamport_protocol, two, .accesses = {2, 2}}, 1000);
    assert_flawless((scenario){&lamport_protocol, three, .accesses = {1, 0, 1}}, 1000);
    assert_flawless((scenario){&ricart_agrawala_protocol, two, .accesses = {3, 3}}, 1000);
    assert_flawless((scenario){&ricart_agrawala_protocol, three, .accesses = {1, 1, 1}}, 1000);
}
END_TEST

/* The mutants wrap the real machine, change its sets, or change how its messages travel. */

static findings first_flaw(scenario given)
{
    given.until_flaw = true;
    return explore(&given);
}

START_TEST(no_fail_to_a_displaced_request_deadlocks)
{
    const scenario given = {&maekawa_protocol, built(QUORUM_BAE, 4), .accesses = {1, 1, 1},
                            .textbook = true};
    ck_assert_uint_gt(first_flaw(given).deadlocks, 0);
}
END_TEST

static bool receive_without_yielding(hop_peer *peer, const hop_packet *packet)
{
    return packet->type == INQUIRE || packet->type == FAIL ||
           maekawa_protocol.receive(peer, packet);
}

START_TEST(no_inquire_yield_or_fail_deadlocks)
{
    hop_protocol mutant = maekawa_protocol;
    mutant.receive = receive_without_yielding;
    const scenario given = {&mutant, built(QUORUM_BAE, 4), .accesses = {1, 1}};
    ck_assert_uint_gt(first_flaw(given).deadlocks, 0);
}
END_TEST

START_TEST(overtaking_messages_deadlock)
{
    const scenario given = {&maekawa_protocol, built(QUORUM_BAE, 4), .accesses = {1, 1},
                            .overtaking = true};
    ck_assert_uint_gt(explore(&given).deadlocks, 0);
}
END_TEST

/* Answers an INQUIRE as if the arbiter's grant were there. */
static bool receive_stale_inquire(hop_peer *peer, const hop_packet *packet)
{
    if (packet->type == INQUIRE && peer->phase == HOP_PEER_WAITING &&
        ((quorum_node *)peer->state)->failed &&
        ((uint8_t *)peer->notes)[quorum_slot(peer->data, peer->node, packet->source)] ==
            NOT_GRANTED)
        send_stamp(peer, packet->source, YIELD, 0);
    return maekawa_protocol.receive(peer, packet);
}

START_TEST(a_stale_inquire_yields_what_is_not_held)
{
    hop_protocol mutant = maekawa_protocol;
    mutant.receive = receive_stale_inquire;
    const scenario given = {&mutant, built(QUORUM_BAE, 4), .accesses = {2, 2}};
    ck_assert_uint_gt(explore(&given).refused_messages, 0);
}
END_TEST

START_TEST(guptas_sets_of_the_smaller_radius_let_two_enter)
{
    hop_id radius_one[] = {0, 1, 2, 4};
    const quorums sets = {QUORUM_GUPTA, .nodes = 8, .slots = 4, .offsets = radius_one};
    const scenario given = {&maekawa_protocol, sets, .accesses = {1, [7] = 1}};
    ck_assert_uint_gt(first_flaw(given).overlaps, 0);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, any_two_sets_intersect);
    tcase_add_test(tests, the_sets_of_the_4_cube);
    tcase_add_test(tests, three_requesters_in_every_interleaving);
    tcase_add_test(tests, repeated_accesses_in_every_interleaving);
    tcase_add_test(tests, asking_everyone_in_every_interleaving);
    tcase_add_test(tests, no_fail_to_a_displaced_request_deadlocks);
    tcase_add_test(tests, no_inquire_yield_or_fail_deadlocks);
    tcase_add_test(tests, overtaking_messages_deadlock);
    tcase_add_test(tests, a_stale_inquire_yields_what_is_not_held);
    tcase_add_test(tests, guptas_sets_of_the_smaller_radius_let_two_enter);
}

HOP_BUILTIN const test_suite mutex_protocols_suite = {.name = "mutex-protocols",
                                                      .add_tests = add_tests};
