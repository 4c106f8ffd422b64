"""The model's variants, link loads, and algorithms on other networks than their own."""
import csv

from harness import Case


class Variants(Case):
    def test_one_port_serialises_a_node(self):
        # Of the two packets that a butterfly's node sends in a move, the second waits a step.
        plain = self.record("run bitonic-sort butterfly:1")
        slow = self.record("run bitonic-sort butterfly:1 --ports one")
        self.assertEqual((plain["cost"]["steps"], slow["cost"]["steps"]), (2, 3))
        self.assertEqual(slow["cost"]["packets"], plain["cost"]["packets"])
        self.assertIn("expected_steps", plain["bounds"])
        self.assertNotIn("expected_steps", slow["bounds"])

    def test_inter_links_are_slow(self):
        # Nodes 0 and 16 of bsn-mot:2 are joined by a swap link.
        self.write("pair.txt", "0 16\n0 16\n")
        cost = self.record("run route bsn-mot:2 --input pair.txt --inter-delay 7")["cost"]
        self.assertEqual((cost["steps"], cost["intra_steps"], cost["inter_steps"]), (8, 0, 2))

    def test_wires_take_the_logarithm_of_their_length(self):
        # From the root of the first row tree of mot:8 to a leaf, wires of 17, 9 and 5 units.
        self.write("pair.txt", "64 0\n")
        record = self.record("run route mot:8 --input pair.txt --wire-delay log")
        self.assertEqual(record["cost"]["steps"], 5 + 4 + 3)
        self.assertEqual(record["result"]["area_time_squared"], record["result"]["area"] * 144)

    def test_area_and_time_follow_the_width_of_links_and_the_length_of_messages(self):
        # The H-tree of 7 by 7 points has wires of 2 and of 1, which take a step each.
        self.write("pair.txt", "0 15\n")
        line = "run route tree:5 --input pair.txt"
        for options, area, steps in (("--bandwidth 1bit --bytes 8", 49, 4 + 63),
                                     ("--bandwidth 1bit --bytes 16", 49, 4 + 127),
                                     ("--bandwidth 4bit --bytes 8 --wire-delay log", 784, 4 + 15)):
            result = self.record(f"{line} {options}")["result"]
            self.assertEqual((result["area"], result["area_time_squared"]), (area, area * steps**2))

    def test_variants_need_their_networks(self):
        self.refused("run token ring:8 --inter-delay 2", "two-level", "ring:8")
        self.refused("run token ring:8 --wire-delay log", "layout")
        self.refused("run token ring:8 --map map.txt", "--map", "--on")

    def test_link_loads_add_up_to_the_packets(self):
        line = "run route hypercube:10 --pattern bit-reversal --link-loads-file loads.csv"
        cost = self.record(line, ranks=3)["cost"]
        rows = list(csv.DictReader(self.read("loads.csv").splitlines()))
        self.assertEqual(len(rows), 10 * 1024)
        self.assertEqual(sum(int(row["load"]) for row in rows), cost["packets"])
        self.assertIn({"from": "0", "to": "16", "load": "16"}, rows)
        self.assertEqual(cost["max_link_load"], 16)


class Stops(Case):
    def test_a_run_that_is_stopped_leaves_its_trace(self):
        self.refused("run token ring:8 --max-steps 4 --trace hops.jsonl", "--max-steps 4",
                     status=1, ranks=3)
        self.assertEqual(len(self.read("hops.jsonl").splitlines()), 5)

    def test_both_engines_name_the_same_node_at_max_steps(self):
        # The butterfly's third move leads to its row 2.
        for line, node in (("bitonic-sort hypercube:4", "0"), ("bitonic-sort butterfly:3", "16"),
                           ("bitonic-sort mesh:4x4", "0"), ("route line:9 --pattern tornado", "2")):
            for engine, ranks in (("fast", None), ("reference", None), ("fast", 2)):
                with self.subTest(line=line, engine=engine, ranks=ranks):
                    self.refused(f"run {line} --max-steps 2 --engine {engine}",
                                 f"--max-steps 2: node {node}, for one", status=1, ranks=ranks)


class DenseNetworks(Case):
    def test_their_cut_is_found_or_refused_without_visiting_every_edge(self):
        line = "run route crossbar:400000 --router crossbar"
        self.assertEqual(self.record(line, ranks=2)["machine"]["cut_edges"], 400000**2 // 2)
        self.refused(line + " --placement cyclic", "--placement block", status=3, ranks=2)


class Hosts(Case):
    def test_an_embedding_of_dilation_one_costs_nothing(self):
        record = self.record("run token ring:16 --on hypercube:4")
        self.assertEqual(record["result"]["embedding_slowdown"], 1)

    def test_the_cost_is_the_hosts(self):
        self.write("map.txt", "0 0\n1 2\n2 4\n3 6\n")
        record = self.record("run token ring:4 --hops 4 --on line:7 --map map.txt")
        self.assertEqual((record["cost"]["steps"], record["cost"]["packets"]), (12, 12))
        self.assertEqual(record["result"]["embedding_slowdown"], 3)

    def test_a_guest_step_within_one_host_node_takes_a_step_too(self):
        for host in "hypercube:2", "line:1":
            self.assertEqual(self.record(f"run token ring:16 --on {host}")["cost"]["steps"], 16)

    def test_the_guest_keeps_its_answer_and_its_time(self):
        for guest in ["route hypercube:5 --pattern hotspot", "bitonic-sort ccc:3"]:
            alone = self.record(f"run {guest}")
            line = f"run {guest} --on torus:3x3 --jitter 2"
            hosted, spread = self.record(line), self.record(line, ranks=3)
            self.assertEqual(hosted["digest"], alone["digest"])
            self.assertEqual(hosted["result"]["guest_steps"], alone["cost"]["steps"])
            self.assertEqual(spread["cost"], hosted["cost"])

    def test_a_random_host_takes_the_topology_seed(self):
        line = "run bitonic-sort hypercube:5 --on random-regular:32x3 --topology-seed"
        self.assertNotEqual(self.record(f"{line} 1")["cost"], self.record(f"{line} 2")["cost"])

    def test_a_host_must_be_connected(self):
        self.write("apart.edges", "0 1\n2 3\n")
        self.refused("run token ring:4 --on apart.edges", "connected")
