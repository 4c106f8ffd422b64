"""Runs every algorithm and reader at a usual size and at about ten times that.

A benchmark, not a test. `work` is how much the packets' words grew, or the input file. `time` and
`memory` are the growth of the CPU time and of the peak, both above an idle run's, over that of the
work: about 1 or less is right. The other columns are of the large run: its memory above the idle
run's on one rank and on each of two, and the estimate of --dry-run over the measured peak. That may
be low where queues add to it; one that is too high would refuse runs that fit.
"""
import argparse
import functools
import os
import random
import resource
import sys
from collections import namedtuple
from pathlib import Path

import rig

MOST_TIME, MOST_MEMORY, MOST_SHARE, MOST_ESTIMATE = 2.5, 1.5, 0.95, 1.5
TRIES = 3  # of which the quickest counts
# Below these a difference from the idle run is noise.
LEAST_SECONDS, LEAST_BYTES = 0.02, 2e6

# `line` has {} for the size, or for the file that `write` makes of it. `whole` marks what every
# rank holds by design.
Case = namedtuple("Case", "name line usual large write whole", defaults=(None, False))
Figures = namedtuple("Figures", "work seconds peak")


def table(name, row, heading=""):
    """A writer of files with so many rows."""
    def write(rows):
        draw = random.Random(1).randrange
        with open(name, "w", encoding="ascii") as out:
            out.write(heading)
            out.writelines(row(i, draw) + "\n" for i in range(rows))
        return name
    return write


def binary_keys(count):
    Path("keys.bin").write_bytes(random.Random(1).randbytes(8 * count))
    return "keys.bin"


def matrix(rows):
    return table("matrix.txt", lambda i, draw: " ".join(str(draw(99)) for _ in range(2)))(rows)


def graph(extension, usual, large):
    def write(side):
        name = f"graph.{extension}"
        rig.output_of([os.environ["HOPSTEP"], "export", f"torus:{side}x{side}", "-o", name])
        return name
    return Case(f"read-{extension}", "broadcast {}", usual, large, write, whole=True)


CASES = [
    Case("token", "token ring:{}", 400000, 4000000),
    Case("bitonic-sort", "bitonic-sort hypercube:{}", 19, 22),
    Case("bitonic-sort-blocks", "bitonic-sort hypercube:4 --keys-per-node {}", 40000, 400000),
    Case("bitonic-sort-reference", "bitonic-sort hypercube:{} --engine reference", 15, 18),
    Case("bitonic-sort-routed", "bitonic-sort torus:{0}x{0}", 64, 128),
    Case("butterfly-sort", "butterfly-sort debruijn:{}", 17, 20),
    Case("route-greedy", "route hypercube:{}", 17, 20),
    Case("route-congested", "route torus:8x8 --packets-per-node {}", 2000, 20000),
    Case("route-farthest-first", "route hypercube:{} --queue farthest-first", 15, 18),
    Case("route-valiant", "route hypercube:{} --router valiant", 15, 18),
    Case("route-adaptive", "route hypercube:{} --router adaptive", 15, 18),
    Case("route-multipath", "route hypercube:6 --router multipath --pattern bit-complement "
         "--packets-per-node {}", 800, 8000),
    Case("route-sorting", "route hypercube:{} --router sorting", 16, 19),
    Case("route-benes", "route benes:{} --router benes", 14, 17),
    Case("route-crossbar", "route crossbar:{} --router crossbar", 50000, 500000),
    Case("route-searches", "route random-regular:{}x4", 8000, 64000, whole=True),
    Case("route-tables", "route random-regular:{}x4 --packets-per-node 64", 2000, 16000),
    Case("route-faults-torus", "route torus:{0}x{0} --fail-links random:20", 136, 293),
    Case("route-faults-cube", "route hypercube:{} --fail-nodes random:20", 15, 18),
    Case("sort-faults", "bitonic-sort hypercube:{} --fail-links random:20", 13, 16),
    Case("route-jitter", "route hypercube:{} --jitter 3", 14, 17),
    Case("route-on", "route hypercube:{0} --on debruijn:{0}", 13, 16),
    Case("traffic", "traffic hypercube:{} --load 0.3 --warmup-steps 10 --measure-steps 40", 12, 15),
    Case("traffic-valiant", "traffic hypercube:{} --load 0.3 --router valiant --warmup-steps 10 "
         "--measure-steps 40", 11, 14),
    Case("traffic-saturated", "traffic torus:{0}x{0} --load 2 --warmup-steps 100 "
         "--measure-steps 400", 15, 32),
    Case("shuffle", "shuffle shuffle-exchange:{} --moves shuffle,exchange,unshuffle", 19, 22),
    Case("broadcast", "broadcast hypercube:{}", 18, 21),
    Case("broadcast-tree", "broadcast torus:{0}x{0}", 400, 1280),
    Case("broadcast-one-port", "broadcast hypercube:{} --ports one", 16, 19),
    Case("reduce", "reduce hypercube:{}", 18, 21),
    Case("scatter", "scatter hypercube:{}", 15, 18),
    Case("gather", "gather hypercube:{}", 15, 18),
    Case("scatter-planned", "scatter mesh:{0}x{0} --root 100", 100, 215, whole=True),
    Case("allgather", "allgather hypercube:{}", 9, 11),
    Case("allgather-planned", "allgather torus:{0}x{0}", 24, 44),
    Case("reduce-scatter", "reduce-scatter hypercube:{}", 9, 11),
    Case("alltoall", "alltoall hypercube:{}", 9, 11),
    Case("alltoall-planned", "alltoall debruijn:{}", 7, 9),
    Case("alltoall-cheap", "alltoall debruijn:{} --method cheap", 8, 10),
    Case("allreduce", "allreduce hypercube:{}", 18, 21),
    Case("allreduce-tree", "allreduce torus:{0}x{0}", 320, 1000),
    Case("scan", "scan hypercube:{}", 18, 21),
    Case("scan-routed", "scan ccc:{}", 12, 15),
    Case("distribute-timed", "distribute hypercube:{} --leaders all", 15, 18),
    Case("distribute-sparse", "distribute hypercube:{} --leaders random:4", 17, 20),
    Case("distribute-butterfly", "distribute butterfly:{} --leaders random:4", 11, 14),
    Case("distribute-scan", "distribute hypercube:{} --leaders all --method scan", 17, 20),
    Case("distribute-tiers", "distribute ccc:{} --leaders random:4", 11, 14),
    Case("pram-prefix-sum", "pram hypercube:10 --size {}", 100000, 1000000),
    Case("pram-list-rank", "pram hypercube:6 --program list-rank --size {}", 10000, 100000),
    Case("pram-max", "pram hypercube:10 --program max --size {}", 200, 800),
    Case("pram-matmul", "pram hypercube:8 --program matmul --size {}", 40, 90),
    Case("pram-components", "pram hypercube:8 --program components --size {}", 3000, 30000),
    Case("pram-random", "pram hypercube:{} --program access", 11, 14),
    Case("pram-strided", "pram hypercube:{} --program access --pattern strided", 12, 15),
    Case("pram-hot", "pram hypercube:{} --program access --pattern hot", 13, 16),
    Case("pram-sorting", "pram hypercube:{} --program access --method sorting", 12, 15),
    Case("mutex-bae", "mutex hypercube:{} --protocol bae", 10, 12),
    Case("mutex-gupta", "mutex hypercube:{} --protocol gupta", 8, 10),
    Case("mutex-tree", "mutex hypercube:{} --protocol gupta --delivery tree", 8, 10),
    Case("mutex-lone", "mutex hypercube:{} --protocol gupta --requesters 0", 16, 19),
    Case("mutex-maekawa", "mutex debruijn:{} --protocol maekawa", 9, 11),
    Case("mutex-lamport", "mutex hypercube:{} --protocol lamport", 8, 10),
    Case("mutex-ricart-agrawala", "mutex hypercube:{} --protocol ricart-agrawala", 8, 10),
    Case("row-broadcast", "row-broadcast bsn-mot:{}", 16, 29),
    Case("column-broadcast", "column-broadcast bsn-mot:{}", 16, 29),
    Case("broadcast-biswapped", "broadcast bsn-mot:{} --method biswapped", 16, 29),
    Case("reduce-biswapped", "reduce bsn-mot:{} --method biswapped", 16, 29),
    Case("rank-sort", "rank-sort bsn-mot:{}", 14, 25),
    Case("matmul", "matmul bsn-mot:{}", 7, 11),
    Case("roots", "roots bsn-mot:{}", 8, 13),
    Case("read-keys", "bitonic-sort hypercube:4 --input {}", 300000, 3000000,
         table("keys.txt", lambda i, draw: str(draw(10**12)))),
    Case("read-binary-keys", "bitonic-sort hypercube:4 --input {}", 600000, 6000000, binary_keys),
    Case("read-pairs", "route hypercube:8 --input {}", 100000, 1000000,
         table("pairs.csv", lambda i, draw: f"{draw(256)},{draw(256)}", "from,to\n")),
    Case("read-leaders", "distribute hypercube:19 --method scan --input {}", 50000, 500000,
         table("leaders.txt", lambda i, draw: f"{i} {draw(10**6)}")),
    Case("read-values", "pram hypercube:4 --input {}", 100000, 1000000,
         table("values.txt", lambda i, draw: str(draw(10**6)))),
    Case("read-requests", "mutex hypercube:2 --input {}", 50000, 500000,
         table("requests.txt", lambda i, draw: f"{draw(10**6)} {draw(4)}"), whole=True),
    Case("read-matrix", "pram hypercube:4 --program matmul --input {} --input vector.txt", 20000,
         200000, matrix),
    *(graph(extension, 250, 800) for extension in ("edges", "csv", "graph", "mtx")),
    *(graph(extension, 160, 500) for extension in ("gml", "anynet")),
    *(graph(extension, 80, 250) for extension in ("graphml", "dot")),
]


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(line, ranks=1):
    start = cpu_seconds()
    record = rig.records("run " + line, ranks)[0]
    return Figures(record["cost"]["words"], cpu_seconds() - start, record["machine"]["peak_bytes"])


def quickest(line, ranks=1):
    return min((measure(line, ranks) for _ in range(TRIES)), key=lambda run: run.seconds)


@functools.lru_cache(maxsize=None)
def idle(ranks):
    return quickest("token ring:3", ranks)


def above_idle(case, size):
    """The command line, its peak, and its figures above an idle run's."""
    argument = case.write(size) if case.write else size
    line = case.line.format(argument)
    run = quickest(line)
    return line, run.peak, Figures(os.path.getsize(argument) if case.write else run.work,
                                   max(run.seconds - idle(1).seconds, LEAST_SECONDS),
                                   max(run.peak - idle(1).peak, LEAST_BYTES))


def estimate(line, ranks):
    return rig.records(f"run {line} --dry-run --ranks {ranks}")[0]["machine"]["peak_bytes"]


def report(case, on_two):
    """The row's columns, and then the names of those that miss."""
    _, _, usual = above_idle(case, case.usual)
    line, peak, large = above_idle(case, case.large)
    work = large.work / usual.work
    time, memory = large.seconds / usual.seconds / work, large.peak / usual.peak / work
    estimates, each = [estimate(line, 1) / peak], float("nan")
    if on_two:
        peak = measure(line, 2).peak
        each = (peak - idle(2).peak) / 2
        estimates.append(estimate(line, 2) / peak)
    misses = {"time": time > MOST_TIME, "memory": memory > MOST_MEMORY,
              "ranks": not case.whole and each > MOST_SHARE * large.peak > 10 * LEAST_BYTES,
              "estimate": max(estimates) > MOST_ESTIMATE}
    missed = " ".join(name for name, miss in misses.items() if miss)
    return (f"{work:5.1f} {time:5.2f} {memory:6.2f} {large.seconds:5.2f} {large.peak / 1e6:5.0f} "
            f"{each / 1e6:6.0f} {' '.join(f'{ratio:4.2f}' for ratio in estimates):9}"
            + (f"  MISSED: {missed}" if missed else ""))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="take only rows whose names begin so")
    parser.add_argument("--build-dir", default="perf", help="for the input files")
    parser.add_argument("--one-rank", action="store_true", help="leave out the runs on two ranks")
    arguments = parser.parse_args()
    for name in arguments.names:
        if not any(case.name.startswith(name) for case in CASES):
            parser.error(f"no row begins with {name}")
    os.makedirs(arguments.build_dir, exist_ok=True)
    os.chdir(arguments.build_dir)
    Path("vector.txt").write_text("1\n2\n", encoding="ascii")
    on_two = not arguments.one_rank and len(os.sched_getaffinity(0)) > 1
    print(f"{'':24} work  time memory   CPU    MB MB of 2 estimate")
    failed = False
    for case in CASES:
        if not case.name.startswith(tuple(arguments.names) or ""):
            continue
        try:
            text = report(case, on_two)
        except rig.Failure as reason:
            text, failed = f"FAILED: {reason}", True
        print(f"{case.name:23} {text}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
