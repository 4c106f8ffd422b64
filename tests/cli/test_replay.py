"""The replay page in a browser."""
import unittest

from browser import CHROMIUM, Browser
from harness import Case

HOSTILE = "</script><img src=x onerror=alert(1)>"
QUEUING = "route hypercube:4 --pattern bit-reversal --packets-per-node 3"
STATES = ".state:not(:empty)"


@unittest.skipUnless(CHROMIUM, "needs chromium on PATH, or named by CHROMIUM")
class Replay(Case):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self):
        self.assertEqual(self.page.complaints, [])
        self.assertEqual(len([url for url in self.page.requests if url[:5] != "data:"]), 1)

    def replay(self, line, width=1200, **how):
        """Returns the run's records."""
        records = self.records(f"run {line} --trace t.html", **how)
        self.page.call("Emulation.setDeviceMetricsOverride", width=width, height=800,
                       deviceScaleFactor=1, mobile=width < 500)
        self.page.open(self.directory / "t.html")
        return records

    def sort(self, keys, line):
        self.write("keys.txt", "\n".join(map(str, keys)))
        self.replay(f"{line} --input keys.txt")

    def click_the_first(self, selector):
        """Steps on until there is one."""
        while not self.page.texts(selector):
            self.assertNotRegex(self.page.texts("#clock")[0], r"step (\d+) of \1$")
            self.page.click("#step")
        self.page.click(selector)

    def play(self):
        self.page.enter("#speed", "50")
        self.page.click("#play")
        self.page.wait_for("document.getElementById('play').textContent === 'Play'")

    def test_it_steps_plays_and_pauses(self):
        page = self.page
        self.sort([7, -2, 9, 4], "bitonic-sort hypercube:2")
        self.assertEqual(page.texts(STATES), ["7", "-2", "9", "4"])
        self.assertEqual(len(page.texts("#packets > g")), 4)
        page.click("#step")
        self.assertEqual(page.texts("#clock, #failure"), ["step 1 of 3"])
        page.click("#back")
        self.assertEqual(page.texts("#clock"), ["step 0 of 3"])
        page.enter("#speed", "50")
        page.value("document.getElementById('play').click(), "
                   "document.getElementById('play').click(), "
                   "new Promise((done) => setTimeout(done, 100))")
        self.assertEqual(page.texts("#play, #clock"), ["Play", "step 0 of 3"])
        self.play()
        self.assertEqual(page.texts(f"#clock, {STATES}"), ["step 3 of 3", "-2", "4", "7", "9"])
        page.enter("#position", "2")
        self.assertEqual(page.texts("#clock"), ["step 2 of 3"])
        page.wait_for("location.hash === '#2'")
        page.value("location.hash = 1")
        page.wait_for("clock.value === 'step 1 of 3'")

    def test_names_stay_text(self):
        self.write("g.csv", f"from,to\n{HOSTILE},b\nb,c\n")
        self.replay(f"broadcast g.csv --root '{HOSTILE}' --max-steps 1", status=1)
        self.assertIn(f"{HOSTILE} → b", self.page.texts("#log li")[0])
        self.assertIn(f"--root '{HOSTILE}'", self.page.texts("h1")[0])

    def test_no_packet_vanishes_before_it_is_delivered(self):
        for more in "", "--queue farthest-first":
            (record,) = self.replay(f"{QUEUING} {more}")
            self.assertEqual(record["cost"], self.record(f"run {QUEUING} {more}")["cost"])
            latencies, longest = 0, 0
            for _ in range(record["cost"]["steps"]):
                lengths = [int(length) for length in self.page.texts("#queues text")]
                latencies += sum(lengths) + len(self.page.texts("#packets > g"))
                longest = max([longest, *lengths])
                self.page.click("#step")
            self.assertEqual(longest, record["cost"]["max_queue"])
            self.assertAlmostEqual(latencies / 48, record["result"]["latency"]["mean"])

    def test_a_clicked_packet_is_followed_to_its_delivery(self):
        page = self.page
        self.replay(QUEUING)
        alone = self.read("t.html")
        self.assertEqual(page.texts("h1"), [QUEUING.replace(" ", " on ", 1)])
        page.click("#queues rect:nth-of-type(2)")
        self.assertEqual(page.texts("#ends"), ["From 1 to 8"])
        self.assertIn("waits at 1, number 2 of 2 for 9", page.texts("#whereabouts")[0])
        self.assertEqual(page.texts("#path li"), ["step 0: waits at 1", "step 2: 1 → 9",
                                                  "step 3: 9 → 8", "step 4: delivered at 8"])
        self.play()
        self.assertEqual(page.texts("#clock, .now"), ["step 4 of 8", "step 4: delivered at 8"])
        page.press("Escape", 27)
        self.assertEqual(page.texts("#ends, #route *"), [])
        self.hopstep(f"run {QUEUING} --trace t.html --placement cyclic", ranks=3)
        self.assertEqual(self.read("t.html"), alone)

    def test_every_kind_of_packet_keeps_its_identity(self):
        self.write("pair.txt", "0 3\n")
        for line in ("workload line:4", "route line:4 --overhead 2", "route line:4 --buffer 2",
                     "route line:4 --bytes 80 --bandwidth 2 --switching cut-through"):
            self.replay(f"{line} --input pair.txt")
            self.click_the_first("#packets > g")
            self.assertEqual([row.split(": ")[1] for row in self.page.texts("#path li")
                              if "waits" not in row],
                             ["0 → 1", "1 → 2", "2 → 3", "delivered at 3"], line)

    def test_gauges_show_the_fill_of_buffers(self):
        self.write("pair.txt", "0 1\n")
        self.replay("route line:2 --input pair.txt --buffer 2 --bytes 32")
        seen = []
        for _ in range(3):
            self.page.click("#step")
            seen.append([self.page.value(f"[...document.querySelectorAll('#buffers {each}')]"
                                         ".map((gauge) => gauge.textContent.split(': ')[1])")
                         for each in ("g", ".full")])
        self.assertEqual(seen, [[["1 of 2 flits"], []], 2 * [["2 of 2 flits"]],
                                [["1 of 2 flits"], []]])

    def test_failed_parts_and_dropped_packets(self):
        page = self.page
        self.replay("route mesh:3x3 --fail-nodes 0 --fail-links 7:8")
        self.assertEqual(page.texts("#nodes .failed text:not(.state)"), ["0"])
        self.assertEqual(len(page.texts("#edges .failed")), 3)
        self.replay("traffic line:3 --pattern hotspot --load 1 --queue-limit 1 --warmup-steps 0 "
                    "--measure-steps 9")
        self.click_the_first("#packets .lost")
        self.assertRegex(page.texts(".now")[0], "lost at")

    def test_parts_fail_and_are_repaired(self):
        self.replay("token ring:6 --hops 12 --fail-nodes 5@1-3 --fail-links 0:1@2-4")
        seen = []
        for _ in range(5):
            seen.append([len(self.page.texts(f"#{part} .failed")) for part in ("nodes", "edges")])
            self.page.click("#step")
        self.assertEqual(seen, [[0, 0], [1, 2], [1, 3], [0, 1], [0, 0]])

    def test_a_lost_packet_is_followed_through_its_repetition(self):
        self.write("pair.txt", "0 2\n")
        line = "route line:3 --input pair.txt --delay 2 --fail-links 1:2@3-4 --reliable"
        self.replay(line)
        self.click_the_first("#packets .lost")
        way = [row.split(": ")[1] for row in self.page.texts("#path li")]
        self.assertEqual(way[:2], ["0 → 1", "1 → 2 is lost"])
        self.assertIn("delivered at 2", way)

    def test_a_run_that_failed_says_why(self):
        self.replay(f"{QUEUING} --max-steps 1", status=1)
        self.assertRegex(self.page.texts("#failure")[0], "^The run failed: .*--max-steps 1")
        self.page.enter("#position", "9")
        self.page.click("#queues rect")
        self.assertIn("when the run ends", self.page.texts("#path li")[-1])

    def test_keys_look_like_keys(self):
        page = self.page
        self.sort([1700000003, 1700000001, 1700000002], "bitonic-sort hypercube:2")
        self.assertEqual(page.texts(STATES), ["1700000003", "1700000001", "1700000002", "pad"])
        self.assertIn("3 → 2 COMBINE [pad]", page.texts("#log li"))
        self.sort([1700000000000000000 + last for last in (52, 7)], "bitonic-sort hypercube:1")
        self.assertEqual(page.texts(STATES), ["…52", "…07"])
        for line in "bitonic-sort hypercube:2", "rank-sort bsn:ring:4":
            self.sort([0.25, -1.5, 8, 3], f"{line} --key-type real")
            self.assertRegex(page.texts("#log .hop")[0], r"\[0.25\]")

    def test_a_butterfly_has_its_keys_on_one_row(self):
        self.sort([4, 3, 2, 1], "bitonic-sort butterfly:2")
        for _ in range(3):
            self.page.click("#step")
            self.assertCountEqual(self.page.texts(STATES), "1234")

    def test_a_crowd_of_packets_still_shows_types(self):
        self.replay("mutex hypercube:4 --protocol bae")
        self.assertEqual(self.page.texts("#packets text"), ["REQ"] * 64)

    def test_space_plays_wherever_the_focus_is(self):
        self.replay(QUEUING)
        self.page.enter("#speed", "0.5")
        for control in "#step", "#speed", "#zoom", "#log button":
            self.page.value(f"document.querySelector('{control}').focus()")
            for label in "Pause", "Play":
                self.page.press(" ", 32)
                self.assertEqual(self.page.texts("#play, #ends"), [label], control)

    def test_on_a_phone_labels_are_legible_and_zoom_keeps_the_middle(self):
        page = self.page
        self.replay("bitonic-sort hypercube:4", width=390)
        middle = ("(({x, y, width, height}) => [x + width / 2, y + height / 2])"
                  "(document.getElementById('network').getBoundingClientRect())")
        self.assertEqual(page.value("document.documentElement.scrollWidth"), 390)
        self.assertGreater(page.value("log.offsetTop - stage.offsetTop - stage.offsetHeight"), 0)
        self.assertGreater(page.value("parseFloat(getComputedStyle(document.querySelector("
                                      "'.state')).fontSize) * network.getScreenCTM().a"), 8.9)
        before = page.value(middle)
        page.enter("#zoom", "5")
        for one, other in zip(before, page.value(middle)):
            self.assertAlmostEqual(one, other, delta=5)
        before = page.value(middle)
        page.press("ArrowRight", 39, shift=True)
        page.press("ArrowUp", 38, shift=True)
        self.assertEqual(page.value(middle), [before[0] - 60, before[1] + 60])
        self.assertEqual(page.texts("#clock"), ["step 0 of 10"])
