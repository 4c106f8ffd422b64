"""Tables as people save them, the options that settle doubt, and random files of every kind."""
import gzip
import random

from harness import Case


class Tables(Case):
    def size(self, line):
        topology = self.record(f"info {line}")["topology"]
        return topology["nodes"], topology["edges"]

    def test_each_option_settles_the_doubt_that_names_it(self):
        for text, option, size in [
            ("3 3\n0 1\n1 2\n2 0\n", "--skip-rows 1", (3, 3)),
            ("3 2\n1 2\n2 3\n", "--header no", (3, 2)),
            ("Stadt,Nachbar\na,b\nb,c\n", "--header yes", (3, 2)),
            ("Oslo,Bern\nRome,Lima\n", "--header no", (4, 2)),
            ("link,0,1\nlink,1,2\nlink,2,0\n", "--columns 2,3", (3, 3)),
            ("0,0 0,1\n0,0 1,0\n", "--separator blanks", (3, 2)),
            ("a|b\nb|c\n", "--separator '|'", (3, 2)),
            ("0 1 2\n1 2\n2\n", "--graph-format adjacency", (3, 3)),
            ("a b\nb Köln\n".encode("windows-1252"), "--encoding windows-1252", (3, 2)),
            ("a b\r\nb 東京\r\n".encode("utf-16"), "--encoding utf-16", (3, 2)),
        ]:
            with self.subTest(option):
                self.write("g.txt", text)
                self.refused("info g.txt", "g.txt:", option.split()[0])
                self.assertEqual(self.size(f"g.txt {option}"), size)

    def test_bad_values_of_those_options(self):
        self.write("g.txt", "0 1\n1 2\n")
        self.write("g.gml", "graph [ node [ id 0 ] ]")
        for option, phrase in [("--skip-rows x", "whole number"), ("--skip-rows 9", "ends within"),
                               ("--header maybe", "yes|no"), ("--separator ab", "one character"),
                               ("--columns 1", "give 2"), ("--columns 1,7", "column 7"),
                               ("--encoding martian", "iconv -l"), ("--header h.txt=no", "no file"),
                               ("--header no --header yes", "twice")]:
            self.refused(f"info g.txt {option}", phrase)
        self.refused("info ring:4 --encoding latin1", "does not apply")
        self.refused("info g.gml --header no", "does not apply")

    def test_an_option_for_one_of_two_files_must_name_it(self):
        self.write("g.txt", "3 3\n0 1\n1 2\n2 0\n")
        self.write("pairs.txt", "0 1\n1 2\n")
        line = "run route g.txt --input pairs.txt --skip-rows"
        self.refused(f"{line} 1", "--skip-rows g.txt=1", ranks=2)
        self.assertEqual(self.record(f"{line} g.txt=1", ranks=2)["result"]["delivered"], 2)

    def test_long_files_in_gzip_and_other_encodings(self):
        text = "from,to\r\n" + "".join(f"é{i},é{i + 1}\r\n" for i in range(30000))
        packed = gzip.compress(text.encode("utf-16"))
        self.write("g.csv.gz", packed)
        record = self.record("path g.csv.gz é0 é30000 --encoding utf-16")
        self.assertEqual(record["result"]["hops"], 30000)
        self.write("cut.csv.gz", packed[:len(packed) // 2])
        self.refused("info cut.csv.gz --encoding utf-16", "cut off")
        self.write("keys.gz", gzip.compress(b"3\n1\n") + gzip.compress(b"2\n"))
        self.hopstep("run bitonic-sort hypercube:1 --input keys.gz -o out.txt")
        self.assertEqual(self.read("out.txt"), "1\n2\n3\n")
        self.refused("export ring:3 -o g.edges.gz", "plain text")

    def test_no_number_in_a_request_is_dropped(self):
        for text in "cycle,source,destination\n0,1,2\n", "src_id,dst_id,start\n1,2,0\n":
            self.write("pairs", text)
            self.refused("run route ring:4 --input pairs", "run workload")
        for text in ("%From To PIR\n1 2 0.5\n", "start,end,src_id,dst_id\n0,1,2,3\n",
                     "from,to,Anzahl\n1,2,\n2,3,4\n"):
            self.write("pairs", text)
            self.refused("run route ring:4 --input pairs", "might change the answer")
        record = self.record("run route ring:4 --input pairs --columns from,to")
        self.assertEqual(record["result"]["delivered"], 2)
        self.write("pairs", "id,note,dst,src\n7,late,1,2\n")
        self.assertIn("did not use column 1",
                      self.hopstep("run route ring:4 --input pairs -o out.csv").stderr)
        self.assertEqual(self.read("out.csv"), "from,to,step\n2,1,1\n")

    def test_a_header_overrules_the_positions(self):
        def digest(text, options=""):
            self.write("work.csv", text)
            return self.record(f"run mutex ring:8 --input work.csv {options}")["digest"]
        plain = digest("5,1\n2,3\n")
        self.assertNotEqual(digest("1,5\n3,2\n"), plain)
        self.assertEqual(digest("processor,start\n1,5\n3,2\n"), plain)
        self.assertEqual(digest("# node arrival\n1 5\n3 2\n"), plain)
        for text in "node,duration\n1,5\n", "# who time\n1 5\n":
            self.write("work.csv", text)
            self.refused("run mutex ring:8 --input work.csv", "does not tell")
        self.assertEqual(digest("wer,wann\n1,5\n3,2\n", "--columns wann,wer"), plain)
        self.refused("run mutex ring:8 --input work.csv", "work.csv:1", "--columns")

    def test_decimal_commas(self):
        line = "run bitonic-sort hypercube:1 --input p.csv --key-type real -o out.txt"
        self.write("p.csv", "item;price\nnut;1,5\nbolt;-2,25\nnail;3\n")
        self.hopstep(f"{line} --column price")
        self.assertEqual(self.read("out.txt"), "-2.25\n1.5\n3\n")
        self.write("p.csv", "item;price\nnut;1.500\nbolt;2,25\n")
        self.refused(f"{line} --column price", "p.csv:3", "thousands")
        self.write("p.csv", "2,5\n1,25\n")
        self.refused(line, "--separator ';'")
        self.hopstep(f"{line} --separator ';'")
        self.assertEqual(self.read("out.txt"), "1.25\n2.5\n")

    def test_an_empty_coefficient_is_refused(self):
        for text in 'coefficient\n1\n""\n-4\n', "1\n\n-4\n", "1,,-4\n":
            self.write("p.csv", text)
            self.refused("run roots bsn-mot:2 --input p.csv", "empty")

    def test_an_index_is_no_column_of_a_matrix(self):
        self.write("a.csv", ",0,1\n0,1.5,2\n1,3,4\n")
        self.write("b.csv", ",x,y\nr,1,0\ns,0,1\n")
        self.hopstep("run matmul bsn-mot:2 --input a.csv --input b.csv -o c.csv")
        self.assertEqual(self.read("c.csv"), "1.5,2\n3,4\n")
        self.write("r.txt", '"V1" "V2"\n"1" 5 2\n"2" 3 4\n')
        self.hopstep("run matmul bsn-mot:2 --input b.csv --input r.txt -o c.csv")
        self.assertEqual(self.read("c.csv"), "5,2\n3,4\n")

    def test_an_index_is_read_only_on_demand(self):
        self.write("s.csv", ",value\n0,5\n3,7\n")
        self.refused("run distribute hypercube:2 --input s.csv", "--columns")
        self.hopstep("run distribute hypercube:2 --input s.csv --columns 1,2 -o out.csv")
        self.assertIn("3,3,7", self.read("out.csv"))

    def test_a_count_above_keys_is_mentioned(self):
        self.write("keys", "3\n70\n80\n90\n")
        line = "run bitonic-sort hypercube:1 --input keys"
        self.assertIn("keys:1: took 3 for a value", self.hopstep(line).stderr)
        self.assertEqual(self.hopstep(f"{line} --header no").stderr, "")
        self.assertEqual(self.record(f"{line} --skip-rows 1")["result"]["keys"], 3)

    def test_an_anynet_file_without_terminals_is_mentioned(self):
        self.assertIn("BookSim cannot run", self.hopstep("export ring:3 -o g.anynet").stderr)
        self.assertNotIn("BookSim", self.hopstep("export fattree:2 -o g.anynet").stderr)


def spellings(nodes, edges, draw):
    """A graph's rows as other programs write them, and whether hopstep must read them unaided."""
    around = [sorted({b for a, b in edges if a == n} | {a for a, b in edges if b == n})
              for n in range(nodes)]
    matrix = [[int(k in row) for k in range(nodes)] for row in around]
    weighted = [(a, b, draw.randint(1, 9)) for a, b in edges]
    yield edges, True
    yield weighted, True
    yield [("from", "to", "cost"), *weighted], True
    yield [("id", "src_node", "dst_node"), *((i, *e) for i, e in enumerate(edges))], True
    yield [(100 + i, *e) for i, e in enumerate(edges)], False
    yield [(nodes, len(edges)), *edges], False
    yield [(nodes, len(edges)), *weighted], False
    yield [(n, *row) for n, row in enumerate(around)], False
    yield [(n, *(k for k in row if k > n)) for n, row in enumerate(around)], False
    yield around, False
    yield [(nodes, len(edges)), *([k + 1 for k in row] for row in around)], False
    yield matrix, True
    yield [[x * (i < k) * draw.randint(1, 9) for k, x in enumerate(row)]
           for i, row in enumerate(matrix)], True
    yield [range(nodes), *matrix], False
    yield [(nodes,), *matrix], False


class RandomFiles(Case):
    def test_a_graph_is_read_rightly_or_refused(self):
        draw, expected = random.Random(1), {}
        for nodes, chords in (6, 0), (7, 3), (12, 9), (40, 60), (150, 150):
            edges = {(i, i + 1) for i in range(nodes - 1)} | {(0, nodes - 1)}
            while len(edges) < nodes + chords:
                edges.add(tuple(sorted(draw.sample(range(nodes), 2))))
            for rows, readable in spellings(nodes, sorted(edges), draw):
                name, separator = f"g{len(expected)}.txt", draw.choice([" ", "\t", ",", ";"])
                self.write(name, "".join(separator.join(map(str, row)) + "\n" for row in rows))
                expected[name] = nodes, len(edges), readable
        for name, (nodes, edges, readable) in expected.items():
            with self.subTest(self.read(name)[:80]):
                done = self.hopstep(f"export {name} -o /dev/stdout --to dimacs",
                                    through=["sh", "-c", '"$@" || [ $? = 2 ]', "-"])
                if readable or done.stdout:
                    self.assertEqual(done.stdout.split("\n")[0], f"p edge {nodes} {edges}",
                                     done.stderr)
