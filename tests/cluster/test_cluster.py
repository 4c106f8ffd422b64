"""The job scripts as shipped, on the hosts n1 to n4 and their Slurm. Start it with `run`."""
import json
import os
import subprocess
from pathlib import Path

from harness import PROGRAM, SOURCE, TIME_LIMIT, Case
from sweeps import model_part, records_in, wait_until

PLAN = """\
run {bitonic-sort,route} {hypercube:8,torus:9x9} --transport {neighbor,p2p}
run {allgather,mutex} hypercube:4
run route random-regular:100x3 --router valiant --packets-per-node 20
info debruijn:7 --measure mean_distance
"""


class ClusterCase(Case):
    def shell(self, *words, status=0, **variables):
        done = subprocess.run([*map(str, words)], cwd=self.directory, timeout=TIME_LIMIT,
                              env={**os.environ, **variables}, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, check=False)
        logs = "".join(log.read_text() for log in self.directory.glob("slurm-*.out"))
        self.assertEqual(done.returncode, status, f"{words}\n{done.stderr}{logs}")
        return done.stdout.strip()

    def found(self, pattern):
        return [record for path in sorted(self.directory.glob(pattern))
                for record in records_in(path)]

    def assert_as_on_one_rank(self, records):
        """They are those of the file `plan`, in any order."""
        self.hopstep("sweep plan -o one-rank")
        self.assertCountEqual(map(model_part, records), map(model_part, self.found("one-rank")))


class Slurm(ClusterCase):
    def submit(self, script, *arguments, **variables):
        return self.shell("sbatch", "--parsable", SOURCE / "jobs" / script, *arguments, **variables)

    def state(self, job):
        """Of each task, if the job is an array."""
        return set(self.shell("squeue", "-h", "--states=all", "-o", "%T", "-j", job).split())

    def finish(self, job, expected="COMPLETED"):
        wait_until(lambda: not self.state(job) & {"PENDING", "RUNNING", "COMPLETING"})
        logs = "".join(log.read_text() for log in self.directory.glob("slurm-*.out"))
        self.assertEqual(self.state(job), {expected}, logs)

    def test_one_run(self):
        self.finish(self.submit("slurm-run.sh"))
        (record,) = self.found("hopstep-*.json")
        self.assertEqual((record["machine"]["ranks"], record["machine"]["hosts"]), (4, 2))
        self.write("plan", "run bitonic-sort hypercube:20\n")
        self.assert_as_on_one_rank([record])

    def test_a_failed_run_fails_the_job(self):
        self.finish(self.submit("slurm-run.sh", "token", "ring:8", "--max-steps", "2"), "FAILED")

    def test_strong_scaling(self):
        self.finish(self.submit("slurm-strong-scaling.sh", "route", "hypercube:12"))
        records = self.found("strong-*.jsonl")
        self.assertEqual([record["machine"]["ranks"] for record in records], [1, 2, 4])
        self.assertEqual([model_part(record) for record in records],
                         3 * [model_part(self.record("run route hypercube:12"))])
        self.assertTrue(list(self.directory.glob("strong-*.svg")))

    def test_weak_scaling(self):
        self.finish(self.submit("slurm-weak-scaling.sh"))
        records = self.found("weak-*.jsonl")
        self.assertEqual([record["topology"]["nodes"] // record["machine"]["ranks"]
                          for record in records], 3 * [1 << 16])
        self.write("plan", "run route hypercube:{16..18}\n")
        self.assert_as_on_one_rank(records)

    def test_benchmark(self):
        """No link is as quick as its baseline, so the verdict is sure."""
        self.write("baseline", json.dumps({
            "schema": 1, "command": "bench", "algorithm": "exchange", "verified": True,
            "topology": {"spec": "ring:4"}, "result": {"bytes": 1024}, "time": {"median": 1e-10},
            "machine": {"ranks": 4, "hosts": 2, "link": {"kind": "other-host"}}}))
        self.finish(self.submit("slurm-benchmark.sh", *"-m 1024:2048 -i 2 -x 0".split(),
                                BASELINE="baseline"), "FAILED")
        (results,) = self.directory.glob("benchmark-*")
        records = records_in(results / "results.jsonl")
        self.assertEqual({record["verified"] for record in records}, {True})
        self.assertEqual(records[0]["machine"]["link"]["hosts"], ["n1", "n2"])
        self.assertIn("effective_bisection", str(records))
        self.assertIn("--delay", (results / "fit.txt").read_text())
        self.assertIn("All pairs", (results / "report.html").read_text())
        self.assertIn("1 of 1 times slower", (results / "changes.html").read_text())
        self.hopstep(f"run scan ring:4 --predict {results}/links.model")

    def test_array(self):
        self.write("plan", PLAN)
        self.finish(self.submit("slurm-array.sh", "plan"))
        self.assertEqual(len(list(self.directory.glob("results-*.jsonl"))), 3)
        self.assert_as_on_one_rank(self.found("results-*.jsonl"))

    def test_requeue(self):
        """Slurm sends its warning only every 30 s, and holds a requeued job for 2 minutes, so
        the test does the first itself and cuts the second short."""
        self.write("plan", "run route hypercube:19 --seed {1..12}\n")
        job = self.submit("slurm-requeue.sh", "plan")
        wait_until(lambda: self.found("results.jsonl") or self.state(job) == {"FAILED"})
        self.shell("scancel", "--signal=USR1", job)
        wait_until(lambda: not self.state(job) & {"RUNNING", "COMPLETING"})
        self.assertEqual(self.state(job), {"PENDING"})
        self.assertLess(len(self.found("results.jsonl")), 12)
        # A node refuses a job whose credentials it has revoked in that same second.
        self.shell("scontrol", "update", "job", job, "StartTime=now+2")
        self.finish(job)
        self.assert_as_on_one_rank(self.found("results.jsonl"))


class WithoutSlurm(ClusterCase):
    def test_tcp_between_three_hosts(self):
        self.write("plan", PLAN + "run bitonic-sort hypercube:3 --keys-per-node 100000\n")
        before = self.bytes_sent()
        self.shell(SOURCE / "jobs/workstation.sh", "plan", RANKS="5",
                   MPIEXEC="mpiexec -host n1:2,n2:2,n3:1")
        records = self.found("plan.jsonl")
        self.assertEqual({record["machine"]["hosts"] for record in records}, {3})
        self.assertTrue(all(now - then > 800000 for now, then in zip(self.bytes_sent(), before)))
        self.assert_as_on_one_rank(records)
        self.assertTrue((self.directory / "plan.html").exists())

    @staticmethod
    def bytes_sent():
        """By n1, n2 and n3: what the bridge has received from it."""
        rows = Path("/proc/net/dev").read_text().splitlines()
        return [int(row.split(":")[1].split()[0]) for row in sorted(rows, key=str.strip)
                if row.strip().startswith("to-n")][:3]

    def test_the_pbs_script_in_the_environment_that_pbs_gives(self):
        self.write("plan", PLAN)
        self.write("nodes", "n1\nn1\nn2\n")
        self.shell(SOURCE / "jobs/pbs-sweep.sh", PLAN="plan", PBS_O_WORKDIR=str(self.directory),
                   PBS_NODEFILE=str(self.directory / "nodes"))
        records = self.found("results.jsonl")
        self.assertEqual({record["machine"]["hosts"] for record in records}, {2})
        self.assert_as_on_one_rank(records)


class LimitedLinks(ClusterCase):
    """The rates are so low that they decide the times, however busy the processors are."""

    def limit(self, *megabits):
        for host, rate in enumerate(megabits, 1):
            self.shell("tc", "-n", f"n{host}", "qdisc", "replace", "dev", "eth0", "root", "tbf",
                       "rate", f"{rate}mbit", "burst", "8kb", "limit", "4mb")

    def setUp(self):
        super().setUp()
        self.limit(20, 20, 20, 20)
        for host in "n1", "n2", "n3", "n4":
            self.addCleanup(self.shell, "tc", "-n", host, "qdisc", "del", "dev", "eth0", "root")

    def bench(self, hosts, line):
        return self.shell("mpiexec", "-host", hosts, PROGRAM, "bench", *line.split(), "-x", "0",
                          "--format", "json")

    def test_a_slow_host_is_named_and_no_other(self):
        def verdict():
            line = "link --all-pairs -m 64KiB:64KiB -i 3 --slow-factor 2"
            result = json.loads(self.bench("n1,n2,n3,n4", line))["result"]
            return result["slow_hosts"], [(at["from"], at["to"]) for at in result["slow_links"]]

        self.assertEqual(verdict(), ([], []))
        self.limit(40, 40, 4, 40)
        self.assertEqual(verdict(), (["n3"], [("n1", "n3"), ("n2", "n3"), ("n3", "n4")]))

    def test_compare_flags_a_halved_rate_and_passes_an_unchanged_one(self):
        for name, rate in ("old", 10), ("same", 10), ("halved", 5):
            self.limit(rate, rate)
            self.write(name, self.bench("n1,n2", "bandwidth -m 32KiB:32KiB --window 4 -i 5"))
        self.assertEqual(self.record("compare old same")["result"]["same"], 1)
        self.assertEqual(self.record("compare old halved", status=1)["result"]["slower"], 1)

    def test_two_long_messages_cross_at_once(self):
        """They take twice as long if the ranks post their receives first."""
        self.limit(40, 40)
        line = "allreduce --method ring -m 1MiB:1MiB -i 3"
        one_way = 8 * (1 << 20) / 40e6
        self.assertLess(json.loads(self.bench("n1,n2", line))["time"]["median"], 1.6 * one_way)

    def test_a_model_with_the_fitted_figures_takes_as_long_as_the_hosts(self):
        """Open MPI sends this size eagerly. The handshake of larger ones is not in the model."""
        self.limit(10, 10, 10)
        times = json.loads(self.shell(SOURCE / "tests/cluster/fitted_machine.py", 1 << 15))
        self.assertEqual(len(times), 3)
        for line, (emulated, measured) in times.items():
            self.assertAlmostEqual(emulated / measured, 1, delta=0.2, msg=line)
