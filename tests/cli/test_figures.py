"""report's figures and tables for a paper, and the controls of its page."""
import re
import unittest
from xml.etree import ElementTree

from browser import CHROMIUM, Browser
from reports import ReportCase, run_record


def traffic(nodes, load, latency, seed=1, pattern="uniform", **more):
    return run_record(nodes, 9, seed, "traffic", options={"pattern": pattern, "load": load},
                      result={"latency": {"mean": latency}, "accepted": load}, **more)


def info(nodes):
    return {"schema": 1, "command": "info", "topology": {"spec": f"ring:{nodes}", "nodes": nodes},
            "result": {"diameter": nodes // 2}}


class Figures(ReportCase):
    def figure(self, line):
        self.hopstep(f"report r {line} -o f.svg")
        return ElementTree.fromstring(self.read("f.svg"))

    def test_records_of_two_commands_join_in_one_table(self):
        self.write_records("r", [info(8), info(16), traffic(8, 0.1, 3), traffic(8, 0.1, 5, seed=2),
                                 traffic(8, 0.1, 7, pattern="tornado")])
        line = "r --x spec --y diameter,latency.mean"
        self.assertEqual(self.columns(line, "options.pattern", "topology.spec", "result.diameter",
                                      "result.latency.mean", "result.latency.mean.count"),
                         [("uniform", "ring:8", "4", "4", "2"),
                          ("tornado", "ring:8", "4", "7", "1"), ("", "ring:16", "8", "", "0")])
        self.assertNotIn("left out", self.hopstep(f"report {line} -o t.tex").stderr)
        rows = self.read("t.tex").splitlines()
        self.assertIn("result.diameter & mean result.latency.mean (steps) & count", rows[2])
        self.assertEqual((rows[0], rows[4].count("&")), (r"\begin{tabular}{llrrrrr}", 6))

    def test_a_network_has_one_row_however_often_it_ran(self):
        self.write_records("r", [traffic(8, 0.1, 3), traffic(8, 0.2, 5), info(8), info(16)])
        rows = self.table("r --x spec --y nodes,diameter")
        self.assertEqual([list(row.values()) for row in rows],
                         [["ring:8", "8", "4"], ["ring:16", "16", "8"]])

    def test_no_network_is_left_off_a_chart_for_lack_of_an_option(self):
        self.write_records("r", [
            {**info(8), "topology": {"spec": spec, "nodes": 8}, "options": options,
             "result": {"diameter": 2, "max_degree": 3}}
            for spec, options in (("a:1", {"terminals": 1}), ("b:1", {"terminals": 2}),
                                  ("c:1", {}))])
        self.hopstep("report r -o r.html")
        self.assertIn(">c:1</text>", self.read("r.html"))

    def test_panels_have_labels_units_and_limits(self):
        self.write_records("r", [traffic(8, load, latency, time={"run": load / 1000})
                                 for load, latency in ((0.1, 4), (0.2, 6), (0.3, 900))])
        texts = list(self.figure("--x load --y latency.mean --y time.run").itertext())
        self.assertIn("latency mean (steps)", texts)
        self.assertIn("100 µs", texts)
        figure = self.figure("--x load --y latency.mean,accepted --x-label 'a_b <c>' --title T "
                             "--y-label L --y-label A --y-range 2:9 --y-range :1")
        panels = [[text.text for text in panel.findall("{*}text")]
                  for panel in figure.findall("{*}g")]
        self.assertEqual(panels[0][-3:] + panels[1][-2:], ["a_b <c>", "L", "T", "a_b <c>", "A"])
        self.assertEqual(panels[0][:4], ["2", "4", "6", "8"])
        self.assertEqual([len(panel.findall(".//{*}title")) for panel in figure.findall("{*}g")],
                         [2, 3])

    def test_any_limits_give_a_drawing(self):
        self.write_records("r", [traffic(8, 0.1, 0), traffic(8, 0.2, 6)])
        for wish in ("--y-range 7:", "--y-range :-1", "--y-range :0", "--y-scale log",
                     "--y-scale log --y-range 2:3 --x-range 5:"):
            self.figure(f"--x load --y latency.mean {wish}")
            self.assertNotRegex(self.read("f.svg"), r"nan|inf", wish)

    def test_a_series_under_others_is_larger_than_they(self):
        self.write_records("r", [traffic(8, load, 5, pattern=name)
                                 for name in "abc" for load in (0.1, 0.2)])
        series = self.figure("--x load --y latency.mean").findall(".//{*}g[@class='series']")
        sizes = [float(re.search(r"scale\((.*)\)", each.find("{*}g/{*}path").get("transform"))[1])
                 for each in series]
        widths = [max(float(line.get("stroke-width", 1.5)) for line in each.findall("{*}path"))
                  for each in series]
        for below, above in zip(sizes, sizes[1:]):
            self.assertGreater(below, above + 0.4)
        for below, above in zip(widths, widths[1:]):
            self.assertGreaterEqual(below, above + 2)  # a pixel on each side

    def test_refusals(self):
        self.write_records("r", [traffic(8, 0.1, 3)])
        line = "report r --x load --y accepted,latency.mean"
        self.refused(f"{line} --y-label A -o f.svg", "--y-label", "2 fields")
        self.refused(f"{line} --y-range 3:1 -o f.svg", "--y-range", "3:1")
        self.refused(f"{line} --x-range 0:1 --x-scale log -o f.svg", "above 0")
        self.refused(f"{line} --x-range 0:1 -o t.csv", "--x-range", "table")
        self.refused("report r --x spec --y accepted --x-range 0:1 -o f.svg", "no number")


@unittest.skipUnless(CHROMIUM, "needs chromium on PATH, or named by CHROMIUM")
class Controls(ReportCase):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def setUp(self):
        super().setUp()
        self.write_records("r", [traffic(8, 0.1, 3, time={"run": 2e-3}), traffic(8, 0.15, 4),
                                 traffic(16, 0.1, 5, time={"run": 30e-6}),
                                 traffic(16, 0.2, 0.1, time={"run": 1.5})])
        self.hopstep("report r --x load --y latency.mean -o r.html")
        self.page.open(self.directory / "r.html")

    def tearDown(self):
        self.assertEqual(self.page.complaints, [])

    def test_the_keyboard_reaches_the_legend(self):
        self.page.press("Tab", 9)
        self.assertIn("ring:8", self.page.value("document.activeElement.textContent"))
        for key, code, shown in ("Enter", 13, 1), (" ", 32, 2):
            self.page.press(key, code)
            self.assertEqual(len(self.page.texts(".series")), shown)

    def test_the_filter_takes_conditions_and_counts(self):
        for text, count in (("", 4), ("load=0.1", 2), ("LOAD = .10 ring:16", 1), ("load>=0.15", 2),
                            ("pattern=uniform", 4), ("pattern=uni", 0), ("time.run<0.01", 2)):
            self.page.enter("#filter", text)
            self.assertEqual(len(self.page.texts("tbody tr")), count, text)
            self.assertEqual(self.page.texts("#matches"), [f"{count} of 4 shown"])

    def test_times_have_units_and_blanks_sort_last(self):
        for order in ["30 µs", "2 ms", "1.5 s", ""], ["1.5 s", "2 ms", "30 µs", ""]:
            self.page.click("th[data-field='time.run']")
            self.assertEqual(self.page.texts("td:last-child"), order)
