"""The algorithms for biswapped networks on users' files."""
import cmath
import decimal
import math

from harness import Case


def table(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def column(values):
    return table([value] for value in values)


def with_roots(roots):
    coefficients = [1]
    for root in roots:
        coefficients = [a - root * b for a, b in zip(coefficients + [0], [0] + coefficients)]
    return coefficients


def pair_off(choices):
    """Whether each list can have an item of its own."""
    holders = {}

    def place(who, tried):
        for item in choices[who]:
            if item not in tried:
                tried.add(item)
                if item not in holders or place(holders[item], tried):
                    holders[item] = who
                    return True
        return False
    return all(place(who, set()) for who in range(len(choices)))


class Communication(Case):
    def test_each_node_gets_the_value_of_its_line(self):
        self.write("values.txt", column([10, 20, 30]))
        for name, line in ("row", lambda p: p // 2), ("column", lambda p: p % 2):
            self.hopstep(f"run {name}-broadcast bsn-mot:2 --input values.txt -o out.txt")
            due = [(node, [10, 20, 30, 0][2 * line(node // 4 % 4) + line(node % 4)])
                   for node in range(32)]
            self.assertEqual(self.read("out.txt"), table(due))

    def test_a_csv_file_has_commas(self):
        self.write("values.txt", column([10, 20]))
        self.hopstep("run row-broadcast bsn-mot:2 --input values.txt -o out.csv")
        self.assertEqual(self.read("out.csv").splitlines()[:3], ["0,10", "1,10", "2,20"])

    def test_the_sum_of_the_ids(self):
        for side, total in (2, 496), (3, 13041), (4, 130816):
            record = self.record(f"run reduce bsn-mot:{side} --method biswapped --values ids")
            self.assertEqual(record["result"]["value"], total)

    def test_other_networks_are_refused(self):
        self.refused("run row-broadcast bsn:ring:4", "needs mmt:N, omult:N or bsn-mot:N")
        self.refused("run broadcast otis:ring:4 --method biswapped", "or bsn:F")
        self.refused("run rank-sort bsn-mot:2 --fail-nodes 3", "without faults")

    def test_the_general_sorts_run_on_all_four_rivals(self):
        self.write("keys.txt", column(range(100, 0, -1)))
        digests = {self.record(f"run {sort}-sort {network} --input keys.txt")["digest"]
                   for sort, network in (("bitonic", "bsn-mot:3"), ("butterfly", "mmt:3"),
                                         ("bitonic", "omult:4"), ("butterfly", "otis:mesh:3x3"))}
        self.assertEqual(len(digests), 1)


class RankSort(Case):
    def test_worked_examples(self):
        for side, keys, ranks in (
                (3, [60, 45, 65, 55, 23, 18, 59, 78, 3], [7, 4, 8, 5, 3, 2, 6, 9, 1]),
                (2, [5, 5, 1, 3], [3, 4, 1, 2]), (2, [2**63 - 1, -2**63], [2, 1]), (2, [], [])):
            self.write("keys.txt", column(keys))
            record = self.record(f"run rank-sort bsn-mot:{side} --input keys.txt -o out.txt")
            self.assertEqual(record["result"]["ranks"], ranks)
            self.assertEqual(self.read("out.txt"), column(sorted(keys)))

    def test_too_many_keys(self):
        self.write("keys.txt", column(range(10)))
        self.refused("run rank-sort bsn-mot:2 --input keys.txt", "at most 4", "bsn-mot:4 would fit")


class Matmul(Case):
    def product(self, a, b, output="c.txt", **how):
        self.write("a.txt", table(a))
        self.write("b.txt", table(b))
        self.hopstep(f"run matmul bsn-mot:2 --input a.txt --input b.txt -o {output}", **how)
        return self.read(output)

    def test_rectangles_and_vectors(self):
        a = [[1, 2, 3], [4, 5, 6]]
        self.assertEqual(self.product(a, [[1, 0, 2, -1], [0, 1, 2, 0], [0, 0, 2, 0.5]], "c.csv",
                                      ranks=3), "1,2,12,0.5\n4,5,30,-1\n")
        self.assertEqual(self.product(a, [[1], [1], [2]]), "9\n21\n")
        self.assertEqual(self.product(a, [[1, 1, 2]]), "9\n21\n")
        self.assertEqual(self.product([[1], [2]], a), "9 12 15\n")
        self.assertEqual(self.product([[1], [2]], [[3, 4]]), "3 4\n6 8\n")

    def test_cannon_takes_any_shape_and_size(self):
        self.write("a.txt", table([[1, 2, 3], [4, 5, 6]]))
        self.write("b.txt", table([[1, 0, 2, -1, 0], [0, 1, 2, 0, 0], [0, 0, 2, 0.5, 1]]))
        self.hopstep("run matmul fattree:4 --input a.txt --input b.txt -o c.csv")
        self.assertEqual(self.read("c.csv"), "1,2,12,0.5,3\n4,5,30,-1,6\n")
        one, three = (self.record(f"run matmul {spec} --size 70 -o {ranks}.txt", ranks=ranks)
                      for spec, ranks in (("ring:5", None), ("torus:3x3", 3)))
        self.assertEqual(one["digest"], three["digest"])
        self.assertEqual(self.read("None.txt"), self.read("3.txt"))

    def test_what_does_not_fit_is_refused(self):
        self.write("a.txt", table([[1, 2, 3], [4, 5, 6]]))
        self.write("long.txt", table([range(5)] * 3))
        self.write("huge.txt", "1e200\n")
        matmul = "run matmul bsn-mot:2 --input"
        self.refused(f"{matmul} a.txt", "two files")
        self.refused(f"{matmul} a.txt --input a.txt", "3 columns", "not 2")
        self.refused(f"{matmul} a.txt --input long.txt", "bsn-mot:3 would fit")
        self.refused(f"{matmul} huge.txt --input huge.txt", "overflows", status=1)


class Roots(Case):
    def result(self, coefficients, options="", side=3, **how):
        self.write("p.txt", table([coefficients]))
        result = self.record(f"run roots bsn-mot:{side} --input p.txt {options}", **how)["result"]
        return result, [complex(*root) for root in result.get("roots", [])]

    def assert_among(self, due, roots, within=1e-10):
        for root in due:
            self.assertLessEqual(min(abs(root - got) for got in roots), within * abs(root), roots)

    def test_worked_examples(self):
        for coefficients, due, iterations in (
                ([1, -10, 35, -50, 24], [1, 2, 3, 4], 18),
                ([1, 0, 0, 0, 1], [cmath.rect(1, math.pi * (k / 2 + 0.25)) for k in range(4)], 6),
                ([1, *[0] * 8, -1], [cmath.rect(1, 2 * math.pi * k / 9) for k in range(9)], 22)):
            result, roots = self.result(coefficients)
            self.assertEqual((len(roots), result["iterations"]), (len(due), iterations))
            self.assert_among(due, roots)

    def test_awkward_polynomials(self):
        for due, within in ([0.5, -3, 0, 0], 1e-10), ([1e-8, 1, 1e8], 1e-10), ([2, 2, 2, 5], 1e-4):
            result, roots = self.result([0] + [-6 * c for c in with_roots(due)], "-o out.txt")
            self.assertEqual(len(roots), len(due))
            self.assert_among(due, roots, within)
            self.assertEqual([list(map(float, row.split()))
                              for row in self.read("out.txt").splitlines()],
                             [[root.real, root.imag, bound]
                              for root, bound in zip(roots, result["error_bounds"])])
        _, roots = self.result(with_roots(range(1, 21)), side=5)
        self.assert_among(range(1, 21), roots, 0.05)

    def bounds(self, due, options="", **how):
        """The error bounds for the polynomial with these roots, which must pair off within them."""
        with decimal.localcontext(prec=500):
            coefficients = with_roots(map(decimal.Decimal, due))
        result, roots = self.result(coefficients, options, side=5, **how)
        bounds = result["error_bounds"]
        near = [[j for j, true in enumerate(due) if abs(root - float(true)) <= bound]
                for root, bound in zip(roots, bounds)]
        self.assertTrue(pair_off(near), (roots, bounds))
        return bounds

    def test_the_true_roots_lie_within_the_bounds(self):
        wilkinson = self.bounds(range(1, 21))
        self.assertLess(wilkinson[0], 1e-10)
        self.assertLess(max(wilkinson), 8)
        self.assertLess(max(self.bounds([2, 2, 2, 5, -1, -1])), 1e-3)
        self.assertLess(max(self.bounds([1] * 8)), 0.2)
        self.assertLess(max(self.bounds(["0.1", "0.1000001", "0.3", "7"])), 1e-8)
        self.assertLess(max(self.bounds([1, 2, 3, 4])), 1e-12)
        self.assertEqual(self.bounds([0, 0, "1e-30", "1e30"])[:2], [0, 0])
        self.bounds([f"{k / 10}" for k in range(1, 16)])
        self.bounds([1, 2, 3, 4], "--max-iterations 5", status=1)

    def test_a_poor_root_is_warned_of(self):
        for due, warned in (range(1, 21), True), (range(1, 6), False):
            self.write("p.txt", column(with_roots(due)))
            errors = self.hopstep("run roots bsn-mot:5 --input p.txt").stderr
            self.assertEqual("may be off by up to" in errors, warned, errors)

    def test_no_convergence_is_a_failure(self):
        _, roots = self.result([1, -10, 35, -50, 24], "--max-iterations 1 -o out.txt", status=1)
        self.assert_among([-3.742912 - 8.116507j], roots, 1e-6)
        self.assertFalse((self.directory / "out.txt").exists())
        self.write("p.txt", table([[1, 1e308, 0, 0, 0, 0, 0, 0, 0, 1e308]]))
        self.refused("run roots bsn-mot:3 --input p.txt", "no convergence", status=1)

    def test_bad_coefficients(self):
        for text, phrase in (("0\n7\n", "constant"), ("1 2\n3 4\n", "one row or one column"),
                             ("1\ninf\n", "p.txt:2"), (column(range(1, 7)), "bsn-mot:3 would fit")):
            self.write("p.txt", text)
            self.refused("run roots bsn-mot:2 --input p.txt", phrase)
