"""bench, fit and run --predict. No test depends on how long anything takes."""
import json
import os
import resource
import statistics
import unittest

from harness import Case
from sweeps import model_part, records_in

QUICK = "-i 3 -x 1 --quiet"
COLLECTIVES = ("broadcast reduce scatter gather allgather reduce-scatter alltoall allreduce "
               "scan").split()


class Bench(Case):
    def test_sizes_and_default_iterations(self):
        found = self.records("bench exchange line:2 -m 4096:16384")
        self.assertEqual([tuple(each["result"].values()) for each in found],
                         [(4096, 1000, 100), (8192, 1000, 100), (16384, 100, 10)])
        for text, sizes in ("32", [8, 16, 32]), ("1:4", [8]), ("20:0.1kB", [24, 48, 96]):
            found = self.records(f"bench broadcast line:2 -m {text} {QUICK}")
            self.assertEqual([each["result"]["bytes"] for each in found], sizes)
            self.assertEqual([8 * each["cost"]["words"] for each in found], sizes)

    def test_sizes_below_a_word_are_timed_or_said_to_be_rounded(self):
        self.assertIn("begin at 8", self.hopstep("bench exchange line:2 -m 1:4 -i 1").stderr)
        found = self.records(f"bench link -m 1:4 {QUICK}", ranks=2)
        self.assertEqual([(each["result"]["bytes"], each["machine"]["timed"]) for each in found],
                         [(size, "MPI_Send and MPI_Recv") for size in (1, 2, 4)])

    def test_a_link_costs_one_crossing(self):
        self.write("apart.edges", "0 0\n1 2\n")
        self.assertEqual(self.record(f"bench link apart.edges -m 24:24 {QUICK}")["cost"],
                         {"steps": 1, "packets": 1, "words": 3, "critical_words": 3,
                          "max_queue": 0, "phases": 1})

    def test_the_figures_are_those_of_the_samples(self):
        time = self.record("bench allgather ring:5 -m 64:64 -i 20 --samples")["time"]
        ordered = sorted(time["samples"])
        self.assertEqual((time["min"], time["ci_low"], time["ci_high"], time["p99"]),
                         (ordered[0], ordered[5], ordered[14], ordered[19]))
        self.assertAlmostEqual(time["median"] / statistics.median(ordered), 1)
        self.assertAlmostEqual(time["bytes_per_second"] * time["median"], 64)

    def test_a_replay_and_the_library_give_what_the_emulator_gives(self):
        lines = [f"bench {name} mesh:2x3 -m 24:24 -i 3 -x 1" for name in COLLECTIVES + ["exchange"]]
        lines += ["bench reduce mesh:2x3 --root 4 --op max -m 8:8 -i 3 -x 1",
                  "bench alltoall mesh:2x3 --ports one --transport p2p -m 8:8 -i 3 -x 1"]
        self.write("emulated.plan", "\n".join(lines))
        self.write("direct.plan", "\n".join(line + " --native" for line in lines))
        self.hopstep("sweep emulated.plan -o emulated.jsonl")
        self.hopstep("sweep direct.plan -o direct.jsonl", ranks=6)
        both = [[json.loads(row) for row in self.read(name).splitlines()]
                for name in ("emulated.jsonl", "direct.jsonl")]
        self.assertEqual([len(each) for each in both], [len(lines)] * 2)
        for emulated, direct in zip(*both):
            self.assertTrue(direct["verified"])
            self.assertEqual(emulated["machine"]["link"]["kind"], "emulated")
            self.assertEqual(direct["machine"]["engine"], "direct")
            self.assertGreater(direct["time"]["native"]["median"], 0)
            for field in "digest", "cost", "bounds", "result":
                self.assertEqual(emulated[field], direct[field])

    def test_a_normal_algorithm_is_replayed_beside_an_idle_rank(self):
        line = f"bench scan hypercube:2 -m 16:16 {QUICK}"
        direct = self.record(line, ranks=5)
        self.assertEqual(direct["machine"]["engine"], "direct")
        self.assertEqual(model_part(direct), model_part(self.record(line)))

    def test_links_by_kind_and_by_pair(self):
        found = self.records(f"bench link ring:6 -m 8 {QUICK}", ranks=3)
        self.assertEqual([each["machine"]["link"]["kind"] for each in found],
                         ["same-rank", "same-host"])
        found = self.records(f"bench link line:4 -m 8 --per-link --native {QUICK}", ranks=4)
        self.assertEqual([each["machine"]["link"]["ranks"] for each in found],
                         [[0, 1], [1, 2], [2, 3]])
        self.assertTrue(all(each["verified"] and len(each["machine"]["link"]["hosts"]) == 2
                            and each["time"]["native"]["median"] > 0 for each in found))

    def test_a_transport_that_garbles_data_is_caught(self):
        names = "link", "link --transport neighbor", "bandwidth", "exchange", "allgather"
        names += "allgather --method ring", "broadcast --method binomial"
        self.write("plan", "\n".join(f"bench {name} -m 4096:4096 -i 3" for name in names))
        self.hopstep("sweep plan -o r", status=1, ranks=2, through=self.preloading("garble"))
        self.assertEqual([each["verified"] for each in records_in(self.directory / "r")],
                         [False] * len(names))

    def test_long_messages_are_sent_before_they_are_awaited(self):
        """Otherwise two that cross over TCP often go one after the other."""
        names = ("allreduce --method ring", "route --pattern bit-complement",
                 "exchange --transport p2p")
        self.write("plan", "\n".join(f"bench {name} -m 32KiB:32KiB -i 2 -x 0" for name in names))
        self.hopstep("sweep plan -o r", ranks=2, through=self.preloading("order"))
        for log in "order-0", "order-1":
            self.assertNotIn("RS", self.read(log))
            self.assertGreaterEqual(self.read(log).count("SR"), 8)

    def test_the_delays_of_a_file_are_not_timed(self):
        self.write("slow.csv", "from,to,delay,bandwidth\n0,1,5,1\n")
        done = self.hopstep("bench exchange slow.csv -m 64:64 -i 2 -x 0 --format json")
        self.assertEqual(json.loads(done.stdout)["cost"]["steps"], 1)
        self.assertIn("ignores the delays", done.stderr)

    def test_ranks_on_one_processor_are_flagged(self):
        confined = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        done = self.hopstep("bench exchange line:2 -m 8 -i 2 -x 0 --format json", ranks=2,
                            through=confined)
        self.assertTrue(json.loads(done.stdout)["machine"]["oversubscribed"])
        self.assertIn("oversubscribed", done.stderr)

    def test_the_help_offers_only_what_works(self):
        examples = []
        for name in ["link", "exchange", "workload"] + COLLECTIVES:
            text = self.hopstep(f"bench {name} --help").stdout
            examples.append(text.split("Example:\n  hopstep ")[1].splitlines()[0])
            self.assertEqual("--ports" in text.split(), name not in ("link", "exchange"))
        self.write("plan", "\n".join(examples))
        self.hopstep("sweep plan --dry-run")

    def test_refusals(self):
        self.refused("bench exchange ring:4 --ports one", "--ports", "exchange")
        self.refused("bench token ring:4 -m 8", "--message-size", "token")
        self.refused("bench token ring:4 --native", "--native", "token")
        self.refused("bench bandwidth line:2", "two or more")
        self.refused("bench allreduce", "two or more", "topology")
        self.refused("bench link line:2 --slow-factor 2", "--all-pairs")
        self.refused("bench link line:1", "no link")
        self.refused("bench scan ring:4 --native", "one rank for each node")
        self.refused("bench scan ring:4 --words 2", "-m")
        self.refused("bench scan ring:4 --jitter 2", "--jitter")
        self.refused("bench link ring:4 --fail-links 0:1@0", "--fail-links", "timed failure")
        self.refused("bench scan ring:4 --per-link", "--per-link")
        for sizes in "64:8", "4Q", "1:2:3", "99999999999":
            self.refused(f"bench exchange ring:4 -m {sizes}", "-m", sizes)
        self.refused("bench alltoall hypercube:12", "-m", "memory", status=3)


class Messages(Case):
    def sweep(self, *lines, ranks=None):
        self.write("plan", "\n".join(lines))
        self.hopstep(f"sweep plan -o r{ranks}", ranks=ranks)
        return records_in(self.directory / f"r{ranks}")

    def test_rates_are_sums_over_the_streams(self):
        found = self.sweep("bench bandwidth ring:3 -m 100:100 -i 3 --window 5 "
                           "{,--bidirectional} {,--all-links}", ranks=3)
        for record, streams in zip(found, [1, 3, 2, 6], strict=True):
            time = record["time"]
            self.assertTrue(record["verified"])
            self.assertAlmostEqual(time["messages_per_second"] * time["median"], streams)
            self.assertAlmostEqual(time["bytes_per_second"] / time["messages_per_second"], 100)

    def test_any_algorithm_is_timed_with_the_record_of_its_run(self):
        lines = ["bitonic-sort hypercube:2 --keys-per-node 50", "mutex hypercube:2", "token ring:4"]
        runs = self.sweep(*(f"run {line}" for line in lines), ranks=1)
        for ranks, timed in (None, "the emulator"), (4, "MPI_Isend and MPI_Irecv"):
            found = self.sweep(*(f"bench {line} -i 3 --samples" for line in lines), ranks=ranks)
            for record, run in zip(found, runs, strict=True):
                self.assertEqual(record["machine"]["timed"], timed)
                self.assertEqual([sample > 0 for sample in record["time"]["samples"]], [True] * 3)
                for field in "verified", "digest", "cost":
                    self.assertEqual(record[field], run[field])

    def test_a_rate_is_given_only_for_bytes_that_moved(self):
        found = self.sweep("bench {route line:2,route line:4,route line:2 --pattern tornado,"
                           "workload line:2} -m 64:64 -i 2 -x 0", ranks=2)
        self.assertEqual(["bytes_per_second" in each["time"] for each in found],
                         [True, False, False, False])

    def test_only_what_is_timed_step_by_step_is_fitted(self):
        self.sweep("bench {workload --compute 1000,allreduce {--method ring,--segments 2}} "
                   "-m 16:32 -i 2 -x 0", ranks=2)
        self.refused("fit r2", "time of a step", "--test")
        self.sweep("bench {exchange,allreduce} -m 16:32 -i 2 -x 0", ranks=2)
        result = self.record("fit r2 --test r2")["result"]
        self.assertEqual((result["fitted"]["records"], result["test"]["records"]), (4, 10))

    def test_the_letter_stays_where_an_algorithm_has_its_own_iterations(self):
        record = self.record("bench workload ring:4 -i 3 --iterations 5 --samples")
        self.assertEqual((len(record["time"]["samples"]), record["options"]["iterations"]), (3, 5))
        self.assertEqual(record["cost"], self.record("run workload ring:4 --iterations 5")["cost"])
        self.assertRegex(self.hopstep("bench workload --help").stdout, r"\n  -i N +timed runs")

    def test_every_method_gives_its_answer_and_the_library_competes(self):
        found = self.sweep("bench {broadcast,gather} --root 3 --method all -m 56:56 -i 2 -x 0 "
                           "{--native,--segments=3}",
                           "bench {allreduce,reduce-scatter,alltoall} --method all -m 56:56 -i 2 "
                           "-x 0 {--native,--segments=2}", ranks=5)
        self.assertEqual({(each["verified"], each["machine"]["engine"]) for each in found},
                         {(True, "direct")})
        rivals = [each for each in found if each["machine"]["sweep"]["command"].startswith(
            "bench allreduce") and "--native" in each["machine"]["sweep"]["command"]]
        times = {each["result"]["method"]: each["time"]["median"] for each in rivals}
        times["MPI_Allreduce"] = rivals[0]["time"]["native"]["median"]
        self.assertLessEqual({"tree", "ring", "rabenseifner"}, set(times))
        self.assertEqual({times[each["result"]["quickest"]] for each in rivals},
                         {min(times.values())})

    def test_methods_are_the_columns_of_a_table(self):
        """On these clocks all times are equal, and even 0."""
        for tick in 0, 1:
            clock = self.preloading("clock", f"TICK_MILLISECONDS={tick}")
            text = self.hopstep(f"bench alltoall ring:3 --method bruck,pairwise -m 16 {QUICK}",
                                through=clock).stdout
            self.assertRegex(text, r"bytes +quickest +bruck +pairwise\n"
                                   r" +8 +\w+( +\d+ m?s){2}\n +16 +\w+( +\d+ m?s){2}\n$")

    def test_all_pairs_meet_on_an_odd_and_an_even_number_of_ranks(self):
        for ranks, rounds in (4, 3), (5, 5):
            record = self.record(f"bench link --all-pairs -m 8 {QUICK}", ranks=ranks)
            pairs = record["time"]["pairs"]
            self.assertEqual(record["machine"]["link"]["rounds"], rounds)
            self.assertEqual([[bool(cell) and 0 < cell < 10 for cell in row] for row in pairs],
                             [[one != other for other in range(ranks)] for one in range(ranks)])
            self.assertEqual(pairs, [list(column) for column in zip(*pairs)])

    @unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "a sanitizer has its own memory")
    def test_more_iterations_take_no_more_page_faults(self):
        def faults(line):
            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
            self.hopstep(line, env={"MALLOC_MMAP_THRESHOLD_": "16384"})
            return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before

        for line in ("bench exchange hypercube:2 -m 32KiB:32KiB",
                     "bench bitonic-sort hypercube:6 --keys-per-node 512"):
            self.assertLess(faults(f"{line} -i 104") - faults(f"{line} -i 4"), 500, line)


def timing(words, seconds, links="other-host"):
    return json.dumps({"schema": 1, "command": "bench", "algorithm": "exchange", "verified": True,
                       "cost": {"steps": 1, "critical_words": words}, "time": {"median": seconds},
                       "machine": {"link": {"kind": links}}}) + "\n"


class Fit(Case):
    def setUp(self):
        super().setUp()
        self.write("a.jsonl", "".join(timing(2**i, 1e-5 + 1e-8 * 2**i) + timing(2**i, 1, "emulated")
                                      for i in range(12)))

    def test_from_timings_to_a_prediction(self):
        self.write("b.jsonl", timing(1000, 2.5e-5))
        result = self.record("fit a.jsonl --test b.jsonl -o m.model", ranks=2)["result"]
        self.assertAlmostEqual(result["fitted"]["max_error"], 0)
        self.assertAlmostEqual(result["test"]["median_error"], 0.2)
        prediction = self.record("run alltoall hypercube:4 --words 100 --predict m.model",
                                 ranks=2)["prediction"]
        self.assertAlmostEqual(prediction["seconds"] / (8 * (1e-5 + 100e-8)), 1)
        self.assertIn("extrapolation", prediction["note"])

    def test_a_timing_that_is_left_out_is_counted(self):
        self.write("b.jsonl", timing(8, 1e-6, links="Other-Host"))
        self.assertIn("left out 1 record", self.hopstep("fit a.jsonl b.jsonl").stderr)

    def test_a_fit_across_tags_says_so(self):
        self.write("b.jsonl", timing(8, 1e-5).replace('"machine": {', '"machine": {"tag": "may", '))
        self.assertIn("different tags", self.hopstep("fit a.jsonl b.jsonl").stderr)

    def test_what_bench_writes_can_be_fitted(self):
        self.write("real.jsonl", self.hopstep(f"bench link line:2 -m 4096 {QUICK} --format json",
                                              ranks=2).stdout)
        result = self.record("fit real.jsonl")["result"]
        self.assertEqual((result["model"]["links"], result["fitted"]["records"]), ("same-host", 10))

    def test_refusals(self):
        self.write("one.jsonl", timing(8, 1e-6) * 2)
        self.refused("fit one.jsonl -o m.model", "two sizes")
        self.refused("fit a.jsonl --links same-host", "same-host")
        self.write("run.jsonl", self.hopstep("run scan ring:4 --format json").stdout)
        self.refused("fit run.jsonl", "no verified timings")
        self.refused("run scan ring:4 --predict run.jsonl", "not a cost model")
        self.hopstep("fit a.jsonl -o m.model")
        for options in "--bandwidth 2", "--delay 1us", "--buffer 2":
            self.refused(f"run route line:4 --predict m.model {options}", "--predict", "hop")
        for old, new, phrase in (('"version": 1', '"version": 2', "version"),
                                 ('"word_seconds": ', '"word_seconds": -', "negative"),
                                 ('"step_seconds"', '"step"', "step_seconds")):
            self.write("bad.model", self.read("m.model").replace(old, new))
            self.refused("run scan ring:4 --predict bad.model", "bad.model", phrase)
