"""The pictures hold what they say, whatever the names are."""
import itertools
import math
import re
import xml.etree.ElementTree as ElementTree

from harness import Case

SVG = "{http://www.w3.org/2000/svg}"


class Picture:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text.encode())
        self.nodes = {}
        for group in self.of_class("node"):
            x, y, width, height = (float(group.find(SVG + "rect").get(key))
                                   for key in ("x", "y", "width", "height"))
            self.nodes[group.find(SVG + "title").text] = (x + width / 2, y + height / 2)

    def of_class(self, *names):
        return [item for item in self.root.iter()
                if set(names) <= set(item.get("class", "").split())]

    def ends(self, edge):
        numbers = [float(number) for number in re.findall(r"[-\d.]+", edge.get("d"))]
        return frozenset(name for name, centre in self.nodes.items()
                         for end in (numbers[:2], numbers[-2:]) if math.dist(centre, end) < 1)

    def nearest_bystander(self, edge):
        """How close the edge comes to the centre of a node that is not one of its ends."""
        numbers = [float(number) for number in re.findall(r"[-\d.]+", edge.get("d"))]
        points = [complex(x, y) for x, y in zip(numbers[::2], numbers[1::2])]
        last = len(points) - 1
        curve = [sum(math.comb(last, i) * t ** i * (1 - t) ** (last - i) * point
                     for i, point in enumerate(points)) for t in (k / 100 for k in range(101))]
        return min(abs(complex(*self.nodes[name]) - point)
                   for name in self.nodes.keys() - self.ends(edge) for point in curve)

    def edges(self, *names):
        return {self.ends(edge) for edge in self.of_class("edge", *names)}


def pairs(*texts):
    return {frozenset(text.split()) for text in texts}


class Draw(Case):
    def draw(self, line, **how):
        record = self.record(f"draw {line} -o out.svg", **how)
        return Picture(self.read("out.svg")), record

    def test_every_family_shows_all_its_nodes_and_edges_apart(self):
        for spec in ("hypercube:5 ccc:4 shuffle-exchange:6 wrapped-butterfly:3 torus:3x3x3 mot:4 "
                     "mmt:3 omult:2 bsn-mot:2 otis:ring:4 fattree:4 dragonfly:2 line:1 "
                     "random-regular:30x3").split():
            with self.subTest(spec):
                picture, record = self.draw(spec)
                self.assertEqual(len(picture.nodes), record["topology"]["nodes"])
                self.assertEqual(len(picture.edges()), record["topology"]["edges"])
                for one, other in itertools.combinations(picture.nodes.values(), 2):
                    self.assertGreater(math.dist(one, other), 26)
                _, _, width, height = map(float, picture.root.get("viewBox").split())
                for x, y in picture.nodes.values():
                    self.assertTrue(13 < x < width - 13 and 13 < y < height - 13)

    def test_a_path_goes_round_the_faults(self):
        picture, record = self.draw("mesh:2x3 --fail-nodes 1 --path 0:2")
        self.assertEqual(picture.edges("path"), pairs("0 3", "3 4", "4 5", "5 2"))
        self.assertEqual(picture.edges("failed"), pairs("0 1", "1 2", "1 4"))
        self.assertEqual(record["result"]["hops"], 4)

    def test_disjoint_paths_differ_in_colour(self):
        picture, _ = self.draw("hypercube:3 --path 0:7 --disjoint nodes")
        colours = [edge.get("stroke") for edge in picture.of_class("path")]
        self.assertEqual((len(colours), len(set(colours))), (9, 3))

    def test_paths_pass_no_node_that_they_do_not_visit(self):
        for line in ("hypercube:4 --path 0:15", "hypercube:5 --path 0:31", "torus:4x4 --path 0:10",
                     "torus:3x3x3 --path 0:26", "ccc:4 --path 0:47"):
            picture, _ = self.draw(f"{line} --disjoint nodes")
            nearest = min(map(picture.nearest_bystander, picture.of_class("path")))
            self.assertGreater(nearest, 15, line)  # a node's radius is 13

    def test_cuts_are_marked(self):
        picture, _ = self.draw("line:6 --bisection")
        self.assertEqual(picture.edges("cut"), pairs("2 3"))
        picture, record = self.draw("torus:8x8 --ranks 4")
        self.assertEqual((len(picture.edges("cut")), record["result"]["cut_edges"]), (32, 32))

    def test_the_picture_is_the_same_on_three_ranks(self):
        self.draw("random-regular:20x3 --ranks 2")
        alone = self.read("out.svg")
        self.draw("random-regular:20x3 --ranks 2", ranks=3)
        self.assertEqual(self.read("out.svg"), alone)

    def test_the_loads_of_a_run_become_heat(self):
        run = self.record("run route hypercube:4 --pattern bit-reversal --labels native "
                          "--link-loads-file loads.csv")
        picture, _ = self.draw("hypercube:4 --labels native --link-loads loads.csv")
        loads = [[int(load) for load in re.findall(r": (\d+)", edge.find(SVG + "title").text)]
                 for edge in picture.of_class("edge")]
        self.assertEqual(sum(map(sum, loads)), run["cost"]["packets"])
        self.assertEqual(len(picture.of_class("idle")), loads.count([0, 0]))

    def test_loads_go_by_their_headings_and_must_fit(self):
        self.write("loads.csv", "Load;From;To\r\n5;0;1\r\n\r\n2;1;0\r\n")
        picture, _ = self.draw("line:2 --link-loads loads.csv")
        self.assertEqual(picture.of_class("edge")[0][0].text, "0 to 1: 5, back: 2")
        for rows, phrase in (("0,2,1", "no link from 0 to 2"), ("0,1,1\n0,1,2", "second load")):
            self.write("loads.csv", f"from,to,load\n{rows}\n")
            self.refused("draw line:3 --link-loads loads.csv -o bad.svg", "loads.csv:", phrase)
        self.write("loads.csv", "from,to,load\n")
        self.refused("draw line:3 --link-loads loads.csv -o bad.svg", "no rows")
        self.assertFalse((self.directory / "bad.svg").exists())

    def test_names_stay_text(self):
        names = ["<script>alert(1)</script>", "a&b:c", "=1+1", "東京" * 20]
        self.write("<b>.edges", "".join(f"{a} {b}\n" for a, b in zip(names, names[1:])))
        picture, _ = self.draw(f"'<b>.edges' --path 'a&b:c:{names[3]}'")
        self.assertEqual(set(picture.nodes), set(names))
        self.assertEqual(len(picture.edges("path")), 2)
        self.assertEqual({item.tag for item in picture.root.iter()},
                         {SVG + tag for tag in ("svg", "g", "rect", "path", "text", "title")})

    def test_a_files_coordinates_are_kept(self):
        self.write("map.gml", "graph [ node [ id 0 x 0 y 0 ] node [ id 1 x 30 y 0 ]\n"
                   "node [ id 2 x 10 y 0 ] edge [ source 0 target 1 ] ]")
        picture, record = self.draw("map.gml")
        left, right, middle = (picture.nodes[name][0] for name in "012")
        self.assertAlmostEqual((right - left) / (middle - left), 3, places=1)
        self.assertEqual(record["result"]["layout"], "file")

    def test_mistakes_are_refused(self):
        self.refused("draw hypercube:13 -o out.svg", "4096 nodes", status=3)
        self.refused("draw ring:4 -o out.png", "FILE.svg")
        self.refused("draw ring:4 -o out.svg --path 1", "--path", "colon")
        self.refused("draw ring:4 -o out.svg --ranks 2 --bisection", "--bisection")
