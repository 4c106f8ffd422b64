"""Long runs: their progress, and their end at a signal."""
import os
import re
import signal
import subprocess

from harness import LAUNCHER, PROGRAM, PROGRESS, TIME_LIMIT, Case

NOTE_PID = 'echo $$ >"pid-${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}"; exec "$@"'


class Stopping(Case):
    def start(self, line, ranks=None, through=()):
        launcher = [*LAUNCHER, "-np", str(ranks)] if ranks else []
        job = subprocess.Popen(
            [*launcher, "sh", "-c", NOTE_PID, "sh", *through, PROGRAM, *line.split()],
            cwd=self.directory, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, text=True)
        self.enterContext(job)
        self.addCleanup(job.terminate)
        return job

    def stop(self, job, number, rank=0):
        """Signals one rank, and returns the only error message."""
        os.kill(int(self.read(f"pid-{rank}")), number)
        records, errors = job.communicate(timeout=TIME_LIMIT)
        self.assertEqual((job.returncode, records), (75, ""), errors)
        (message,) = re.findall("hopstep: error: (.*)", errors)
        return message

    def test_a_run_shows_its_share_and_time_left_and_says_where_it_was_stopped(self):
        clock = self.preloading("clock", "TICK_MILLISECONDS=500", "SIGTERM_AT_SECONDS=30")
        done = self.hopstep("run bitonic-sort hypercube:16 --engine reference -o keys.txt",
                            status=75, through=clock)
        self.assertRegex(done.progress[-1],
                         r"^hopstep: running \d+%, \d+ s, about \d+ (s|min|h) left$")
        self.assertRegex(done.stderr, r"^hopstep: error: stopped by SIGTERM at: running \d+%$")
        self.assertEqual((done.stdout, os.listdir(self.directory)), ("", []))

    def test_an_export_is_stopped_while_it_writes(self):
        clock = self.preloading("clock", "TICK_MILLISECONDS=500", "SIGTERM_AT_SECONDS=10")
        for name, part in ("g.edges", "edges"), ("g.gml", "nodes"):
            self.refused(f"export hypercube:16 -o {name}", f"at: writing {part} ", status=75,
                         through=clock)
        self.assertEqual(os.listdir(self.directory), [])

    def test_a_signal_to_one_rank_ends_all(self):
        job = self.start("run token ring:4 --hops 1000000000", ranks=2,
                         through=self.preloading("clock", "TICK_MILLISECONDS=500"))
        next(filter(PROGRESS.match, job.stderr))
        self.assertIn("stopped by SIGUSR1 at: ", self.stop(job, signal.SIGUSR1, rank=1))

    def test_it_ends_even_while_it_waits_for_input(self):
        os.mkfifo(self.directory / "keys")
        job = self.start("run bitonic-sort hypercube:2 --input keys")
        with open(self.directory / "keys", "w"):
            self.assertIn("stopped by a signal", self.stop(job, signal.SIGTERM))
