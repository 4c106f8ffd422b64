/* The measures of every family against values that were computed independently. */
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "analysis/measures.h"
#include "graph/effort.h"
#include "unit.h"

enum { OPEN = -1 }; /* a bisection width that is not known */

static const struct row {
    const char *spec;
    double nodes, edges, min_degree, max_degree, diameter, mean_distance;
    double vertex_connectivity, edge_connectivity, bisection;
} rows[] = {
    {"line:2", 2, 1, 1, 1, 1, 1.000000, 1, 1, 1},
    {"line:3", 3, 2, 1, 2, 2, 1.333333, 1, 1, 1},
    {"line:8", 8, 7, 1, 2, 7, 3.000000, 1, 1, 1},
    {"line:9", 9, 8, 1, 2, 8, 3.333333, 1, 1, 1},
    {"line:16", 16, 15, 1, 2, 15, 5.666667, 1, 1, 1},
    {"ring:3", 3, 3, 2, 2, 1, 1.000000, 2, 2, 2},
    {"ring:4", 4, 4, 2, 2, 2, 1.333333, 2, 2, 2},
    {"ring:8", 8, 8, 2, 2, 4, 2.285714, 2, 2, 2},
    {"ring:9", 9, 9, 2, 2, 4, 2.500000, 2, 2, 2},
    {"ring:16", 16, 16, 2, 2, 8, 4.266667, 2, 2, 2},
    {"mesh:2x2", 4, 4, 2, 2, 2, 1.333333, 2, 2, 2},
    {"mesh:3x3", 9, 12, 2, 4, 4, 2.000000, 2, 2, 4},
    {"mesh:3x4", 12, 17, 2, 4, 5, 2.333333, 2, 2, 3},
    {"mesh:4x4", 16, 24, 2, 4, 6, 2.666667, 2, 2, 4},
    {"mesh:5x5", 25, 40, 2, 4, 8, 3.333333, 2, 2, 6},
    {"torus:2x4", 8, 12, 3, 3, 3, 1.714286, 3, 3, 4},
    {"torus:3x3", 9, 18, 4, 4, 2, 1.500000, 4, 4, 8},
    {"torus:3x4", 12, 24, 4, 4, 3, 1.818182, 4, 4, 6},
    {"torus:4x4", 16, 32, 4, 4, 4, 2.133333, 4, 4, 8},
    {"torus:5x5", 25, 50, 4, 4, 4, 2.500000, 4, 4, 12},
    {"tree:2", 3, 2, 1, 2, 2, 1.333333, 1, 1, 1},
    {"tree:3", 7, 6, 1, 3, 4, 2.285714, 1, 1, 1},
    {"tree:4", 15, 14, 1, 3, 6, 3.504762, 1, 1, 1},
    {"tree:5", 31, 30, 1, 3, 8, 4.954839, 1, 1, 1},
    {"tree:6", 63, 62, 1, 3, 10, 6.586790, 1, 1, 1},
    {"mot:2", 8, 8, 2, 2, 4, 2.285714, 2, 2, 2},
    {"mot:4", 40, 48, 2, 3, 8, 4.707692, 2, 2, 4},
    {"mot:8", 176, 224, 2, 3, 12, 7.669610, 2, 2, 8},
    {"hypercube:1", 2, 1, 1, 1, 1, 1.000000, 1, 1, 1},
    {"hypercube:2", 4, 4, 2, 2, 2, 1.333333, 2, 2, 2},
    {"hypercube:3", 8, 12, 3, 3, 3, 1.714286, 3, 3, 4},
    {"hypercube:4", 16, 32, 4, 4, 4, 2.133333, 4, 4, 8},
    {"hypercube:5", 32, 80, 5, 5, 5, 2.580645, 5, 5, 16},
    {"ccc:2", 8, 8, 2, 2, 4, 2.285714, 2, 2, 2},
    {"ccc:3", 24, 36, 3, 3, 6, 3.217391, 3, 3, 4},
    {"ccc:4", 64, 96, 3, 3, 8, 4.698413, 3, 3, 8},
    {"ccc:5", 160, 240, 3, 3, 10, 5.987421, 3, 3, OPEN},
    {"shuffle-exchange:2", 4, 3, 1, 2, 3, 1.666667, 1, 1, 1},
    {"shuffle-exchange:3", 8, 10, 1, 3, 5, 2.071429, 1, 1, 2},
    {"shuffle-exchange:4", 16, 21, 1, 3, 7, 2.850000, 1, 1, 3},
    {"shuffle-exchange:5", 32, 46, 1, 3, 9, 3.588710, 1, 1, 6},
    {"shuffle-exchange:6", 64, 93, 1, 3, 11, 4.542659, 1, 1, 9},
    {"debruijn:2", 4, 5, 2, 3, 2, 1.166667, 2, 2, 3},
    {"debruijn:3", 8, 13, 2, 4, 3, 1.642857, 2, 2, 3},
    {"debruijn:4", 16, 29, 2, 4, 4, 2.141667, 2, 2, 6},
    {"debruijn:5", 32, 61, 2, 4, 5, 2.754032, 2, 2, 10},
    {"debruijn:6", 64, 125, 2, 4, 6, 3.453373, 2, 2, 18},
    {"butterfly:1", 4, 4, 2, 2, 2, 1.333333, 2, 2, 2},
    {"butterfly:2", 12, 16, 2, 4, 4, 2.303030, 2, 2, 4},
    {"butterfly:3", 32, 48, 2, 4, 6, 3.451613, 2, 2, 8},
    {"butterfly:4", 80, 128, 2, 4, 8, 4.729114, 2, 2, 16},
    {"wrapped-butterfly:2", 8, 12, 3, 3, 3, 1.714286, 3, 3, 4},
    {"wrapped-butterfly:3", 24, 48, 4, 4, 4, 2.391304, 4, 4, 8},
    {"wrapped-butterfly:4", 64, 128, 4, 4, 6, 3.428571, 4, 4, 16},
    {"wrapped-butterfly:5", 160, 320, 4, 4, 7, 4.339623, 4, 4, OPEN},
    {"benes:1", 6, 8, 2, 4, 2, 1.466667, 2, 2, 4},
    {"benes:2", 20, 32, 2, 4, 4, 2.589474, 2, 2, 8},
    {"benes:3", 56, 96, 2, 4, 6, 3.859740, 2, 2, 16},
    {"benes:4", 144, 256, 2, 4, 8, 5.232323, 2, 2, OPEN},
    {"complete:2", 2, 1, 1, 1, 1, 1.000000, 1, 1, 1},
    {"complete:3", 3, 3, 2, 2, 1, 1.000000, 2, 2, 2},
    {"complete:4", 4, 6, 3, 3, 1, 1.000000, 3, 3, 4},
    {"complete:5", 5, 10, 4, 4, 1, 1.000000, 4, 4, 6},
    {"complete:8", 8, 28, 7, 7, 1, 1.000000, 7, 7, 16},
    {"mct:2", 4, 4, 2, 2, 2, 1.333333, 2, 2, 2},
    {"mct:3", 9, 12, 2, 4, 4, 2.000000, 2, 2, 4},
    {"mct:4", 16, 24, 2, 4, 6, 2.666667, 2, 2, 4},
    {"mct:5", 25, 40, 2, 6, 6, 3.000000, 2, 2, 7},
    {"mct:6", 36, 60, 2, 6, 8, 3.657143, 2, 2, 6},
    {"mct:7", 49, 84, 2, 6, 8, 4.000000, 2, 2, 8},
    {"mct:8", 64, 112, 2, 6, 10, 4.507937, 2, 2, 8},
    {"mct:15", 225, 420, 2, 6, 12, 6.571429, 2, 2, OPEN},
    {"bsn-mot:2", 32, 48, 3, 3, 6, 3.354839, 3, 3, 8},
    {"bsn-mot:3", 162, 297, 3, 5, 10, 4.975155, 3, 3, OPEN},
    {"bsn-mot:4", 512, 1024, 3, 5, 14, 6.450098, 3, 3, OPEN},
    {"bsn-mot:5", 1250, 2625, 3, 7, 14, 7.225781, 3, 3, OPEN},
    {"bsn-mot:6", 2592, 5616, 3, 7, 18, 8.586646, 3, 3, OPEN},
    {"bsn-mot:7", 4802, 10633, 3, 7, 18, 9.318267, 3, 3, OPEN},
    {"bsn:hypercube:2", 32, 48, 3, 3, 6, 3.354839, 3, 3, 8},
    {"bsn:ring:5", 50, 75, 3, 3, 6, 3.775510, 3, 3, 13},
    {"otis:mesh:2x2", 16, 22, 2, 3, 5, 2.566667, 2, 2, 4},
    {"otis:mesh:3x3", 81, 144, 2, 5, 9, 4.022222, 2, 2, 19},
    {"otis:hypercube:3", 64, 124, 3, 4, 7, 3.525794, 3, 3, 16},
    {"mmt:2", 16, 24, 2, 4, 4, 2.466667, 2, 2, 4},
    {"mmt:3", 81, 144, 2, 6, 8, 4.233951, 2, 2, 16},
    {"mmt:4", 256, 512, 2, 6, 10, 5.215839, 2, 2, OPEN},
    {"mmt:5", 625, 1250, 2, 6, 14, 6.475800, 2, 2, OPEN},
    {"mmt:6", 1296, 2592, 2, 6, 16, 8.018153, 2, 2, OPEN},
    {"mmt:7", 2401, 4802, 2, 6, 18, 8.831394, 2, 2, OPEN},
    {"mmt:8", 4096, 8192, 2, 6, 20, 9.749341, 2, 2, OPEN},
    {"omult:2", 12, 12, 1, 3, 8, 3.121212, 1, 1, 2},
    {"omult:4", 112, 144, 1, 3, 14, 6.469112, 1, 1, 8},
    {"omult:8", 960, 1344, 1, 3, 20, 10.705266, 1, 1, OPEN},
    {"mot:16", 736, 960, 2, 3, 16, 10.996628, 2, 2, OPEN},
};

static json_t *measured(const char *spec, const measure_request *request)
{
    record out;
    assert_ok(record_open(test_scope, "info", &out));
    assert_ok(measures_record(test_ranks, test_topology(spec), request, &out));
    return json_at(out.root, "result");
}

static double value_of(const json_t *result, const char *name)
{
    const json_t *const value = json_object_get(result, name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void expect(const char *spec, const json_t *result, const char *name, double expected)
{
    const double found = value_of(result, name);
    ck_assert_msg(on_all_ranks(fabs(found - expected) < 1e-6), "%s: %s is %f, not %f", spec, name,
                  found, expected);
}

static bool has_formula(json_t *result)
{
    const char *name;
    json_t *basis;
    json_object_foreach (json_object_get(result, "basis"), name, basis)
        if (strcmp(json_string_value(basis), "formula") == 0 && strcmp(name, "switches") != 0)
            return true;
    return false;
}

static void check_row(const struct row *row, bool ignore_formulas)
{
    const measure_request request = {.wanted = {true, true, true, row->bisection != OPEN},
                                     .ignore_formulas = ignore_formulas,
                                     .budget = USUAL_BUDGET / 64};
    json_t *const result = measured(row->spec, &request);
    expect(row->spec, result, "nodes", row->nodes);
    expect(row->spec, result, "edges", row->edges);
    expect(row->spec, result, "min_degree", row->min_degree);
    expect(row->spec, result, "max_degree", row->max_degree);
    expect(row->spec, result, "components", 1);
    expect(row->spec, result, "diameter", row->diameter);
    expect(row->spec, result, "mean_distance", row->mean_distance);
    expect(row->spec, result, "vertex_connectivity", row->vertex_connectivity);
    expect(row->spec, result, "edge_connectivity", row->edge_connectivity);
    assert_all(!ignore_formulas || !has_formula(result));
    if (row->bisection == OPEN)
        return;
    expect(row->spec, result, "bisection_upper", row->bisection);
    if (row->nodes <= 32)
        expect(row->spec, result, "bisection_lower", row->bisection);
    assert_all(value_of(result, "bisection_lower") <= row->bisection);
    assert_all(value_of(result, "bisection_lower") >= row->bisection / 2);
}

START_TEST(every_row_by_formula)
{
    for (size_t i = 0; i < HOP_COUNT_OF(rows); i++)
        check_row(&rows[i], false);
}

START_TEST(every_row_computed)
{
    for (size_t i = 0; i < HOP_COUNT_OF(rows); i++)
        check_row(&rows[i], true);
}

START_TEST(biswapped_networks_lose_a_node)
{
    static const struct {
        const char *spec;
        double fault_diameter, wide_diameter;
    } cases[] = {
        {"bsn-mot:2", 7, 8}, {"bsn-mot:3", 11, 11}, {"bsn-mot:4", 15, 0}, {"bsn-mot:5", 15, 0}};
    for (size_t i = 0; i < HOP_COUNT_OF(cases); i++) {
        const bool wide = cases[i].wide_diameter > 0;
        const measure_request request = {
            .wanted = {[MEASURE_FAULT_DIAMETER] = true, [MEASURE_WIDE_DIAMETER] = wide},
            .budget = USUAL_BUDGET};
        const json_t *const result = measured(cases[i].spec, &request);
        expect(cases[i].spec, result, "fault_diameter", cases[i].fault_diameter);
        if (wide)
            expect(cases[i].spec, result, "wide_diameter", cases[i].wide_diameter);
    }
}

/* The figures are those of one rank, so on several this shows that the bounds do not move. */
START_TEST(a_small_budget_gives_bounds)
{
    const measure_request request = {
        .wanted = {true, true, true, true, true, true}, .ignore_formulas = true, .budget = 20000};
    const json_t *const result = measured("torus:40x40", &request);
    assert_all(!json_object_get(result, "diameter") && !json_object_get(result, "mean_distance"));
    expect("torus", result, "diameter_lower", 40);
    expect("torus", result, "diameter_upper", 58);
    expect("torus", result, "vertex_connectivity_upper", 4);
    expect("torus", result, "edge_connectivity_lower", 1);
    expect("torus", result, "bisection_upper", 80);
    expect("torus", result, "wide_diameter_lower", 40);
    const double mean = 20.0 * 1600 / 1599;
    expect("torus", result, "mean_distance_estimate", mean);
    assert_all(value_of(result, "mean_distance_lower") < mean);
    assert_all(value_of(result, "mean_distance_upper") > mean);
}

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_row_by_formula);
    tcase_add_test(tests, every_row_computed);
    tcase_add_test(tests, biswapped_networks_lose_a_node);
    tcase_add_test(tests, a_small_budget_gives_bounds);
}

HOP_BUILTIN const test_suite measures_suite = {
    .name = "measures", .parallel = true, .add_tests = add_tests};
