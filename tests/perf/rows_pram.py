"""The PRAM and mutual exclusion, as many small routed messages, and the papers' claims."""
import time
from pathlib import Path

from rig import HERE, output_of, row, run, seconds


def nanoseconds_a_packet(size):
    line = f"pram hypercube:14 --program prefix-sum --size {size}"
    return 1e9 * seconds(line) / run(line)["cost"]["packets"]


@row("pram hypercube:14 --program prefix-sum --size 1048576, ns a packet", at_most=60)
def pram_packet():
    return nanoseconds_a_packet(1048576)


@row("the same with ten times the size against it, time a packet", at_most=1.25)
def pram_growth():
    return nanoseconds_a_packet(10485760), nanoseconds_a_packet(1048576)


@row("mutex hypercube:12 --protocol bae, seconds", at_most=2)
def mutex_contention():
    return seconds("mutex hypercube:12 --protocol bae")


@row("jobs/reproduce.sh, seconds", at_most=300)
def papers():
    Path("papers.jsonl").unlink(missing_ok=True)
    start = time.monotonic()
    output_of([str(HERE / "../../jobs/reproduce.sh")])
    return time.monotonic() - start
