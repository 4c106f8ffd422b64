"""What the process's surroundings must not change: locales, signals, limits and odd paths."""
import json
import os
import signal
import struct
import subprocess
import unittest

from harness import PROGRAM, SOURCE, TIME_LIMIT, Case
from pages import ShellCase

SANITIZED = "-fsanitize" in os.environ.get("CFLAGS", "")


class Locales(ShellCase):
    @unittest.skipUnless(os.path.exists("/usr/share/i18n/locales/de_DE"), "needs locales")
    def test_a_german_host_program_reads_and_prints_decimal_points(self):
        self.shell("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8")
        traffic = "run traffic ring:4 --load 0.1"
        expected = self.record(traffic)
        self.hopstep("export ring:5 -o expected.dot")
        for flags in "", "-DAS_PROGRAM":
            self.shell(f"mpicc {flags} -o host '{SOURCE}/tests/cli/german.c' "
                       "$(pkg-config --cflags --libs hopstep)")
            host = 'LOCPATH="$PWD" ./host'
            got = json.loads(self.shell(f"{host} {traffic} --format json"))
            self.assertEqual(got["options"]["load"], 0.1)
            self.assertEqual(got["result"], expected["result"])
            self.shell(f"{host} export ring:5 -o got.dot")
            self.assertEqual(self.read("got.dot"), self.read("expected.dot"))


class Signals(Case):
    def signalled(self, number, before=signal.SIG_DFL):
        """Signals an export once its temporary file is full, and returns its status."""
        # UCX, which some MPI libraries load, would take SIGHUP for its debugging.
        through = self.preloading("storage", f"SIGNAL_AT_SYNC={number:d}", "UCX_DEBUG_SIGNO=0")
        return subprocess.run([*through, PROGRAM, "export", "ring:3", "-o", "g.edges"],
                              cwd=self.directory, capture_output=True, timeout=TIME_LIMIT,
                              preexec_fn=lambda: signal.signal(number, before),
                              check=False).returncode

    def test_an_ended_program_leaves_only_the_old_file(self):
        self.write("g.edges", "old")
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            self.assertEqual(self.signalled(number), 75 if number == signal.SIGTERM else -number)
            self.assertEqual(os.listdir(self.directory), ["g.edges"])
            self.assertEqual(self.read("g.edges"), "old")

    def test_a_killed_program_leaves_the_old_file_whole(self):
        self.write("g.edges", "old")
        through = self.preloading("storage", f"SIGNAL_AT_SYNC={signal.SIGKILL:d}")
        self.hopstep("export ring:3 -o g.edges", through=through, status=-signal.SIGKILL)
        self.assertEqual(self.read("g.edges"), "old")

    def test_nohup_still_protects(self):
        self.assertEqual(self.signalled(signal.SIGHUP, signal.SIG_IGN), 0)


class Paths(Case):
    def test_binary_files_take_any_path(self):
        folder = "/".join(["a:" + "d" * 200] * 3)
        (self.directory / folder).mkdir(parents=True)
        name = f"{folder}/12:30-{'k' * 230}"
        self.write(name + ".bin", struct.pack("<4q", 3, 1, 4, 2))
        for ranks in None, 2:
            self.hopstep(f"run bitonic-sort hypercube:2 --input {name}.bin -o {name}-2.bin",
                         ranks=ranks)
            self.assertEqual((self.directory / f"{name}-2.bin").read_bytes(),
                             struct.pack("<4q", 1, 2, 3, 4))
        self.assertEqual(len(os.listdir(self.directory / folder)), 2)


class Limits(Case):
    @unittest.skipIf(SANITIZED, "the address sanitizer needs all of the address space")
    def test_graphviz_is_stopped_before_it_runs_out_of_memory(self):
        self.write("one.dot", "graph { a -- b }")
        if subprocess.run([PROGRAM, "info", "one.dot"], cwd=self.directory, capture_output=True,
                          check=False).returncode:
            self.skipTest("needs cgraph")
        limited = ["sh", "-c", 'ulimit -v 200000 && exec "$@"', "sh"]
        self.hopstep("info one.dot", through=limited)
        ends = [" ".join(f"{side}{i}" for i in range(2000)) for side in "ab"]
        for body in ("".join(f"n{i} -- n{i + 1}\n" for i in range(600000)),
                     " ".join(f"n{i}" for i in range(2000000)),
                     "{%s} -- {%s}" % tuple(ends)):
            self.write("g.dot", "graph {" + body + "}")
            self.refused("info g.dot", "memory", status=3, through=limited)
