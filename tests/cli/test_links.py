"""Delay, bandwidth and units, from the command line and from files."""
from harness import Case


class Links(Case):
    def test_physical_units_give_seconds(self):
        self.write("pair.txt", "0 15\n")
        line = "run route fattree:4 --input pair.txt --bytes 1MiB --bandwidth 50GB/s --delay 0.5us"
        record = self.record(line, ranks=3)
        self.assertEqual((record["cost"]["steps"], record["cost"]["seconds"]), (23971, 2.3971e-5))
        self.assertEqual((record["options"]["bandwidth"], record["options"]["delay"]),
                         ("400Gb/s", "500ns"))
        self.assertNotIn("expected_steps", record["bounds"])

    def test_the_narrowest_link_of_a_file_sets_the_pace_either_way(self):
        self.write("path.csv", "from,to,delay,bandwidth\n0,1,1,1\n1,2,1,10\n")
        for pair, ranks in ("0 2", None), ("2 0", 3):
            self.write("pair.txt", pair)
            record = self.record("run route path.csv --input pair.txt --bytes 800", ranks=ranks)
            self.assertEqual(record["cost"]["steps"], 101)
            self.assertNotIn("seconds", record["cost"])

    def test_mistakes_are_named(self):
        self.refused("run token ring:4 --bandwidth 400G", "--bandwidth", "400Gb/s")
        self.refused("run token ring:4 --delay 0", "--delay", "from 1")
        self.refused("run token ring:4 --step 2", "--step", "10ns")
        self.refused("run token ring:4 --terminal-delay 2", "no switches")
