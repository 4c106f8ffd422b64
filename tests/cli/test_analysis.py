"""info, path and embed."""
import harness

TWO_TRIANGLES = "a b\nb c\nc a\nc d\nd e\ne f\nf d\n"


class Info(harness.Case):
    def test_a_huge_cube_needs_only_formulas(self):
        result = self.record("info hypercube:40 --measure all")["result"]
        self.assertEqual((result["nodes"], result["diameter"], result["bisection_lower"]),
                         (2**40, 40, 2**39))
        self.assertEqual(set(result["basis"].values()), {"formula"})

    def test_what_is_too_large_says_so(self):
        done = self.hopstep("info debruijn:40 --measure Mean-Distance")
        self.assertIn("too large", done.stderr)
        self.assertRegex(done.stdout, r"mean distance upper +40 +bound")
        self.refused("info hypercube:40 --compute", "limited to", status=3)

    def test_connectivity_may_be_below_the_degree(self):
        self.write("g.edges", TWO_TRIANGLES)
        line = "info g.edges --measure all,fault_diameter,wide_diameter"
        result = self.record(line)["result"]
        names = "min_degree vertex_connectivity bisection_lower fault_diameter wide_diameter"
        self.assertEqual([result[name] for name in names.split()], [2, 1, 1, None, 3])
        self.assertEqual(self.record(line, ranks=3)["result"], result)

    def test_a_disconnected_graph(self):
        result = self.record("info line:9 --fail-nodes 2 --measure all")["result"]
        names = ("nodes components diameter diameter_largest_component mean_distance "
                 "edge_connectivity bisection_upper")
        self.assertEqual([result[name] for name in names.split()], [8, 2, None, 5, None, 0, 1])
        self.assertAlmostEqual(result["mean_distance_largest_component"], 7 / 3)

    def test_switches_area_and_the_complex_plane(self):
        benes = self.record("info benes:3")["result"]
        self.assertEqual(benes["switches"], 20)
        self.assertAlmostEqual(2 ** benes["switches_lower_bound"], 40320)
        for spec, areas in (("mot:8", [64 * 64, 16]), ("hypercube:6", [64 * 64, 256]),
                            ("ccc:3", [None, 4])):
            result = self.record(f"info {spec} --measure layout_area")["result"]
            self.assertEqual([result.get("layout_area"), result["layout_area_lower"]], areas)
        self.assertEqual(self.hopstep("info ccc:3 --measure layout_area_lower").stderr, "")
        cuts = self.record("info shuffle-exchange:5 --measure bisection")["result"]
        self.assertEqual((cuts["bisection_upper"], cuts["complex_plane_cut"]), (6, 12))

    def test_refusals(self):
        self.refused("info ring:5 --measure bisecton", "did you mean bisection")


class Path(harness.Case):
    def test_a_file_keeps_its_names(self):
        self.write("g.edges", TWO_TRIANGLES)
        self.assertEqual(self.record("path g.edges a f", ranks=2)["result"]["path"], list("acdf"))
        self.assertEqual(self.record("path g.edges a c --disjoint edges")["result"]["paths"],
                         [list("ac"), list("abc")])

    def test_faults_are_avoided(self):
        self.assertEqual(self.record("path ring:6 0 2 --fail-nodes 1")["result"]["path"],
                         [0, 5, 4, 3, 2])
        self.assertIsNone(self.record("path ring:6 0 2 --fail-nodes 1,4")["result"]["path"])

    def test_the_rule_is_not_always_shortest(self):
        hops = [self.record("path shuffle-exchange:4 2 1" + flag)["result"]["hops"]
                for flag in ("", " --shortest")]
        self.assertEqual(hops, [3, 1])

    def test_delays_choose_the_route_and_bandwidths_do_not_matter(self):
        self.write("g.csv", "from,to,delay,bandwidth\na,b,1,1\nb,c,1,\na,c,9,1\n")
        self.assertEqual(self.record("path g.csv a c")["result"]["path"], list("abc"))
        self.assertEqual(self.record("path g.csv a c --shortest")["result"]["path"], list("ac"))
        self.assertEqual(self.record("draw g.csv --path a:c -o g.svg")["result"]["hops"], 2)
        self.refused("path g.csv a c --disjoint nodes --delay 2", "--delay does not apply")
        self.refused("path bsn-mot:2 0 20 --inter-delay 50", "the family's rule")

    def test_the_card_trick(self):
        result = self.record("path shuffle-exchange:5 3 0b10110 --cards")["result"]
        self.assertEqual(result["shuffles"], ["in", "out", "in", "out", "in"])
        deck = list(range(32))
        for shuffle in result["shuffles"]:
            halves = (deck[16:], deck[:16]) if shuffle == "in" else (deck[:16], deck[16:])
            deck = [card for pair in zip(*halves) for card in pair]
        self.assertEqual((deck[22], result["positions"][-1]), (3, 22))

    def test_refusals(self):
        self.refused("path ring:5 0 5", "TO", "0 to 4")
        self.refused("path mesh:300x300 0 '(1,1)' --labels native", "at most 65536 nodes")
        self.refused("path ring:5 0 1 --cards", "shuffle-exchange")
        self.refused("path ring:5 1 1 --disjoint nodes", "different")
        self.refused("path line:1000000000 0 999999999", "limit", status=3)


class Embed(harness.Case):
    def test_a_written_map_reads_back(self):
        self.write("g.csv", 'from,to\n"a, b",=c\n=c,d e\nd e,"a, b"\n')
        for name in "map.txt", "map.csv":
            found = self.record(f"embed g.csv hypercube:2 -o {name}")["result"]
            read = self.record(f"embed g.csv hypercube:2 --map {name}", ranks=2)["result"]
            self.assertEqual({**found, "method": "map"}, read)
            self.assertEqual((read["dilation"], read["expansion"]), (2, 4 / 3))

    def test_a_users_map_is_measured(self):
        self.write("map", "\ufeffGuest;Host\r\n3;3\r\n0;0\r\n\r\n1;2\r\n2;1\r\n")
        result = self.record("embed ring:4 line:4 --map map")["result"]
        self.assertEqual((result["dilation"], result["congestion"]), (3, 4))

    def test_a_header_may_put_the_host_first(self):
        self.write("map.csv", "Host,note,Guest\n1,a,0\n2,b,1\n0,c,2\n")
        self.hopstep("embed line:3 line:3 --map map.csv -o copy.csv")
        self.assertEqual(self.read("copy.csv"), "guest,host\n0,1\n1,2\n2,0\n")

    def test_bad_maps(self):
        for text, phrase in (("0 0\n1 1\n", "node 2 has no host"),
                             ("0 0\n1 1\n2 1\n", "several guests"),
                             ("0 0\n0 1\n", "map:2: the guest node 0 has a host already"),
                             ("0 0 0\n1 1 1\n", "map:1: 3 fields"),
                             ("0 0\n1 9\n", "map:2")):
            self.write("map", text)
            self.refused("embed line:3 ring:4 --map map", phrase)

    def test_a_butterfly_wraps_onto_its_own_ccc(self):
        for option in "-o map", "--map map":
            result = self.record(f"embed butterfly:3 ccc:3 {option}")["result"]
            self.assertEqual((result["dilation"], result["load"], result["expansion"]),
                             (2, 2, 0.75))

    def test_a_larger_guest_shares_hosts_on_request(self):
        result = self.record("embed hypercube:5 hypercube:3 --share")["result"]
        self.assertEqual((result["dilation"], result["load"]), (1, 4))

    def test_faults_belong_to_the_host(self):
        result = self.record("embed ring:6 hypercube:3 --fail-nodes 0,7")["result"]
        self.assertEqual((result["dilation"], result["expansion"]), (1, 1))

    def test_refusals(self):
        self.refused("embed ring:9 hypercube:3", "9 nodes", "only 8")
        self.refused("embed ring:8 hypercube:3 --method in-order", "a tree")
        self.refused("embed ring:5 line:7 --fail-nodes 3", "largest component")
