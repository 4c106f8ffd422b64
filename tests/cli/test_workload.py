"""`run workload` from the command line: its files, and what other commands say of them."""
from harness import Case

LINKS = "line:5 --bandwidth 10 --delay 3"


class Workload(Case):
    def test_each_message_has_its_times_on_any_ranks(self):
        self.write("w.goal", "num_ranks 5\nrank 4 {\na: calc 30\nb: recv 8b from 0\n"
                   "b requires a\nsend 8b to 3 tag 2\n}\nrank 0 {\nsend 800b to 4\n}\n")
        for ranks in None, 3:
            done = self.hopstep(f"run workload {LINKS} --input w.goal -o times.csv", ranks=ranks)
            self.assertIn("w.goal:6: no receive takes this message", done.stderr)
            self.assertEqual(self.read("times.csv").splitlines(),
                             ["from,to,bytes,tag,line,start,sent,arrived,received",
                              "0,4,800,0,9,0,10,21,30", "4,3,8,2,6,0,1,3,NA"])

    def test_columns_go_by_their_place_or_heading(self):
        self.write("bare.txt", "800 0 4\n")
        self.write("named.csv", "a,b,size\n0,4,800\n")
        for table in "bare.txt --columns 2,3,-,1", "named.csv --columns a,b,size --map optimized":
            record = self.record(f"run workload {LINKS} --input {table}")
            self.assertEqual(record["result"]["finish"], 12 if "map" in table else 21)

    def test_what_would_mislead_is_said(self):
        done = self.hopstep("run workload ring:4 --bytes 1MiB")
        self.assertIn("lengths cost no time without --bandwidth", done.stderr)
        self.refused("run workload torus:4x4 --on ring:4", "--on does not apply", "--map")
        self.refused("run workload ring:4 --loss 0.9", "no message has come", "lost", status=1)

    def test_a_schedule_takes_no_options_of_tables(self):
        self.write("w.goal", "num_ranks 1\nrank 0 {\na: calc 3\n}\n")
        self.write("g.csv", "0;1\n")
        for option in "--columns 1,2", "--separator ,", "--header w.goal=no", "--skip-rows 1":
            self.refused(f"run workload line:2 --input w.goal {option}", "w.goal, which is no")
        self.record("run workload g.csv --input w.goal --separator 'g.csv=;' --encoding utf-8")

    def test_route_points_here(self):
        self.write("timed.csv", "time,from,to\n5,0,1\n")
        self.refused("run route ring:4 --input timed.csv", "timed.csv:2", "run workload")
        self.record("run route ring:4 --input timed.csv --columns from,to")
        self.write("trace", "num_ranks 1\nrank 0 {\n}\n")
        self.refused("run route ring:4 --input trace", "GOAL", "run workload")
