"""The job scripts as shipped, on the hosts n1 to n4 and their Slurm. Start it with `run`."""
import json
import os
import signal
import subprocess
from pathlib import Path

from harness import PROGRAM, SOURCE, TIME_LIMIT, Case
from sweeps import drain, model_part, pipe_at, records_in, wait_until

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
        the test does the first itself and cuts the second short. The second point cannot end
        before a node has logged the warning."""
        self.write("plan", "".join(f"run bitonic-sort hypercube:16 --seed {seed} -o sorted-{seed}\n"
                                   for seed in range(4)))
        logs = list(Path(os.environ["CLUSTER"]).glob("n*.log"))
        with pipe_at(self.directory / "sorted-1") as keys:
            job = self.submit("slurm-requeue.sh", "plan")
            wait_until(lambda: keys.read(1) or self.state(job) == {"FAILED"})
            self.shell("scancel", "--signal=USR1", job)
            sent = f"Sent signal {signal.SIGUSR1:d} to StepId={job}.0"
            wait_until(lambda: any(sent in log.read_text(errors="replace") for log in logs))
            drain(keys)
        wait_until(lambda: not self.state(job) & {"RUNNING", "COMPLETING"})
        self.assertEqual(self.state(job), {"PENDING"})
        self.assertEqual(len(self.found("results.jsonl")), 2)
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


def on_wire(size, megabits):
    """The seconds of so many bytes, without headers and bursts."""
    return 8 * size / (megabits * 1e6)


class LimitedLinks(ClusterCase):
    """The rates are so low that they decide the times. A busy machine can only add to those, so a
    measurement that is slower than the rates allow is taken again."""

    ATTEMPTS = 10

    def limit(self, *megabits):
        for host, rate in enumerate(megabits, 1):
            self.shell("tc", "-n", f"n{host}", "qdisc", "replace", "dev", "eth0", "root", "tbf",
                       "rate", f"{rate}mbit", "burst", "8kb", "limit", "4mb")

    def setUp(self):
        super().setUp()
        self.limit(20, 20, 20, 20)
        for host in "n1", "n2", "n3", "n4":
            self.addCleanup(self.shell, "tc", "-n", host, "qdisc", "del", "dev", "eth0", "root")

    def bench(self, hosts, line, is_undisturbed):
        """The first record whose `time` passes that test."""
        times = []
        for _ in range(self.ATTEMPTS):
            record = json.loads(self.shell("mpiexec", "-host", hosts, PROGRAM, "bench",
                                           *line.split(), "-x", "0", "--format", "json"))
            if is_undisturbed(record["time"]):
                return record
            times.append(record["time"])
        self.fail(f"bench {line} is always slower than its links: {times}")

    def verdict_on_hosts(self, *megabits):
        each = [on_wire(64 << 10, rate) for rate in megabits]
        self.limit(*megabits)
        result = self.bench(
            "n1,n2,n3,n4", "link --all-pairs -m 64KiB:64KiB -i 3 --slow-factor 2",
            lambda time: all(time["pairs"][one][other] < 1.7 * (each[one] + each[other]) / 2
                             for one in range(4) for other in range(one)))["result"]
        return result["slow_hosts"], [(at["from"], at["to"]) for at in result["slow_links"]]

    def test_a_slow_host_is_named_and_no_other(self):
        self.assertEqual(self.verdict_on_hosts(20, 20, 20, 20), ([], []))
        self.assertEqual(self.verdict_on_hosts(20, 20, 2, 20),
                         (["n3"], [("n1", "n3"), ("n2", "n3"), ("n3", "n4")]))

    def bandwidth_at(self, megabits):
        self.limit(megabits, megabits)
        each = on_wire(32 << 10, megabits)
        return json.dumps(self.bench(
            "n1,n2", "bandwidth -m 32KiB:32KiB --window 4 -i 5",
            lambda time: time["median"] < 1.12 * each and time["ci_high"] < 1.8 * each))

    def test_compare_flags_a_halved_rate_and_passes_an_unchanged_one(self):
        for name, rate in ("old", 10), ("same", 10), ("halved", 5):
            self.write(name, self.bandwidth_at(rate))
        self.assertEqual(self.record("compare old same")["result"]["same"], 1)
        self.assertEqual(self.record("compare old halved", status=1)["result"]["slower"], 1)

    def test_two_long_messages_cross_at_once(self):
        """If the ranks post their receives first, they take half as long again, but not every
        time; tests/cli/test_bench.py has the order of the calls."""
        self.limit(40, 40)
        self.bench("n1,n2", "allreduce --method ring -m 1MiB:1MiB -i 3",
                   lambda time: time["median"] < 1.4 * on_wire(1 << 20, 40))

    def test_a_model_with_the_fitted_figures_takes_as_long_as_the_hosts(self):
        """Open MPI sends this size eagerly. The handshake of larger ones is not in the model.
        Both times come from measurements, so the least of each counts."""
        self.limit(10, 10, 10)
        least = {}
        for _ in range(self.ATTEMPTS):
            times = json.loads(self.shell(SOURCE / "tests/cluster/fitted_machine.py", 1 << 15))
            least = {line: list(map(min, both, least.get(line, both)))
                     for line, both in times.items()}
            errors = [abs(emulated / measured - 1) for emulated, measured in least.values()]
            if max(errors) <= 0.2:
                break
        self.assertEqual(len(errors), 3)
        self.assertLessEqual(max(errors), 0.2, least)
