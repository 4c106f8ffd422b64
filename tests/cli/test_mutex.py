"""mutex with workloads from files."""
from harness import Case


class Mutex(Case):
    def test_only_the_textbook_deadlocks(self):
        self.write("requests.txt", "0 4\n1 2\n2 1\n")
        line = "run mutex hypercube:3 --protocol bae --input requests.txt"
        record = self.record(line)
        self.assertEqual(record["result"]["accesses"], 3)
        self.assertEqual(set(record["options"]), {"protocol", "input", "hold", "delivery"})
        for ranks in None, 3:
            self.refused(line + " --variant textbook", "deadlock",
                         "node 1 waits for node 2, which holds arbiter 3",
                         "node 2 waits for node 1, which holds arbiter 0", status=1, ranks=ranks)

    def test_a_busy_node_requests_when_it_leaves(self):
        self.write("work.csv", "Node,Time\n1,1000000000000\n0,3\n0,0\n")
        self.record("run mutex line:2 --protocol ricart-agrawala --hold 5 --input work.csv -o out")
        self.assertEqual(self.read("out"), "node,requested,entered,left\n0,0,2,7\n0,7,9,14\n"
                         "1,1000000000000,1000000000002,1000000000007\n")

    def test_quorums_from_a_file_in_any_layout(self):
        fano = [sorted((node + offset) % 7 for offset in (0, 1, 3)) for node in range(7)]
        layouts = {
            "plain.txt": "".join(f"{i} {a} {b} {c}\n" for i, (a, b, c) in enumerate(fano)),
            "sets.txt": "".join(f"{i}: {set(members)}\r\n" for i, members in enumerate(fano)),
            "sheet.csv": "Sets of 3,\n,\nNode,Quorum\n" + "".join(
                f'{i},"{a}, {b}, {c}"\n' for i, (a, b, c) in enumerate(fano)),
            "pairs.csv": "node;member\n" + "".join(f"{i};{member}\n" for i in range(7)
                                                   for member in fano[i] * 2)}
        results = []
        for name, text in layouts.items():
            self.write(name, text)
            results.append(self.record(f"run mutex complete:7 --quorums {name} --jitter 3",
                                       ranks=3 if name == "sets.txt" else None)["result"])
        self.assertEqual(results, results[:1] * len(layouts))
        self.assertEqual((results[0]["quorum_size"], results[0]["messages"]["request"]), (3, 14))
        # Of the six others, four meet a node in one of the two, and two in a third.
        self.assertAlmostEqual(results[0]["pair_blocking_delay"], (4 * 1 + 2 * 2) / 6)

    def test_a_quorum_need_not_hold_its_node(self):
        self.write("central.txt", "0 2\n1 2\n2 2\n3 2\n")
        record = self.record(
            "run mutex line:4 --quorums central.txt --requesters 0 --delivery tree")
        self.assertEqual(record["cost"]["packets"], 3 * 2)

    def test_quorums_must_intersect(self):
        self.write("apart.txt", "0 0 1\n1 1 2\n2 2 3\n3 0 1 2 3\n")
        self.refused("run mutex ring:4 --quorums apart.txt", "nodes 0 and 2 have no member")
        self.refused("run mutex ring:5 --quorums apart.txt", "node 4 has no quorum")
        self.refused("run mutex ring:3 --quorums apart.txt", "apart.txt:3")
        self.refused("run mutex ring:4 --quorums apart.txt --protocol raymond", "--quorums")

    def test_refusals(self):
        self.write("work.txt", "0 1\n2 9\n")
        self.refused("run mutex ring:4 --input work.txt", "work.txt:2", "9")
        self.refused("run mutex ring:4 --input work.txt --think 3", "--think does not apply")
        self.refused("run mutex ring:4 --requesters random:0", "--requesters")
        self.refused("run mutex ring:4 --protocol gupta", "needs a hypercube")
        self.refused("run mutex ring:4 --protocol lamport --variant textbook", "--variant")
        self.refused("run mutex hypercube:20 --protocol lamport", status=3)
