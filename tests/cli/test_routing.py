"""route, traffic, shuffle and token. Many commands go through one sweep, which saves start-ups."""
import collections
import csv
import itertools
import json
import random
import statistics

from harness import Case
from sweeps import model_part, records_in


def bit_fixing(pairs):
    """FIFO queues on a hypercube, straight from the model: the arrivals and the longest queue."""
    queues, arrivals, longest = collections.defaultdict(collections.deque), [], 0
    present = [(source, source, sink) for source, sink in pairs]
    for step in itertools.count():
        for at, source, sink in present:
            if at == sink:
                arrivals.append((source, sink, step))
            else:
                queues[at, (at ^ sink).bit_length() - 1].append((source, sink))
        crossing = sorted((port, at ^ 1 << port, *queue.popleft())
                          for (at, port), queue in queues.items() if queue)
        longest = max([longest, *map(len, queues.values())])
        present = [packet[1:] for packet in crossing]
        if not present:
            return sorted(arrivals), longest


class RoutingCase(Case):
    def run_all(self, *lines, **how):
        self.write("plan", "".join(f"run {line}\n" for line in lines))
        self.write("all.jsonl", "")
        self.hopstep("sweep plan -o all.jsonl", **how)
        return records_in(self.directory / "all.jsonl")

    def write_pairs(self, name, pairs):
        self.write(name, "".join(f"{source} {sink}\n" for source, sink in pairs))

    def rows(self, name):
        return list(csv.reader(self.read(name).splitlines()))[1:]

    def arrivals(self, name):
        return sorted(tuple(map(int, row)) for row in self.rows(name))


class Route(RoutingCase):
    def test_greedy_bit_reversal(self):
        fifo, farthest, larger = self.run_all(
            "route hypercube:10 --pattern bit-reversal {--link-loads,--queue farthest-first}",
            "route hypercube:14 --pattern bit-reversal")
        self.assertEqual([fifo["cost"][key] for key in ("steps", "packets", "max_link_load")],
                         [21, 5120, 16])
        self.assertEqual(fifo["bounds"], {"lower_steps": 10})
        self.assertEqual((farthest["cost"]["steps"], larger["cost"]["steps"]), (18, 71))

    def test_valiant_bit_reversal(self):
        steps = [record["cost"]["steps"] for record in self.run_all(
            "route hypercube:14 --pattern bit-reversal --router valiant --seed {1..8}")]
        self.assertLessEqual(max(steps), 8 * 14)
        self.assertAlmostEqual(statistics.mean(steps), 25, delta=1)

    def test_arrivals_and_latencies_are_those_of_the_model(self):
        draw = random.Random(1)
        pairs = [(draw.randrange(64), draw.choice([5, 5, 5, 40, draw.randrange(64)]))
                 for _ in range(2000)]
        self.write_pairs("pairs", pairs)
        expected, longest = bit_fixing(pairs)
        steps = sorted(step for _, _, step in expected)
        hops = sum(bin(source ^ sink).count("1") for source, sink in pairs)
        self.assertGreater(longest, 256)
        for engine in "fast", "reference":
            (record,) = self.run_all(f"route hypercube:6 --input pairs --engine {engine} -o out")
            self.assertEqual(self.arrivals("out"), expected)
            self.assertEqual(record["machine"]["engine"], engine)
            self.assertEqual(record["cost"]["max_queue"], longest)
            self.assertEqual(record["result"]["latency"], {
                "mean": sum(steps) / 2000, "median": steps[999], "p99": steps[1979],
                "max": steps[-1], "overhead": 0, "queueing": (sum(steps) - hops) / 2000,
                "transmission": 0, "propagation": hops / 2000})

    def test_engines_agree_under_congestion_on_any_ranks(self):
        self.write_pairs("star.edges", ((0, leaf) for leaf in range(1, 1000)))
        lines = ["route hypercube:14 --pattern transpose --link-loads",
                 "route {torus:5x7,debruijn:6,bsn-mot:2,random-regular:40x3,fattree:4x2} "
                 "--pattern {hotspot,uniform} --packets-per-node 9 --link-loads",
                 "route mesh:6x6 --fail-links random:25 --pattern uniform --packets-per-node 20",
                 "route star.edges --pattern uniform --packets-per-node 3",
                 "traffic ring:7 --fail-links random:2 --measure-steps 200 --warmup-steps 20",
                 "traffic bsn-mot:2 --load 2 --measure-steps 50 --warmup-steps 9 --queue-limit 7 "
                 "--link-loads"]
        expected = [model_part(record) for record in
                    self.run_all(*(line + " --engine reference" for line in lines))]
        for ranks, placement in (None, "block"), (2, "auto"), (3, "cyclic"), (5, "block"):
            with self.subTest(ranks=ranks):
                got = self.run_all(*(f"{line} --placement {placement}" for line in lines),
                                   ranks=ranks)
                self.assertEqual({record["machine"]["engine"] for record in got}, {"fast"})
                self.assertEqual([model_part(record) for record in got], expected)

    def test_max_steps_names_the_same_node_on_both_engines(self):
        self.write("plan", "run {route mesh:9x9 --pattern {hotspot --target 40,transpose},"
                   "traffic ring:9 --fraction 0.3} --max-steps {2,12} --engine {fast,reference}")
        self.hopstep("sweep plan -o failed", status=1, ranks=2)
        errors = [record["error"] for record in records_in(self.directory / "failed")]
        self.assertEqual(errors[::2], errors[1::2])
        self.assertGreater(len({error.split("node ")[1] for error in errors}), 2)

    def test_a_queue_of_many_thousands(self):
        (record,) = self.run_all("route line:2 --pattern bit-complement --packets-per-node 70000")
        self.assertEqual((record["cost"]["steps"], record["cost"]["max_queue"]), (70000, 69999))
        self.assertEqual(record["bounds"]["lower_steps"], 70000)
        self.assertEqual(record["result"]["latency"],
                         {"mean": 35000.5, "median": 35000, "p99": 69300, "max": 70000,
                          "overhead": 0, "queueing": 34999.5, "transmission": 0, "propagation": 1})

    def test_patterns(self):
        sinks = {
            "identity": lambda x: x,
            "bit-reversal": lambda x: int(f"{x:04b}"[::-1], 2),
            "bit-complement": lambda x: 15 - x,
            "transpose": lambda x: x % 4 * 4 + x // 4,
            "shuffle": lambda x: x * 2 % 16 + x // 8,
            "tornado": lambda x: (x // 4 + 1) % 4 * 4 + (x + 1) % 4,
            "hotspot": lambda x: 0,
        }
        self.run_all(*(f"route torus:4x4 --pattern {name} -o {name}" for name in sinks),
                     "route ring:10 --packets-per-node 3 -o random",
                     "route ring:10 --fraction 0.3 -o partial",
                     "route ring:3 --pattern uniform --packets-per-node 40 -o uniform",
                     "route fattree:4x2 --pattern hotspot -o terminals")
        for name, sink in sinks.items():
            self.assertEqual([row[:2] for row in self.arrivals(name)],
                             [(x, sink(x)) for x in range(16)], name)
        self.assertEqual(sorted(row[1] for row in self.arrivals("random")),
                         sorted(3 * list(range(10))))
        self.assertEqual(len(self.arrivals("partial")), 3)
        self.assertEqual({row[:2] for row in self.arrivals("uniform")},
                         set(itertools.permutations(range(3), 2)))
        self.assertEqual(len(self.arrivals("terminals")), 8)

    def test_benes_settings_make_the_permutation(self):
        order = random.Random(2).sample(range(16), 16)
        self.write_pairs("pairs", enumerate(order))
        self.run_all("route benes:4 --router benes --input pairs -o switches", ranks=3)
        wires, switches = list(range(16)), self.rows("switches")
        for _, upper, lower, setting in switches:
            if setting == "cross":
                wires[int(upper)], wires[int(lower)] = wires[int(lower)], wires[int(upper)]
        self.assertEqual([wires.index(source) for source in range(16)], order)
        self.assertEqual(len(switches), 7 * 8)

    def test_permutation_networks_have_no_queues(self):
        records = self.run_all("route benes:{1..12} --router benes",
                               "route crossbar:9 --router crossbar",
                               "route {hypercube,ccc,butterfly}:4 --router sorting")
        self.assertEqual([record["cost"]["steps"] for record in records],
                         [*range(2, 26, 2), 1, 10, 20, 18])
        self.assertEqual({record["cost"]["max_queue"] for record in records}, {0})

    def test_adaptive_and_multipath_use_more_links(self):
        self.write_pairs("pair", [(0, 15)] * 40)
        greedy, adaptive, multipath = self.run_all(
            "route hypercube:4 --input pair --router {greedy,adaptive,multipath}")
        self.assertEqual((greedy["cost"]["steps"], multipath["cost"]["steps"]), (43, 13))
        self.assertLess(adaptive["cost"]["steps"], greedy["cost"]["steps"])
        self.assertEqual(adaptive["cost"]["packets"], 160)

    def test_multipath_weighs_delays_against_waits(self):
        """The two ways round have one link and four."""
        self.write_pairs("pair", [(0, 1)] * 9)
        records = self.run_all("route ring:5 --input pair --router multipath "
                               "{--delay 100,--bytes 80 --bandwidth 1 --switching "
                               "{cut-through,store}}")
        self.assertEqual([record["cost"]["steps"] for record in records], [108, 50, 60])

    def test_adaptive_is_minimal_where_the_rule_is_not(self):
        self.write_pairs("pair", [(1, 32)])
        greedy, adaptive = self.run_all(
            "route shuffle-exchange:6 --input pair --router {greedy,adaptive}")
        self.assertGreater(greedy["cost"]["steps"], 1)
        self.assertEqual((adaptive["cost"]["steps"], greedy["bounds"]["lower_steps"]), (1, 1))

    def test_searches_and_tables_give_the_same_routes(self):
        """A pipe hides how few its packets are, so only there are tables built."""
        draw = random.Random(4)
        self.write_pairs("pairs", ((draw.randrange(3000), draw.randrange(9)) for _ in range(200)))
        line = "run route random-regular:3000x3 --fail-links random:600 --input "
        searched = self.record(line + "pairs --link-loads-file searched", ranks=3)
        piped = self.record(line + "/dev/stdin --link-loads-file tabled",
                            through=["sh", "-c", 'cat pairs | "$0" "$@"'])
        self.assertEqual(self.read("searched"), self.read("tabled"))
        self.assertEqual(searched["cost"], piped["cost"])

    def test_hubs_with_many_leaves_need_no_tables(self):
        self.write_pairs("stars.edges", [(0, 1), *((leaf % 2, leaf) for leaf in range(2, 300000))])
        record = self.record("run route stars.edges --pattern tornado")
        self.assertEqual((record["cost"]["packets"], record["bounds"]["lower_steps"]),
                         (3 * 300000 - 4, 3))

    def test_few_packets_need_no_tables(self):
        self.write_pairs("pairs", [(0, 89999), (301, 5)])
        record = self.record("run route mesh:300x300 --fail-nodes 1 --input pairs")
        self.assertEqual((record["cost"]["packets"], record["bounds"]["lower_steps"]),
                         (598 + 5, 598))

    def test_detours_are_as_short_as_the_routes_of_the_same_graph_in_a_file(self):
        for network in "hypercube:11 --fail-links random:300", "torus:48x48 --fail-links random:9":
            with self.subTest(network):
                self.hopstep(f"export {network} -o faulty.graph")
                expected = self.record("run route faulty.graph")
                for router in "greedy", "adaptive":
                    record = self.record(f"run route {network} --router {router}", ranks=3)
                    self.assertEqual((record["cost"]["packets"], record["bounds"]),
                                     (expected["cost"]["packets"], expected["bounds"]))

    def test_a_few_faults_need_no_tables(self):
        for work in "route", "route --router adaptive", "bitonic-sort", "pram":
            with self.subTest(work):
                record = self.record(f"run {work} hypercube:20 --fail-nodes random:9 --dry-run")
                self.assertLess(record["machine"]["peak_bytes"], 2e9)

    def test_many_ranks_share_tables_where_detours_are_long(self):
        line = "run route ccc:13 --fail-links random:100 --placement block --dry-run --ranks "
        few, many = (self.record(line + ranks)["machine"]["bytes_per_rank"]
                     for ranks in ("1", "256"))
        self.assertLess(many, few / 3)

    def test_packets_across_a_cut_are_counted(self):
        line = "route line:8 --pattern bit-complement --fail-nodes 1"
        self.assertIn("3 of 7 packets are undeliverable", self.hopstep("run " + line).stderr)
        for record in self.run_all(
                line + " --packets-per-node 2 --router {greedy,valiant,adaptive,multipath}"):
            self.assertEqual((record["result"]["delivered"], record["result"]["undeliverable"]),
                             (8, 6))

    def test_a_file_names_nodes_and_columns(self):
        self.write("net.edges", "Oslo Rome\nRome =Lima\n")
        self.write("pairs.csv", "Bytes;Destination;Source\r\n9;=Lima;Oslo\r\n\r\n7;Oslo;Rome\r\n")
        self.run_all("route net.edges --input pairs.csv -o out.csv")
        self.assertEqual(self.rows("out.csv"), [["Rome", "Oslo", "1"], ["Oslo", "'=Lima", "2"]])
        self.run_all("route net.edges --input out.csv --columns out.csv=from,to -o again.csv")
        self.assertEqual(self.read("again.csv"), self.read("out.csv"))

    def test_max_steps_names_no_node_that_has_sent_its_last_packet(self):
        for engine in "fast", "reference":
            self.refused("run traffic ring:16 --load 0.0001 --measure-steps 20000 --seed 4 "
                         f"--max-steps 19000 --engine {engine}", "node 2,", status=1)

    def test_one_heading_tells_two_columns_apart(self):
        self.write("pairs.csv", "destination,origin\n3,1\n")
        self.run_all("route line:4 --input pairs.csv -o out.csv")
        self.assertEqual(self.arrivals("out.csv"), [(1, 3, 2)])

    def test_refusals(self):
        self.write("twice", "0 1\n2 1\n")
        self.write("far", "0 1\n0 99\n")
        self.write("wide", "0 1 5\n1 2 5\n")
        for line, phrase in [
            ("ring:6 --pattern bit-reversal", "a power of 2, but ring:6 has 6"),
            ("hypercube:3 --pattern transpose", "a square"),
            ("ring:6 --router valient", "did you mean valiant"),
            ("ring:6 --target 2", "--target does not apply"),
            ("ring:6 --fraction 1.5", "from 0 to 1"),
            ("ring:6 --router valiant --queue fifo", "--queue does not apply"),
            ("ring:6 --router benes", "only on the benes family"),
            ("ring:8 --router sorting --fraction 0.5", "a full permutation"),
            ("benes:2 --router benes --input twice", "two packets go to node 17"),
            ("ring:6 --input far", "far:2"),
            ("ring:6 --input wide", "wide:1"),
            ("ring:6 --input twice --pattern random", "--pattern does not apply"),
        ]:
            with self.subTest(line):
                self.refused("run route " + line, phrase)
        self.refused("run route debruijn:22 --fail-nodes 0", "debruijn:22 with faults", status=3)


class Traffic(RoutingCase):
    def test_uniform_traffic_on_a_torus(self):
        light, heavy, beyond = (record["result"] for record in self.run_all(
            "traffic torus:16x16 --load {0.05,0.45,0.55} --warmup-steps 400 --measure-steps 1000"))
        self.assertAlmostEqual(light["latency"]["mean"] / (8 * 256 / 255), 1, delta=0.03)
        self.assertAlmostEqual(heavy["offered"], 0.45, delta=0.005)
        self.assertAlmostEqual(heavy["accepted"], 0.45, delta=0.005)
        self.assertLess(beyond["accepted"], 0.5)
        self.assertEqual([run["saturated"] for run in (light, heavy, beyond)], [False, False, True])

    def test_overload_is_bounded_by_the_queues(self):
        (record,) = self.run_all("traffic ring:8 --load 1 --pattern hotspot --queue-limit 50")
        self.assertTrue(record["result"]["saturated"])
        self.assertEqual(record["result"]["delivered"] + record["result"]["dropped"], 8 * 6000)
        self.assertEqual(record["cost"]["max_queue"], 50)
        self.assertLess(record["cost"]["steps"], 6000 + 4 * 51)

    def test_no_variant_passes_the_queue_limit(self):
        for record in self.run_all(
                "traffic {torus:4x4 --ports one,torus:4x4 --jitter 3,bsn-mot:2 --inter-delay 4,"
                "mot:4 --wire-delay log,mot:4 --ports one --jitter 2} --load 3 --queue-limit 6 "
                "--router {greedy,valiant,adaptive} --warmup-steps 10 --measure-steps 40"):
            self.assertEqual(record["cost"]["max_queue"], 6)
        (record,) = self.run_all("traffic line:2 --load 1.2 --ports one --queue-limit 1")
        self.assertTrue(record["result"]["saturated"])

    def test_one_overloaded_link_is_saturation(self):
        """Under transpose, a link of mesh:KxK is shared by K-1 senders."""
        def verdicts(line, **how):
            return {run["result"]["saturated"] for run in self.run_all("traffic " + line, **how)}
        for side, beyond, carried in (16, 0.07, 0.055), (32, 0.035, 0.026):
            line = f"mesh:{side}x{side} --pattern transpose --seed {{1..4}} --load "
            self.assertEqual(verdicts(f"{line}{beyond}"), {True})
            self.assertEqual(verdicts(f"{line}{carried}"), {False})
        line = "mesh:16x16 --pattern transpose --load 0.07"
        self.assertEqual(verdicts(line + " --engine {fast,reference}", ranks=2), {True})
        # Four senders share one link of a middle node and three the other: one port serves both.
        self.assertEqual(verdicts("line:8 --pattern bit-complement --ports one --load 0.16"),
                         {True})

    def test_many_links_near_their_capacity_are_not(self):
        for record in self.run_all("traffic torus:8x8 --load 0.94 --seed {1..3}",
                                   "traffic ring:9 --pattern tornado --load 0.24 --seed {1..9}",
                                   "traffic ring:9 --pattern tornado --load 0.24 --ports one",
                                   "traffic ring:8 --pattern hotspot --load 0.2 --seed {1..20} "
                                   "--warmup-steps 0 --measure-steps 100",
                                   "traffic hypercube:4 --pattern bit-complement --load 1"):
            self.assertFalse(record["result"]["saturated"])

    def test_there_is_no_mean_over_no_packets(self):
        batch, steady = self.run_all("{route,traffic} ring:4 --fraction 0")
        for record in batch, steady:
            self.assertEqual(record["result"]["latency"],
                             dict.fromkeys(["mean", "median", "p99", "max", "overhead", "queueing",
                                            "transmission", "propagation"]))
        self.assertIsNone(steady["result"]["accepted"])

    def test_saturation_under_priorities(self):
        """Packets near their ends starve here, so the earliest take longest."""
        (record,) = self.run_all("traffic torus:8x8 --queue farthest-first --load 1.5 "
                                 "--warmup-steps 50 --measure-steps 200")
        self.assertLess(record["cost"]["max_queue"], 1000)
        self.assertTrue(record["result"]["saturated"])

    def test_long_paths_are_not_saturation(self):
        line = "run traffic ring:2000 --load 0.001 --warmup-steps 10 --measure-steps 500"
        done = self.hopstep(line + " --format json")
        self.assertFalse(json.loads(done.stdout)["result"]["saturated"])
        self.assertIn("--warmup-steps 10", done.stderr)
        (wires,) = self.run_all("traffic mot:32 --wire-delay log --load 0.002 --warmup-steps 0 "
                                "--measure-steps 60")
        self.assertFalse(wires["result"]["saturated"])

    def test_refusals(self):
        self.refused("run traffic ring:8 --load 0", "--load must be above 0")
        self.refused("run traffic ring:8 --router multipath", "only `route`")


class Shuffle(RoutingCase):
    def test_memory_maps(self):
        draw = random.Random(3)
        for moves in (["shuffle", "exchange", "unshuffle"],
                      draw.choices(["shuffle", "shuffle", "unshuffle", "exchange"], k=30)):
            nodes = list(range(32))
            for move in moves:
                nodes = [{"shuffle": x * 2 % 32 + x // 16, "unshuffle": x % 2 * 16 + x // 2,
                          "exchange": x ^ 1}[move] for x in nodes]
            (record,) = self.run_all(
                f"shuffle shuffle-exchange:5 --moves {','.join(moves)} -o map")
            self.assertEqual((record["result"]["map"], record["cost"]["steps"]),
                             (nodes, len(moves)))
            self.assertEqual(self.arrivals("map"), sorted(zip(nodes, range(32))))

    def test_refusals(self):
        self.refused("run shuffle shuffle-exchange:3 --moves shuffle,,swap", "--moves")
        self.refused("run shuffle hypercube:3", "shuffle-exchange:D")
        self.refused("run token line:4", "ring")
