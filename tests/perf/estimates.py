"""Compares the estimate of --dry-run with the measured peak, over runs drawn at random.

A benchmark, not a test. Half of the runs are the rows of growth.py, and half are other topologies
with long values, many packets or steady traffic. Each gets an option that changes the engine's
memory, and 1 to 4 ranks. It lists those that miss by more than a quarter.
"""
import argparse
import json
import os
import random
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import growth
import rig

MOST_SECONDS, MOST_BYTES = 6, 4e9
# A smaller run is mostly the program itself, and its estimate would be right too easily.
LEAST_OVER_IDLE = 2

OPTIONS = ("", "", "--engine reference", "--jitter 2", "--ports one", "--link-loads",
           "--placement cyclic", "--transport p2p", "--fail-links random:2", "--on {}",
           "--fail-nodes random:50", "--inter-delay 20", "--wire-delay log")


def topology(draw, bits):
    """One of about 2^bits nodes."""
    side, edge = int(2 ** (bits / 2)), int(2 ** (bits / 3))
    return draw.choice([
        f"hypercube:{bits}", f"debruijn:{bits}", f"shuffle-exchange:{bits}",
        f"torus:{side}x{side}", f"mesh:{edge}x{edge}x{edge}", f"ccc:{max(3, bits - 3)}",
        f"butterfly:{max(1, bits - 3)}", f"mot:{2 ** max(1, bits // 2 - 1)}",
        f"random-regular:{2 ** min(bits, 13)}x6", f"complete:{2 ** min(bits, 9)}",
        f"bsn:hypercube:{max(1, bits // 2)}"])


def routing(draw, *patterns):
    router = draw.choice(["greedy", "greedy", "valiant", "adaptive"])
    return f"--router {router} --pattern {draw.choice(('uniform', 'random', *patterns))}"


# Algorithms, the range of their topology's bits, and their options for so many bits.
WORK = (
    ("broadcast reduce allreduce scan scatter gather", (2, 18),
     lambda draw, bits: f"--words {2 ** (21 - bits)}"),
    ("allgather alltoall reduce-scatter", (2, 9),
     lambda draw, bits: f"--words {2 ** (22 - 2 * bits)}"),
    ("bitonic-sort butterfly-sort", (2, 14),
     lambda draw, bits: f"--keys-per-node {2 ** (22 - bits)}"),
    ("route route", (6, 17),
     lambda draw, bits: f"--packets-per-node {2 ** (19 - bits)} {routing(draw, 'tornado')} "
     + draw.choice(["", "", "--fraction 0.1", "--queue farthest-first"])),
    ("traffic traffic traffic", (8, 15),
     lambda draw, bits: f"--load {draw.choice([0.02, 0.1, 0.3, 0.8])} "
     f"{routing(draw, 'transpose', 'hotspot')} "
     f"--warmup-steps {2 ** (18 - bits)} --measure-steps {2 ** (20 - bits)}"),
    ("distribute", (14, 18),
     lambda draw, bits: f"--leaders {draw.choice(['all', 'random:4', 'random:1000'])}"),
    ("pram", (4, 10),
     lambda draw, bits: f"--program {draw.choice(['prefix-sum', 'list-rank'])} --size 100000"),
    ("mutex", (8, 10),
     lambda draw, bits: f"--protocol {draw.choice(['maekawa', 'lamport', 'ricart-agrawala'])}"),
)


def draw_run(seed):
    """A command line, and its ranks."""
    draw = random.Random(seed)
    if draw.random() < 0.5:
        case = draw.choice([case for case in growth.CASES if not case.write])
        line = case.line.format(draw.randint(case.usual, case.large))
    else:
        name, bit_range, options = draw.choice(
            [(name, *rest) for names, *rest in WORK for name in names.split()])
        bits = draw.randint(*bit_range)
        line = f"{name} {topology(draw, bits)} {options(draw, bits)}"
    option = draw.choice(OPTIONS).format(topology(draw, draw.randint(8, 15)))
    return " ".join(f"{line} {option}".split()), draw.choice([1, 1, 2, 2, 3, 4])


def peak(line, ranks=1):
    """None for a run that is refused, or takes too long."""
    launch = [str(rig.HERE.parent / "mpirun"), "-np", str(ranks)] if ranks > 1 else []
    command = [*launch, os.environ["HOPSTEP"], "run", *line.split(), "--format", "json"]
    done = subprocess.run(["timeout", "-k", "5", str(MOST_SECONDS), *command], check=False,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return json.loads(done.stdout)["machine"]["peak_bytes"] if done.returncode == 0 else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=1000, help="of the runs to draw")
    parser.add_argument("first", type=int, nargs="?", default=0, help="the seed of the first")
    arguments = parser.parse_args()
    idle = {ranks: peak("token ring:4", ranks) for ranks in range(1, 5)}

    def compare(seed):
        """The estimate over the peak, or why there is none."""
        line, ranks = draw_run(seed)
        estimate = peak(f"{line} --dry-run --ranks {ranks}")
        measured = estimate and estimate <= MOST_BYTES and peak(line, ranks)
        if not measured:
            return "refused, too large or too long"
        if max(estimate, measured) < LEAST_OVER_IDLE * idle[ranks]:
            return "too small"
        if abs(estimate / measured - 1) > growth.TOLERANCE:
            print(f"{estimate / measured:4.2f} of {measured / 1e6:4.0f} MB on {ranks}: {line}",
                  flush=True)
        return estimate / measured

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as workers:
        results = list(workers.map(compare, range(arguments.first,
                                                  arguments.first + arguments.count)))
    ratios = [result for result in results if isinstance(result, float)]
    within = sum(abs(ratio - 1) <= growth.TOLERANCE for ratio in ratios)
    print(f"{within} of {len(ratios)} within a quarter"
          + (f", and all from {min(ratios):.2f} to {max(ratios):.2f}" if ratios else ""))
    for reason, count in Counter(result for result in results if isinstance(result, str)).items():
        print(f"left out: {count} {reason}")


if __name__ == "__main__":
    main()
