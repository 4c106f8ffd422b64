"""Results of other versions or other inputs are never averaged, and a sweep spares its inputs."""
import os

from reports import ReportCase, run_record
from sweeps import records_in

STEPS = "--x nodes --y steps"
ROUTE = "run route hypercube:4 --input"


def of_version(version, nodes, steps, seed=1, **machine):
    return run_record(nodes, steps, seed, machine={"version": version, **machine})


def of_sweep(point):
    return {"command": "run route ring:8", "point": point, "record": 1, "records": 1}


class Versions(ReportCase):
    def test_versions_are_series(self):
        self.write_records("old", [of_version("0.1.0", 8, 190)])
        for nodes in 8, 16:
            self.write_records("new", [of_version("0.2.0", nodes, 42, seed=2)])
            self.assertEqual(self.columns(f"old new {STEPS}", "machine.version", "mean"),
                             [("0.1.0", "190"), ("0.2.0", "42")])

    def test_a_sweep_keeps_the_last_run_of_each_version(self):
        failure = {"schema": 1, "command": "run", "verified": False, "error": "out of memory",
                   "machine": {"sweep": of_sweep("a")}}
        self.write_records("r", [failure, of_version("0.1.0", 8, 190, sweep=of_sweep("a")),
                                 of_version("0.2.0", 8, 42, sweep=of_sweep("b"))])
        self.assertEqual(self.columns(f"r {STEPS}", "mean"), [("190",), ("42",)])
        result = self.record("report r -o r.html")["result"]
        self.assertEqual((result["replaced"], result["failed"]), (1, 0))

    def test_a_model_is_fitted_to_one_version(self):
        new = self.records("bench exchange ring:3 -m 8:64 -i 2 -x 0")
        old = [{**each, "machine": {key: value for key, value in each["machine"].items()
                                    if key not in ("version", "started")}} for each in new]
        self.write_records("r", new + old)
        self.assertEqual(self.record("fit r")["result"]["fitted"]["records"], len(new))


class Inputs(ReportCase):
    def inputs(self, line, **how):
        return self.record(line, **how)["machine"].get("inputs")

    def test_an_edited_input_is_another_series(self):
        records = []
        for seed, pairs in enumerate(["0 1\n", "0 15\n", "0 1\n"]):
            self.write("p", pairs)
            records.append(self.record(f"{ROUTE} p --seed {seed}"))
        self.write_records("r", records)
        self.assertEqual(self.columns(f"r {STEPS}", "mean", "count"), [("1", "2"), ("4", "1")])
        for record in records[0], records[2]:
            del record["machine"]["inputs"]
        self.write_records("r", records)
        self.assertEqual(self.columns(f"r {STEPS}", "mean", "count"), [("1", "2"), ("4", "1")])

    def test_every_command_knows_its_graph_as_a_sweep_does(self):
        lines = ["info g.edges", "info bsn:g.edges", "path g.edges 0 1", "run route g.edges",
                 "export g.edges -o g.dot", "draw g.edges -o g.svg", "embed ring:3 g.edges"]
        self.write("g.edges", "0 1\n1 2\n2 0\n")
        self.write("plan", "\n".join(lines))
        self.hopstep("sweep plan -o r")
        digests = {record["machine"]["inputs"] for record in records_in(self.directory / "r")}
        self.assertEqual(len(digests), 1)
        self.assertEqual({self.inputs(line) for line in lines}, digests)
        self.write("g.edges", "0 1\n1 2\n")
        self.assertNotIn(self.inputs(lines[0], ranks=2), digests | {None})
        self.assertIsNone(self.inputs("info ring:3"))

    def test_a_pipe_is_left_to_the_command(self):
        def piped(text):
            return ["sh", "-c", f'echo {text} | "$@"', "sh"]

        records = [self.record(f"{ROUTE} /dev/stdin --seed {to}", through=piped(f"0 {to}"))
                   for to in (1, 15)]
        self.write_records("r", records)
        self.assertEqual(self.columns(f"r {STEPS}", "mean"), [("1",), ("4",)])

    def test_a_huge_file_is_known_without_reading_it(self):
        line = "run bitonic-sort hypercube:2 --input keys.bin --dry-run"
        self.write("keys.bin", "")
        os.truncate(self.directory / "keys.bin", 1 << 29)
        before = self.inputs(line)
        self.assertEqual(self.inputs(line), before)
        os.utime(self.directory / "keys.bin", (1, 1))
        self.assertNotEqual(self.inputs(line), before)

    def test_no_point_may_write_what_another_reads(self):
        os.symlink("net.edges", self.directory / "link.edges")
        for name, *lines in (("p", "run route ring:4 --input p", "run route ring:5 -o p"),
                             ("net.edges", "info net.edges", "export ring:9 -o net.edges"),
                             ("net.edges", "info bsn:link.edges", "export ring:9 -o ./net.edges")):
            for plan in lines, lines[::-1]:
                with self.subTest(plan):
                    self.write(name, "0 1\n")
                    self.write("plan", "\n".join(plan))
                    self.refused("sweep plan -o r", "plan:2", "would overwrite", "reads")
                    self.assertEqual(self.read(name), "0 1\n")
                    self.assertFalse((self.directory / "r").exists())
