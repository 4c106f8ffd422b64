"""Which MPI calls carry the packets, seen from outside through the profiling interface."""
import json

from harness import Case

RANKS = 4
SORT = "run bitonic-sort hypercube:4 --keys-per-node 8192"
# Of the ten operations, two cross bit 2 and one bit 3; in each, 16 blocks change ranks.
SORT_CROSSING_BYTES = 3 * 16 * 8192 * 8


class Transport(Case):
    def audit(self, line):
        """The bytes of each kind of call, summed over the ranks, and each rank's own report."""
        self.record(line + " --placement block", ranks=RANKS, through=self.preloading("audit"))
        ranks = [json.loads(self.read(f"audit-{rank}.json")) for rank in range(RANKS)]
        kinds = ("neighborhood", "point_to_point", "global", "dealt")
        return {kind: sum(rank[kind] for rank in ranks) for kind in kinds}, ranks

    def check(self, line, crossing_bytes, peers):
        sums, ranks = self.audit(line)
        self.assertGreaterEqual(sums["neighborhood"], crossing_bytes)
        self.assertEqual(sums["point_to_point"], 0)
        self.assertEqual([rank["graphs"] for rank in ranks], [1] * RANKS)
        self.assertEqual([sorted(rank["peers"]) for rank in ranks], peers)
        return sums

    def test_lockstep_and_node_programs_use_neighborhood_collectives(self):
        for engine in ("fast", "reference"):
            with self.subTest(engine):
                sums = self.check(f"{SORT} --engine {engine}", SORT_CROSSING_BYTES,
                                  [[1, 2], [0, 3], [0, 3], [1, 2]])
                self.assertLess(sums["global"] + sums["dealt"], 8192 * 8, "no block fits in these")

    def test_routed_packets_do_too_and_only_between_neighbours(self):
        # Each packet goes to the mirror image of its node, over one or three borders of ranks.
        self.check("run route line:8 --pattern bit-complement --packets-per-node 200",
                   4 * (1 + 3) * 200 * 8, [[1], [0, 2], [1, 3], [2]])

    def test_the_audit_sees_the_other_transport(self):
        sums, _ = self.audit(SORT + " --transport p2p")
        self.assertEqual(sums["neighborhood"], 0)
        self.assertGreaterEqual(sums["point_to_point"], SORT_CROSSING_BYTES)

    def calls(self, line, kind, ranks=RANKS):
        """The run's steps, and rank 0's calls of one kind."""
        record = self.record(line + " --placement block", ranks=ranks,
                             through=self.preloading("audit"))
        return record["cost"]["steps"], json.loads(self.read("audit-0.json"))[kind + "_calls"]

    def test_steps_make_no_global_calls(self):
        # Ranks 0 and 3 are not neighbours, and every step's outboxes are longer than a slot.
        line = "run route hypercube:10 --pattern bit-complement --packets-per-node {} --engine {}"
        for engine in ("fast", "reference"):
            with self.subTest(engine):
                (few_steps, few_calls), (steps, calls) = (
                    self.calls(line.format(packets, engine), "global") for packets in (100, 400))
                self.assertEqual(steps - few_steps, 300)
                self.assertLess(calls - few_calls, 20, "only those of two more windows")

    def test_the_rounds_of_a_text_follow_its_length_and_not_the_ranks(self):
        line = "run bitonic-sort hypercube:17"
        extra = [self.calls(line + " -o keys.txt", "global", ranks)[1]
                 - self.calls(line, "global", ranks)[1] for ranks in (2, RANKS)]
        self.assertEqual(extra[0], extra[1])

    def test_ranks_exchange_once_in_the_least_delay_between_them(self):
        # Each rank has one part of the network, so only inter links join the two. The link
        # between nodes 0 and 16 is busy in every step.
        self.write("pairs.txt", "0 16\n" * 2000)
        line = "run route bsn-mot:2 --input pairs.txt --inter-delay 20"
        steps, calls = self.calls(line, "neighborhood", ranks=2)
        self.assertEqual(steps, 1999 + 20)
        self.assertGreaterEqual(calls, steps // 20)
        self.assertLess(calls, steps // 20 * 1.5)
