"""Greedy routing with FIFO queues: the speed of routed programs."""
from rig import add_speedup_rows, in_turns, limit, row, run, timed, timed_packet


@row("route hypercube:16 against limit route 16", at_most=2.5)
def route_small():
    return in_turns(timed("route hypercube:16"), limit("route 16"))


@row("route hypercube:20 against limit route 20", at_most=2.5)
def route_large():
    return in_turns(timed("route hypercube:20"), limit("route 20"))


@row("route hypercube:20, peak bytes a node", at_most=128)
def route_memory():
    record = run("route hypercube:20")
    return record["machine"]["peak_bytes"], record["topology"]["nodes"]


add_speedup_rows("route-ranks", "route hypercube:{}", 20, at_least=1.7)


def add_congested_row(dimension):
    def measure():
        line = f"route hypercube:{dimension}"
        return in_turns(timed_packet(line + " --pattern transpose"), timed_packet(line))
    measure.__name__ = f"route-congested-{dimension}"
    row(f"route hypercube:{dimension}, time a hop under transpose against random",
        at_most=2)(measure)


for size in 16, 20:
    add_congested_row(size)
