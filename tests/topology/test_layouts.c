/* The layouts on a chip: that they keep the rules of the grid, and that the check can fail. */
#include <string.h>

#include <hopstep/bits.h>

#include "topology/faults.h"
#include "topology/terminals.h"
#include "topology/vlsi.h"
#include "unit.h"

START_TEST(every_layout_passes_and_is_above_thompsons_bound)
{
    static const struct {
        const char *family;
        unsigned least, most;
    } members[] = {{"hypercube:", 0, 10}, {"tree:", 1, 12}, {"mesh:3x", 1, 4}, {"line:", 1, 3},
                   {"mot:", 2, 2},        {"mot:", 4, 4},   {"mot:", 32, 32}};
    for (size_t i = 0; i < HOP_COUNT_OF(members); i++) {
        for (unsigned size = members[i].least; size <= members[i].most; size++) {
            const hop_topology *const graph =
                test_topology(hop_format(test_scope, "%s%u", members[i].family, size));
            assert_ok(vlsi_check(test_scope, graph));
            const uint64_t width = topology_formulas(graph).bisection;
            ck_assert(width == HOP_UNKNOWN || 4 * vlsi_area(graph) >= (double)(width * width));
        }
    }
}
END_TEST

START_TEST(the_areas_grow_as_the_textbooks_say)
{
    ck_assert(vlsi_area(test_topology("tree:5")) == 7 * 7);
    ck_assert(vlsi_area(test_topology("tree:6")) == 15 * 7);
    ck_assert_double_eq_tol(vlsi_area(test_topology("tree:61")) / 0x1p61, 2, 1e-6);
    ck_assert_double_eq_tol(vlsi_area(test_topology("hypercube:56")) / 0x1p112, 4.0 / 9, 1e-6);
}
END_TEST

START_TEST(faults_and_terminals_keep_the_wires)
{
    const hop_topology *const tree = test_topology("tree:7");
    hop_topology *hosting = NULL, *broken = NULL;
    assert_ok(topology_with_terminals(test_scope, tree, 2, &hosting));
    assert_ok(topology_with_faults(test_scope, hosting, "0", NULL, 1, &broken));
    const hop_id root = 2 * tree->nodes - 1;
    ck_assert_uint_eq(vlsi_wire_length(tree, 0, 1), 4);
    ck_assert_uint_eq(vlsi_wire_length(broken, root, 2 + 1), 4);
    ck_assert_uint_eq(vlsi_wire_length(broken, root, 1), 1);
    ck_assert(vlsi_area(broken) == 0);
}
END_TEST

/* Layouts of ring:4, whose edges come as 0:1, 0:3, 1:2 and 2:3. Each wire has one bend. */
static const struct sketch {
    const char *problem;
    hop_point places[4], bends[4]; /* bend i is on the way from node i to the next */
} sketches[] = {
    {NULL,
     {{0, 1}, {2, 1}, {1, 2}, {1, 0}},
     {{2, 1}, {2, 2}, {1, 0}, {0, 0}}}, /* with a crossing */
    {"node 2 on another", {{0, 0}, {1, 0}, {1, 0}, {0, 1}}, {{0}}},
    {"node 1 on another, or off", {{0, 0}, {4, 0}, {1, 1}, {0, 1}}, {{0}}},
    {"wire 0:3 leaves", {{0, 0}, {1, 0}, {2, 0}, {3, 0}}, {{1, 0}, {2, 0}, {3, 0}, {0, 0}}},
    {"wire 0:3 leaves", {{0, 0}, {2, 1}, {3, 3}, {3, 1}}, {{2, 0}, {2, 3}, {3, 1}, {3, 0}}},
    {"wire 0:1 leaves", {{0, 0}, {1, 1}, {2, 2}, {0, 2}}, {{0}}},
    {"wire 2:3 leaves", {{0, 1}, {1, 0}, {2, 1}, {1, 2}}, {{1, 1}, {2, 0}, {1, 1}, {0, 2}}},
};
static const struct sketch *sketch;

static hop_point sketch_size(const void *data)
{
    (void)data;
    return (hop_point){4, 4};
}

static hop_point sketch_place(const void *data, hop_id node)
{
    (void)data;
    return sketch->places[node];
}

static hop_wire sketch_wire(const void *data, hop_id node, hop_port port)
{
    (void)data;
    const hop_id next = (node + (port == 0 ? 1 : 3)) % 4;
    const hop_point to = sketch->places[next];
    return (hop_wire){{sketch->places[node], sketch->bends[port == 0 ? node : next], to, to}};
}

START_TEST(the_check_finds_each_mistake)
{
    const hop_vlsi_layout layout = {sketch_size, sketch_place, .wire = sketch_wire};
    hop_topology ring = *test_topology("ring:4");
    ring.extras = &(hop_family_extras){.layout = &layout};
    sketch = &sketches[_i];
    ck_assert_int_eq(vlsi_check(test_scope, &ring), sketch->problem ? HOP_FAILED : HOP_OK);
    ck_assert_msg(!sketch->problem || strstr(test_scope->message, sketch->problem), "%s",
                  test_scope->message);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_layout_passes_and_is_above_thompsons_bound);
    tcase_add_test(tests, the_areas_grow_as_the_textbooks_say);
    tcase_add_test(tests, faults_and_terminals_keep_the_wires);
    tcase_add_loop_test(tests, the_check_finds_each_mistake, 0, HOP_COUNT_OF(sketches));
}

HOP_BUILTIN const test_suite layouts_suite = {.name = "layouts", .add_tests = add_tests};
