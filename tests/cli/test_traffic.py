"""route and traffic on machines with terminals and timed links, users' rates, and saturation."""
import collections

from sweeps import model_part
from test_routing import RoutingCase

PARTS = "overhead", "queueing", "transmission", "propagation"
BRIEF = "--warmup-steps 100 --measure-steps 400"


def parts_of(record):
    return [record["result"]["latency"][part] for part in PARTS]


class Terminals(RoutingCase):
    def test_patterns_cross_a_switching_network(self):
        butterfly, benes, crossbar, everyone = self.run_all(
            "route butterfly:7 --pattern bit-reversal", "route {benes:3,crossbar:5}",
            "route butterfly:3 --among all")
        self.assertEqual((butterfly["result"]["delivered"], butterfly["cost"]["steps"]), (128, 14))
        self.assertEqual([(run["result"]["delivered"], run["cost"]["packets"])
                          for run in (benes, crossbar)], [(8, 8 * 6), (5, 5)])
        self.assertEqual(everyone["result"]["delivered"], 32)

    def test_where_patterns_send(self):
        many = "--packets-per-node 60 --pattern"
        self.run_all(f"route ring:3 {many} uniform-all -o all",
                     f"route dragonfly:1 {many} next-group -o next",
                     f"route fattree:4 {many} hotspot --target 3,8-9 -o spots",
                     "route torus:5x5 --terminals 2 --pattern tornado -o tornado")
        self.assertEqual(len({row[:2] for row in self.arrivals("all")}), 9)
        self.assertEqual({row[:2] for row in self.arrivals("next")},
                         {(x, (x // 2 + 1) % 3 * 2 + y) for x in range(6) for y in range(2)})
        spots = collections.Counter(row[1] for row in self.arrivals("spots"))
        self.assertEqual(set(spots), {3, 8, 9})
        self.assertGreater(min(spots.values()), 270)
        self.assertEqual([row[1] for row in self.arrivals("tornado")[:10]],
                         [24, 25, 26, 27, 28, 29, 20, 21, 22, 23])
        self.refused("run route dragonfly:1 --pattern next-group --among all", "--among all")

    def test_sets_of_hot_spots(self):
        many = "--packets-per-node 20 --pattern hotspot --target"
        self.run_all(f"route butterfly:3 {many} all -o all",
                     f"route butterfly:3 {many} random:50% -o half",
                     f"route benes:2 {many} random:3 -o three",
                     f"route tree:3 {many} roots -o root")
        spots = {name: {row[1] for row in self.arrivals(name)}
                 for name in ("all", "half", "three", "root")}
        self.assertEqual((spots["all"], spots["root"]), (set(range(24, 32)), {0}))
        self.assertEqual((len(spots["half"]), len(spots["three"])), (4, 3))
        self.refused(f"run route butterfly:3 {many} random:9", "from 1 to 8")

    def test_valiant_stops_at_a_switch_and_starves_nobody(self):
        batch, steady = self.run_all(
            "route line:1 --terminals 9 --pattern tornado --router valiant",
            f"traffic dragonfly:2 --router valiant --load 1 {BRIEF}")
        self.assertEqual(batch["cost"]["packets"], 2 * 9)
        self.assertGreater(steady["result"]["accepted"], 0.25)

    def test_a_failed_link_costs_little(self):
        self.hopstep("export fattree:8 -o copy.gml")
        for record in self.run_all(f"traffic fattree:8 --fail-links 128:160 --load 0.6 {BRIEF}",
                                   f"traffic copy.gml --load 0.75 {BRIEF}"):
            self.assertFalse(record["result"]["saturated"])

    def test_routes_are_the_quickest_and_those_of_path(self):
        self.write("net.csv", "from,to,delay\na,b,100\na,c,1\nc,b,1\n")
        self.write("ab", "a b\n")
        self.write("pair", "5 100\n")
        faulty = "torus:11x11 --fail-links random:30"
        *detoured, _ = self.run_all("route net.csv --input ab --router {greedy,adaptive}",
                                    f"route {faulty} --input pair --link-loads-file loads")
        self.assertEqual([record["cost"]["steps"] for record in detoured], [2, 2])
        self.assertEqual(self.record("path net.csv a b")["result"]["path"], ["a", "c", "b"])
        path = self.record(f"path {faulty} 5 100")["result"]["path"]
        self.assertEqual({row[:2] for row in self.arrivals("loads") if row[2]},
                         set(zip(path, path[1:])))

    def test_refusals(self):
        self.write("switch", "0 16\n")
        self.write("sizes", "from to bytes\n0 1 9000\n")
        self.refused("run route fattree:4 --input switch", "node 16 is a switch")
        self.refused("run route ring:4 --input sizes --bandwidth 2", "column 3 (bytes)")
        self.refused("run route ring:4 --pattern next-group", "a network of groups")


class Links(RoutingCase):
    def test_the_parts_of_the_latency_and_the_bound(self):
        self.write("once", "0 4\n")
        self.write("twice", "0 4\n0 4\n")
        records = self.run_all("route line:5 --bytes 800 --bandwidth 10 --delay 3 --input "
                               "{once --overhead 4,once --switching store,twice}")
        self.assertEqual([parts_of(record) for record in records],
                         [[4, 0, 9, 12], [0, 0, 36, 12], [0, 5, 9, 12]])
        self.assertEqual([record["bounds"]["lower_steps"] for record in records], [25, 48, 22])

    def test_bounds_hold(self):
        for record in self.run_all(
                "route {dragonfly:1 --inter-delay 9 --terminal-bandwidth 7,ring:6} --bandwidth 2 "
                "--bytes 200 --delay 2 --pattern {hotspot,uniform-all} --packets-per-node {1,5} "
                "{--overhead 30,--switching store,--router valiant}"):
            self.assertLessEqual(record["bounds"]["lower_steps"], record["cost"]["steps"])
            self.assertGreaterEqual(min(parts_of(record)), 0)

    def test_only_measured_packets_count_in_the_parts(self):
        for record in self.run_all("traffic {ring:9,ring:9 --fail-links random:0} --load 0.2 "
                                   "--pattern tornado --router {greedy,adaptive} "
                                   f"--engine {{fast,reference}} {BRIEF}"):
            self.assertEqual(record["result"]["latency"]["propagation"], 4)

    def test_load_is_a_share_of_the_link(self):
        """One packet in ten thousand steps, in a queue that is M/D/1."""
        carried, beyond, distant = (record["result"] for record in self.run_all(
            "traffic line:2 --bytes 250kB --bandwidth 400Gb/s --delay 500ns --load {0.5,1.2}",
            "traffic line:2 --delay 10us --load 0.001"))
        self.assertEqual((carried["warmup_steps"], distant["warmup_steps"]), (5000000, 40000))
        self.assertAlmostEqual(carried["accepted"], 0.5, delta=0.03)
        self.assertAlmostEqual(carried["latency"]["queueing"], 2500, delta=400)
        self.assertEqual([run["saturated"] for run in (carried, beyond, distant)],
                         [False, True, False])


class Rates(RoutingCase):
    FILES = {
        "pairs": "0 1 0.3\n2 0 0.1\n0 3 0.2\n",
        "headed.csv": "Rate;Dst;Src\r\n0,3;1;0\r\n0,2;3;0\r\n0;1;1\r\n0,1;0;2\r\n",
        "matrix": "0 0.3 0 0.2\n0 0 0 0\n0.1 0 0 0\n0 0 0 0\n",
        "labelled.csv": ",0,1,2,3\n2,0.1,,,\n0,,0.3,,0.2\n",
        "some-columns.csv": "Rates\n\n,3,1,0\n2,0,0,0.1\n0,0.2,0.3,0\n",
        "no-diagonal.csv": ",0.3,0,0.2\n0,,0,0\n0.1,0,,0\n0,0,0,\n",
    }

    def test_pairs_and_matrices_send_the_same(self):
        for name, text in self.FILES.items():
            self.write(name, text)
        records = self.run_all(*(f"traffic complete:4 --input {name} --link-loads-file {name}.out"
                                 for name in self.FILES), ranks=3)
        loads = {row[:2]: row[2] / 6000 for row in self.arrivals("pairs.out") if row[2]}
        self.assertEqual({pair: round(load, 1) for pair, load in loads.items()},
                         {(0, 1): 0.3, (0, 3): 0.2, (2, 0): 0.1})
        alone, scaled = self.run_all("traffic complete:4 --input pairs {--seed 1,--load 0.9}")
        for record in records:
            self.assertEqual((record["digest"], record["result"]),
                             (alone["digest"], alone["result"]))
        self.assertAlmostEqual(scaled["result"]["offered"], 0.9, delta=0.03)

    def test_refusals(self):
        for nodes, text, phrase in [
            (4, "0 1 -2\n", "a rate must be"),
            (4, "0 1 0\n", "no rate above 0"),
            (4, "0 1 5e9\n", "with --load, the rates count as proportions"),
            (4, "0 1\n1 2\n", "FROM TO RATE"),
            (5, self.FILES["matrix"], "a matrix with 5 columns"),
            (4, "0 1 0 1\n1 0 0 1\n", "only 2 rows"),
            (3, "0 1 1\n1 0 1\n2 1 0\n", "three pairs or a matrix"),
        ]:
            with self.subTest(text):
                self.write("rates", text)
                self.refused(f"run traffic ring:{nodes} --input rates", phrase)


class Saturation(RoutingCase):
    def test_known_loads_are_found(self):
        self.write("rates", "0 2 3\n1 2 1\n")
        known = {"ring:9 --pattern tornado": 0.25, "ring:7": 1, "line:3 --input rates": 0.5,
                 "line:2 --bytes 1KiB --bandwidth 1 --overhead 512 --delay 1000": 0.25}
        records = self.run_all(*(f"traffic {line} --load saturation" for line in known))
        for (line, load), record in zip(known.items(), records):
            self.assertAlmostEqual(record["result"]["saturation_load"] / load, 1, delta=0.02,
                                   msg=line)

    def test_it_falls_as_links_fail_on_any_ranks(self):
        line = "traffic fattree:6 --load saturation --measure-steps 300 --fail-links random:"
        records = self.run_all(line + "{0,5%,30%}")
        loads = [record["result"]["saturation_load"] for record in records]
        self.assertEqual(loads, sorted(loads, reverse=True))
        self.assertEqual(model_part(self.run_all(line + "30%", ranks=2)[0]), model_part(records[2]))

    def test_the_network_must_stay_the_same(self):
        self.refused("run traffic ring:9 --load saturation --fail-links 0:1@50-90", "same network")

    def test_the_default_length_shows_an_overload_behind_a_fast_link(self):
        for record in self.run_all("traffic ring:9 --pattern tornado --load 0.107 --overhead 10",
                                   "traffic line:2 --terminals 1 --load 0.0535 --bytes 160 "
                                   "--bandwidth 1 --terminal-bandwidth 20"):
            self.assertTrue(record["result"]["saturated"])

    def test_packets_that_stay_saturate_nothing(self):
        (record,) = self.run_all("traffic line:2 --pattern identity --load saturation")
        self.assertIsNone(record["result"]["saturation_load"])
