"""The manual's commands work, and its pages agree with the program."""
import re

from harness import SOURCE
from pages import ShellCase, commands_in, output_in

PAGES = [*SOURCE.glob("*.md"), *sorted(SOURCE.glob("doc/**/*.md"))]


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Manual(ShellCase):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page.name}: {name}")
                if anchor:
                    self.assertIn(anchor, anchors_in(target), f"{page.name}: {name}")

    def test_the_man_page_has_every_command_and_shared_option(self):
        source = (SOURCE / "doc/hopstep.1").read_text().replace("\\-", "-")
        self.assertEqual(sorted(re.findall(r'^\.BI? "?hopstep ([a-z]+)', source, re.M)),
                         sorted(self.commands()))
        shared = re.findall(r"^  (?:-., |    )(--[a-z-]+)", self.hopstep("run --help").stdout +
                            self.hopstep("list options").stdout, re.M)
        described = re.findall(r"^\.TP\n(?!.*hopstep).*?(--[a-z-]+)", source, re.M)
        self.assertEqual(sorted(described), sorted(shared))

    def complete(self, line):
        words = " ".join(f"'{word}'" for word in line.split(" "))
        return self.shell(
            f". '{SOURCE}/build-aux/completion.bash'; COMP_WORDS=({words}); "
            'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _hopstep; echo "${COMPREPLY[@]}"').split()

    def test_completion_follows_the_descriptors(self):
        self.write("ring.edges", "0 1\n")
        self.assertEqual(self.complete("hopstep "), self.commands())
        self.assertEqual(self.complete("hopstep run bito"), ["bitonic-sort"])
        self.assertEqual(self.complete("hopstep run bitonic-sort ri"), ["ring:", "ring.edges"])
        self.assertEqual(self.complete("hopstep run bitonic-sort --keys"), ["--keys-per-node"])
        self.assertEqual(self.complete("hopstep run token --keys"), [])
        self.assertEqual(self.complete("hopstep run token --engine "), ["fast", "reference"])
        self.assertEqual(self.complete("hopstep info --format = j"), ["json"])
        self.assertEqual(self.complete("hopstep run route --router va"), ["valiant"])
        self.assertEqual(self.complete("hopstep run bitonic-sort --input "), ["ring.edges"])
        self.assertEqual(self.complete("hopstep -q --format = json run --dry-run tok"), ["token"])
        self.assertEqual(self.complete("hopstep help run tok"), ["token"])
        self.assertEqual(self.complete("hopstep list rou"), ["routers"])
        self.assertEqual(self.complete("hopstep bench link -m "), [])
        self.assertEqual(self.complete("hopstep draw ring : 4 -o "), ["ring.edges"])


def add_test_for(page):
    def test(self):
        printed = self.run_page(page).splitlines()
        for row in output_in(page):
            self.assertTrue(row in printed, f"{page.name} shows what is not printed: {row}")

    setattr(Manual, f"test_commands_of_{page.parent.name}_{page.stem}", test)


for each in PAGES:
    if any(commands_in(each)):
        add_test_for(each)
