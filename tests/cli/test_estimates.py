"""The estimate of --dry-run: near the peak for what is known before the run, and marked where
queues may add to it. test_memory_bound.py has what happens when they do."""
import os
import sys
import unittest

from harness import SOURCE
from pages import ShellCase


@unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "sanitizers add their own memory")
class Estimates(ShellCase):
    def estimate(self, line, ranks=1):
        return self.record(f"run {line} --dry-run --ranks {ranks}")["machine"]

    def test_states_tables_and_declared_packets_are_near_the_peak(self):
        self.write("requests.txt", "".join(f"{step} 0\n" for step in range(300000)))
        for line in ("bitonic-sort hypercube:22", "bitonic-sort hypercube:17 --engine reference",
                     "bitonic-sort torus:8x8 --keys-per-node 65536",
                     "bitonic-sort hypercube:4 --keys-per-node 100000 --on butterfly:4",
                     "bitonic-sort hypercube:8 --keys-per-node 8192 --jitter 2",
                     "token ring:4000000", "mutex line:1 --input requests.txt",
                     "mutex hypercube:9 --protocol lamport", "distribute ccc:13 --leaders random:4",
                     "alltoall hypercube:10", "scatter hypercube:3 --words 500000",
                     "gather hypercube:19", "allreduce fattree:96",
                     "broadcast hypercube:20 --to 0-999999",
                     "allreduce hypercube:10 --method rabenseifner --bytes 1GiB",
                     "route hypercube:18", "route hypercube:16 --router adaptive",
                     "route complete:1000 --packets-per-node 500 --pattern uniform",
                     "route hypercube:16 --on torus:256x256 --fraction 0.02",
                     "route hypercube:6 --packets-per-node 20000 --fail-nodes random:25",
                     "route mot:64 --fail-links random:2 --router adaptive",
                     "route mot:64 --fail-links random:2 --router adaptive --fraction 0.1",
                     "route butterfly:13 --fail-links random:300 --pattern hotspot"):
            with self.subTest(line):
                self.assert_near_the_peak(line)

    def test_long_packets_between_ranks_are_counted(self):
        for line, ranks in (("allreduce line:2 --words 1000000", 2),
                            ("broadcast line:2 --words 1000000", 2),
                            ("reduce line:2 --words 2000000", 4),
                            ("bitonic-sort debruijn:4 --keys-per-node 100000", 3),
                            ("bitonic-sort hypercube:1 --keys-per-node 2000000", 4)):
            with self.subTest(line):
                self.assert_near_the_peak(line, ranks)

    def test_a_lockstep_run_has_only_its_states(self):
        machine = self.estimate("bitonic-sort hypercube:30", ranks=2)
        self.assertLess(machine["peak_bytes"], 8.1 * 2**30)
        self.assertFalse(machine["queues_may_add"])
        for line in "bitonic-sort mesh:8x8", "route hypercube:4", "broadcast hypercube:4":
            self.assertTrue(self.estimate(line)["queues_may_add"], line)

    def test_a_plugin_that_declares_nothing_gets_the_engines_share(self):
        self.shell(f"mpicc -shared -fPIC -o echo.so '{SOURCE}/tests/cli/echo.c' "
                   "$(pkg-config --cflags --libs hopstep)")
        self.assert_near_the_peak("echo hypercube:16 --plugin echo.so")
        # That every link is busy is only a guess, for which no run is refused.
        machine = self.estimate("echo complete:100000 --plugin echo.so")
        self.assertGreater(machine["peak_bytes"], 1e11)
        self.assertTrue(machine["queues_may_add"])
        self.hopstep("run echo complete:100000 --plugin echo.so")

    def test_light_traffic_is_not_taken_to_fill_its_queues(self):
        for options in "", "--router valiant", "--router adaptive", "--pattern random":
            with self.subTest(options):
                record = self.record(f"run traffic hypercube:20 {options} --dry-run")
                self.assertLess(record["machine"]["peak_bytes"], 2e9)

    def test_a_plan_takes_little_memory_itself(self):
        peak_of = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
                   "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        for line in ("route complete:20000 --fail-nodes random:2000",
                     "route mot:2048 --fail-nodes random:400000",
                     "route otis:double-rooted-tree:11 --fail-nodes 0",
                     "traffic otis:random-regular:8000x4"):
            with self.subTest(line):
                done = self.hopstep(f"run {line} --dry-run",
                                    through=[sys.executable, "-c", peak_of])
                self.assertLess(int(done.stdout.split()[-1]), 100 * 1024)  # in KiB

    def test_dense_networks_need_no_memory_for_each_link(self):
        for line in "route crossbar:100000 --router crossbar", "scan complete:100000":
            with self.subTest(line):
                self.assertLess(self.record(f"run {line} --dry-run")["machine"]["peak_bytes"], 1e8)
