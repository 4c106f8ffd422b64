"""report averages only what belongs together, marks what is not to be trusted, and reads much."""
import json
import os
import shutil
import sys
import unittest
from xml.etree import ElementTree

from harness import SOURCE
from reports import ReportCase, run_record
from sweeps import records_in

STEPS = "--x nodes --y steps"
TIMES = "--x nodes --y time.run"


def timed(seconds, seed=1, **machine):
    return run_record(8, 10, seed, time={"run": seconds}, machine=machine)


class Repeats(ReportCase):
    def test_the_newest_record_of_a_point_replaces_the_older(self):
        self.write("plan", "run route ring:8 --input pairs\n")
        for target, ranks in (1, None), (4, None), (1, None), (3, 2), (1, None):
            self.write("pairs", f"0 {target}\n")
            self.hopstep("sweep plan -o r", ranks=ranks)
            self.assertEqual(self.columns(f"r {STEPS}", "mean", "count"), [(str(target), "1")])
        result = self.record("report r -o r.html")["result"]
        self.assertEqual((result["records"], result["replaced"]), (1, 4))

    def test_a_seed_that_was_not_run_again_is_not_mixed_in(self):
        for seeds, target in ("{1,2}", 1), ("1", 4):
            self.write("plan", f"run route ring:8 --input pairs --seed {seeds}\n")
            self.write("pairs", f"0 {target}\n")
            self.hopstep("sweep plan -o r")
        self.assertEqual(self.columns(f"r {STEPS}", "mean"), [("1",), ("4",)])

    def test_each_number_of_ranks_and_each_size_keeps_its_record(self):
        self.write("plan", "bench exchange ring:4 -m 8:32 -i 2 -x 0\n")
        for ranks in None, 2:
            self.hopstep("sweep plan -o r", ranks=ranks)
        self.write("twice", self.read("r") * 2)
        self.assertEqual(self.columns("twice --x bytes --y median", "machine.ranks", "count"),
                         [("1", "1")] * 3 + [("2", "1")] * 3)
        self.assertEqual(self.record("fit twice")["result"]["fitted"]["records"], 6)

    def test_a_count_that_changed_outside_a_sweep_is_not_averaged(self):
        self.write_records("r", [run_record(8, 4, machine={"started": "2026-06-01T00:00:00Z"}),
                                 run_record(8, 1, machine={"started": "2026-05-01T00:00:00Z"})])
        self.assertEqual(self.columns(f"r {STEPS}", "mean", "count"), [("4", "1")])
        self.assertIn("newest", self.hopstep(f"report r {STEPS} -o t.csv").stderr)

    def test_the_same_run_in_two_files_is_two_series(self):
        self.write_records("may", [timed(1)])
        self.write_records("june", [timed(2)])
        self.assertEqual(self.columns(f"may june may {TIMES}", "file", "mean", "count"),
                         [("may", "1", "1"), ("june", "2", "1")])

    def test_shards_merge_and_tags_do_not(self):
        self.write_records("a", [timed(1, 1, tag="may"), timed(5, 1, tag="june")])
        self.write_records("b", [timed(3, 2, tag="may"), timed(7, 2, tag="june")])
        self.assertEqual(self.columns(f"a b {TIMES}", "machine.tag", "mean", "count"),
                         [("may", "2", "2"), ("june", "6", "2")])

    def test_other_guests_and_other_ends_are_other_points(self):
        self.write("plan", "embed {ring:8,complete:8} hypercube:3\npath hypercube:3 0 {1,7}\n")
        self.hopstep("sweep plan -o r")
        self.assertEqual(self.columns("r --x nodes --y dilation", "mean"), [("1",), ("3",)])
        self.assertEqual(self.columns("r --x nodes --y hops", "mean"), [("1",), ("3",)])

    def test_only_a_signed_quantity_has_an_interval_below_zero(self):
        self.write_records("r", [{**timed(1, 1), "result": {"sum": -1}},
                                 {**timed(2, 2), "result": {"sum": 1}}])
        self.assertEqual(self.columns(f"r {TIMES}", "ci_low", "ci_high"), [("0", "7.8531025")])
        self.assertEqual(self.columns("r --x nodes --y sum", "ci_low"), [("-12.706205",)])


class Marks(ReportCase):
    def marked_in(self, svg):
        groups = ElementTree.fromstring(svg).findall(".//{*}g[@class='flawed']")
        return [group[0].text.splitlines()[-1] for group in groups]

    def test_a_broken_network_does_not_pass_for_the_fastest(self):
        self.write("plan", "run route torus:8x8 --pattern tornado {,--fail-links random:{100,128}}")
        self.hopstep("sweep plan -o r")
        line, warning = "r --x lost_edges --y latency.mean", "undeliverable packets"
        self.assertEqual(self.columns(line, "topology.lost_edges", "count", "warning"),
                         [("0", "1", ""), ("100", "1", warning), ("128", "0", warning)])
        self.assertEqual(self.table(line)[2]["mean"], "")
        self.assertIn("marked 2 points", self.hopstep(f"report {line} -o t.tex").stderr)
        self.assertEqual(self.read("t.tex").count(warning), 2)
        self.hopstep(f"report {line} -o t.svg")
        self.assertEqual(self.marked_in(self.read("t.svg")), [warning] * 2)
        self.assertNotRegex(self.read("t.svg"), r"\bnan\b")
        self.assertEqual(self.record("report r -o r.html")["result"]["marked"], 2)
        self.assertEqual(self.read("r.html").count("<tr class='flawed'>"), 2)
        self.assertEqual(self.read("r.html").count("<g class='flawed'>"), 2)

    def test_one_seed_marks_its_point_whatever_is_drawn(self):
        flaws = [{}, {"saturated": True}, {"dropped": 1}, {"saturated": True, "undeliverable": 2}]
        self.write_records("r", [
            run_record(4 + place, 5, seed, time={"run": 1},
                       result={"saturated": False, "dropped": 0, **(flaw if seed == 2 else {})})
            for place, flaw in enumerate(flaws) for seed in (1, 2, 3)])
        for line in STEPS, TIMES, "--x spec --y steps":
            self.assertEqual([row["warning"] for row in self.table(f"r {line}")],
                             ["", "saturated", "dropped packets",
                              "saturated; undeliverable packets"])
            self.hopstep(f"report r {line} -o t.svg")
            self.assertEqual(len(self.marked_in(self.read("t.svg"))), 3)

    def test_a_series_is_named_for_its_faults_before_its_other_options(self):
        self.write("plan", "run route ring:8 {,--pattern tornado --fail-links 0:1}")
        self.hopstep("sweep plan -o r")
        self.hopstep(f"report r {STEPS} -o t.svg")
        self.assertIn(">fail-links 0:1</text>", self.read("t.svg"))

    def test_null_is_no_sample(self):
        self.write_records("r", [run_record(8, 1, seed, result={"undeliverable": 1, "wait": wait})
                                 for seed, wait in enumerate([None, 4, 6])])
        self.assertEqual(self.columns("r --x nodes --y wait", "mean", "count"), [("5", "2")])


class Fields(ReportCase):
    def test_every_measure_of_info_is_found_by_its_name(self):
        record = self.record("info ring:8 --measure all")
        self.write_records("r", [record])
        for name in record["result"]["basis"]:
            (row,) = self.table(f"r --x nodes --y {name}")
            self.assertAlmostEqual(float(row["mean"]), record["result"][name])

    def test_y_is_a_result_and_x_an_option(self):
        self.write_records("r", [run_record(8, 1, options={"load": 3}, result={"load": 7})])
        self.assertEqual(self.columns("r --x load --y load", "options.load", "mean"), [("3", "7")])


@unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "a sanitizer has its own memory")
class Memory(ReportCase):
    def test_105_megabytes_of_records_take_under_300(self):
        record = self.record("run traffic ring:4 --load 0.1 --measure-steps 20")
        with open(self.directory / "r", "w") as out:
            seed = 0
            while out.tell() < 105 << 20:
                seed += 1
                print(json.dumps({**record, "seed": str(seed), "digest": f"{seed:016x}"}), file=out)
        peak = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
                "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        summary, kibibytes = self.hopstep("report r -o r.html --format json",
                                          through=[sys.executable, "-c", peak]).stdout.splitlines()
        self.assertEqual(json.loads(summary)["result"]["records"], seed)
        self.assertLess(int(kibibytes) << 10, 300e6)

    def test_a_lack_of_memory_is_not_blamed_on_a_line(self):
        limited = ["sh", "-c", 'ulimit -d 400000; exec "$@"', "sh"]
        self.write("plan", "info ring:3\n")
        text = '{"schema": 1, "result": [' + "{}," * 5_000_000 + "{}]}"
        for ending in "\n", "":
            self.write("r", text + ending)
            for line in "report r -o r.html", "fit r", "sweep plan -o r":
                self.refused(line, "out of memory", status=3, through=limited)
            self.assertEqual(self.read("r"), text + ending)


class StoredByTheFirstRelease(ReportCase):
    """tests/data/0.1.0 is as that version wrote it, without machine.started."""

    def setUp(self):
        super().setUp()
        for path in (SOURCE / "tests/data/0.1.0").iterdir():
            shutil.copyfile(path, self.directory / path.name)

    def test_records_open_whole(self):
        result = self.record("report records.jsonl sweep.jsonl -o r.html")["result"]
        self.assertEqual([result[key] for key in ("records", "replaced", "failed", "marked")],
                         [21, 0, 1, 2])
        for record in records_in(self.directory / "records.jsonl"):
            self.assertIn(record.get("digest", ""), self.read("r.html"))
        self.assertEqual(self.columns("records.jsonl --x lost_edges --y latency.mean", "algorithm",
                                      "topology.lost_edges", "count"),
                         [("route", "0", "1"), ("route", "4", "0"), ("traffic", "0", "1")])

    def test_timings_give_the_stored_model_and_that_its_prediction(self):
        (stored,) = json.loads(self.read("links.model"))["pieces"]
        (fitted,) = self.record("fit records.jsonl")["result"]["model"]["pieces"]
        self.assertAlmostEqual(fitted["step_seconds"] / stored["step_seconds"], 1)
        record = self.record("run alltoall hypercube:3 --predict links.model")
        self.assertAlmostEqual(record["prediction"]["seconds"] / 4.6465404397500893e-6, 1)

    def test_a_sweep_resumes_and_each_point_counts_once_for_a_version(self):
        lines = self.read("sweep.jsonl").splitlines(keepends=True)
        self.write("sweep.jsonl", "".join(lines[:7]) + lines[7][:100])
        self.write("net.edges", "0 1\n1 2\n2 3\n3 4\n")
        self.hopstep("sweep sweep.plan -o sweep.jsonl", status=1)
        self.assertTrue(self.read("sweep.jsonl").startswith("".join(lines[:6])))
        self.assertEqual(self.record("report sweep.jsonl -o r.html")["result"]["records"],
                         6 + len(lines))
        points = self.columns(f"sweep.jsonl {STEPS} --by algorithm", "algorithm",
                              "machine.version", "mean", "count")
        version = self.record("info ring:3")["machine"]["version"]
        self.assertIn(("broadcast", version, "4", "1"), points)
        self.assertEqual({point[1] for point in points}, {"0.1.0", version})
        self.assertEqual(self.record("sweep sweep.plan -o sweep.jsonl", status=1)["result"]["ran"],
                         0)
