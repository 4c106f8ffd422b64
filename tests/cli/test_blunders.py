"""A beginner's mistakes in callbacks end with a message that says where they are."""
from harness import SOURCE
from pages import ShellCase

RUN = "--plugin mine.so run blunder hypercube:3"
ROUTE = "--plugin mine.so run route hypercube:3 --router stray"


class Blunders(ShellCase):
    def setUp(self):
        super().setUp()
        self.shell(f"mpicc -O1 -shared -fPIC -o mine.so '{SOURCE}/tests/cli/blunders.c' "
                   "$(pkg-config --cflags --libs hopstep)")

    def hopstep(self, line, *arguments, **how):
        """The search for shared state gives up after a time, so the clock stands still, unless a
        time limit is what is tested."""
        clock = () if "--callback-timeout" in line else self.preloading("clock")
        return super().hopstep(line, *arguments, through=clock, **how)

    def ends(self, blunder, line, *phrases, where="", **how):
        with self.subTest(blunder=blunder, where=where, line=line):
            self.refused(line, *phrases, status=1, env={"BLUNDER": blunder, "WHERE": where}, **how)

    def test_shared_state_is_found_wherever_it_is_kept(self):
        for place in ("global", "user", "heap", "state", "input", "table"):
            self.ends(place, RUN, "node 3, step 1: nodes share state", "`receive`")
        self.ends("rand", RUN, "node 1, step 0: nodes share state", "`start`", "hop_random")
        self.ends("rand", ROUTE, "nodes share state")
        self.ends("global", RUN + " --trace steps.txt", "nodes share state")
        self.assertIn("3 -> 2", self.read("steps.txt"))
        self.record(RUN + " --check-callbacks none", env={"BLUNDER": "global"})

    def test_scratch_space_counters_and_own_memory_pass_and_happen_once(self):
        for mode in ("usual", "strict"):
            line = f"{RUN} --check-callbacks {mode}"
            self.assertEqual(self.record(line)["result"]["starts"], 8)
        printed = self.hopstep(RUN, env={"BLUNDER": "print"}).stderr
        self.assertEqual(printed.count("node starts"), 8)
        self.assertEqual(self.record(ROUTE)["machine"]["engine"], "fast")

    def test_numbers_from_a_common_counter_are_shared_state(self):
        for habit in "pool", "numbering":
            self.ends(habit, RUN, "node 1, step 0: nodes share state")

    def test_a_timer_may_point_to_the_node_s_own_memory(self):
        self.assertEqual(self.hopstep(RUN, env={"BLUNDER": "pointer"}).stderr, "")

    def test_a_crash_names_node_step_and_callback_and_keeps_the_trace(self):
        for step, where in enumerate(("start", "receive", "timer")):
            self.ends("null", RUN, f"node 3, step {step}: its `{where}` callback crashed at a null",
                      where=where)
        self.ends("assert", RUN, "node 3, step 2", "assertion", where="timer")
        self.ends("exit", RUN, "node 3, step 2: its `timer` callback called exit()", where="timer")
        self.ends("null", RUN + " --trace steps.txt", "`describe` callback", where="describe")
        self.ends("recursion", RUN, "node 3, step 1", "recursion", where="receive")
        self.ends("null", RUN, "the `setup` stage of blunder crashed", where="setup", ranks=2)
        self.ends("null", ROUTE, "node 3, step 0", "crashed", where="choose")
        self.ends("null", RUN + " --trace steps.txt", "node 3, step 2", where="timer", ranks=3)
        self.assertIn("3 -> 2", self.read("steps.txt"))
        self.ends("null", RUN + " --trace t.html", "crashed", where="receive")
        self.assertIn('"failure": "node 3, step 1: its `receive`', self.read("t.html"))

    def test_an_endless_loop_ends_too(self):
        self.ends("loop", RUN + " --callback-timeout 1 --trace steps.txt",
                  "node 3, step 2: its `timer` callback has not returned after 1 s", where="timer")
        self.assertRegex(self.read("steps.txt"), "(?s)3 -> 2.*The run failed: node 3, step 2")

    def test_the_strict_mode_keeps_to_the_state_and_the_packet(self):
        line = RUN + " --check-callbacks strict"
        self.ends("overwrite", line, "node 3, step 1", "writes to byte 32 of a state of 32 bytes")
        self.ends("overwrite-input", line, "node 3, step 1", "writes to byte 48")
        self.ends("overread", line, "node 3, step 1", "reads past the end of its packet")
