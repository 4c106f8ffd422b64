"""A plug-in that misuses the interface gets one message: no crash, no hang and no record."""
import os
import unittest

from harness import SOURCE
from pages import ShellCase


class Misuse(ShellCase):
    def setUp(self):
        super().setUp()
        self.shell(f"mpicc -O1 -shared -fPIC -o mine.so '{SOURCE}/tests/cli/misuse.c' "
                   "$(pkg-config --cflags --libs hopstep)")
        self.write("g.edges", "a b\nb c\nc d\n")
        self.write("nodes.txt", "1\n2\n")

    def ends(self, misuse, line, *phrases, status=1, **how):
        with self.subTest(misuse=misuse, line=line):
            self.refused("--plugin mine.so run " + line, *phrases, status=status,
                         env={"MISUSE": misuse}, **how)

    def test_the_same_calls_work_in_their_stage(self):
        for call in ("distance", "count", "index", "columns", "deal", "read"):
            record = self.record("--plugin mine.so run misuse g.edges",
                                 env={"MISUSE": "setup:" + call})
            self.assertTrue(record["verified"])

    def test_the_plan_has_no_placement(self):
        for call in ("distance", "count", "index", "columns", "deal", "read"):
            self.ends("plan:" + call, "misuse g.edges", "misuse", "plan stage")

    def test_a_noted_failure_ends_its_stage(self):
        for stage in ("plan", "setup", "run", "check", "write"):
            self.ends(stage + ":note", "misuse ring:4 -o out.txt", "noted in " + stage, ranks=2)

    def test_a_collective_call_needs_all_ranks(self):
        for stage in ("plan", "setup", "check", "write"):
            self.ends(stage + ":alone", "misuse ring:4 -o out.txt", "collective", "rank 1", ranks=3)

    def test_a_spoilt_output_is_not_written(self):
        for misuse, phrase in (("text", "`print`"), ("whole", "`print`"),
                               ("stranger", "g.edges has no node 1000000")):
            self.ends(misuse, "misuse g.edges -o out.txt", phrase, ranks=2)
            self.assertFalse((self.directory / "out.txt").exists())

    def test_both_engines_refuse_a_routed_program_alike(self):
        for engine in ("", " --engine reference"):
            for misuse, phrase in (("bytes", "at most 2^40 bytes"), ("router", "router_data"),
                                   ("no destination", "node 0, step 0: `take` gives"),
                                   ("endless take", "node 0, step 0: it keeps handing over")):
                self.ends(misuse, "misuse hypercube:10" + engine, phrase)

    @unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "they take memory themselves")
    def test_nodes_that_answer_themselves_are_stopped_in_little_memory(self):
        self.ends("echo", "misuse ring:1000", "node 0, step 0: it keeps waking itself",
                  through=self.preloading("confine", f"CONFINE_BYTES={200 << 20}"))

    def test_a_quorum_has_only_nodes_that_exist(self):
        for delivery in ("unicast", "tree"):
            line = "mutex hypercube:3 --protocol asking --delivery " + delivery
            self.ends("members", line, "node 0, step 0", "node 1000, which does not exist")
            self.ends("slots", line, "node 0, step 0", "node 8, which does not exist")
        self.ends("reverse", line, "node 0, step 0", "reverse of .member")

    def test_a_part_must_be_a_rank(self):
        self.ends("part", "route loop:8", "loop:8", "node 6 in part 3", "0 to 2", status=2, ranks=3)
        self.ends("negative part", "route loop:8", "node 0 in part -1", status=2, ranks=2)

    def test_incomplete_extras_are_refused(self):
        for misuse, phrase in (("namer", ".find"), ("normal", ".map"), ("shortest", ".route")):
            self.ends(misuse, "route loop:8", "loop:8", phrase, status=2)
