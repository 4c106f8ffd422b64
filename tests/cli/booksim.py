"""Runs the rows of data/booksim.tsv and compares the figures; `make validate` runs this file.

Each argument is a word, and only the rows that have all of them are run. The means go to
validation.jsonl, beside BookSim's. The manual's curves are drawn from that by
`hopstep report --x load --y latency,accepted --by case,simulator`."""
import csv
import json
import statistics
import subprocess
import sys

from harness import PROGRAM, SOURCE, TIME_LIMIT

SEEDS = 5
LATENCY_TOLERANCES = {"idle": 0.03, "50%": 0.03, "80%": 0.05}  # at 95% it is too noisy
ACCEPTED_TOLERANCE = 0.05


def rows_with(*words):
    lines = (SOURCE / "tests/data/booksim.tsv").read_text().splitlines()
    rows = csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t")
    return [row for row in rows if set(words) <= {*row.values(), *settings(row).split()}]


def settings(row):
    return "{topology} {router} {pattern} F={flits} V={vcs} B={buffer} R={router_delay}".format(
        **row)


def command(row):
    line = ("run traffic {topology} --router {router} --pattern {pattern} --load {load} "
            "--buffer {buffer} --vcs {vcs} --router-delay {router_delay} --warmup-steps 2000 "
            ).format(**row)
    line += f"--bytes {8 * int(row['flits'])} --format json "
    line += f"--measure-steps {50000 if row['level'] == 'idle' else 10000}"
    if row["topology"].startswith("dragonfly"):
        line += " --delay 10 --inter-delay 100 --terminal-delay 1"
    return [PROGRAM, *line.split()]


def run(row, seed):
    result = json.loads(subprocess.run([*command(row), "--seed", str(seed)], capture_output=True,
                                       timeout=TIME_LIMIT, check=True).stdout)["result"]
    return result["latency"]["mean"], result["accepted"]


def measure(row):
    """Our mean latency and accepted load."""
    runs = [run(row, seed + 1) for seed in range(int(row["seeds"] or SEEDS))]
    return map(statistics.mean, zip(*runs))


def compare(row, latency, accepted):
    """Whether the figures agree with the row's, and a line that shows both."""
    error = accepted / float(row["accepted"]) - 1
    agrees = abs(error) <= ACCEPTED_TOLERANCE
    text = f"{settings(row):<52} {row['load']:<6} accepted {accepted:.4f} {error:+6.1%}"
    if row["latency"] != "NA":
        error = latency / float(row["latency"]) - 1
        agrees &= abs(error) <= LATENCY_TOLERANCES.get(row["level"], float("inf"))
        text += f"  latency {latency:7.2f} {error:+6.1%}"
    return agrees, text if agrees else text + "  DIFFERS"


def as_record(row, simulator, latency, accepted):
    return json.dumps({"schema": 1, "kind": "validation", "case": settings(row),
                       "simulator": simulator, "load": float(row["load"]), "accepted": accepted,
                       "latency": None if row["latency"] == "NA" else float(latency)})


def main():
    rows, agreeing = rows_with(*sys.argv[1:]), 0
    with open("validation.jsonl", "w", encoding="ascii") as out:
        for row in rows:
            ours = list(measure(row))
            agrees, text = compare(row, *ours)
            agreeing += agrees
            print(text, flush=True)
            print(as_record(row, "hopstep", *ours), file=out)
            print(as_record(row, "BookSim2", row["latency"], float(row["accepted"])), file=out)
    print(f"{agreeing} of {len(rows)} rows agree with BookSim2")
    return 0 if rows and agreeing == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
