"""bench against bare MPI loops, and a fitted model against the hosts that it describes."""
import json
import os
import statistics

from rig import HERE, Skip, build, output_of, records, row, turns_of


def against_bare(line, kind, size, iterations):
    """The medians of jobs that take turns: one job's cores may be nearer than the next one's."""
    def ours():
        line_for_size = f"bench {line} -m {size}:{size} -i {iterations}"
        return records(line_for_size, ranks=2)[0]["time"]["median"]

    def bare():
        return float(output_of([build("bare_links.c"), kind, str(size), str(iterations)], ranks=2))
    return tuple(map(statistics.median, turns_of(1, ours, bare)))


@row("bench link at 8 bytes: its distance from a bare ping-pong, over the greater of 10% and 20 ns",
     at_most=1)
def link_small():
    ours, bare = against_bare("link line:2", "ping", 8, 10000)
    return abs(ours - bare), max(0.1 * bare, 20e-9)


def add_ratio_row(name, line, kind, size, iterations):
    def measure():
        return against_bare(line, kind, size, iterations)
    measure.__name__ = name
    row(f"bench {line} at {size} bytes against a bare loop", at_most=1.1, at_least=0.9)(measure)


add_ratio_row("link-large", "link line:2", "ping", 1 << 20, 200)
add_ratio_row("bandwidth-small", "bandwidth line:2", "stream", 8, 1000)
add_ratio_row("bandwidth-large", "bandwidth line:2", "stream", 1 << 20, 20)
add_ratio_row("bandwidth-both", "bandwidth line:2 --bidirectional", "both", 1 << 20, 20)


@row("bench exchange hypercube:2 in the emulator, the most that a time is of twice the size's",
     at_most=1.1)
def exchange_spike():
    sweeps = [records("bench exchange hypercube:2 -m 8:65536") for _ in range(9)]
    times = [min(each["time"]["median"] for each in of_size) for of_size in zip(*sweeps)]
    return max(zip(times, times[1:]), key=lambda pair: pair[0] / pair[1])


@row("alltoall, allgather and ring allreduce on three hosts of two ranks, 1 MiB at 100 Mbit/s: the "
     "worst error of a run with fit's options", at_most=0.2)
def fitted_machine():
    if os.geteuid() != 0:
        raise Skip("needs root for its network namespaces")
    cluster = HERE.parent / "cluster"
    errors = output_of(["env", "RATE=100mbit", str(cluster / "hosts"),
                        str(cluster / "fitted_machine.py"), "1048576"])
    return max(abs(emulated / measured - 1) for emulated, measured in json.loads(errors).values())
