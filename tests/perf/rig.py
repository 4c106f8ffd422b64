"""What the rows of `make bench` are written with. A file rows_TOPIC.py holds functions such as

    @row("bitonic-sort hypercube:20 against limit bitonic 20", at_most=1.5)
    def bitonic():
        return in_turns(timed("bitonic-sort hypercube:20"), limit("bitonic 20"))

which return two figures taken in the same run, to be divided, or else one figure.
"""
import functools
import json
import os
import shlex
import shutil
import statistics
import subprocess
import time
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIME_LIMIT = 600
REPEATS, REPEAT_SECONDS = 5, 1.0
TURNS, TURNS_SECONDS, PATIENCE_FOR_RANKS = 25, 12.0, 6
# Open MPI refuses root unless told twice.
ENVIRONMENT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", **os.environ}

Row = namedtuple("Row", "name what at_most at_least measure")
ROWS = []


class Skip(Exception):
    """This machine cannot take the row; the message says why."""


class Failure(Exception):
    """A command failed."""


def row(what, at_most=None, at_least=None):
    """Registers a row under the name of its function."""
    def register(measure):
        ROWS.append(Row(measure.__name__.replace("_", "-"), what, at_most, at_least, measure))
        return measure
    return register


def tool(variable, default):
    return shlex.split(os.environ.get(variable, default))


def output_of(command, ranks=1):
    """Runs a command in the build directory, under the launcher if it has several ranks."""
    if ranks > len(os.sched_getaffinity(0)):
        raise Skip(f"needs {ranks} cores")
    launch = tool("MPIEXEC", "mpirun") + ["-np", str(ranks)] if ranks > 1 else []
    done = subprocess.run(["timeout", "-k", "5", str(TIME_LIMIT), *launch, *command],
                          env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, check=False)
    if done.returncode != 0:
        raise Failure(f"{shlex.join(command)} ended with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def best_of(measure, key=None):
    """The least of several measurements; of one, if it takes long."""
    start, results = time.monotonic(), []
    while len(results) < REPEATS and time.monotonic() - start < REPEAT_SECONDS:
        results.append(measure())
    return min(results, key=key)


def records(line, ranks=1):
    """The records of `hopstep LINE`, run once."""
    command = [os.environ["HOPSTEP"], *shlex.split(line), "--format", "json"]
    return [json.loads(text) for text in output_of(command, ranks).splitlines()]


@functools.lru_cache(maxsize=None)
def run(line, ranks=1):
    """The record of the fastest of several times `hopstep run LINE`."""
    return best_of(lambda: records("run " + line, ranks)[0], lambda record: record["time"]["run"])


def seconds(line, ranks=1):
    return run(line, ranks)["time"]["run"]


def build(source, compiler=None, libraries=()):
    """Compiles a baseline of this directory for this very processor, and returns its path."""
    program = Path(Path(source).stem).resolve()
    if not program.exists() or program.stat().st_mtime < (HERE / source).stat().st_mtime:
        output_of([*(compiler or tool("MPICC", "mpicc")), "-O3", "-march=native",
                   str(HERE / source), "-o", str(program), *libraries])
    return str(program)


def build_with_simgrid(source):
    compiler = tool("CXX", "c++")
    try:
        flags = output_of(["pkg-config", "--cflags", "--libs", "simgrid"]).split()
    except Failure:
        raise Skip("needs libsimgrid-dev") from None
    if not shutil.which(compiler[0]):
        raise Skip("needs a C++ compiler")
    return build(source, compiler, flags)


def plugin(source):
    """Compiles a plug-in of this directory as its user would, and returns the option for it."""
    library = Path(Path(source).stem + ".so").resolve()
    output_of([*tool("MPICC", "mpicc"), "-O2", "-shared", "-fPIC", f"-I{HERE}/../../include",
               str(HERE / source), "-o", str(library)])
    return f"--plugin {shlex.quote(str(library))}"


def limit(arguments):
    """Measures the seconds of one of the special-purpose loops in limit.c, when called."""
    return lambda: float(output_of([build("limit.c"), *arguments.split()]))


def timed(line, ranks=1):
    """Measures time.run of `hopstep run LINE`, when called."""
    return lambda: records("run " + line, ranks)[0]["time"]["run"]


def timed_packet(line, ranks=1):
    """The same for each packet."""
    def measure():
        record = records("run " + line, ranks)[0]
        return record["time"]["run"] / record["cost"]["packets"]
    return measure


def turns_of(patience, *measures):
    """A series of each measurement. They alternate, since a machine's speed drifts."""
    start, turns = time.monotonic(), []
    while len(turns) < patience * TURNS and time.monotonic() - start < patience * TURNS_SECONDS:
        turns.append([measure() for measure in measures])
    return tuple(zip(*turns))


def in_turns(one, other):
    """The least of each of two measurements."""
    return tuple(map(min, turns_of(1, one, other)))


def timed_apart(line):
    """Measures the slower of two separate runs at once, for each packet of both."""
    def run_on(core):
        command = ["taskset", "-c", str(core), os.environ["HOPSTEP"], "run", *shlex.split(line)]
        record = json.loads(output_of([*command, "--format", "json"]))
        return record["time"]["run"] / (2 * record["cost"]["packets"])
    return lambda: max(ThreadPoolExecutor().map(run_on, sorted(os.sched_getaffinity(0))[:2]))


def add_speedup_rows(name, line, dimension, at_least):
    """One rank against two. On a shared host both cores are seldom undisturbed at once, so these
    rows take more turns, and the last shows what any work on two cores gains there."""
    whole, half = line.format(dimension), line.format(dimension - 1)
    series = functools.lru_cache(lambda: turns_of(
        PATIENCE_FOR_RANKS, timed_packet(whole), timed_packet(whole, 2), timed_apart(half)))

    def add(suffix, what, pick, other, aim):
        ROWS.append(Row(name + suffix, f"{whole}, {what}", None, aim,
                        lambda: (pick(series()[0]), pick(series()[other]))))
    add("", "1 rank against 2, least times a packet", min, 1, at_least)
    add("-median", "1 rank against 2, medians", statistics.median, 1, at_least)
    add("-apart", "1 rank against two separate halves, medians", statistics.median, 2, None)
