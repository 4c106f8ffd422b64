"""The speed of routed programs, and of the routes on a graph without a rule."""
from pathlib import Path

from rig import add_speedup_rows, in_turns, limit, records, row, run, timed, timed_packet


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


@row("route hypercube:16 --router valiant against limit valiant 16", at_most=3)
def route_valiant():
    return in_turns(timed("route hypercube:16 --router valiant"), limit("valiant 16"))


def add_traffic_row(router):
    line = "traffic torus:32x32 --load 0.1"

    def measure():
        return in_turns(timed_packet(f"{line} --router {router}"), timed_packet(line))
    measure.__name__ = f"traffic-{router}"
    row(f"{line}, time a hop with {router} against greedy", at_most=3)(measure)


for name in "valiant", "adaptive":
    add_traffic_row(name)


def timed_star(nodes):
    """Measures all stages of `route` on a star that it reads from a file."""
    path = Path(f"star-{nodes}.edges")
    path.write_text("".join(f"0 {leaf}\n" for leaf in range(1, nodes)), encoding="ascii")

    def measure():
        times = records(f"run route {path}")[0]["time"]
        return times["setup"] + times["run"] + times["verify"]
    return measure


@row("route on a star of 200,000 nodes from a file against one of 20,000", at_most=15)
def route_star():
    return in_turns(timed_star(200000), timed_star(20000))


def traffic_result(line):
    return records("run traffic " + line)[0]["result"]


def add_carried_row(name, network, load, exported=False):
    def measure():
        if exported:
            records(f"export {network} -o {name}.gml")
        result = traffic_result(f"{name + '.gml' if exported else network} --load {load}")
        return 0 if result["saturated"] else result["accepted"] / result["offered"]
    measure.__name__ = "carried-" + name
    row(f"traffic {network}{', exported,' if exported else ''} at load {load}: accepted against "
        "offered, or 0 if saturated", at_least=0.99)(measure)


add_carried_row("failed-link", "fattree:16 --fail-links 1024:1152", 0.7)
add_carried_row("fattree-file", "fattree:16", 0.8, exported=True)
add_carried_row("torus-file", "torus:12x12", 0.5, exported=True)


@row("traffic dragonfly:4 --router valiant --load 1, accepted", at_least=0.25)
def valiant_overload():
    return traffic_result("dragonfly:4 --router valiant --load 1")["accepted"]


@row("traffic fattree:16 with 1, 5, 10, 20 and 30% of its links failed: the greatest ratio of a "
     "saturation load to the one before", at_most=1)
def failing_fattree():
    loads = [traffic_result(f"fattree:16 --fail-links random:{share}% --load saturation "
                            "--measure-steps 4096")["saturation_load"]
             for share in (1, 5, 10, 20, 30)]
    return max(later / earlier for earlier, later in zip(loads, loads[1:]))
