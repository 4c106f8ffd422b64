"""fft on users' files."""
import cmath
import csv
import random

from harness import Case


def direct(points):
    n = len(points)
    return [sum(x * cmath.exp(-2j * cmath.pi * j * k / n) for j, x in enumerate(points))
            for k in range(n)]


class Transforms(Case):
    def test_a_list_of_reals(self):
        self.write("wave", "1\n2\n3\n4\n")
        self.hopstep("run fft ring:3 --input wave -o out.csv")
        self.assertEqual(self.read("out.csv"),
                         "frequency,real,imaginary\n0,10,0\n1,-2,2\n2,-2,0\n3,-2,-2\n")

    def test_complex_points_from_row_0_of_a_butterfly(self):
        draw = random.Random(1)
        points = [complex(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(128)]
        self.write("z.csv", "Imag;Real\r\n" + "".join(f"{z.imag};{z.real}\r\n" for z in points))
        record = self.record("run fft butterfly:6 --input z.csv -o out.csv --placement cyclic",
                             ranks=3)
        self.assertEqual(record["cost"]["steps"], 6)
        rows = list(csv.reader(self.read("out.csv").splitlines()))[1:]
        self.assertEqual([int(row[0]) for row in rows], list(range(128)))
        for (_, real, imaginary), due in zip(rows, direct(points)):
            self.assertAlmostEqual(complex(float(real), float(imaginary)), due, delta=1e-11)

    def test_refusals(self):
        for text, phrase in [("1\n2\n3\n4\n5\n", "5 points"), ("1\n2\n", "4 columns"),
                             ("1\ninf\n3\n4\n", "wave:2"), ("0 1\n1 2\n2 3\n3 4\n", "--column")]:
            self.write("wave", text)
            self.refused("run fft hypercube:2 --input wave", phrase)
        self.refused("run fft hypercube:2 --points-per-node 3", "a power of 2")
