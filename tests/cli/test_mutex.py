"""mutex with workloads from files."""
from harness import Case


class Mutex(Case):
    def test_only_the_textbook_deadlocks(self):
        self.write("requests.txt", "0 4\n1 2\n2 1\n")
        line = "run mutex hypercube:3 --protocol bae --input requests.txt"
        self.assertEqual(self.record(line)["result"]["accesses"], 3)
        for ranks in None, 3:
            self.refused(line + " --variant textbook", "deadlock",
                         "node 1 waits for node 2, which holds arbiter 3",
                         "node 2 waits for node 1, which holds arbiter 0", status=1, ranks=ranks)

    def test_a_busy_node_requests_when_it_leaves(self):
        self.write("work.csv", "Node,Time\n1,1000000000000\n0,3\n0,0\n")
        self.record("run mutex line:2 --protocol ricart-agrawala --hold 5 --input work.csv -o out")
        self.assertEqual(self.read("out"), "node,requested,entered,left\n0,0,2,7\n0,7,9,14\n"
                         "1,1000000000000,1000000000002,1000000000007\n")

    def test_refusals(self):
        self.write("work.txt", "0 1\n2 9\n")
        self.refused("run mutex ring:4 --input work.txt", "work.txt:2", "9")
        self.refused("run mutex ring:4 --input work.txt --think 3", "--think does not apply")
        self.refused("run mutex ring:4 --requesters random:0", "--requesters")
        self.refused("run mutex ring:4 --protocol gupta", "needs a hypercube")
        self.refused("run mutex ring:4 --protocol lamport --variant textbook", "--variant")
        self.refused("run mutex hypercube:20 --protocol lamport", status=3)
