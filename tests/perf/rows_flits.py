"""The speed and the memory of flow control."""
from rig import in_turns, records, row, run, timed

SMALL = "traffic mesh:32x32 --load 0.05 --buffer 8 --vcs 2 --warmup-steps 1000 --measure-steps 4000"
LARGE = ("traffic mesh:256x256 --load 0.0062 --buffer 8 --vcs 2 --warmup-steps 0 "
         "--measure-steps 1000")


def add_flit_row(flits):
    def nanoseconds():
        record = records(f"run {SMALL} --bytes {8 * flits}")[0]
        routers = record["cost"]["packets"] + record["result"]["delivered"]
        return 1e9 * record["time"]["run"] / (routers * flits)

    def measure():
        return min(nanoseconds() for _ in range(5))
    measure.__name__ = f"flits-{flits}"
    row(f"traffic mesh:32x32 --load 0.05 --buffer 8, packets of {flits}, ns a flit and router")(
        measure)


for size in 1, 8:
    add_flit_row(size)


@row("traffic mesh:256x256 --buffer 8, peak bytes a router", at_most=3000)
def flits_memory():
    record = run(LARGE)
    return record["machine"]["peak_bytes"], record["topology"]["nodes"]


@row("traffic mesh:256x256 --buffer 8, 1 rank against 2", at_least=1.6)
def flits_ranks():
    return in_turns(timed(LARGE), timed(LARGE, 2))
