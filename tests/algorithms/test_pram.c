#include <hopstep/bits.h>

#include "algorithms/lines.h"
#include "algorithms/pram/combiner.h"
#include "algorithms/pram/programs.h"

extern const hop_algorithm pram_algorithm;

static const char *const methods[] = {"hashing", "sorting", "sample-sorting"};

START_TEST(hashing_takes_at_most_8d_steps)
{
    static const char *const patterns[] = {"random", "strided", "hot"};
    const unsigned d = (unsigned)_i, seeds = d < 10 ? 5 : 2;
    for (size_t i = 0; i < HOP_COUNT_OF(patterns); i++) {
        double steps = 0;
        for (unsigned seed = 1; seed <= seeds; seed++) {
            const hop_run *const run =
                RUN_LINE(pram_algorithm, "hypercube:%u program=access pattern=%s seed=%u", d,
                         patterns[i], seed);
            ck_assert_uint_eq(recorded(run, "result.processors"), d << d);
            steps += recorded_real(run, "result.steps_per_pram_step");
        }
        ck_assert_double_le(steps / seeds, 8 * d);
    }
}
END_TEST

/* The digest of the memory, or the message without the processors, which may differ where several
 * writers disagree. */
static const char *ending(const hop_run *run)
{
    if (test_scope->status == HOP_OK)
        return json_string_value(json_at(run->record.root, "digest"));
    ck_assert_int_eq(test_scope->status, HOP_FAILED);
    const char *const model = strstr(test_scope->message, ", which --pram-model");
    ck_assert_msg(model, "%s", test_scope->message);
    const char *const text =
        hop_format(test_scope, "%s", strstr(model, "common") ? model : test_scope->message);
    test_scope->status = HOP_OK;
    test_scope->agreed = false;
    return text;
}

static const char *const networks[] = {
    "hypercube:3", "butterfly:2",        "ccc:3",
    "debruijn:3",  "shuffle-exchange:2", "ring:7",
    "line:1",      "tree:3 jitter=2",    "fattree:4 delay=3 bandwidth=1"};

START_TEST(all_methods_end_alike_for_every_program_and_model)
{
    const hop_pram_program *each;
    for (size_t at = 0; (each = catalog_at(NULL, HOP_PRAM_PROGRAM_KIND, at)); at++) {
        for (hop_pram_model model = HOP_EREW; model <= HOP_CRCW_SUM; model++) {
            const char *endings[HOP_COUNT_OF(methods)];
            for (size_t i = 0; i < HOP_COUNT_OF(methods); i++)
                endings[i] = ending(RUN_LINE(
                    pram_algorithm, "%s program=%s size=%d pram-model=%s method=%s", networks[_i],
                    each->name, 9 + _i, pram_model_names[model], methods[i]));
            ck_assert_str_eq(endings[0], endings[1]);
            ck_assert_str_eq(endings[0], endings[2]);
            /* In a small graph the hooks may happen to agree. */
            if (model != HOP_CRCW_COMMON || strcmp(each->name, "components") != 0)
                ck_assert_msg((strstr(endings[0], "forbids") != NULL) == (model < each->model),
                              "%s under %s: %s", each->name, pram_model_names[model], endings[0]);
        }
    }
}
END_TEST

START_TEST(programs_of_every_small_size)
{
    const hop_pram_program *each;
    for (size_t at = 0; (each = catalog_at(NULL, HOP_PRAM_PROGRAM_KIND, at)); at++)
        for (int size = 1; size <= 9; size++)
            recorded(RUN_LINE(pram_algorithm, "mesh:2x3 program=%s size=%d method=%s seed=%d",
                              each->name, size, methods[_i], size),
                     "result.pram_steps");
}
END_TEST

START_TEST(the_efficiency_is_the_ratio_of_work)
{
    const hop_run *const run = RUN_LINE(pram_algorithm, "hypercube:4 program=max size=20");
    const double steps = (double)recorded(run, "cost.steps");
    ck_assert_uint_eq(recorded(run, "result.pram_steps"), 3);
    ck_assert_uint_eq(recorded(run, "result.processors"), 400);
    ck_assert_double_eq_tol(recorded_real(run, "result.efficiency"), 3 * 400 / (steps * 16), 1e-12);
    ck_assert_double_eq_tol(recorded_real(run, "result.steps_per_pram_step"), steps / 3, 1e-12);
}
END_TEST

static hop_status run_and_inspect_switches(hop_run *run, void *data)
{
    const pram_machine *const machine = data;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const bool is_terminal = hop_topology_is_terminal(hop_run_topology(run), i);
        ck_assert((machine->states[i].processors > 0) == is_terminal);
        ck_assert((machine->states[i].memory.capacity > 0) == is_terminal);
    }
    return pram_algorithm.run(run, data);
}

START_TEST(only_terminals_have_processors_and_cells)
{
    hop_algorithm inspected = pram_algorithm;
    inspected.run = run_and_inspect_switches;
    const hop_run *const run =
        RUN_LINE(inspected, "fattree:4 program=list-rank size=400 method=%s", methods[_i]);
    ck_assert_double_eq_tol(recorded_real(run, "result.efficiency"),
                            10.0 * 400 / (16.0 * (double)recorded(run, "cost.steps")), 1e-12);
}
END_TEST

static hop_status mix_up_cells(hop_run *run, void *data)
{
    combiner *const table = ((pram_machine *)data)->states[0].work;
    for (int pass = 0; pass < 2; pass++) {
        for (uint64_t high = 0; high < 100; high++) {
            const uint64_t cell = high << 32 | 7;
            index_slot *const slot = combiner_look_up(table, cell);
            ck_assert_uint_eq(slot->first_entry, pass == 0 ? 0 : high + 1);
            if (pass == 0)
                slot->first_entry = combiner_add(table, (entry){.cell = cell % HOP_PRAM_MOST});
        }
    }
    return pram_algorithm.run(run, data);
}

START_TEST(cells_that_differ_past_32_bits_are_not_combined)
{
    hop_algorithm probed = pram_algorithm;
    probed.run = mix_up_cells;
    recorded(RUN_LINE(probed, "ring:3 program=access"), "result.cells");
}
END_TEST

/* Only the 16 terminals count, so all addresses are on the first, behind its one link. */
START_TEST(strided_addresses_share_a_terminal)
{
    const hop_run *const run =
        RUN_LINE(pram_algorithm, "fattree:4 program=access pattern=strided method=sorting");
    ck_assert_uint_eq(recorded(run, "result.processors"), 16 * 4);
    ck_assert_uint_ge(recorded(run, "result.write_steps.access"), 15 * 4);
}
END_TEST

START_TEST(concurrent_accesses_survive_routes_that_change)
{
    static const char *const networks[] = {"hypercube:3", "ring:6", "fattree:4"};
    for (size_t i = 0; i < HOP_COUNT_OF(networks); i++)
        for (int seed = 1; seed <= 4; seed++)
            recorded(RUN_LINE(pram_algorithm,
                              "%s program=access size=40 fail-links=random:2@2-9 jitter=2 "
                              "reliable topology-seed=%d",
                              networks[i], seed),
                     "result.cells");
}
END_TEST

/* Each write takes 128 steps to enter a link, and those that wait meanwhile become one. */
START_TEST(writes_wait_in_the_node_for_a_narrow_link)
{
    const hop_run *const run =
        RUN_LINE(pram_algorithm, "hypercube:4 program=access size=256 bandwidth=1bit");
    ck_assert_uint_gt(recorded(run, "result.max_held_writes"), 1);
    ck_assert_uint_ge(recorded(run, "result.write_steps.access"),
                      128 * recorded(run, "result.max_held_writes"));
}
END_TEST

/* A cell's mark of an access must not pass for one of the half step that has the same number. */
static hop_status write_a_cycle_apart(hop_run *run, void *data)
{
    pram_machine *const machine = data;
    pram_rules *const rules = &machine->rules;
    for (uint64_t turn = 0; turn < 4 * UINT16_MAX; turn++) {
        rules->step = turn / 2;
        rules->kind = turn % 2 ? WRITING : READING;
        modules_begin_turn(machine);
        if (turn % (2 * UINT16_MAX) == 9)
            module_write(rules, machine->states,
                         (request){0, rules->program->initial(rules->data, 0), turn});
    }
    rules->step = 0;
    return pram_algorithm.run(run, data);
}

START_TEST(a_long_program_meets_no_old_accesses)
{
    hop_algorithm aged = pram_algorithm;
    aged.run = write_a_cycle_apart;
    recorded(RUN_LINE(aged, "line:1 size=2"), "result.cells");
}
END_TEST

/* Runs the real simulation, and then spoils what it left. */
static hop_status run_and_spoil(hop_run *run, void *data)
{
    HOP_TRY(pram_algorithm.run(run, data));
    pram_machine *const machine = data;
    if (*(const bool *)hop_run_user(run)) {
        processor_frame(&machine->rules, &machine->states[1], 0)[1]++;
    } else {
        machine->rules.kind = WRITING;
        module_write(&machine->rules, &machine->states[address_home(&machine->rules, 2)],
                     (request){.address = 2, .value = 77});
    }
    return HOP_OK;
}

START_TEST(the_interpreter_finds_wrong_cells_and_registers)
{
    hop_algorithm spoiled = pram_algorithm;
    spoiled.user = &(bool){_i};
    spoiled.run = run_and_spoil;
    assert_rejected(run_algorithm("ring:4 program=list-rank size=8", &spoiled),
                    _i ? "processor 1 ends with other registers" : "address 2 holds 77");
}
END_TEST

/* Makes the program one that changes nothing, for the simulation and the interpreter alike. */
static hop_status run_no_step(hop_run *run, void *data)
{
    (void)run;
    ((pram_machine *)data)->rules.shape.steps = 0;
    return HOP_OK;
}

static const char *const unmet[][2] = {{"prefix-sum", "prefix sum 1 is"},
                                       {"list-rank", "the rank of item"},
                                       {"max", "the maximum is"},
                                       {"matmul", "of the product is"},
                                       {"components", "has the wrong label"},
                                       {"access", "writers rule out"}};

START_TEST(each_program_knows_its_answer)
{
    hop_algorithm idle = pram_algorithm;
    idle.run = run_no_step;
    assert_rejected(RUN_LINE(idle, "ring:4 program=%s size=8", unmet[_i][0]), unmet[_i][1]);
}
END_TEST

static uint64_t read_past_the_end(const void *data, const hop_processor *self)
{
    (void)data;
    return 3 * self->id;
}

static hop_store halt_from_the_fifth(const void *data, const hop_processor *self, hop_word value)
{
    (void)data, (void)value;
    return self->id >= 5 ? (hop_store){.address = HOP_PRAM_HALT} : NO_STORE;
}

static hop_status run_mistaken(hop_run *run, void *data)
{
    pram_rules *const rules = &((pram_machine *)data)->rules;
    hop_pram_program mistaken = *rules->program;
    if (*(const bool *)hop_run_user(run))
        mistaken.read = read_past_the_end;
    else
        mistaken.compute = halt_from_the_fifth;
    rules->program = &mistaken;
    return pram_algorithm.run(run, data);
}

START_TEST(a_programs_mistakes_are_named)
{
    hop_algorithm mistaken = pram_algorithm;
    mistaken.user = &(bool){_i % 2};
    mistaken.run = run_mistaken;
    RUN_LINE(mistaken, "ring:3 program=list-rank size=8 method=%s", methods[_i / 2]);
    const char *const due = _i % 2 ? "step 0, processor 3 tries to read address 9"
                                   : "step 0, processor 5 halts and processor 0 does not";
    ck_assert_int_eq(test_scope->status, HOP_FAILED);
    ck_assert_msg(strstr(test_scope->message, due), "%s", test_scope->message);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, hashing_takes_at_most_8d_steps, 4, 13);
    tcase_add_loop_test(tests, all_methods_end_alike_for_every_program_and_model, 0,
                        HOP_COUNT_OF(networks));
    tcase_add_loop_test(tests, programs_of_every_small_size, 0, HOP_COUNT_OF(methods));
    tcase_add_test(tests, the_efficiency_is_the_ratio_of_work);
    tcase_add_loop_test(tests, only_terminals_have_processors_and_cells, 0, HOP_COUNT_OF(methods));
    tcase_add_test(tests, cells_that_differ_past_32_bits_are_not_combined);
    tcase_add_test(tests, strided_addresses_share_a_terminal);
    tcase_add_test(tests, concurrent_accesses_survive_routes_that_change);
    tcase_add_test(tests, writes_wait_in_the_node_for_a_narrow_link);
    tcase_add_test(tests, a_long_program_meets_no_old_accesses);
    tcase_add_loop_test(tests, the_interpreter_finds_wrong_cells_and_registers, 0, 2);
    tcase_add_loop_test(tests, each_program_knows_its_answer, 0, HOP_COUNT_OF(unmet));
    tcase_add_loop_test(tests, a_programs_mistakes_are_named, 0, 4);
}

HOP_BUILTIN const test_suite pram_suite = {.name = "pram", .add_tests = add_tests};
