"""--placement, --bind and --dry-run, and the limits of memory."""
import os
import random
import shlex
import unittest

import harness

SORT = "run bitonic-sort hypercube:6"
TWO_PACKAGES = ["env", "HWLOC_SYNTHETIC=pack:2 core:4 pu:2"]
# Open MPI 4 and 5; MPICH does not bind unless it is asked to.
UNBOUND = {"OMPI_MCA_hwloc_base_binding_policy": "none",
           "PRTE_MCA_hwloc_default_binding_policy": "none"}


def column(machine, name):
    return [rank[name] for rank in machine["per_rank"]]


class Binding(harness.Case):
    def machine(self, line, ranks, through):
        return self.record(line, ranks=ranks, through=through, env=UNBOUND)["machine"]

    def test_unbound_ranks_share_the_host_evenly(self):
        machine = self.machine(SORT, 4, TWO_PACKAGES)
        self.assertEqual(column(machine, "cores"), ["0-3", "4-7", "8-11", "12-15"])
        self.assertEqual(column(machine, "package"), [0, 0, 1, 1])
        self.assertEqual(machine["cut_between"], {"hosts": 0, "packages": 32, "cores": 32})
        self.assertEqual((machine["binding"], machine["oversubscribed"]), ("hopstep", False))

    def test_cores_with_fewer_threads_count_alike(self):
        """Two cores with two threads each, and two with one."""
        def part(kind, index, mask, inside=""):
            return (f'<object type="{kind}" os_index="{index}" cpuset="{mask:#x}" '
                    f'complete_cpuset="{mask:#x}" nodeset="0x1" complete_nodeset="0x1">'
                    f'{inside}</object>\n')
        cores = "".join(
            part("Core", core, sum(1 << thread for thread in threads),
                 "".join(part("PU", thread, 1 << thread) for thread in threads))
            for core, threads in enumerate([(0, 1), (2, 3), (4,), (5,)]))
        whole = part("Machine", 0, 63, part("NUMANode", 0, 63) + part("Package", 0, 63, cores))
        self.write("hybrid.xml", f'<topology version="2.0">\n{whole}</topology>\n')
        for ranks, shares in (4, ["0-1", "2-3", "4", "5"]), (2, ["0-3", "4-5"]):
            machine = self.machine(SORT, ranks, ["env", "HWLOC_XMLFILE=hybrid.xml"])
            self.assertEqual(column(machine, "cores"), shares)

    def test_one_rank_and_bind_none_stay_free(self):
        for line, ranks in (SORT, None), (SORT + " --bind none", 2):
            machine = self.machine(line, ranks, TWO_PACKAGES)
            self.assertEqual((machine["binding"], set(column(machine, "cores"))),
                             ("none", {"0-15"}))

    def test_too_many_ranks_are_flagged_and_left_free(self):
        machine = self.machine(SORT, 3, ["env", "HWLOC_SYNTHETIC=core:2 pu:1"])
        self.assertEqual((machine["binding"], machine["oversubscribed"]), ("none", True))
        self.assertAlmostEqual(machine["load_balance"], 22 * 3 / 64)

    @unittest.skipUnless({0, 1} <= os.sched_getaffinity(0), "needs the processors 0 and 1")
    def test_a_launchers_binding_stays_and_the_ranks_follow_it(self):
        """Ranks alternate between two packages, as Open MPI maps them by default."""
        script = 'exec taskset -c $((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} % 2)) "$@"'
        through = ["env", "HWLOC_SYNTHETIC=pack:2 core:1 pu:1", "HWLOC_THISSYSTEM=1",
                   "sh", "-c", script, "sh"]
        line = "run broadcast mesh:32x4"
        nested, blocks = (self.record(line + more, ranks=4, through=through, env=UNBOUND)
                          for more in ("", " --placement block"))
        machine = nested["machine"]
        self.assertEqual((machine["binding"], machine["oversubscribed"]), ("launcher", True))
        self.assertEqual(column(machine, "rank"), [0, 2, 1, 3])
        self.assertEqual(column(machine, "cores"), ["0", "0", "1", "1"])
        self.assertEqual([run["machine"]["cut_between"]["packages"] for run in (nested, blocks)],
                         [4, 12])
        self.assertEqual((nested["digest"], nested["cost"]), (blocks["digest"], blocks["cost"]))


class DryRun(harness.Case):
    def test_a_file_is_partitioned_as_the_dry_run_says(self):
        names = random.Random(1).sample(range(300), 300)
        self.write("ring.edges", "".join(f"{names[i - 1]} {names[i]}\n" for i in range(300)))
        line = "run broadcast ring.edges"
        real = self.record(line, ranks=3)["machine"]
        dry = self.record(line + " --dry-run --ranks 3")["machine"]
        self.assertEqual((real["cut_edges"], real["load_balance"]), (3, 1))
        for name in "placement", "cut_edges", "load_balance":
            self.assertEqual(dry[name], real[name])

    @unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "sanitizers add memory")
    def test_the_estimate_counts_the_partitioning(self):
        line = "broadcast butterfly:14 --fail-nodes 1"
        self.assert_near_the_peak(line, ranks=2)
        dry = self.record(f"run {line} --dry-run --ranks 2")["machine"]
        blocks = self.record(f"run {line} --dry-run --ranks 2 --placement block")["machine"]
        least = {"metis": 4e6, "bisection": 2e6}[dry["placement"]]
        self.assertGreater(dry["bytes_per_rank"], blocks["bytes_per_rank"] + least)

    def test_faults_keep_the_blocks_of_a_hypercube(self):
        dry = self.record("run broadcast hypercube:8 --fail-links 0:1 --dry-run --ranks 2")
        self.assertEqual((dry["machine"]["placement"], dry["machine"]["cut_edges"]), ("block", 128))

    def test_tiles_of_a_torus(self):
        machine = self.record("run broadcast torus:64x64 --dry-run --ranks 16", ranks=2)["machine"]
        self.assertEqual((machine["ranks"], machine["cut_edges"]), (16, 512))

    def test_a_job_far_beyond_this_machine(self):
        record = self.record("run bitonic-sort hypercube:40 --dry-run --ranks 4096 "
                             "--ranks-per-host 64")
        machine = record["machine"]
        self.assertNotIn("verified", record)
        self.assertEqual(machine["cut_between"],
                         {"hosts": 6 * 2**39, "packages": 0, "cores": 6 * 2**39})
        self.assertGreaterEqual(machine["bytes_per_rank"], 8 * 2**28)
        self.assertLess(machine["bytes_per_rank"], 32 * 2**28)

    def test_a_large_cut_is_sampled(self):
        machine = self.record("run butterfly-sort ccc:22 --dry-run --ranks 64")["machine"]
        self.assertTrue(machine["cut_is_sampled"])
        self.assertAlmostEqual(machine["cut_edges"] / (6 * 2**21), 1, delta=0.02)

    def test_ranks_needs_dry_run(self):
        self.refused(SORT + " --ranks 4", "--dry-run")


class Memory(harness.Case):
    def test_more_than_the_host_has(self):
        self.refused("run bitonic-sort hypercube:50", "needs about", "on one host", status=3,
                     ranks=2)

    @unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "sanitizers map terabytes")
    def test_more_than_ulimit_allows(self):
        through = shlex.split("""sh -c 'ulimit -v 1000000 && exec "$@"' sh""")
        self.refused("run bitonic-sort hypercube:27", "needs about", "ulimit -v", status=3,
                     through=through)
