"""Terminals and switches in info, embed, export and the options that name nodes."""
import harness

PATH = "from,to,delay\nx,y,5\ny,z,7\n"


class Terminals(harness.Case):
    def test_info_tells_terminals_from_switches(self):
        line = "info slimfly:5 --terminals 4 --measure mean_distance"
        names = "diameter terminal_diameter switch_diameter".split()
        for record in self.record(line), self.record(line + " --compute", ranks=3):
            result = record["result"]
            self.assertEqual((record["topology"]["terminals"], result["nodes"]), (200, 250))
            self.assertEqual([result[name] for name in names], [4, 4, 2])
            self.assertAlmostEqual(result["switch_mean_distance"], 13 / 7)
            self.assertAlmostEqual(result["terminal_mean_distance"], (6 + 28 * 3 + 168 * 4) / 199)

    def test_the_list_of_families_tells_their_numbering(self):
        self.assertIn("Port b flips bit b.", self.hopstep("list topologies").stdout)
        self.assertNotIn("Port b", self.hopstep("list").stdout)

    def test_a_lost_switch_strands_its_terminals(self):
        result = self.record("info fattree:4 --fail-nodes 16")["result"]
        self.assertIsNone(result["terminal_diameter"])
        self.assertEqual(result["terminal_diameter_largest_component"], 6)
        self.assertEqual(result["switch_diameter"], 4)

    def test_a_file_keeps_its_names_and_delays(self):
        self.write("path.csv", PATH)
        self.write("pairs.txt", "x.h1 z.h0\n")
        line = "run route path.csv --terminals 2 --input pairs.txt"
        self.assertEqual(self.record(line + " --terminal-delay 2")["cost"]["steps"], 16)
        self.write("taken.edges", "a a.h1\n")
        self.refused("info taken.edges --terminals 2", "'a.h1' is taken")

    def test_guests_sit_on_terminals(self):
        self.hopstep("embed ring:128 fattree:8 -o map.txt")
        self.assertEqual(sorted(map(int, self.read("map.txt").split()[1::2])), list(range(128)))
        self.refused("embed ring:17 fattree:4", "only 16 terminals")
        self.record("embed ring:17 fattree:4 --among all")
        self.write("bad.txt", "0 0\n1 16\n")
        self.refused("embed line:2 fattree:4 --map bad.txt", "bad.txt:2", "is a switch")

    def test_the_host_gets_the_terminals(self):
        record = self.record("run token ring:4 --on line:1 --terminals 4")
        self.assertEqual((record["topology"]["nodes"], record["result"]["embedding_slowdown"]),
                         (4, 2))

    def test_the_sorting_router_runs_among_terminals(self):
        record = self.record("run route fattree:4 --router sorting --pattern transpose")
        self.assertEqual((record["result"]["delivered"], record["cost"]["steps"]), (16, 38))
        self.refused("run route fattree:6 --router sorting", "number of terminals", "has 54")

    def test_io_nodes_must_be_terminals_of_an_algorithm_with_data(self):
        self.refused("run bitonic-sort fattree:4 --io-nodes 20", "is a switch")
        self.refused("run bitonic-sort ring:8 --io-nodes roots", "mot, mct or tree")
        self.refused("run token ring:8 --io-nodes 0", "does not apply to token")
