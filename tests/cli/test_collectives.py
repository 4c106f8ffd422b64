"""The collectives' options and output. Their costs are in tests/algorithms/test_collectives.c."""
import json

from harness import Case


class Collectives(Case):
    def test_answers_are_written_with_their_nodes(self):
        self.hopstep("run scan mesh:2x3 --values ids -o prefixes.tsv", ranks=2)
        self.assertEqual(self.read("prefixes.tsv"), "0\t0\n1\t1\n2\t3\n3\t6\n4\t10\n5\t15\n")
        self.hopstep("run alltoall line:2 --values ids --words 2 -o all.tsv")
        self.assertEqual(self.read("all.tsv"), "0\t0\t0\t1\n0\t1\t4\t5\n1\t0\t2\t3\n1\t1\t6\t7\n")

    def test_a_csv_file_has_commas_and_keeps_names_as_text(self):
        self.write("pair.csv", 'from,to\n"a,b",=c\n')
        self.hopstep("run allgather pair.csv --values ids -o all.csv")
        self.assertEqual(self.read("all.csv"),
                         '"a,b","a,b",0\n"a,b","\'=c",1\n"\'=c","a,b",0\n"\'=c","\'=c",1\n')

    def test_the_operations(self):
        for op, value in ("sum", 3 + 4 + 5 + 9), ("min", 3), ("max", 9):
            record = self.record(f"run reduce torus:4x4 --values ids --from 3-5,9 --op {op}")
            self.assertEqual(record["result"]["value"], value)

    def test_one_port_leaves_the_waiting_values_in_their_nodes(self):
        for name in "allgather", "reduce-scatter":
            cost = self.record(f"run {name} hypercube:7 --ports one")["cost"]
            self.assertEqual((cost["steps"], cost["max_queue"]), (127, 1))

    def test_a_file_keeps_its_names_and_a_shuffled_ring_is_a_ring(self):
        self.write("ring.edges", "a d\nd b\nb f\nf c\nc e\ne a\n")
        self.hopstep("run gather ring.edges --root f -o at-f.tsv")
        self.assertEqual({tuple(row.split()[:2]) for row in self.read("at-f.tsv").splitlines()},
                         {("f", name) for name in "abcdef"})
        self.assertEqual(self.record("run alltoall ring.edges")["cost"]["steps"], 5)

    def test_a_bridge_raises_the_bound_of_a_scatter(self):
        """Whatever the root's links, the eight nodes behind the bridge share one."""
        far = "".join(f"b0 b{i}\n" for i in range(1, 8))
        self.write("bridge.edges", "r x\nr y\nx m\ny m\nm b0\n" + far)
        record = self.record("run scatter bridge.edges --root r")
        self.assertEqual((record["cost"]["steps"], record["bounds"]["lower_steps"]), (10, 10))
        self.assertFalse(record["result"]["cheaper_schedule"])

    def test_a_large_network_gets_a_cheaper_schedule(self):
        result = self.record("run scatter mesh:3x3400 --root 3401")["result"]
        self.assertEqual(result, {"schedule": "balanced-tree", "cheaper_schedule": True})

    def test_broadcast_avoids_slow_links(self):
        record = self.record("run broadcast otis:ring:5 --inter-delay 9")
        self.assertEqual(record["cost"]["steps"], record["bounds"]["lower_steps"])
        self.assertEqual(record["cost"]["steps"], 2 + 9 + 2)

    def test_on_a_host(self):
        record = self.record("run allgather ring:16 --on hypercube:4")
        self.assertEqual((record["cost"]["steps"], record["result"]["embedding_slowdown"]), (8, 1))

    def test_only_terminals_have_values_and_answers(self):
        record = self.record("run allreduce fattree:4 --values ids -o sums.tsv", ranks=3)
        self.assertEqual(self.read("sums.tsv"), "".join(f"{i}\t120\n" for i in range(16)))
        # Up and down a tree of 16 terminals, 8 + 4 switches and one at the core.
        self.assertEqual((record["cost"]["steps"], record["cost"]["packets"]), (6, 2 * 28))
        everyone = self.record("run allreduce fattree:4 --values ids --among all")
        self.assertEqual(everyone["result"]["value"], 630)

    def test_ranks_share_trees_and_checks_and_agree(self):
        for line in ("reduce debruijn:8 --root 77", "scan torus:60x60 --op min",
                     "allreduce mesh:260x255"):
            with self.subTest(line):
                one, three = (self.record(f"run {line}", ranks=ranks) for ranks in (None, 3))
                for field in "cost", "bounds", "result", "digest":
                    self.assertEqual(one[field], three[field])
        self.assertEqual(one["cost"]["steps"], 2 * (130 + 127))

    def test_a_cluster_holds_no_tree(self):
        for line, most in (("broadcast hypercube:30", 128e6), ("broadcast hypercube:34", 1e9),
                           ("reduce torus:1024x1024x1024", 128e6), ("allreduce hypercube:32", 1e9),
                           ("broadcast debruijn:30", 128e6),
                           ("scatter hypercube:28", 8 * 2**28 + 128e6)):
            with self.subTest(line):
                machine = self.record(f"run {line} --dry-run --ranks 4096")["machine"]
                self.assertLess(machine["bytes_per_rank"], most)
                self.assertLess(machine["peak_bytes"] / 4096, min(most, 1e9))

    def test_several_methods_are_compared(self):
        line = "run allreduce torus:4x4 --bytes 1GiB --bandwidth 400Gb/s --delay 1us --format json"
        records = [json.loads(text) for text in
                   self.hopstep(f"{line} --method all", ranks=3).stdout.splitlines()]
        steps = {each["options"]["method"]: each["cost"]["steps"] for each in records}
        self.assertEqual(set(steps),
                         {"tree", "ring", "recursive-doubling", "rabenseifner", "bucket"})
        self.assertEqual(min(steps, key=steps.get), "bucket")
        for record in records:
            result = record["result"]
            self.assertEqual((result["quickest"], result["bytes"], result["value"]),
                             ("bucket", 2**30, records[0]["result"]["value"]))
            rate = 2**30 / record["cost"]["seconds"]
            self.assertAlmostEqual(result["algorithm_bytes_per_second"] / rate, 1)
            self.assertAlmostEqual(result["bus_bytes_per_second"] / rate, 2 * 15 / 16)
        two = self.hopstep(f"{line} --method Ring,tree").stdout.splitlines()
        self.assertEqual([json.loads(text)["cost"]["steps"] for text in two],
                         [steps["ring"], steps["tree"]])
        self.assertEqual(json.loads(self.hopstep(line).stdout)["result"]["method"], "bucket")

    def test_long_values_on_large_networks_take_little_memory(self):
        for line, ranks in (("allreduce hypercube:16 --method rabenseifner", 1),
                            ("allreduce torus:32x32x32", 1), ("broadcast hypercube:30", 4096)):
            record = self.record(
                f"run {line} --bytes 1GiB --bandwidth 400Gb/s --dry-run --ranks {ranks}")
            self.assertLess(record["machine"]["bytes_per_rank"], 2e9)

    def test_an_allgathers_rates_count_all_values(self):
        record = self.record("run allgather complete:8 --method ring --bytes 1MiB --bandwidth 16")
        self.assertEqual(record["result"]["bus_bytes_per_step"], 128)
        self.assertAlmostEqual(record["result"]["algorithm_bytes_per_step"], 128 * 8 / 7)

    def test_methods_refuse_what_they_cannot_do(self):
        self.refused("run broadcast ring:5 --method ring", "binomial", "'ring'")
        self.refused("run allreduce ring:5 --method ring,rnig", "'rnig'")
        self.refused("run allreduce ring:5 --method dimension-exchange", "hypercube")
        self.refused("run allreduce ring:5 --method all -o sums.tsv", "several methods")
        self.refused("run allreduce ring:5 --bytes 8 --words 1", "--words", "--bytes")
        self.refused("run allreduce ring:5 --bytes 4 --segments 5", "--segments")
        for function in "allgather ring:6 --method bruck", "gather ring:6 --method binomial":
            self.refused(f"run {function} --bytes 1TiB", "2^40 bytes", "--segments")
        self.refused("run alltoall ring:5 --segments 2", "--segments", "best")
        self.refused("run broadcast ring:5 --method chain --to 1,2", "--to", "chain")
        for option, value in ("--on", "line:5"), ("--segments", 2):
            self.refused(f"run reduce ring:5 --method pipeline {option} {value}", option)

    def test_refusals(self):
        self.write("apart.edges", "0 1\n2 3\n")
        self.refused("run broadcast apart.edges", "connected")
        self.refused("run scatter apart.edges", "connected")
        for function in "scatter", "gather", "alltoall", "allgather":
            self.refused(f"run {function} mesh:8x8 --fail-links 63:62,63:55", "connected")
        self.refused("run scatter mesh:8x8 --fail-links 63:62,63:55 --root 9", "connected")
        self.refused("run scatter ring:5 --root 5", "--root")
        self.refused("run allgather ring:5 --root 1", "--root")
        self.refused("run broadcast ring:5 --op min", "--op")
        self.refused("run reduce ring:5 --words 0", "--words")
        self.refused("run reduce ring:5 --from random:0 --op min", "--from", "at least one")
        self.refused("run alltoall hypercube:20", "memory", status=3)
        self.refused("run broadcast hypercube:40", "memory", status=3)
        self.refused("run scatter torus:65536x65536", "2^31", status=3)
        self.refused("run scatter fattree:4 --root 20", "--root", "switch")
