"""Graph files through the program: several ranks, export, and networkx as an oracle."""
import os
import unittest

from harness import Case

try:
    import networkx
except ImportError:
    networkx = None

NAMES = ["a b", "Zürich", "<&>", 'say "hi"', "#1"]


class GraphFiles(Case):
    def test_all_ranks_get_the_graph_that_rank_0_read(self):
        self.write("g.csv", "\ufefffrom;to\r\nOslo;Bern\r\nBern;Rome\r\nRome;Bern\r\n")
        done = self.hopstep("export g.csv -o g.edges", ranks=3)
        self.assertEqual(done.stderr.count("dropped 0 loops and 1 repeated edge"), 1)
        self.assertEqual(self.read("g.edges"), "# source target\nOslo Bern\nBern Rome\n")
        self.assertEqual(self.record("info g.csv", ranks=3)["result"]["diameter"], 2)

    def test_a_bad_file_is_reported_once(self):
        self.write("g.graph", "3 2\n2\n1 3\n")
        self.refused("info g.graph", "g.graph:3", "ends after 2", ranks=3)

    def test_export_to_standard_output_is_only_the_graph(self):
        self.assertEqual(self.hopstep("export line:3 -o /dev/stdout --to edges").stdout,
                         "0 1\n1 2\n")

    def test_export_says_when_nodes_lose_their_names(self):
        self.write("g.edges", "a b\nb c\n")
        for graph in ("ring:5 --fail-nodes 2", "g.edges --terminals 1", "ccc:3 --labels native"):
            self.assertIn("anew", self.hopstep(f"export {graph} -o g.mtx").stderr)

    def test_a_refused_export_leaves_nothing(self):
        self.refused("export ring:3 -o g.png", "--to")
        self.refused("export hypercube:40 -o g.edges", "limit", status=3)
        self.refused("export ring:3 -o /dev/full --to gml", "No space", status=3)
        self.write("g.edges", "a b\\\n")
        self.refused("export g.edges -o g.dot", "backslash")
        self.assertEqual(os.listdir(self.directory), ["g.edges"])

    @unittest.skipUnless(networkx, "needs networkx")
    def test_networkx_and_hopstep_read_each_other(self):
        graph = networkx.cycle_graph(NAMES)
        graph.add_node("alone")
        networkx.write_gml(graph, self.directory / "theirs.gml")
        for name, read in ("ours.gml", networkx.read_gml), ("ours.graphml", networkx.read_graphml):
            self.hopstep(f"export theirs.gml -o {name}")
            copy = read(self.directory / name)
            self.assertEqual(set(copy), set(graph))
            self.assertEqual(set(map(frozenset, copy.edges)), set(map(frozenset, graph.edges)))
