"""The sorts and the token: the speed of lockstep and node programs, and of a step itself."""
import functools

from rig import (add_speedup_rows, build, build_with_simgrid, in_turns, limit, output_of, plugin,
                 row, run, seconds, timed, timed_packet)


@row("bitonic-sort hypercube:20 against limit bitonic 20", at_most=1.5)
def sort_bitonic():
    return in_turns(timed("bitonic-sort hypercube:20"), limit("bitonic 20"))


add_speedup_rows("sort-ranks", "bitonic-sort hypercube:{}", 22, at_least=1.7)


@row("bitonic-sort hypercube:24, peak bytes a node", at_most=32)
def sort_memory():
    record = run("bitonic-sort hypercube:24")
    return record["machine"]["peak_bytes"], record["topology"]["nodes"]


@row("the plug-in node_sort.c on hypercube:16 against limit bitonic 16", at_most=40)
def sort_plugin():
    return in_turns(timed(f"node-sort hypercube:16 {plugin('node_sort.c')}"), limit("bitonic 16"))


@row("bitonic-sort hypercube:16 --engine reference against limit bitonic 16")
def sort_reference():
    return in_turns(timed("bitonic-sort hypercube:16 --engine reference"), limit("bitonic 16"))


@row("bitonic-sort hypercube:16 --ports one against --engine reference", at_most=2)
def sort_one_port():
    return in_turns(timed("bitonic-sort hypercube:16 --ports one"),
                    timed("bitonic-sort hypercube:16 --engine reference"))


@row("sample-sort hypercube:10 --keys-per-node 256 against route hypercube:16 --router valiant, "
     "time a hop", at_most=2)
def sort_by_samples():
    return in_turns(timed_packet("sample-sort hypercube:10 --keys-per-node 256"),
                    timed_packet("route hypercube:16 --router valiant"))


@row("bitonic-sort mesh:128x128 against route torus:256x256, time a hop", at_most=2)
def sort_routed():
    return in_turns(timed_packet("bitonic-sort mesh:128x128"), timed_packet("route torus:256x256"))


@row("limit qsort 24 against bitonic-sort hypercube:4 --keys-per-node 1048576", at_least=7)
def sort_blocks():
    return in_turns(limit("qsort 24"), timed("bitonic-sort hypercube:4 --keys-per-node 1048576"))


def add_host_row(family):
    def measure():
        return in_turns(timed_packet(f"butterfly-sort {family}:18"),
                        timed_packet("butterfly-sort hypercube:18"))
    measure.__name__ = f"sort-on-{family}"
    row(f"butterfly-sort {family}:18 against hypercube:18, time a packet", at_most=6)(measure)


for host in "butterfly", "shuffle-exchange", "debruijn", "ccc":
    add_host_row(host)


@row("token ring:1048576 against ring:1024, time for 2^24 hops", at_most=2)
def token_size():
    return (seconds("token ring:1048576 --hops 16777216"),
            seconds("token ring:1024 --hops 16777216"))


@row("token ring:1048576 on 2 ranks, a step against a bare neighborhood collective", at_most=1.3)
def token_ranks():
    return in_turns(timed_packet("token ring:1048576", 2),
                    lambda: float(output_of([build("bare_step.c")], ranks=2)))


@functools.lru_cache(maxsize=None)
def simgrid_seconds():
    return float(output_of([build_with_simgrid("simgrid_sort.cpp"), "12"]))


@row("the sort in SimGrid against bitonic-sort hypercube:12 --engine reference", at_least=300)
def simgrid_reference():
    return simgrid_seconds(), seconds("bitonic-sort hypercube:12 --engine reference")


@row("the sort in SimGrid against bitonic-sort hypercube:12", at_least=5000)
def simgrid_fast():
    return simgrid_seconds(), seconds("bitonic-sort hypercube:12")
