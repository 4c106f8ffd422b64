"""--buffer from the command line. tests/engine/test_flits.c has the model's own cases."""
import json

import booksim
from harness import SOURCE
from pages import ShellCase
from sweeps import model_part, records_in

TWO_PACKETS = "route line:3 --input pairs --buffer 2 --vcs 1 --bytes 32"


class FlowControl(ShellCase):
    def result(self, line):
        return self.record(f"run {line}")["result"]

    def test_a_few_rows_of_booksim(self):
        for words in ("mesh:8x8 transpose F=1 V=4 50%", "torus:8x8 tornado F=8 80%",
                      "fattree:8x2 110%", "ugal next-group 50%"):
            (row,) = booksim.rows_with(*words.split())
            agrees, text = booksim.compare(row, *booksim.run(row, seed=1))
            self.assertTrue(agrees, text)

    def test_the_saturation_load_is_booksims(self):
        (row,) = booksim.rows_with("mesh:8x8", "greedy", "transpose", "F=1", "V=2", "50%")
        found = self.result("traffic mesh:8x8 --pattern transpose --buffer 8 --load saturation "
                            "--measure-steps 4096")["saturation_load"]
        self.assertAlmostEqual(found / (2 * float(row["load"])), 1, delta=0.07)

    def test_an_overload_of_a_few_sources_is_saturation(self):
        line = "traffic mesh:8x8 --pattern transpose --buffer 8 --bytes 64 --load"
        self.assertEqual([self.result(f"{line} {load}")["saturated"] for load in (0.116, 0.16)],
                         [False, True])

    def test_records_and_files_ignore_the_ranks(self):
        self.write("g.edges", "".join(f"n{i} n{(i + 1) % 9}\nn{i} n{i * i % 7 + 9}\n"
                                      for i in range(9)))
        self.write("plan", "run {route,traffic --load 0.7 --warmup-steps 5 --measure-steps 40} "
                   "{g.edges --router {greedy,adaptive},torus:4x5 --router valiant --delay 1200,"
                   "mesh:4x4 --fail-nodes 1,fattree:4 --router spread --terminal-bandwidth 1.5,"
                   "dragonfly:2 --router ugal --pattern next-group --inter-delay 7} "
                   "--buffer 20 --bytes 40 --link-loads\n"
                   "run traffic ring:5 --buffer 2 --load saturation --measure-steps 32")
        found = []
        for ranks in None, 3:
            self.hopstep(f"sweep plan -o {ranks}.jsonl", ranks=ranks)
            found.append([model_part(run) for run in records_in(self.directory / f"{ranks}.jsonl")])
            self.refused("run route hypercube:4 --router valiant --buffer 2 --vcs 1 --bytes 64 "
                         f"--vc-classes none --packets-per-node 4 --trace {ranks}.txt",
                         "deadlock after step 244", "(5,0,0) (13,3,0)", status=1, ranks=ranks)
        self.assertEqual([run["verified"] for run in found[0]], 13 * [True])
        self.assertEqual(*found)
        self.assertEqual(self.read("None.txt"), self.read("3.txt"))

    def test_ugal_says_when_the_buffers_are_below_its_threshold(self):
        line = "run route dragonfly:1 --router ugal --buffer "
        self.assertIn("routes as greedy does", self.hopstep(line + "30").stderr)
        self.assertEqual(self.hopstep(line + "31").stderr, "")

    def test_ugal_and_spread_get_past_a_busy_link(self):
        for network, router in (("dragonfly:2 --pattern next-group --load 0.2", "ugal"),
                                ("fattree:8x2 --pattern bit-reversal --load 0.5", "spread")):
            line = f"traffic {network} --buffer 64 --vcs 6 --measure-steps 500"
            self.assertEqual([self.result(f"{line} --router {each}")["saturated"]
                              for each in ("greedy", router)], [True, False], router)

    def test_a_network_without_cycles_needs_one_class(self):
        self.write("forest.edges", "a b\nb c\nc d\nx y\n")
        self.write("cycle.edges", "a b\nb c\nc d\nd e\ne a\nx y\n")
        self.write("plan", "run route {forest.edges,cycle.edges,ring:7 --fail-nodes 2,tree:4} "
                   "--router {greedy,valiant} --buffer 1 --bytes 40 --packets-per-node 9")
        self.hopstep("sweep plan -o runs.jsonl")
        runs = records_in(self.directory / "runs.jsonl")
        self.assertEqual([run["result"]["vc_classes"] for run in runs], [1, 2, 2, 4, 1, 2, 1, 2])

    def test_a_lone_packet_meets_the_lower_bound(self):
        self.write("pair", "0 15\n")
        for network in "fattree:4", "mesh:4x4 --router-delay 0":
            record = self.record(f"run route {network} --input pair --buffer 8 --bytes 40")
            self.assertEqual(record["bounds"]["lower_steps"], record["cost"]["steps"], network)

    def test_a_trace_has_the_heads_and_the_fills(self):
        self.write("pairs", "1 2\n0 2\n")
        self.hopstep(f"run {TWO_PACKETS} --trace t.jsonl --link-loads-file loads.csv")
        lines = [json.loads(row) for row in self.read("t.jsonl").splitlines()]
        self.assertEqual([(hop["step"], hop["from"]) for hop in lines if "from" in hop],
                         [(4, 0), (4, 1), (16, 1)])
        self.assertEqual([(fill["step"], fill["flits"]) for fill in lines
                          if (fill.get("node"), fill["port"]) == (1, 1)],
                         [(7, 1), (8, 2), (16, 1), (17, 0), (21, 1), (22, 2), (23, 1), (24, 0)])
        self.assertIn("1,2,2", self.read("loads.csv").split())

    def test_a_plugins_classes_prevent_deadlock(self):
        self.shell(f"mpicc -shared -fPIC -o mine.so '{SOURCE}/doc/examples/either-order.c' "
                   "$(pkg-config --cflags --libs hopstep)")
        line = ("--plugin mine.so run route mesh:6x6 --router either-order --buffer 1 --bytes 64 "
                "--packets-per-node 20")
        self.assertEqual(self.record(line)["result"]["vc_classes"], 2)
        self.refused(f"{line} --vcs 1 --vc-classes none", "deadlock", status=1)

    def test_refusals(self):
        for line, phrase in (
                ("bitonic-sort hypercube:2 --buffer 4", "flow control is for `route` and"),
                ("route mesh:3x3 --buffer 4 --vcs 1 --fail-nodes 0", "on mesh:3x3 with faults"),
                ("route ring:4 --vcs 2", "without --buffer"),
                ("route ring:4 --buffer 4 --jitter 1", "--jitter does not apply"),
                ("route ring:4 --buffer 4 --switching cut-through --bytes 40", "5 flits")):
            self.refused(f"run {line}", phrase)
