"""compare, and what fit and report make of links' timings. The records are made up."""
import shutil
from xml.etree import ElementTree

from harness import SOURCE
from reports import ReportCase, run_record


def timed(seconds, size=8, spread=0.01, function="link", links="other-host", **machine):
    return {"schema": 1, "command": "bench", "algorithm": function, "verified": True,
            "topology": {"spec": "line:2"}, "result": {"bytes": size},
            "cost": {"steps": 1, "critical_words": size // 8},
            "time": {"median": seconds, "ci_low": seconds * (1 - spread),
                     "ci_high": seconds * (1 + spread),
                     **({"messages_per_second": 1 / seconds} if function == "bandwidth" else {})},
            "machine": {"link": {"kind": links}, **machine}}


class Compare(ReportCase):
    def compare(self, old, new, options="", status=0):
        self.write_records("old", old)
        self.write_records("new", new)
        return self.record(f"compare old new {options}", status=status)["result"]

    def verdicts(self, *arguments, **how):
        return [each["verdict"] for each in self.compare(*arguments, **how)["times"]]

    def test_a_change_is_beyond_both_the_intervals_and_the_tolerance(self):
        old = [timed(1, size) for size in (8, 16, 32, 64)]
        new = [timed(2, 8), timed(0.5, 16), timed(1.08, 32), timed(1.5, 64, spread=0.4)]
        self.assertEqual(self.verdicts(old, new, "-o c.svg", status=1),
                         ["slower", "quicker", "same", "same"])
        self.assertEqual(len(ElementTree.fromstring(self.read("c.svg")).findall(".//{*}title")), 8)
        self.assertEqual(self.verdicts(old[2:], new[2:], "--tolerance 5% -o c.html", status=1),
                         ["slower", "same"])
        self.assertIn("1 of 2 times slower", self.read("c.html"))
        self.assertEqual(self.verdicts(old[1:], new[1:]), ["quicker", "same", "same"])

    def test_people_see_a_regression_first(self):
        old = [timed(1, 8 * size, function=name) for name in ("link", "scan")
               for size in range(1, 22)]
        self.compare(old, [*old[:-1], timed(2, 168, function="scan")], "-o c.html", status=1)
        page, text = self.read("c.html"), self.hopstep("compare old new", status=1).stdout
        self.assertLess(page.index("slower: bench scan line:2"), page.index("same: bench link"))
        self.assertEqual((text.count("bench scan line:2"), text.count("bench link")), (1, 0))

    def test_repeats_widen_the_interval_also_those_of_a_sweep(self):
        sweep = {"command": "bench link line:2", "point": "a", "record": 1, "records": 1}
        old = [timed(seconds, sweep=sweep, tag="") for seconds in (1.4, 1, 1.05)]
        self.assertEqual(self.verdicts(old, [timed(1.3)]), ["same"])
        self.assertEqual(self.verdicts(old[1:], [timed(1.3)], status=1), ["slower"])
        self.assertEqual(self.verdicts(old, [timed(1.6), timed(1.7)], status=1), ["slower"])

    def test_a_short_run_that_was_timed_once_is_not_judged(self):
        def runs(factor):
            return [run_record(8, 5, time={"run": 1e-4 * factor}),
                    run_record(9, 5, time={"run": factor})]
        self.assertEqual(self.verdicts(runs(1), runs(2), status=1), ["same", "slower"])

    def test_counts_must_be_equal_seed_by_seed(self):
        old = [run_record(8, 5, 1), run_record(8, 6, 2), run_record(4, 1)]
        result = self.compare(old, [run_record(8, 6, 2), run_record(16, 1)])
        self.assertEqual([[each["point"] for each in result[side]]
                          for side in ("only_old", "only_new")],
                         [["run route ring:4"], ["run route ring:16"]])
        (changed,) = self.compare(old, [run_record(8, 4, 1)], status=1)["changed_counts"]
        self.assertEqual([changed[key] for key in ("field", "old", "new")],
                         ["cost.steps", "5", "4"])

    def test_a_new_failure_is_a_regression(self):
        good, bad = run_record(8, 5), run_record(4, 5, verified=False)
        self.assertEqual(len(self.compare([good], [good, bad], status=1)["failed"]), 1)
        self.assertEqual(self.compare([good, bad], [good, bad])["failed"], [])

    def test_the_first_release_is_a_baseline(self):
        shutil.copyfile(SOURCE / "tests/data/0.1.0/records.jsonl", self.directory / "stored")
        self.assertEqual(self.record("compare stored stored", ranks=2)["result"]["only_old"], [])
        new = run_record(8, 5, options={"added": 1}, machine={"version": "9.0.0"})
        self.assertEqual(self.compare([run_record(8, 5)], [new])["points"], 1)
        self.compare([timed(1)], [timed(1, timed="MPI_Send and MPI_Recv")])
        self.assertIn("--transport neighbor", self.hopstep("compare old new").stderr)

    def test_refusals(self):
        self.write_records("a", [timed(1)])
        self.write_records("b", [timed(1, ranks=4)])
        self.refused("compare a b", "no point in common")
        self.refused("compare a a --tolerance 10", "10%")
        self.refused("compare a a -o c.png", ".html")


OSU = """Loading modules
# OSU MPI Latency Test v7.5
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)
1                       2.00
1048576               106.86
2097152               211.72

# OSU MPI-CUDA Bandwidth Test v5.8
# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)
# Size      Bandwidth (MB/s)        Validation
8                      16.00              Pass
2097152             10000.00              Pass
"""
OF_OSU = "--delay 1500ns --bandwidth 80Gb/s --overhead 500ns"


class Links(ReportCase):
    def test_the_fitted_options_give_the_measured_time_back(self):
        sizes = [8 << shift for shift in range(0, 18, 3)]
        self.write_records("r", [record for size in sizes for record in (
            timed(3e-6 + size / 1e9, size), timed(4e-7 + size / 8e9, size, links="same-host"),
            timed(max(1e-6, size / 1e9), size, function="bandwidth"))])
        result = self.record("fit r")["result"]
        self.assertEqual((result["options"], result["terminal_options"]),
                         ("--delay 2us --bandwidth 8Gb/s --overhead 1us",
                          "--terminal-delay 200ns --terminal-bandwidth 64Gb/s"))
        self.assertEqual((result["fitted"]["records"], result["options_fit"]["poor"]), (6, False))
        options = self.record("fit r --hops 2")["result"]["options"]
        self.write("pair", "0 2\n")
        cost = self.record(f"run route line:3 --input pair --bytes 8000 {options}")["cost"]
        self.assertAlmostEqual(cost["seconds"] / 11e-6, 1, places=3)

    def test_a_poor_fit_says_so(self):
        self.write_records("r", [timed(factor * size * 1e-9, size)
                                 for size in (8, 64, 512, 4096) for factor in (1, 3)])
        self.assertIn("poorly", self.hopstep("fit r").stderr)
        self.assertTrue(self.record("fit r")["result"]["fitted"]["poor"])

    def test_links_that_slow_down_when_used_both_ways_are_noticed(self):
        for rate, is_said in (19000, False), (10000, True):
            self.write("osu", f"{OSU}# OSU MPI Bi-Directional Bandwidth Test\n2097152 {rate}.00\n")
            done = self.hopstep("fit osu")
            self.assertIn(OF_OSU, done.stdout)
            self.assertEqual("times as long" in done.stderr, is_said)

    def test_osu_tables_as_jobs_leave_them(self):
        labelled = "".join(f" 0: {line}\r\n" for line in OSU.splitlines())
        other = "# OSU MPI Allreduce Latency Test v7.5\n# Size  Avg Latency(us)\n4  900.00\n"
        amid = OSU.replace("\n\n", "\n 10) UCX/1.16.0\n2 nodes\n2026-05-01 10:00\n")
        pasted = OSU.replace(" ", "\xa0")
        for text in OSU, labelled, amid, pasted, OSU + other, OSU + "4194304   1":
            self.write("osu", text)
            self.assertEqual(self.record("fit osu")["result"]["options"], OF_OSU)
        self.assertEqual(self.record("fit osu --links same-host")["result"]["model"]["links"],
                         "same-host")
        for text, phrase in ((OSU.replace(".00", ",00"), "osu:5"), (other, "no rows"),
                             (OSU.replace("(us)", "(ms)"), "(us)")):
            self.write("osu", text)
            self.refused("fit osu", phrase)

    def test_osu_tables_and_records_are_fitted_together(self):
        self.write("osu", OSU)
        self.write_records("near", [timed(4e-7 + size / 8e9, size, links="same-host")
                                    for size in (8, 1 << 19, 1 << 20)])
        self.write("osu-first", OSU + self.read("near"))
        self.write("osu-last", self.read("near") + OSU[OSU.index("#"):])
        for files in "osu near", "near osu", "osu-first", "osu-last":
            result = self.record(f"fit {files}")["result"]
            self.assertEqual((result["options"], result["terminal_options"]),
                             (OF_OSU, "--terminal-delay 200ns --terminal-bandwidth 64Gb/s"))

    def test_a_stream_at_the_pace_of_its_messages_shows_no_bandwidth(self):
        self.write_records("r", [timed(1e-6, size, function=function) for size in (8, 512)
                                 for function in ("link", "bandwidth")])
        self.assertNotIn("bandwidth", self.record("fit r")["result"])
        self.assertIn("too small", self.hopstep("fit r").stderr)

    def test_all_pairs_are_drawn_as_a_matrix(self):
        record = timed(1, link={"hosts": ["a", "b", "<c>"]})
        record["time"].update(good_pair=1, pairs=[[None, 1, 9], [1, None, 9], [9, 9, None]])
        self.write_records("r", [record])
        self.hopstep("report r -o r.html")
        page = self.read("r.html")
        matrix = ElementTree.fromstring(page[page.index("<svg"):page.index("</svg>") + 6])
        colours = {cell[0].text: cell.get("fill") for cell in matrix.findall("{*}rect[@class]")}
        self.assertEqual(len(colours), 9)
        self.assertEqual(colours["a and <c>: 9 s"], colours["<c> and b: 9 s"])
        self.assertNotEqual(colours["a and <c>: 9 s"], colours["a and b: 1 s"])
