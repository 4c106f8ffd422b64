"""jobs/reproduce.sh computes its verdicts from the records."""
import os
import re
import subprocess

from harness import PROGRAM, SOURCE, TIME_LIMIT, Case

RING = """
[<b>Half</b> & half]
n = 4 16 | 17
run = info ring:<n>
diameter
holds = 2 * diameter == n
figure = the ring's size: diameter

[Linear]
n = 4 16
run = info {ring,line}:<n>
ratio = diameter[1] / n
bounded = ratio

[Logarithmic]
n = 4 16
run = info ring:<n>
ratio = diameter / log(n)
bounded = ratio
"""


class Papers(Case):
    def reproduce(self, *arguments, status=0):
        done = subprocess.run([SOURCE / "jobs/reproduce.sh", *arguments], cwd=self.directory,
                              env={**os.environ, "HOPSTEP": PROGRAM}, timeout=TIME_LIMIT,
                              capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def verdicts(self, *arguments, **how):
        self.reproduce(*arguments, **how)
        return {claim: verdict for verdict, claim in
                re.findall(r"<h3><b.*?>(.*?)</b> (.*?)</h3>", self.read("papers.html"))}

    def test_the_four_papers(self):
        verdicts = self.verdicts("--small")
        failing = ["cube-connected cycles of dimension n", "shuffle-exchange network of 2ⁿ nodes",
                   "has bisection 4", "takes 32 steps", "have diameter 2n", "is 8 log n + 2",
                   "is 8 log n + 3", "on BSN-MOT, a product", "on BSN-MOT, a sort", "Figure 4",
                   "for odd n"]
        found = [claim for claim, verdict in verdicts.items() if verdict == "fails"]
        self.assertEqual(len(found), len(failing), found)
        for claim, phrase in zip(found, failing):
            self.assertIn(phrase, claim)
        self.assertEqual(list(verdicts.values()).count("not reached"), 5)
        links = re.findall(r"href='#(claim\d+)'>(.*?)</a>", self.read("papers.html"))
        self.assertEqual(len(links), len(failing) + 5)
        for anchor, claim in links:
            self.assertRegex(self.read("papers.html"), f"id='{anchor}'>.*{re.escape(claim)}")
        self.assertEqual(sum(claim.startswith("Table 1") for claim in verdicts), 15)
        self.assertEqual(self.read("papers.html").count("<img"), 7)

    def test_a_verdict_follows_the_measurement(self):
        self.write("ring.ini", RING)
        half = "&lt;b&gt;Half&lt;/b&gt; &amp; half"
        self.assertEqual(self.verdicts("--small", "ring.ini"),
                         {half: "holds", "Linear": "fits", "Logarithmic": "fails"})
        self.assertEqual(self.verdicts("ring.ini")[half], "fails")

    def test_help_runs_nothing(self):
        self.assertNotIn("Running", self.reproduce("--help").stdout)

    def test_a_failed_run_confirms_nothing(self):
        self.write("my.ini", "[Quick]\nn = 8\nrun = run token ring:<n> --max-steps 2\nholds = True")
        self.assertEqual(self.verdicts("my.ini", status=1), {"Quick": "error"})
        self.write("my.ini", "[Idle]\nn = 8\nrun = run token ring:<n>")
        self.assertIn("[Idle] needs", self.reproduce("my.ini", status=2).stderr)

    def test_a_mistake_is_named_before_anything_runs(self):
        for right, wrong, cause in ((": diameter", ": diametre", "has no value diametre"),
                                    ("size: ", "", "needs a label"),
                                    ("= ratio", "= ration", "[Linear] has no value ration"),
                                    ("ring:<n>", "ring:<n / 0>", "division by zero")):
            self.write("my.ini", RING.replace(right, wrong))
            done = self.reproduce("my.ini", status=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")
