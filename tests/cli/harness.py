"""Runs the program as a user does. HOPSTEP names it, and MPIEXEC its launcher."""
import ctypes
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.environ["HOPSTEP"]
SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(PROGRAM).parent
LAUNCHER = [str(SOURCE / "tests/mpirun")]
TIME_LIMIT = 120
PR_SET_THP_DISABLE = 41
PROGRESS = re.compile(r"^hopstep: (?!error: |warning: ).* \d+%?, \d+ s(?:, about .*)?\n", re.M)


class Case(unittest.TestCase):
    """Each test has an empty directory, in which its commands run."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write(self, name, content):
        (self.directory / name).write_bytes(
            content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.directory / name).read_text()

    def hopstep(self, line, ranks=None, status=0, env=None, through=()):
        """Runs `hopstep LINE`, under the launcher if `ranks` is given, and checks its status.

        `through` is a command, such as env, by which each rank starts the program. Any command may
        be slow enough to show progress, so those lines are moved from `stderr` to `progress`."""
        launch = [*LAUNCHER, "-np", str(ranks), *through] if ranks else through
        done = subprocess.run(
            ["timeout", "-k", "5", str(TIME_LIMIT), *launch, PROGRAM, *shlex.split(line)],
            cwd=self.directory, env={**os.environ, **(env or {})}, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, errors="replace", check=False)
        self.assertEqual(done.returncode, status, f"hopstep {line}\n{done.stderr}")
        done.progress, done.stderr = PROGRESS.findall(done.stderr), PROGRESS.sub("", done.stderr)
        return done

    def records(self, line, **how):
        output = self.hopstep(line + " --format json", **how).stdout
        return [json.loads(row) for row in output.splitlines()]

    def record(self, line, **how):
        (only,) = self.records(line, **how)
        return only

    def refused(self, line, *phrases, status=2, **how):
        """The command must fail with one message, which has all the phrases."""
        errors = self.hopstep(line, status=status, **how).stderr
        messages = [row for row in errors.splitlines() if row.startswith("hopstep: error: ")]
        self.assertEqual(len(messages), 1, errors)
        for phrase in phrases:
            self.assertIn(phrase, messages[0])

    def assert_near_the_peak(self, line, ranks=None):
        """Of the estimate for `run LINE`. Whether the kernel has huge pages to round arrays up to
        is a matter of chance, so they are turned off here, and thus in the program."""
        prctl = ctypes.CDLL(None).prctl
        prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        self.addCleanup(prctl, PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (0, 0, 0, 0)))
        real = self.record(f"run {line}", ranks=ranks)["machine"]
        dry = self.record(f"run {line} --dry-run --ranks {ranks or 1}")["machine"]
        self.assertAlmostEqual(dry["peak_bytes"] / real["peak_bytes"], 1, delta=0.25)

    def commands(self):
        """The names of all commands, from the help."""
        listing = self.hopstep("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [row.split()[0] for row in listing.splitlines() if row[2] != " "]

    @staticmethod
    def preloading(library, *settings):
        """For `through`: loads tests/preload/LIBRARY.c into each rank."""
        return ["env", f"LD_PRELOAD={BUILD}/tests/preload/{library}.so", *settings]
