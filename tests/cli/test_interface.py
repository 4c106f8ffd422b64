"""The public calls where the built-in algorithms do not take them: see interface.c."""
from harness import SOURCE
from pages import ShellCase

RUN = "--plugin mine.so run"


class Interface(ShellCase):
    def setUp(self):
        super().setUp()
        self.shell(f"mpicc -shared -fPIC -o mine.so '{SOURCE}/tests/cli/interface.c' "
                   "$(pkg-config --cflags --libs hopstep)")

    def test_a_family_with_extras_sorts_as_the_hypercube_does(self):
        mine, known = (self.record(f"{RUN} bitonic-sort {spec}", ranks=2)
                       for spec in ("cube:4", "hypercube:4"))
        for field in "digest", "cost", "bounds":
            self.assertEqual(mine[field], known[field])
        self.assertEqual(mine["machine"]["engine"], "fast")

    def test_results_and_questions_about_what_does_not_exist(self):
        self.assertEqual(self.record(f"{RUN} probe cube:4 --bit 2", ranks=3)["result"],
                         {"absent": True, "terminals": 5, "steps": 1, "huge": str(2**64 - 1),
                          "none": None, "empty": [], "pairs": [[1, None], [0.5, -2]]})
        self.refused(f"{RUN} probe cube:4 --misdeal", "node 16, which does not exist", status=1)

    def test_only_the_moves_of_the_network_are_made(self):
        for line, steps in (("butterfly:3 --rows -1 --bit 0", 2), ("ccc:3 --bit 0", 1),
                            ("debruijn:3 --rows 1 --bit 2", 2), ("ccc:3 --rows 1", 2)):
            for engine in "fast", "reference":
                record = self.record(f"{RUN} probe {line} --engine {engine}")
                self.assertEqual(record["cost"]["steps"], steps, line)
        for line in ("butterfly:3 --rows 1", "butterfly:3 --rows -1 --bit 1", "debruijn:3 --bit 0",
                     "ccc:3 --bit 1", "ccc:3 --rows -1 --bit 0", "ccc:3 --rows -2"):
            self.refused(f"{RUN} probe {line}", "cannot make move 0", status=1)
        self.refused(f"{RUN} probe hypercube:3 --bit 3", "3 bits", status=1)

    def test_a_pram_program_finds_its_user_pointer(self):
        result = self.record(f"{RUN} pram ring:3 --program idle")["result"]
        self.assertEqual(result["processors"], 37)
