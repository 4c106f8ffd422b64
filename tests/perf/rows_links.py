"""The speed of long messages on links with a delay and a bandwidth."""
from rig import in_turns, row, run, timed

LINE = "route fattree:32 --packets-per-node 64 --bandwidth 400Gb/s --delay 500ns --bytes "


@row(LINE + "1MiB against 1KiB", at_most=1.5)
def links_length():
    return in_turns(timed(LINE + "1MiB"), timed(LINE + "1KiB"))


@row(LINE + "1MiB, nanoseconds a hop", at_most=150)
def links_hop():
    record = run(LINE + "1MiB")
    return record["time"]["run"] * 1e9, record["cost"]["packets"]


@row(LINE + "1MiB, two ranks against one", at_most=1)
def links_ranks():
    return in_turns(timed(LINE + "1MiB", 2), timed(LINE + "1MiB"))
