"""The command line itself: help, lists, the records' formats, errors and exit codes."""
import csv
import io
import os
import pty
import re
import subprocess

from harness import PROGRAM, Case

SORT = "run bitonic-sort hypercube:10"


def in_shell(line):
    """For `through`: a shell line in which "$@" is the program with its arguments."""
    return ["sh", "-c", line, "sh"]


class Help(Case):
    def test_every_command_and_algorithm_has_help_with_an_example(self):
        commands = self.commands()
        self.assertLessEqual({"run", "list"}, set(commands))
        algorithms = [each["name"] for each in self.record("list")["result"]["algorithms"]]
        for subject in commands + [f"run {name}" for name in algorithms]:
            with self.subTest(subject):
                text = self.hopstep(subject + " --help").stdout
                self.assertIn(f"Usage: hopstep {subject}", text)
                self.assertIn(f"Example:\n  hopstep {subject} ", text)

    def test_help_is_also_a_word_and_a_letter(self):
        text = self.hopstep("run bitonic-sort --help").stdout
        self.assertIn("--keys-per-node", text)
        self.assertEqual(self.hopstep("help run bitonic-sort").stdout, text)
        self.assertEqual(self.hopstep("-h run bitonic-sort").stdout, text)

    def test_the_help_names_the_shared_options_and_list_explains_them(self):
        explained, named = self.hopstep("run token --help").stdout.split("More options")
        self.assertLessEqual(len(re.findall(r"^  (?:-.,|   ) --", explained, re.M)), 12)
        subjects = self.record("list options")["result"]
        self.assertEqual(re.findall(r"--([a-z-]+)", named),
                         [each["name"] for options in subjects.values() for each in options])
        for name, options in subjects.items():
            self.assertIn(name, self.hopstep("list --help").stdout)
            self.assertIn(f"--{options[0]['name']} ", self.hopstep(f"list {name}").stdout)
        self.assertNotIn("--jitter", self.hopstep("info --help").stdout)

    def test_help_version_and_list_speak_once_and_do_not_start_mpi(self):
        for line in ("--help", "--version", "list"):
            with self.subTest(line):
                alone = self.hopstep(line).stdout
                watched = self.hopstep(line, ranks=2, through=self.preloading("audit"))
                self.assertEqual(watched.stdout, alone)
                self.assertEqual(os.listdir(self.directory), [])

    def test_list_has_all_kinds_or_the_one_asked_for(self):
        everything = self.record("list")["result"]
        self.assertEqual(list(everything), ["topologies", "algorithms", "routers", "patterns",
                                            "programs", "protocols", "methods", "formats"])
        text = self.hopstep("list").stdout
        for kind, items in everything.items():
            self.assertTrue(items, kind)
            self.assertEqual(self.record(f"list {kind}")["result"], {kind: items})
            for item in items:
                self.assertRegex(text, rf"\n  {item['name']}[: \n]")
        self.refused("list networks", "networks", "topologies")


class Records(Case):
    def test_text_json_and_csv_tell_the_same(self):
        record = self.record(SORT)
        self.assertEqual((record["cost"]["steps"], record["cost"]["packets"]), (55, 56320))
        (row,) = csv.DictReader(io.StringIO(self.hopstep(SORT + " --format csv").stdout))
        self.assertEqual((row["cost.packets"], row["verified"], row["digest"]),
                         ("56320", "true", record["digest"]))
        text = self.hopstep(SORT, ranks=2).stdout
        self.assertEqual(text.count("bitonic-sort on hypercube:10"), 1)
        self.assertRegex(text, r"\(1,024 nodes, 5,120 edges\): verified")
        self.assertRegex(text, r"packets +56,320\n")
        self.assertIn(record["digest"], text)

    def test_options_may_stand_anywhere(self):
        digests = {self.record(line)["digest"] for line in (
            "run bitonic-sort hypercube:3 --keys-per-node 010 --seed 7",
            "--seed=7 --keys-per-node 10 run bitonic-sort hypercube:3",
            "run --keys-per-node=10 bitonic-sort --seed 7 hypercube:3")}
        self.assertEqual(len(digests), 1)

    def test_users_text_is_no_formula(self):
        self.write('=1+1,"x".txt', "3\n1\n")
        output = self.hopstep("""run bitonic-sort hypercube:1 --input '=1+1,"x".txt' """
                              "--format csv").stdout
        (row,) = csv.DictReader(io.StringIO(output))
        self.assertEqual(row["options.input"], """'=1+1,"x".txt""")

    def test_short_work_leaves_standard_error_empty_on_a_terminal(self):
        ours, theirs = pty.openpty()
        subprocess.run([*self.preloading("clock", "TICK_MILLISECONDS=1"), PROGRAM, *SORT.split()],
                       stdout=subprocess.DEVNULL, stderr=theirs, timeout=120, check=True)
        os.write(theirs, b"end")
        self.assertEqual(os.read(ours, 1000), b"end")
        os.close(ours)
        os.close(theirs)

    def test_binary_files_need_no_launcher_and_no_remark(self):
        for option in ("-o", "--input"):
            done = self.hopstep(f"{SORT} {option} keys.bin")
            self.assertEqual(done.stderr, "")
            self.assertTrue(done.stdout.startswith("bitonic-sort on"), done.stdout)
        self.assertEqual(os.listdir(self.directory), ["keys.bin"])

    def test_quiet_hides_warnings(self):
        self.write("loop.edges", "0 1\n1 1\n")
        self.assertEqual(self.hopstep("info loop.edges", ranks=2).stderr.count("warning"), 1)
        self.assertEqual(self.hopstep("info loop.edges --quiet").stderr, "")


class Errors(Case):
    def test_one_message_and_the_right_code_on_any_number_of_ranks(self):
        for line, status, phrase in (
                ("run bitonic-sort hypercube:40", 3, "memory"),
                ("run bitonic-sort hypercube:-1", 2, "hypercube:-1"),
                ("run bitonic-sort hypercub:3", 2, "did you mean hypercube"),
                (SORT + " --key-per-node 2", 2, "keys-per-node"),
                (SORT + " --input absent.txt", 2, "absent.txt"),
                (SORT + " -o /dev/full", 3, "No space left"),
                (SORT + " --max-steps 3", 1, "--max-steps")):
            for ranks in (None, 4):
                with self.subTest(line, ranks=ranks):
                    self.refused(line, phrase, status=status, ranks=ranks)

    def test_bad_usage_says_what_would_be_right(self):
        for line, phrase in (
                ("", "--help"),
                ("lsit", "unknown command 'lsit'"),
                ("bitonic-sort hypercube:3", "hopstep run bitonic-sort"),
                ("run", "ALGORITHM TOPOLOGY"),
                ("run bitonic-sort", "ALGORITHM TOPOLOGY"),
                ("run bitonic-srot hypercube:3", "did you mean bitonic-sort"),
                ("run hypercube:3 bitonic-sort", "unknown algorithm 'hypercube:3'"),
                (SORT + " more", "unexpected argument 'more'"),
                (SORT + " --seed", "--seed needs a value"),
                (SORT + " --seed 1 --seed 2", "twice"),
                (SORT + " --seed 99999999999999999999", "whole number"),
                (SORT + " --quiet=yes", "--quiet takes no value"),
                (SORT + " --format xml", "text|json|csv"),
                (SORT + " --hops 3", "unknown option --hops"),
                (SORT + " -Z", "unknown option -Z"),
                ("run 'two\nlines' ring:3", "'two lines'")):
            with self.subTest(line):
                self.refused(line, phrase)

    def test_an_output_is_no_other_file_of_the_line(self):
        self.write("g.edges", "0 1 0.5\n")
        (self.directory / "link").symlink_to("g.edges")
        (self.directory / "loose").symlink_to("t.txt")
        for line, phrase in (
                (SORT + " --trace t.txt -o ./t.txt", "given to --output"),
                (SORT + " --trace t.txt -o loose", "given to --"),
                (SORT + " --link-loads-file t.csv --timeline t.csv", "--link-loads-file"),
                (SORT + " --input g.edges -o link", "given to --input"),
                ("run route ring:2 --on bsn:g.edges --link-loads-file g.edges", "given to --on"),
                ("export g.edges -o g.edges", "also read"),
                ("fit g.edges -o g.edges", "also read")):
            with self.subTest(line):
                self.refused(line, "would overwrite", phrase, ranks=2)
        self.assertEqual(sorted(os.listdir(self.directory)), ["g.edges", "link", "loose"])
        self.assertEqual(self.read("g.edges"), "0 1 0.5\n")
        self.hopstep(SORT + " -o /dev/null --timeline /dev/null")

    def test_an_output_that_cannot_be_written_is_refused_before_the_work(self):
        for line in ("run token ring:4 --max-steps 1 --timeline", "fit absent -o"):
            self.refused(line + " no/such.json", "cannot write no/such.json", status=3, ranks=2)

    def test_a_failed_write_to_standard_output_is_exit_3(self):
        full = in_shell('exec "$@" >/dev/full')
        for line in ("--help", SORT, SORT + " --format json"):
            self.refused(line, "standard output", status=3, through=full)
        self.refused(SORT, "standard output", status=3, through=full, ranks=3)

    def test_lone_processes_do_not_disturb_each_other(self):
        many = in_shell('seq 32 | xargs -P 8 -n 1 "$@" --seed')
        output = self.hopstep("run token ring:4", through=many).stdout
        self.assertEqual(output.count("verified"), 32)

    def test_separate_copies_each_say_so_and_fail(self):
        """As under an srun that does not speak the MPI library's protocol."""
        for task in "0", "2":
            self.refused(SORT, "separate copies",
                         env={"SLURM_STEP_NUM_TASKS": "3", "SLURM_PROCID": task})
