"""The sorts on users' files."""
import math
import os
import random
import struct

from harness import Case

LEAST, GREATEST = -2**63, 2**63 - 1
# More than two of the batches in which keys are dealt out and written.
MANY = 140001


def lines(keys):
    return "".join(f"{key!r}\n" for key in keys)


def packed(keys, code="q"):
    return struct.pack(f"<{len(keys)}{code}", *keys)


def drawn(count):
    draw = random.Random(count)
    return [draw.randint(LEAST, GREATEST) for _ in range(count)]


class Keys(Case):
    def read_bytes(self, name):
        return (self.directory / name).read_bytes()

    def test_any_number_of_keys(self):
        extremes = [GREATEST, 0, LEAST, GREATEST, -1, LEAST, 7, 7, GREATEST]
        for keys, ranks in ([], 3), ([5], None), ([3, -1, 2], 5), (extremes, None), (drawn(61), 2):
            with self.subTest(count=len(keys)):
                self.write("keys.txt", lines(keys))
                record = self.record("run butterfly-sort debruijn:3 --input keys.txt -o out.txt",
                                     ranks=ranks)
                self.assertEqual(self.read("out.txt"), lines(sorted(keys)))
                self.assertEqual(record["result"]["keys"], len(keys))
                block = max(math.ceil(len(keys) / 8), 1)
                self.assertEqual(record["cost"]["words"], block * record["cost"]["packets"])

    def test_the_other_sorts_take_any_keys(self):
        keys = [GREATEST, LEAST, GREATEST, *drawn(70), *[7] * 30]
        self.write("keys.txt", lines(keys))
        self.write("keys.bin", packed(keys))
        self.write("none.txt", "")
        self.write("plan", "".join(
            f"run {sort} --input {{keys.txt -o {name}.txt,keys.bin -o {name}.bin,none.txt}}\n"
            for name, sort in (("a", "shearsort mesh:4x3"), ("b", "sample-sort dragonfly:2"))))
        self.hopstep("sweep plan -o all.jsonl", ranks=3)
        for name in "ab":
            self.assertEqual(self.read(f"{name}.txt"), lines(sorted(keys)))
            self.assertEqual(self.read_bytes(f"{name}.bin"), packed(sorted(keys)))
        self.refused("run shearsort mesh:3x3x3", "two sides")

    def test_text_and_binary_agree_in_any_placement(self):
        keys = drawn(MANY)
        self.write("keys.txt", lines(keys))
        self.write("keys.bin", packed(keys))
        expected = {"txt": lines(sorted(keys)).encode(), "bin": packed(sorted(keys))}
        digests = set()
        for source, target, ranks, placement in (
                ("txt", "bin", None, "block"), ("bin", "bin", 3, "block"),
                ("txt", "txt", 2, "cyclic"), ("bin", "bin", 2, "cyclic")):
            with self.subTest(source=source, target=target, placement=placement):
                record = self.record(f"run bitonic-sort hypercube:5 --input keys.{source} "
                                     f"-o out.{target} --placement {placement}", ranks=ranks)
                self.assertTrue(self.read_bytes(f"out.{target}") == expected[target])
                digests.add(record["digest"])
        self.assertEqual(len(digests), 1)

    def test_reals_keep_their_bits(self):
        ordered = [-math.inf, -1.7976931348623157e308, -0.1, -5e-324, -0.0, 0.0, 5e-324, 0.1,
                   0.1 + 0.2, 1 / 3, 1e23, math.inf]
        keys = ordered[1::2] + ordered[::2]
        self.write("keys.txt", lines(keys))
        self.write("keys.bin", packed(keys, "d"))
        sort = "run bitonic-sort ccc:3 --key-type real"
        self.hopstep(f"{sort} --input keys.txt -o out.bin")
        self.assertEqual(self.read_bytes("out.bin"), packed(ordered, "d"))
        self.hopstep(f"{sort} --input keys.bin -o out.txt")
        printed = self.read("out.txt").split()
        self.assertEqual(packed([float(key) for key in printed], "d"), packed(ordered, "d"))
        self.assertEqual(printed[7], "0.1")

    def test_a_column_of_a_spreadsheet(self):
        self.write("t.csv", '\ufeffScores\r\n\r\nname;points\r\n"a;b";30\r\nc;-4\r\n')
        self.hopstep("run bitonic-sort ring:6 --input t.csv --column points -o out.txt")
        self.assertEqual(self.read("out.txt"), "-4\n30\n")

    def test_bad_keys_are_refused_and_nothing_is_lost(self):
        sort = "run bitonic-sort hypercube:2 -o out.txt"
        self.write("out.txt", "old")
        self.write("late.txt", lines(range(MANY)) + "1.5\n")
        self.refused(f"{sort} --input late.txt", f"late.txt:{MANY + 1}", ranks=3)
        self.write("nan.txt", "1\nnan\n")
        self.refused(f"{sort} --input nan.txt --key-type real", "nan.txt:2")
        self.write("nan.bin", packed([1, 2, 3, math.nan], "d"))
        self.refused(f"{sort} --input nan.bin --key-type real", "byte 24", "NaN", ranks=2)
        self.write("odd.bin", b"123456789")
        self.refused(f"{sort} --input odd.bin", "9 bytes")
        self.refused(f"{sort} --input missing.bin", "missing.bin")
        self.assertEqual(self.read("out.txt"), "old")

    def test_options_without_effect_are_refused(self):
        self.write("keys.bin", b"")
        sort = "run bitonic-sort hypercube:2"
        self.refused(f"{sort} --input keys.bin --keys-per-node 2", "--keys-per-node")
        self.refused(f"{sort} --input keys.bin --column 1", "--column")
        self.refused(f"{sort} --column 1", "--column")


class FailedWrites(Case):
    def test_a_full_device(self):
        self.refused("run bitonic-sort hypercube:12 -o /dev/full", "No space", status=3, ranks=2)

    def test_a_write_that_fails_keeps_the_old_file(self):
        # 16 MiB: more than MPI needs for itself, and within rank 1's half of the binary file.
        limited = ["sh", "-c", 'ulimit -f 32768; exec "$@"', "sh"]
        for name in "out.bin", "out.txt":
            self.write(name, "old")
            self.refused(f"run bitonic-sort hypercube:1 --keys-per-node 1100000 -o {name}",
                         f"cannot write {name}", "too large", status=3, ranks=2, through=limited)
            self.assertEqual(self.read(name), "old")
        self.assertEqual(sorted(os.listdir(self.directory)), ["out.bin", "out.txt"])

    def test_ranks_killed_while_writing_leave_no_part_of_a_file(self):
        killer = """"$@" & until [ -s "$(echo .hopstep-*)" ] || ! kill -0 $!; do sleep 0.01; done
                    kill -KILL $!; exit 9"""
        self.write("out.txt", "old")
        self.hopstep("run bitonic-sort hypercube:20 --key-type real -o out.txt", status=9, ranks=2,
                     through=["bash", "-c", killer, "bash"])
        text = self.read("out.txt")
        self.assertTrue(text == "old" or text.count("\n") == 2**20)
