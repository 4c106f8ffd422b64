"""Queues that grow without end stop the run before the system does."""
import os
import sys
import unittest

from harness import Case

LIMIT = 200 << 20
FLOOD = ("run traffic torus:32x32 --pattern hotspot --load 1 --measure-steps 10000000"
         " --queue-limit 1000000000")
# Runs a command, and appends the peak of its resident memory to a file.
WATCH = [sys.executable, "-c", """if True:
    import resource, subprocess, sys
    status = subprocess.call(sys.argv[1:], close_fds=False)  # MPICH hands a rank a descriptor
    with open("peaks", "a") as peaks:
        print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=peaks)
    sys.exit(0 if status == 3 else 1)"""]


@unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "sanitizers take memory themselves")
class MemoryBound(Case):
    def test_growth_ends_within_the_limit_of_a_control_group(self):
        confined = [*WATCH, *self.preloading("confine", f"CONFINE_BYTES={LIMIT}")]
        for engine, ranks in ("fast", None), ("reference", None), ("fast", 2):
            with self.subTest(engine=engine, ranks=ranks):
                self.write("peaks", "")
                self.refused(f"{FLOOD} --engine {engine}", "out of memory", "outgrown", status=0,
                             ranks=ranks, through=confined)
                peak = 1024 * sum(map(int, self.read("peaks").split()))
                self.assertLess(peak, LIMIT)
                self.assertGreater(peak, LIMIT / 4)

    def test_reading_ends_within_it_too(self):
        self.write("g.edges", "".join(f"a{i:0200} b{i:0200}\n" for i in range(200000)))
        self.refused("info g.edges", "outgrown", status=3,
                     through=self.preloading("confine", f"CONFINE_BYTES={64 << 20}"))

    def test_growth_ends_at_the_limit_on_address_space(self):
        self.refused(FLOOD, "out of memory", status=3,
                     through=["sh", "-c", 'ulimit -v 600000 && exec "$@"', "-"])
