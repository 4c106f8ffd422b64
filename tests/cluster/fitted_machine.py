#!/usr/bin/env python3
"""Fits the links of the hosts n1 to n3, and runs collectives on them and on a model of them.

    RATE=100mbit hosts fitted_machine.py BYTES

prints each collective's emulated and measured seconds as JSON. BYTES is what one rank sends to
another in a round. HOPSTEP names the program, and MPIEXEC its launcher.
"""
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

MACHINE = "".join(f"SwitchName=n{host} Nodes=rank[{2 * host - 2}-{2 * host - 1}]\n"
                  for host in (1, 2, 3)) + "SwitchName=bridge Switches=n[1-3]\n"
ON_HOSTS = shlex.split(os.environ.get("MPIEXEC", "mpiexec") + " -host n1:2,n2:2,n3:2 -n 6")


def hopstep(line, launcher=()):
    command = [*launcher, os.environ["HOPSTEP"], *shlex.split(line), "--format", "json", "--quiet"]
    return json.loads(subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                     check=True, timeout=200).stdout)


def emulated_and_measured(size):
    """Works in the current directory."""
    sizes = {"alltoall --method pairwise": size, "allgather --method ring": size,
             "allreduce --method ring": 6 * size}
    Path("topology.conf").write_text(MACHINE)
    Path("links").write_text(f"bench link -m 8:8 -i 20\nbench link -m {size}:{size} -i 1 -x 0\n"
                             f"bench bandwidth -m {size}:{size} --window 4 -i 3 -x 0\n")
    Path("collectives").write_text("".join(f"bench {line} -m {each}:{each} -i 3 -x 0\n"
                                           for line, each in sizes.items()))
    for plan in "links", "collectives":
        hopstep(f"sweep {plan} -o {plan}.jsonl", ON_HOSTS)
    fitted = hopstep("fit links.jsonl --hops 2")["result"]
    model = f"topology.conf {fitted['options']} {fitted['terminal_options']}"
    return {line: (hopstep(f"run {line} --bytes {each} {model}")["cost"]["seconds"],
                   json.loads(measured)["time"]["median"])
            for (line, each), measured in zip(sizes.items(),
                                              Path("collectives.jsonl").read_text().splitlines())}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        print(json.dumps(emulated_and_measured(int(sys.argv[1]))))
