"""pram and distribute, from users' files to their output."""
import json

from harness import Case


def lines(*values):
    return "".join(f"{value}\n" for value in values)


class Distribute(Case):
    def test_leaders_0_1_11_13(self):
        self.write("leaders.csv", "node;value\r\n13;-4\r\n0;10\r\n11;30\r\n1;20\r\n")
        served = [(0, 10)] + [(1, 20)] * 10 + [(11, 30)] * 2 + [(13, -4)] * 3
        for method, steps in ("timed", 14), ("scan", 4):
            record = self.record(
                f"run distribute hypercube:4 --input leaders.csv --method {method} -o out.csv")
            self.assertEqual((record["cost"]["steps"], record["cost"]["max_queue"]), (steps, 0))
            self.assertEqual(self.read("out.csv"), lines(
                "node,leader,value", *(f"{i},{j},{v}" for i, (j, v) in enumerate(served))))

    def test_the_header_may_put_the_value_first(self):
        self.write("leaders.csv", "Value,Leader\n2,1\n")
        self.hopstep("run distribute ring:3 --input leaders.csv -o out.csv")
        self.assertEqual(self.read("out.csv"), lines("node,leader,value", "0,,", "1,1,2", "2,1,2"))

    def test_refusals(self):
        self.write("twice.txt", "1 5\n1 6\n")
        self.refused("run distribute ring:4 --input twice.txt", "node 1 has two values")
        self.refused("run distribute ring:4 --leaders random:0", "--leaders")
        self.refused("run distribute ring:4 --leaders random:5", "--leaders", "0 to 4")
        self.refused("run distribute hypercube:40 --leaders random:16000000", "memory", status=3)
        self.refused("run distribute ring:4 --method timed", "--method scan")
        self.refused("run distribute hypercube:3 --method timed --jitter 1", "--method timed")


class Pram(Case):
    def answer(self, program, *inputs):
        for i, content in enumerate(inputs):
            self.write(f"in{i}.txt", content)
        files = " ".join(f"--input in{i}.txt" for i in range(len(inputs)))
        self.record(f"run pram ring:3 --program {program} {files} -o out.txt")
        return self.read("out.txt")

    def test_the_concurrent_read_of_eight_processors(self):
        self.write("addresses.txt", lines(6, 6, 0, 6, 6, 0, 6, 0))
        record = self.record("run pram hypercube:3 --program access --input addresses.txt "
                             "--method sorting --trace hops.jsonl")
        hops = [json.loads(row) for row in self.read("hops.jsonl").splitlines()]
        # Columns 0 and 3 lead, and the first is its own module.
        self.assertEqual([(hop["from"], hop["to"]) for hop in hops if hop.get("type") == "READ"],
                         [(3, 7), (7, 6)])
        self.assertEqual(record["result"]["read_steps"],
                         {"sort": 9, "elect": 3, "access": 2 + 2, "distribute": 3, "deliver": 2})

    def test_answers(self):
        self.assertEqual(self.answer("prefix-sum --column b", "a,b\n0,3\n0,-1\n0,4\n"),
                         lines(3, 2, 6))
        self.assertEqual(self.answer("list-rank", lines(2, -1, 3, 1, 4)), lines(3, 0, 2, 1, 0))
        self.assertEqual(self.answer("max", lines(-7, -2, -9, -2)), lines(-2))
        self.assertEqual(self.answer("matmul", "1 2 3\n4 5 6\n", "1 0\n0.5 1\n-1 2\n"),
                         "-1 8\n0.5 17\n")
        self.assertEqual(self.answer("components", "a b\nc d\nb e\n"),
                         lines("vertex,component", "a,a", "b,a", "c,c", "d,c", "e,a"))

    def test_the_options_for_files_apply_to_a_graph_as_input(self):
        self.write("g.txt", "é|b\nc|d\n".encode("windows-1252"))
        self.hopstep("run pram ring:4 --fail-nodes 0 --program components --input g.txt "
                     "--separator '|' --encoding windows-1252 -o out.txt")
        self.assertEqual(self.read("out.txt"),
                         lines("vertex,component", "é,é", "b,é", "c,c", "d,c"))

    def test_a_csv_file_has_commas(self):
        self.write("a.txt", "1 2\n3 4\n")
        self.hopstep("run pram ring:3 --program matmul --input a.txt --input a.txt -o a2.csv")
        self.assertEqual(self.read("a2.csv"), "7,10\n15,22\n")
        self.hopstep("run pram ring:3 --program access -o cells.csv")
        self.assertRegex(self.read("cells.csv"), r"\A(\d+,-?\d+\n)+\Z")

    def test_forbidden_accesses_on_several_ranks(self):
        self.write("addresses.txt", lines(9, 4, 7, 9, 4, 4))
        line = "run pram ring:5 --program access --input addresses.txt --pram-model "
        self.refused(line + "erew", "step 0, processors 1 and 4 read address 4", status=1, ranks=3)
        self.refused(line + "crew --method sorting", "processors 1 and 4 write address 4", status=1)
        self.refused(line + "crcw-common", "write different values to address 4", status=1)

    def test_a_cluster_takes_a_larger_machine(self):
        for line in "hypercube:26 --size 4000000000", "hypercube:28 --program access":
            record = self.record(f"run pram {line} --dry-run --ranks 4096 --ranks-per-host 64")
            self.assertLess(record["machine"]["bytes_per_rank"], 2**31, line)

    def test_refusals(self):
        self.write("cycle.txt", lines(-1, 2, 1))
        self.write("far.txt", lines(5, -1))
        self.write("large.txt", lines(2 ** 62, 2 ** 62))
        self.refused("run pram ring:3 --program list-rank --input cycle.txt", "1 is on a cycle")
        self.refused("run pram ring:3 --program list-rank --input far.txt", "items are 0 to 1")
        self.refused("run pram ring:3 --input large.txt", "does not fit")
        self.refused("run pram ring:3 --input far.txt --size 2", "--size does not apply")
        self.refused("run pram ring:3 --pattern hot", "--pattern does not apply")
        self.refused("run pram ring:3 --program matmull", "did you mean matmul")
        self.refused("run pram ring:3 --program max --size 20000000", "400000000000000 processors",
                     status=3)
        self.refused("run pram ring:3 --program max --size 4294967296", "processors", status=3)
        self.refused("run pram ring:3 --program matmul --size 4294967296", "processors", status=3)
        self.refused("run pram hypercube:30 --program list-rank --size 4294967295",
                     "2^32 - 2 items", status=3)
        self.refused("run pram hypercube:28 --program access --method sorting", "63 bits",
                     status=3)
