"""A user's shell, and the manual's console blocks run in it."""
import os
import re
import shlex
import subprocess

from harness import BUILD, LAUNCHER, PROGRAM, SOURCE, TIME_LIMIT, Case


def console_rows(page):
    """The rows of the page's console blocks. One that ends with a backslash includes the next."""
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S)
    return re.split(r"(?<!\\)\n", "".join(blocks))


def output_in(page):
    """The rows that the page shows as printed."""
    return [row for row in console_rows(page) if row not in ("", "...") and row[:2] != "$ "]


def commands_in(page):
    """Each command of the page, with the exit code that it should have."""
    commands = [row[2:] for row in console_rows(page) if row[:2] == "$ "]
    for command in commands:
        marked = re.search(r"# exit (\d+)$", command)
        yield command, int(marked[1]) if marked else 0


class ShellCase(Case):
    """Its shell finds hopstep, mpirun and mpicc, and pkg-config finds the build tree's library."""

    def pkg_config_path(self, tools):
        (tools / "hopstep.pc").write_text(
            f"examples={SOURCE}/doc/examples\njobs={SOURCE}/jobs\n"
            "Name: hopstep\nDescription: not installed\nVersion: 0\n"
            f"Cflags: -I{SOURCE}/include\n"
            f"Libs: -L{BUILD}/.libs -Wl,-rpath,{BUILD}/.libs -lhopstep\n")
        return tools

    def setUp(self):
        super().setUp()
        tools = self.directory / "tools"
        self.directory = self.directory / "work"
        tools.mkdir()
        self.directory.mkdir()
        compiler = " ".join([os.environ.get("MPICC", "mpicc"), os.environ.get("CFLAGS", ""),
                             os.environ.get("LDFLAGS", "")])
        for name, command in (("hopstep", shlex.quote(PROGRAM)), ("mpirun", shlex.join(LAUNCHER)),
                              ("mpicc", compiler + " -Wall -Wextra -Werror")):
            # The real commands have the same names, so must not find these again.
            (tools / name).write_text(
                f'#!/bin/sh\nPATH={shlex.quote(os.environ["PATH"])}:{tools}\n'
                f'exec {command} "$@"\n')
            (tools / name).chmod(0o755)
        # A user's own MPI program leaves leaks of the MPI library that cannot be suppressed.
        self.environment = {**os.environ, "PATH": f"{tools}:{os.environ['PATH']}",
                            "LSAN_OPTIONS": "detect_leaks=0",
                            "PKG_CONFIG_PATH": str(self.pkg_config_path(tools))}

    def shell(self, script):
        done = subprocess.run(
            ["timeout", "-k", "5", str(4 * TIME_LIMIT), "bash", "-o", "pipefail", "-c", script],
            cwd=self.directory, env=self.environment, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, errors="replace", check=False)
        self.assertEqual(done.returncode, 0, (done.stdout + done.stderr)[-3000:])
        return done.stdout

    def run_page(self, page):
        """Returns all output. A reader such as `head` may end its writer with SIGPIPE, 141."""
        return self.shell("exec 2>&1\n" + "".join(
            f"{command}\ncode=$?; [ $code = {status} ] || [ $code/{status} = 141/0 ] || "
            f"{{ echo exit $code from: {shlex.quote(command)}; exit 1; }}\n"
            for command, status in commands_in(page)))
