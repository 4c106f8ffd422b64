"""--on: a guest in a host of its own kind is slowed no more than it must be."""
from harness import Case


class Hosts(Case):
    def test_a_cube_does_not_slow_a_butterflys_sort(self):
        for guest in "butterfly", "wrapped-butterfly":
            for cube in 6, 7, 9:
                record = self.record(f"run butterfly-sort {guest}:6 --on hypercube:{cube}")
                self.assertEqual(record["cost"]["steps"], 42)
