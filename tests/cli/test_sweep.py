"""sweep: its plans, and that nothing is lost or repeated however it is stopped."""
import fcntl
import os
import signal
import subprocess
from datetime import datetime, timezone

from harness import BUILD, LAUNCHER, PROGRAM, SOURCE, TIME_LIMIT, Case
from sweeps import drain, model_part, pipe_at, records_in, wait_until

SWEEP = "sweep plan -o results"


class SweepCase(Case):
    def results(self):
        return records_in(self.directory / "results")

    def commands_done(self):
        return [record["machine"]["sweep"]["command"] for record in self.results()]

    def counts(self, more="", **how):
        result = self.record(f"{SWEEP} {more}", **how)["result"]
        return result["skipped"], result["ran"], result["failed"]


class Plans(SweepCase):
    def test_expansion(self):
        self.write("a {b}#.edges", "0 1\n")
        self.write("plan", "\ufeff# a title\r\n\r\n"
                   "hopstep info {ring:{6..4..2}, torus:3x{3,4}} # a comment\r\n"
                   "run token \\\r\n ring:1{ranks} {,--hops 3}\r\n"
                   "info 'a {b}#.edges'\r\ninfo 'a {b}#.edges'")
        self.assertEqual(self.counts(ranks=2), (0, 7, 0))
        self.assertEqual([record["topology"]["nodes"] for record in self.results()],
                         [6, 4, 9, 12, 12, 12, 2])
        self.assertEqual(model_part(self.results()[5]),
                         model_part(self.record("run token ring:12 --hops 3")))

    def test_nothing_runs_before_the_whole_plan_is_checked(self):
        for line, phrase in [
            ("run rout ring:4", "did you mean route"),
            ("run route ring:{4,6} --pattern shuffle", "in: run route ring:6"),
            ("run route ring:4 --input absent", "cannot read absent"),
            ("run route ring:4 -o results", "would overwrite"),
            ("export ring:4 --to edges -o plan", "would overwrite"),
            ("info ring:{4..}", "{4..} is none of"),
            ("info ring:{4,5", "no partner"),
            ("info ring:{1..99999999999}", "at most 100000"),
            ("sweep plan -o other", "another sweep"),
        ]:
            with self.subTest(line):
                self.write("plan", f"info ring:4\n{line}\n")
                self.refused(SWEEP, "plan:2: ", phrase)
                self.assertFalse((self.directory / "results").exists())

    def test_two_points_may_not_write_one_file(self):
        os.symlink("keys", self.directory / "link")
        for plan in ("run bitonic-sort hypercube:3 --seed {1,2} -o keys",
                     "run bitonic-sort hypercube:3 -o keys\nexport ring:4 --to edges -o ./link",
                     "run token ring:{3,4} --trace t.txt"):
            with self.subTest(plan):
                self.write("plan", plan)
                self.refused(SWEEP + " --shard 1/2", "would overwrite", "writes too")
        self.assertEqual(sorted(os.listdir(self.directory)), ["link", "plan"])
        self.write("plan", "run bitonic-sort hypercube:3 --seed {1,2} -o /dev/null")
        self.assertEqual([self.counts(), self.counts()], [(0, 2, 0), (2, 0, 0)])

    def test_the_shipped_plans_are_valid(self):
        plans = sorted((SOURCE / "jobs/plans").glob("*.plan"))
        self.assertGreaterEqual(len(plans), 6)
        for plan in plans:
            with self.subTest(plan.name):
                self.assertGreater(self.record(f"sweep '{plan}' --dry-run")["result"]["points"], 9)

    def test_shards_cover_the_plan_whichever_way_they_count(self):
        self.write("plan", "info ring:{3..9}\n")
        self.assertEqual([self.counts(f"--shard {shard}/3")[1] for shard in (1, 2, 3, 0)],
                         [3, 2, 2, 0])
        self.assertEqual(sorted(self.commands_done()), [f"info ring:{n}" for n in range(3, 10)])
        self.refused(SWEEP + " --shard 4/3", "--shard")


class Resuming(SweepCase):
    def test_a_point_runs_again_only_when_it_has_changed(self):
        self.write("net.edges", "0 1\n1 2\n")
        self.write("pairs", "0 2\n")
        self.write("plan", "info net.edges\nrun token ring:3 --on net.edges\n"
                   "run route ring:4 --input pairs\nlist\n")
        self.assertEqual(self.counts(), (0, 4, 0))
        self.write("pairs", "0 2\n")
        self.assertEqual(self.counts(), (4, 0, 0))
        self.write("net.edges", "0 1\n0 2\n")
        self.assertEqual(self.counts(), (2, 2, 0))
        self.write("pairs", "0 3\n")
        self.assertEqual(self.counts(), (3, 1, 0))
        self.assertEqual(self.counts(ranks=2), (0, 4, 0))

    def test_an_input_that_is_put_back_runs_again(self):
        self.write("plan", "run route ring:8 --input pairs\n")
        for pairs in "0 1\n", "0 4\n", "0 1\n":
            self.write("pairs", pairs)
            self.assertEqual(self.counts(), (0, 1, 0))
        self.assertEqual(self.counts(), (1, 0, 0))
        self.assertEqual([record["cost"]["steps"] for record in self.results()], [1, 4, 1])

    def test_a_new_tag_runs_everything_again(self):
        self.write("plan", "info ring:3\ninfo ring:4 --tag own\nrun token ring:8 --max-steps 3\n")
        self.assertEqual([self.counts(tag, status=1)[1]
                          for tag in ("", "--tag may", "--tag june", "--tag may", "")],
                         [3, 3, 3, 0, 0])
        self.assertEqual([record["machine"].get("tag") for record in self.results()],
                         [None, "own", None, "may", "may/own", "may", "june", "june/own", "june"])

    def test_every_record_has_its_tag_and_its_start(self):
        self.write("plan", "bench exchange ring:3 -m 8:64 -i 2 -x 0\n")
        lines = [SWEEP, "fit results", "report results -o r.html", "run token ring:3",
                 "bench link line:2 -m 8 -i 2", "info ring:3", "path ring:3 0 1", "list",
                 "embed ring:4 hypercube:2", "draw ring:3 -o r.svg", "export ring:3 -o r.edges",
                 "compare results results"]
        self.assertEqual({line.split()[0] for line in lines}, set(self.commands()))
        for line in lines:
            before = datetime.now(timezone.utc).replace(microsecond=0)
            machine = self.record(f"{line} --tag 'a b'", env={"TZ": "EAST-9"})["machine"]
            started = datetime.strptime(machine["started"], "%Y-%m-%dT%H:%M:%S%z")
            self.assertEqual(machine["tag"], "a b")
            self.assertLess((before - started).total_seconds(), 2, line)  # time() may lag a tick
            self.assertLessEqual(started, datetime.now(timezone.utc), line)

    def test_a_point_whose_file_has_gone_runs_again(self):
        self.write("plan", "export ring:3 -o a.edges\nrun token ring:3 --trace b.txt\n"
                   "run bitonic-sort hypercube:3 --max-steps 1 -o never\n")
        self.assertEqual(self.counts(status=1), (0, 3, 1))
        for name in "a.edges", "b.txt":
            content = self.read(name)
            os.remove(self.directory / name)
            self.assertEqual(self.counts(status=1), (2, 1, 1))
            self.assertEqual(self.read(name), content)
        self.assertEqual(self.counts(status=1), (3, 0, 1))
        self.assertEqual(len(self.results()), 5)

    def test_a_point_whose_file_another_has_written_runs_again(self):
        written = []
        for nodes in 3, 4, 3:
            self.write("plan", f"export ring:{nodes} -o a.edges\n")
            self.assertEqual(self.counts(), (0, 1, 0))
            written.append(self.read("a.edges"))
        self.assertEqual(written[0], written[2])

    def test_a_lack_of_resources_is_no_lasting_failure(self):
        self.write("plan", "export hypercube:10 -o large.edges\n")
        full_disk = self.preloading("starve", "STARVED_RANK=0", "MOST_FILE=4096")
        self.assertEqual(self.counts(status=1, through=full_disk), (0, 1, 1))
        self.assertEqual(self.counts(), (0, 1, 0))

    def test_a_failed_point_is_recorded_and_the_rest_go_on(self):
        self.write("plan", "run token ring:8 --max-steps {3,8}\n")
        self.assertEqual(self.counts(status=1, ranks=2), (0, 2, 1))
        self.assertEqual(self.counts(status=1, ranks=2), (2, 0, 1))
        failed, passed = self.results()
        self.assertIn("--max-steps 3", failed["error"])
        self.assertEqual((failed["status"], failed["verified"], passed["verified"]),
                         (1, False, True))

    def test_a_file_cut_anywhere_is_completed(self):
        self.write("plan", "info ring:3\nbench exchange ring:3 -m 8:32 -i 2 -x 0\ninfo ring:4\n")
        self.hopstep(SWEEP)
        whole, expected = self.read("results"), self.commands_done()
        self.assertEqual(len(expected), 5)
        ends = [index + 1 for index, character in enumerate(whole) if character == "\n"]
        for text in (whole[:3], whole[:ends[0] - 1], whole[:ends[1]], whole[:ends[2] + 50],
                     whole[:ends[3]] + "\0" * 9, whole[:-2]):
            self.write("results", text)
            self.hopstep(SWEEP)
            self.assertEqual(self.commands_done(), expected)

    def test_another_file_is_left_alone(self):
        self.write("plan", "info ring:3\n")
        for text in "my notes\n", "my notes", '{"schema": 1}\n{"sche\n{"schema": 1}\n':
            self.write("results", text)
            self.refused(SWEEP, "not a record")
            self.assertEqual(self.read("results"), text)

    def test_sweeps_may_share_a_file(self):
        self.write("plan", "info ring:{3..60}\n")
        sweeps = [subprocess.Popen([PROGRAM, *SWEEP.split()], cwd=self.directory,
                                   stdout=subprocess.DEVNULL) for _ in range(2)]
        self.assertEqual([sweep.wait(TIME_LIMIT) for sweep in sweeps], [0, 0])
        self.assertEqual(self.commands_done(), [f"info ring:{n}" for n in range(3, 61)])


class Storage(SweepCase):
    def test_a_file_system_without_locks_is_named_once(self):
        self.write("plan", "info ring:{3,4}\n")
        errors = self.hopstep(SWEEP, through=self.preloading("storage", "NO_LOCKS=1")).stderr
        self.assertEqual(errors.count("cannot lock results"), 1, errors)
        self.assertEqual(len(self.results()), 2)

    def test_a_long_wait_for_the_lock_is_named(self):
        self.write("plan", "info ring:3\n")
        with open(self.directory / "results", "w") as held, \
                open(self.directory / "errors", "w") as errors:
            fcntl.lockf(held, fcntl.LOCK_EX)
            sweep = subprocess.Popen([PROGRAM, *SWEEP.split()], cwd=self.directory,
                                     stdout=subprocess.DEVNULL, stderr=errors)
            wait_until(lambda: "to unlock results" in self.read("errors"))
        self.assertEqual((sweep.wait(TIME_LIMIT), len(self.results())), (0, 1))

    def test_an_output_is_synced_before_the_journal_names_it(self):
        self.write("plan", "run bitonic-sort hypercube:3 -o keys\n")
        self.hopstep(SWEEP, through=self.preloading("storage", "SYNC_LOG=log"))
        output, directory, journal = map(os.path.basename, self.read("log").splitlines())
        self.assertRegex(output, r"^\.hopstep-")
        self.assertEqual((directory, journal), (self.directory.name, "results"))


class Termination(SweepCase):
    def test_sigterm_inside_metis_ends_the_sweep_and_is_not_recorded(self):
        if "#define HAVE_METIS" not in (BUILD / "config.h").read_text():
            self.skipTest("needs METIS")
        self.write("plan", "info ring:3\ninfo random-regular:200x3 --measure bisection\n")
        self.hopstep(SWEEP, status=75, through=self.preloading("terminate"))
        self.assertEqual(self.commands_done(), ["info ring:3"])
        self.assertEqual(self.counts(), (1, 1, 0))


class Interruptions(SweepCase):
    """Rank 1 of two gets a signal in the third point of five. That point cannot end before it,
    since its output is a pipe, which does not hold all its keys."""

    def interrupt(self, number):
        self.write("plan", "".join(
            f"run bitonic-sort hypercube:16 --seed {seed} -o sorted-{seed}\n" for seed in range(5)))
        note_pid = 'echo $$ >"pid-${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"; exec "$@"'
        with pipe_at(self.directory / "sorted-2") as keys:
            job = subprocess.Popen(
                [*LAUNCHER, "-np", "2", "sh", "-c", note_pid, "sh", PROGRAM, *SWEEP.split()],
                cwd=self.directory, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL)
            self.addCleanup(job.wait, TIME_LIMIT)
            wait_until(lambda: keys.read(1) or job.poll() is not None)
            os.kill(int(self.read("pid-1")), number)
            if number != signal.SIGKILL:
                drain(keys)
            return job.wait(TIME_LIMIT)

    def check_resumption(self, done):
        self.assertEqual(len(self.results()), done)
        self.assertEqual(self.counts(ranks=2), (done, 5 - done, 0))
        self.assertEqual([int(record["seed"]) for record in self.results()], list(range(5)))
        for seed in 0, 1, 3, 4:
            self.assertEqual(self.read(f"sorted-{seed}").count("\n"), 1 << 16)

    def test_sigusr1_stops_it_after_the_present_point(self):
        self.assertEqual(self.interrupt(signal.SIGUSR1), 75)
        self.check_resumption(3)

    def test_a_killed_rank_ends_the_job_and_loses_the_present_point(self):
        self.assertNotEqual(self.interrupt(signal.SIGKILL), 0)
        self.check_resumption(2)
