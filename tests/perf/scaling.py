"""`make scaling`: six algorithms on 1 to 64 ranks, at a fixed size for each rank.

A few cores cannot time that, so it counts, for the busiest rank, what would limit a large job. It
fails if the memory or the global collectives grow with the ranks.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LAUNCHER = Path(__file__).resolve().parent.parent / "mpirun"
RANKS = (1, 4, 16, 64)
BASE_RANKS, MOST_GROWTH = 4, 1.5
CALLS_IN_A_WINDOW = 4  # the notes and the largest packets, each after a vote on failures

# The hypercube's dimension on one rank, and the command; {ranks} scales what is not the nodes.
RUNS = {
    "sort": (20, "bitonic-sort hypercube:{d}"),
    "valiant": (15, "route hypercube:{d} --router valiant --packets-per-node 4"),
    "broadcast": (19, "broadcast hypercube:{d}"),
    "distribute": (16, "distribute hypercube:{d}"),
    "pram": (9, "pram hypercube:{d} --program prefix-sum --size {cells}"),
    "mutex": (16, "mutex hypercube:{d} --requesters random:4"),
}
IDLE = "broadcast hypercube:6"


@dataclass
class Counts:
    """The record of a run, and the greatest of each count over its ranks."""
    record: dict[str, Any]
    most: dict[str, int]

    def windows(self) -> int:
        """Of the clock, which doubles them from 4 steps to 1,024 in each phase."""
        cost = self.record["cost"]
        left, length, count = cost["steps"] / cost["phases"], 4, 0
        while left >= 0:
            left, length, count = left - length, min(2 * length, 1024), count + 1
        return count * cost["phases"]

    def calls_beside_windows(self) -> float:
        """The global collectives in a phase that its windows do not explain."""
        beside = self.most["global_calls"] - CALLS_IN_A_WINDOW * self.windows()
        return beside / self.record["cost"]["phases"]


def count(line: str, ranks: int, audit: Path) -> Counts:
    with tempfile.TemporaryDirectory() as directory:
        command = [LAUNCHER, "-np", str(ranks), "env", f"LD_PRELOAD={audit}",
                   os.environ["HOPSTEP"], "run", *line.split(), "--quiet", "--format", "json"]
        output = subprocess.run(command, cwd=directory, stdin=subprocess.DEVNULL, check=True,
                                stdout=subprocess.PIPE).stdout
        reports = [json.loads(path.read_text()) for path in Path(directory).glob("audit-*.json")]
    for report in reports:
        report["peers"] = len(report["peers"])
        # Every rank counts the pages of the MPI library's shared memory that it has read.
        report["peak"] -= report["shared"]
    return Counts(json.loads(output), {key: max(r[key] for r in reports) for key in reports[0]})


def scale(name: str, audit: Path, idle: dict[int, int]) -> bool:
    """Prints the rows of one algorithm, and returns whether all hold."""
    dimension, line = RUNS[name]
    holds, base = True, None
    for ranks in RANKS:
        run = count(line.format(d=dimension + ranks.bit_length() - 1, cells=ranks << 17), ranks,
                    audit)
        most, memory = run.most, run.most["peak"] - idle[ranks]
        base = (memory, run.calls_beside_windows()) if ranks == BASE_RANKS else base
        faults = []
        if base and memory > MOST_GROWTH * base[0]:
            faults.append("MEMORY GROWS")
        if base and run.calls_beside_windows() > base[1] + CALLS_IN_A_WINDOW:
            faults.append("COLLECTIVES GROW")
        has_cores = ranks <= len(os.sched_getaffinity(0))
        seconds = f"{run.record['time']['run']:.3f}" if has_cores else "-"
        print(f"{name:10} {ranks:5} {run.record['cost']['steps']:7} {run.windows():7} "
              f"{memory / 1e6:7.1f} {most['shared'] / 1e6:7.1f} "
              f"{most['global_calls']:7} {most['global'] / 1e3:9.1f} "
              f"{most['peers']:5} {most['neighborhood_calls']:9} {most['neighborhood'] / 1e6:9.1f} "
              f"{most['dealt'] / 1e6:8.1f} {seconds:>7} {' '.join(faults)}", flush=True)
        holds = holds and not faults
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audit", type=Path, help="tests/preload/audit.so")
    parser.add_argument("rows", nargs="*", help="some of: " + ", ".join(RUNS))
    arguments = parser.parse_args()
    audit = arguments.audit.resolve()
    idle = {ranks: count(IDLE, ranks, audit).most["peak"] for ranks in RANKS}
    print("The busiest rank's counts; memory is less that of an idle run, and MPI's is its shared.")
    print(f"{'':32} memory   MPI's  global collectives      neighborhood calls    dealt")
    print("algorithm  ranks   steps windows      MB      MB   calls        kB peers     calls"
          "        MB       MB seconds")
    return 0 if all([scale(name, audit, idle) for name in arguments.rows or RUNS]) else 1


if __name__ == "__main__":
    sys.exit(main())
