"""The growth of a workload's time with its messages."""
import random
from pathlib import Path

from rig import in_turns, records, row

RANKS = 256
NETWORK = "torus:16x16 --bandwidth 400Gb/s --delay 500ns"


def timed_file(name: str, text: str):
    """Measures all stages, from reading the file to the check."""
    Path(name).write_text(text, encoding="ascii")

    def measure() -> float:
        times = records(f"run workload {NETWORK} --input {name}")[0]["time"]
        return times["setup"] + times["run"] + times["verify"]
    return measure


def timed_table(messages: int):
    draw = random.Random(1).randrange
    rows = (f"{draw(RANKS)},{draw(RANKS)},{4 * i},{draw(1, 8192)}\n" for i in range(messages))
    return timed_file(f"table-{messages}.csv", "from,to,time,bytes\n" + "".join(rows))


def timed_schedule(rounds: int):
    """Each round is a shift by another distance, and all receives are posted at the start."""
    lines = [f"num_ranks {RANKS}"]
    for rank in range(RANKS):
        lines.append(f"rank {rank} {{")
        for i in range(rounds):
            shift = 1 + 37 * i % (RANKS - 1)
            lines += [f"s{i}: send 4096b to {(rank + shift) % RANKS} tag {i}",
                      f"r{i}: recv 4096b from {(rank - shift) % RANKS} tag {i}"]
            lines += [f"s{i} requires r{i - 1}"] if i else []
        lines.append("}")
    return timed_file(f"shifts-{rounds}.goal", "\n".join(lines))


@row("workload, a table of 1,000,000 messages against one of 100,000", at_most=13)
def workload_table():
    return in_turns(timed_table(1000000), timed_table(100000))


@row("workload, a GOAL schedule of 512,000 messages against one of 51,200", at_most=13)
def workload_goal():
    return in_turns(timed_schedule(2000), timed_schedule(200))
