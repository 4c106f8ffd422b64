"""What the tests of reports share."""
import csv
import json

from harness import Case


def run_record(nodes, steps, seed=1, algorithm="route", **more):
    return {"schema": 1, "command": "run", "algorithm": algorithm, "options": {}, "seed": str(seed),
            "topology": {"spec": f"ring:{nodes}", "nodes": nodes}, "verified": True,
            "cost": {"steps": steps}, **more}


class ReportCase(Case):
    def write_records(self, name, records):
        self.write(name, "".join(json.dumps(record) + "\n" for record in records))

    def table(self, line):
        self.hopstep(f"report {line} -o t.csv")
        return list(csv.DictReader(self.read("t.csv").splitlines()))

    def columns(self, line, *names):
        return [tuple(row[name] for name in names) for row in self.table(line)]
