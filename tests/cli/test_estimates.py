"""The estimate of --dry-run against the measured peak, where options or data decide it. `make
growth` does the same for every algorithm."""
import os
import sys
import unittest

from harness import Case


@unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "sanitizers add their own memory")
class Estimates(Case):
    def test_within_a_quarter_of_the_peak(self):
        self.write("requests.txt", "".join(f"{step} 0\n" for step in range(300000)))
        for line in ("mutex line:1 --input requests.txt", "route hypercube:16 --router adaptive",
                     "broadcast hypercube:17 --ports one", "scan ccc:13",
                     "route complete:1000 --packets-per-node 500 --pattern uniform",
                     "gather debruijn:12 --root 5 --words 600",
                     "distribute ccc:13 --leaders random:4",
                     "distribute butterfly:13 --leaders random:4",
                     "mutex hypercube:17 --protocol gupta --requesters 0",
                     "bitonic-sort hypercube:4 --keys-per-node 100000 --on butterfly:4",
                     "route hypercube:16 --on torus:256x256 --fraction 0.02",
                     "bitonic-sort hypercube:8 --keys-per-node 8192 --jitter 2",
                     "broadcast complete:64 --words 32768 --ports one",
                     "scatter hypercube:3 --words 500000",
                     "route hypercube:6 --packets-per-node 20000 --fail-nodes random:25",
                     "route mot:64 --fail-links random:2 --router adaptive",
                     "route mot:64 --fail-links random:2 --router adaptive --fraction 0.1",
                     "route butterfly:13 --fail-links random:300 --pattern hotspot"):
            with self.subTest(line):
                estimate, peak = (self.record(f"run {line} {option}")["machine"]["peak_bytes"]
                                  for option in ("--dry-run", ""))
                self.assertAlmostEqual(estimate / peak, 1, delta=0.25)

    def test_long_packets_between_ranks_are_counted(self):
        for line, ranks in (("allreduce line:2 --words 1000000", 2),
                            ("broadcast line:2 --words 1000000", 2),
                            ("reduce line:2 --words 2000000", 4),
                            ("bitonic-sort debruijn:4 --keys-per-node 100000", 3),
                            ("bitonic-sort hypercube:1 --keys-per-node 2000000", 4)):
            with self.subTest(line):
                estimate = self.record(f"run {line} --dry-run --ranks {ranks}")
                peak = self.record(f"run {line}", ranks=ranks)["machine"]["peak_bytes"]
                self.assertAlmostEqual(estimate["machine"]["peak_bytes"] / peak, 1, delta=0.25)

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
