"""The collectives near their bounds and at scale, and the faithfulness of bench and fit."""
import functools
import json
import os
import time

from rig import (HERE, Skip, best_of, build, build_with_simgrid, in_turns, output_of, records, row,
                 run, seconds)

LARGEST = "torus:8x8x8 torus:22x23 mesh:22x23 mesh:4x64 ccc:6 debruijn:9 bsn-mot:4 mot:8".split()
ROUNDS = 3
RING = "allreduce torus:{} --bytes 1GiB --method ring --bandwidth 400Gb/s --delay 1us"


def add_bound_row(function, ratio):
    def measure():
        found = (records(f"run {function} {spec}")[0] for spec in LARGEST)
        return max(((each["cost"]["steps"], each["bounds"]["lower_steps"]) for each in found),
                   key=lambda pair: pair[0] / pair[1])
    measure.__name__ = f"bound-{function}"
    row(f"{function}, steps against the lower bound, worst of {len(LARGEST)} networks of up to "
        "512 nodes", at_most=ratio)(measure)


add_bound_row("scatter", 1.25)
add_bound_row("allgather", 1.1)
add_bound_row("alltoall", 1.35)


@row("reduce torus:2048x2048, ns a node with set-up and check")
def reduce_large():
    return best_of(whole("reduce torus:2048x2048")) * 1e9, 2048**2


@row("allgather hypercube:11, ns a packet")
def allgather_packet():
    line = "allgather hypercube:11"
    return seconds(line) * 1e9, run(line)["cost"]["packets"]


def whole(line):
    """Measures the set-up, run and check of `hopstep run LINE`, when called."""
    def measure():
        times = records("run " + line)[0]["time"]
        return times["setup"] + times["run"] + times["verify"]
    return measure


@row("the whole of broadcast hypercube:22 against that of route hypercube:20", at_most=3)
def broadcast_whole():
    return in_turns(whole("broadcast hypercube:22"), whole("route hypercube:20"))


@row("broadcast hypercube:22, peak bytes a node", at_most=32)
def broadcast_memory():
    record = run("broadcast hypercube:22")
    return record["machine"]["peak_bytes"], record["topology"]["nodes"]


@row(RING.format("8x8x16") + ", seconds from start to exit", at_most=2)
def ring_seconds():
    start = time.monotonic()
    records("run " + RING.format("8x8x16"))
    return time.monotonic() - start


@row("the same, peak MB", at_most=200)
def ring_memory():
    return run(RING.format("8x8x16"))["machine"]["peak_bytes"] / 1e6


@functools.lru_cache(maxsize=None)
def ring_in_simgrid():
    """The simulated seconds, and those that SimGrid took."""
    command = [build_with_simgrid("simgrid_ring.cpp"), "16", str(2**30), "50e9", "1e-6"]
    return [float(figure) for figure in output_of(command).split()]


@row("the same on torus:16x16, percent by which SimGrid's simulated time differs", at_most=10)
def ring_simgrid_error():
    theirs = ring_in_simgrid()[0]
    return 100 * abs(run(RING.format("16x16"))["cost"]["seconds"] - theirs) / theirs


@row("the time to compute that in SimGrid against hopstep's", at_least=20)
def ring_simgrid_speed():
    return ring_in_simgrid()[1], seconds(RING.format("16x16"))


@functools.lru_cache(maxsize=None)
def exchange_times():
    """For each size the best medians of bench and of the bare call, which take turns."""
    ours, bare = {}, {}
    for _ in range(ROUNDS):
        for record in records("bench exchange hypercube:1 -i 501 -x 100", ranks=2):
            ours.setdefault(record["result"]["bytes"], []).append(record["time"]["median"])
        for line in output_of([build("bare_exchange.c")], ranks=2).splitlines():
            bare.setdefault(int(line.split()[0]), []).append(float(line.split()[1]))
    return {size: (min(ours[size]), min(bare[size])) for size in bare}


@row("bench exchange hypercube:1 against a bare MPI_Neighbor_alltoall, worst size from 4 KiB",
     at_most=1.3)
def exchange_large():
    return max((pair for size, pair in exchange_times().items() if size >= 4096),
               key=lambda pair: pair[0] / pair[1])


@row("the same below 4 KiB, microseconds more at the worst size", at_most=0.3)
def exchange_small():
    return max(ours - bare for size, (ours, bare) in exchange_times().items() if size < 4096) * 1e6


def prediction_error(*wrapper):
    if len(os.sched_getaffinity(0)) < 2:
        raise Skip("needs 2 cores")
    report = output_of([*wrapper, str(HERE / "prediction"), "--format", "json"])
    return json.loads(report)["result"]["test"]["median_error"]


@row("median error of --predict on other functions and sizes, shared memory", at_most=0.2)
def predict_shared():
    return prediction_error()


@row("the same on 200 Mbit/s links between two hosts", at_most=0.2)
def predict_hosts():
    if os.geteuid() != 0:
        raise Skip("needs root for its network namespaces")
    hosts = HERE.parent / "cluster" / "hosts"
    launcher = os.environ.get("MPIEXEC", "mpirun") + " -H n1,n2"
    return prediction_error("env", "RATE=200mbit", f"MPIEXEC={launcher}", "MOST_BYTES=131072",
                            str(hosts))
