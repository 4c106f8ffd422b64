"""`run --explore` tries seed after seed."""
import json
import shlex

from harness import Case

TEXTBOOK = "run mutex hypercube:3 --protocol bae --variant textbook --requesters 1,2,4 --jitter 8"


class Explore(Case):
    def failure(self, line, **how):
        done = self.hopstep(f"{line} --format json", status=1, **how)
        return json.loads(done.stdout), done.stderr

    def test_it_finds_the_deadlock_and_says_how_to_repeat_it(self):
        record, message = self.failure(f"{TEXTBOOK} --explore 200")
        result = record["result"]
        self.assertFalse(record["verified"])
        self.assertGreater(result["failing_seed"], 1)
        self.assertEqual(result["seeds_tried"], result["failing_seed"])
        self.assertIn(result["repeat"], message)
        self.assertIn("deadlock", result["failure"])
        self.refused(result["repeat"].split(" ", 1)[1], result["failure"], status=1)
        self.assertIn("INQUIRE", self.read("failure.txt"))
        spread, _ = self.failure(f"{TEXTBOOK} --explore 200 --placement cyclic", ranks=3)
        self.assertEqual(spread["result"], result)

    def test_without_a_failure_the_record_is_the_last_seeds(self):
        line = "run route torus:3x3 --pattern uniform --packets-per-node 9"
        record = self.record(f"{line} --seed 5 --explore 3")
        self.assertEqual((record["result"]["failing_seed"], record["result"]["seeds_tried"]),
                         (None, 3))
        self.assertEqual(record["digest"], self.record(f"{line} --seed 7")["digest"])
        self.assertIn("the same run", self.hopstep("run token ring:3 --explore 2").stderr)

    def test_the_command_keeps_a_users_text_as_text(self):
        name = "it's $HOME; `a` \"b\" *.txt"
        self.write(name, "0 4\n1 2\n2 1\n")
        line = f"mutex hypercube:3 --protocol bae --input {shlex.quote(name)} --variant textbook"
        record, _ = self.failure(f"run {line} --explore 1")
        self.assertEqual(shlex.split(record["result"]["repeat"]),
                         shlex.split(f"hopstep run {line} --seed 1 --trace failure.txt"))

    def test_bad_input_is_no_failing_seed(self):
        self.refused("run mutex ring:3 --requesters 7 --explore 5", "--requesters")
        self.refused("run mutex ring:3 --explore 5 -o out.csv", "with --explore")
