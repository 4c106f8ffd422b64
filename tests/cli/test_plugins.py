"""Users' own code has what the built-in has, and their mistakes get a message."""
import json

from harness import SOURCE
from pages import ShellCase

EXAMPLES = SOURCE / "doc/examples"
MISTAKES = SOURCE / "tests/cli/mistakes.c"


class Plugins(ShellCase):
    def compile(self, source, flags=""):
        self.shell(f"mpicc -shared -fPIC {flags} -o mine.so '{source}' "
                   "$(pkg-config --cflags --libs hopstep)")

    def test_an_algorithm_gets_help_list_records_traces_and_sweeps(self):
        self.compile(EXAMPLES / "leader.c")
        self.assertIn("elect a leader", self.hopstep("--plugin mine.so run leader --help").stdout)
        self.assertIn("\n  leader ", self.hopstep("list --plugin ./mine.so").stdout)
        one = self.record("--plugin mine.so run leader ccc:3 --trace hops.jsonl")
        three = self.record("run leader ccc:3 --plugin mine.so --plugin mine.so", ranks=3)
        self.assertTrue(one["verified"])
        self.assertEqual((one["digest"], one["cost"]), (three["digest"], three["cost"]))
        self.assertGreaterEqual(len(self.read("hops.jsonl").splitlines()), one["cost"]["packets"])
        self.write("plan", "run leader ccc:3\n")
        self.hopstep("--plugin mine.so sweep plan -o results.jsonl")
        self.assertEqual(json.loads(self.read("results.jsonl"))["cost"], one["cost"])

    def test_the_example_topology_is_otis_over_a_clique(self):
        self.compile(EXAMPLES / "cliques.c")
        for spec, name in (("cliques:4", "mine.edges"), ("otis:complete:4", "known.edges")):
            self.hopstep(f"--plugin mine.so export {spec} -o {name}")
        mine, known = ({frozenset(row.split()) for row in self.read(name).splitlines()
                        if row[0] != "#"} for name in ("mine.edges", "known.edges"))
        self.assertEqual(mine, known)
        cost = self.record("--plugin mine.so run route cliques:4")["cost"]
        self.assertGreater(cost["inter_steps"], 0)

    def test_the_ready_made_check_catches_a_broken_sort(self):
        source = (EXAMPLES / "column-sort.c").read_text()
        self.assertIn("descends = ", source)
        self.write("broken.c", source.replace("descends = ", "descends = column / 2 == 3 ? 1 : "))
        self.compile("broken.c")
        record = self.record("--plugin mine.so run column-sort hypercube:4 -o keys.txt", status=1,
                             ranks=2)
        self.assertIs(record["verified"], False)
        self.assertFalse((self.directory / "keys.txt").exists())

    def test_mistakes_in_a_node_program_name_node_and_step(self):
        self.compile(MISTAKES)
        for mistake, phrases in (("port", ("node 5", "step 3", "port 9")),
                                 ("packet", ("node 5", "step 3", "2 words")),
                                 ("waiting", ("deadlock", "5")),
                                 ("spinning", ("node 5", "step 3")),
                                 ("endless", ("--max-steps", "1000000", "node 5"))):
            with self.subTest(mistake):
                self.refused(f"--plugin mine.so run blunder ring:8 --do {mistake}", *phrases,
                             status=1, ranks=None if mistake == "endless" else 2)

    def test_a_router_that_goes_in_circles_is_stopped(self):
        source = (EXAMPLES / "high-first.c").read_text()
        self.assertIn("return bit;", source)
        self.write("circles.c", source.replace("return bit;", "return bit * 0;"))
        self.compile("circles.c")
        self.refused("--plugin mine.so run route hypercube:2 --router high-first "
                     "--pattern bit-complement", "--max-steps", status=1)

    def test_a_method_joins_the_comparison_and_is_guarded(self):
        source = (EXAMPLES / "flat.c").read_text()
        self.assertIn("(void)channel;", source)
        self.write("flat.c", source.replace(
            "(void)channel;", "if (call->terminals == 6 && round == 2 && me == 3)\n"
            "__builtin_trap();\n(void)channel;"))
        self.compile("flat.c")
        line = "--plugin mine.so run broadcast complete:{} --method all --bytes 1KiB --bandwidth 1"
        self.assertRegex(self.hopstep(line.format(5)).stdout, r"\n +flat +128 ")
        self.refused(line.format(6), "crash", status=1)

    def test_mistakes_in_a_topology_name_node_and_port(self):
        self.compile(MISTAKES)
        for member in (0, 1):
            self.refused(f"--plugin mine.so run route broken:{member}", "node 0", "port 0")

    def test_what_is_no_plug_in_for_this_program_is_refused(self):
        for mistake, phrase in (("INTERFACE", "interface version 4"), ("SIZE", "sizeof"),
                                ("NAME_TAKEN", "token is taken"), ("FAMILY_TAKEN", "Ring is taken"),
                                ("NO_CHECK", "needs .check")):
            with self.subTest(mistake):
                self.compile(MISTAKES, f"-DMISTAKE={mistake}")
                self.refused("--plugin mine.so list", "mine.so", phrase)
        self.compile(MISTAKES, "-DMISTAKE=INTERFACE -Dhop_option_text=hop_of_a_later_version")
        self.refused("--plugin mine.so list", "interface version 4")
        self.compile(MISTAKES, "-Dhop_option_text=hop_misspelt")
        self.refused("--plugin mine.so list", "hop_misspelt")
        self.compile(MISTAKES, "-Dhop_plugin_contents=other")
        self.refused("--plugin mine.so list", "HOP_PLUGIN")
        self.refused(f"--plugin {MISTAKES} list", "mpicc -shared")
        self.refused("--plugin absent.so list", "absent.so", "No such file", ranks=2)
