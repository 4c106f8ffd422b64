"""An algorithm's option hides a global one of the same name or letter."""
import re

from harness import SOURCE
from pages import ShellCase

RUN = "--plugin mine.so run namesakes ring:4"


class OptionNames(ShellCase):
    def compile(self, other="other"):
        self.shell(f"mpicc -shared -fPIC '-DOTHER=\"{other}\"' -o mine.so "
                   f"'{SOURCE}/tests/cli/namesakes.c' $(pkg-config --cflags --libs hopstep)")

    def test_the_plug_in_gets_the_values_and_the_run_keeps_its_defaults(self):
        self.compile()
        record = self.record("--plugin mine.so run --trace namesakes ring:4 --jitter 0.5 --seed 9 "
                             "-h 3 --version 2 --output words --ports one", ranks=2)
        self.assertEqual(record["result"],
                         {"jitter": 0.5, "seed": 9, "trace": 1, "height": 3, "ports": "one"})
        self.assertEqual((record["seed"], record["options"]["seed"]), ("1", 9))
        self.assertEqual([path.name for path in self.directory.iterdir()], ["mine.so"])
        self.assertEqual(self.record(RUN)["result"]["seed"], 7)
        self.refused(RUN + " -o keys.txt", "unknown option -o")

    def test_a_report_takes_the_seed_of_the_plug_in(self):
        self.compile()
        self.write("plan", RUN + " --seed {1,2}")
        self.hopstep("sweep plan -o results")
        self.hopstep("report results --x seed --y result.seed -o t.csv")
        self.assertEqual([row.split(",")[:2] for row in self.read("t.csv").splitlines()],
                         [["seed", "mean"], ["1", "1"], ["2", "2"]])

    def test_the_help_shows_each_name_and_letter_once(self):
        self.compile()
        text = self.hopstep(RUN + " --help").stdout
        for phrase in "its own jitter", "its own output", "-h, --height":
            self.assertIn(phrase, text)
        names = re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", text, re.M)
        self.assertEqual(len(names), len(set(names)))
        self.assertEqual(text.count("-h,"), 1)

    def test_even_the_options_of_every_command_yield(self):
        for name in "format", "help", "quiet":
            self.compile(name)
            self.assertRegex(self.hopstep(f"{RUN} --{name} pgm").stdout, rf"{name} +pgm")
        self.assertIn("Usage", self.hopstep("help " + RUN).stdout)
        self.compile("plugin")
        self.refused(RUN, "another name for its option --plugin")
