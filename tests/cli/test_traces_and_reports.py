"""Traces, timelines and reports, and the report's page in a browser."""
import json
import os
import unittest
from xml.etree import ElementTree

from browser import CHROMIUM, Browser
from reports import ReportCase, run_record

HOSTILE = "</script><img src=x onerror=alert(1)>"
SORT = "run bitonic-sort hypercube:2 --input keys.txt"


class OutputCase(ReportCase):
    def setUp(self):
        super().setUp()
        self.write("keys.txt", "7\n-2\n9\n4\n")


class Traces(OutputCase):
    def test_a_line_for_each_hop_on_any_number_of_ranks(self):
        cost = self.record(f"{SORT} --trace one.jsonl")["cost"]
        self.hopstep(f"{SORT} --trace three.jsonl --placement cyclic --timeline t.json", ranks=3)
        self.assertEqual(self.read("one.jsonl"), self.read("three.jsonl"))
        hops = [json.loads(line) for line in self.read("one.jsonl").splitlines()]
        self.assertEqual(len(hops), cost["packets"])
        self.assertEqual([hops[0][key] for key in ("from", "to", "payload", "from_state")],
                         [0, 1, [7], "7"])
        last = {hop["to"]: hop["to_state"] for hop in hops if hop["arrival"] == cost["steps"]}
        self.assertEqual(last, {0: "-2", 1: "4", 2: "7", 3: "9"})
        spans = [each for each in json.loads(self.read("t.json"))["traceEvents"] if "dur" in each]
        self.assertEqual({(span["tid"], span["name"]) for span in spans},
                         {(tid, name) for tid in (1, 2, 3) for name in ("compute", "exchange")})

    def test_text_goes_step_by_step(self):
        self.hopstep(f"{SORT} --trace t.txt")
        self.assertRegex(self.read("t.txt"), r"(?s)step 0\n  0: 7\n.*  0 -> 1 .*\[7\].*step 3\n")

    def test_a_hop_has_its_fate(self):
        line = "run route ring:9 --loss 0.2 --duplicate 0.2 --reliable --trace"
        cost = self.record(f"{line} t.jsonl")["cost"]
        fates = [json.loads(hop).get("fate") for hop in self.read("t.jsonl").splitlines()]
        self.assertEqual(fates.count("lost"), cost["lost_packets"])
        self.assertIn("duplicated", fates)
        self.hopstep(f"{line} t.txt")
        self.assertEqual(self.read("t.txt").count("is lost"), cost["lost_packets"])

    def test_what_cannot_be_written_is_refused(self):
        self.refused(f"{SORT} --trace t.png", ".jsonl, .txt or .html")
        self.refused("run token ring:5000 --trace t.html", "4096", status=3)
        self.refused("run token ring:4 --hops 200000 --trace t.html", "at most 131072 hops",
                     ".jsonl")
        self.assertEqual(os.listdir(self.directory), ["keys.txt"])


class Reports(OutputCase):
    def test_seeds_merge_into_students_interval(self):
        self.write_records("a", [run_record(8, 10, 1), run_record(8, 12, 2), run_record(4, 5)])
        self.write_records("b", [run_record(8, 17, 3), run_record(8, 17, 3),
                                 run_record(8, 99, 4, verified=False)])
        small, large = self.table("a b --x nodes --y cost.steps")
        self.assertEqual(list(small.values()), ["4", "5", "1", "", ""])
        self.assertEqual((large["mean"], large["count"]), ("13", "3"))
        self.assertAlmostEqual(float(large["ci_low"]), 4.0433, places=3)  # 13 - 4.3027 sqrt(13/3)
        self.assertAlmostEqual(float(large["ci_high"]), 21.9567, places=3)

    def test_the_interval_of_many_seeds(self):
        self.write_records("r", [run_record(8, steps, steps) for steps in range(11)])
        (row,) = self.table("r --x nodes --y steps")  # 0..10 have a standard error of 1
        self.assertAlmostEqual(float(row["ci_high"]), 5 + 2.228139, places=4)

    def test_a_table_for_latex_rounds_large_means_to_whole_numbers(self):
        self.write_records("r", [run_record(8, 12345 + seed // 2, seed) for seed in range(3)])
        self.hopstep("report r --x nodes --y steps -o t.tex")
        self.assertIn("8 & 12345 & 3 & 12344 & 12347 ", self.read("t.tex"))

    def test_other_differences_are_never_averaged(self):
        self.write_records("r", [run_record(8, 10, options={"router": "greedy"}),
                                 run_record(8, 20, options={"router": "valiant"})])
        self.assertEqual([(row["options.router"], row["mean"])
                          for row in self.table("r --x nodes --y steps")],
                         [("greedy", "10"), ("valiant", "20")])

    def test_a_list_of_fields_may_have_spaces(self):
        self.write_records("r", [run_record(8, 10, options={"router": "greedy"})])
        self.assertEqual(self.table("r --x nodes --y steps --by 'algorithm, options.router'"),
                         self.table("r --x nodes --y steps --by algorithm,options.router"))

    def test_users_text_stays_text(self):
        name = "=a_b & <c> 5%"
        self.write_records("r", [run_record(8, 10, algorithm=name)])
        line = "r --x nodes --y steps --by algorithm"
        self.assertEqual(self.table(line)[0]["algorithm"], "'" + name)
        self.hopstep(f"report {line} -o t.tex")
        self.assertIn(r"=a\_b \& \textless{}c\textgreater{} 5\% & 8 & 10 & 1", self.read("t.tex"))
        self.hopstep(f"report {line} -o t.svg")
        self.assertIn(name, ElementTree.fromstring(self.read("t.svg")).itertext())

    def test_each_kind_of_record_gets_its_chart(self):
        records = [record for line in (
            "run bitonic-sort hypercube:3", "info ring:4", "bench exchange ring:3 -m 8:32",
            "run traffic ring:4 --load 0.1 --measure-steps 20") for record in self.records(line)]
        records.append({**records[0], "machine": {**records[0]["machine"], "ranks": 2}})
        self.write_records("r", records + [{"schema": 1, "command": "run", "error": "too large"}])
        self.assertEqual(self.record("report r -o r.html")["result"]["failed"], 1)
        page = self.read("r.html")
        for text in ("formula", "lower bound", "latency", "fit", "bitonic-sort: strong scaling",
                     "diameter"):
            self.assertIn(f">{text}</text>", page)
        self.assertNotRegex(page, r"\b(nan|inf)\b")

    def test_bad_results_and_fields_are_named(self):
        line = json.dumps(run_record(8, 10))
        self.write("torn", f"{line}\n{line[:30]}")
        self.assertIn("torn:2", self.hopstep("report torn -o r.html").stderr)
        self.refused("report keys.txt -o r.html", "keys.txt:1", "--format json")
        self.refused("report torn --x nodes --y cost.step -o r.svg", "did you mean cost.steps")
        self.refused("report torn -o r.svg", "--x and --y")


@unittest.skipUnless(CHROMIUM, "needs chromium on PATH, or named by CHROMIUM")
class Pages(OutputCase):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def assert_quiet_and_offline(self):
        self.assertEqual(self.page.complaints, [])
        self.assertEqual(len([url for url in self.page.requests if url[:5] != "data:"]), 1)

    def test_the_report_sorts_filters_and_hides(self):
        page = self.page
        self.write_records("r", [run_record(16, 9), run_record(4, 30),
                                 run_record(8, 100, algorithm=HOSTILE)])
        self.hopstep("report r -o r.html")
        page.open(self.directory / "r.html")
        self.assertEqual(page.texts("td:first-child"), ["route", "route", HOSTILE])
        for order in ["9", "30", "100"], ["100", "30", "9"]:
            page.click("th:last-child")
            self.assertEqual(page.texts("td:last-child"), order)
        page.enter("#filter", "ROUTE ring:4")
        self.assertEqual(page.texts("td:last-child"), ["30"])
        self.assertEqual(len(page.texts(".series")), 2)
        page.click(".key")
        self.assertEqual(len(page.texts(".series")), 1)
        self.assert_quiet_and_offline()

    def test_a_marked_point_stands_out_and_can_be_found(self):
        page = self.page
        self.write_records("r", [run_record(4, 9), run_record(8, 2, result={"undeliverable": 5})])
        self.hopstep("report r -o r.html")
        page.open(self.directory / "r.html")
        good, marked = page.value("[...document.querySelectorAll('.series > g')]"
                                  ".map((each) => each.getBBox().width)")
        self.assertGreater(marked, 2 * good)
        self.assertEqual(len(set(page.value("[...document.querySelectorAll('tbody tr')].map("
                                            "(each) => getComputedStyle(each).background)"))), 2)
        page.enter("#filter", "undeliverable")
        self.assertEqual(page.texts("td:first-child"), ["undeliverable packets"])
        self.assert_quiet_and_offline()
