"""The built-in algorithms need nothing that users lack: compiled from the installed headers alone,
as a plug-in and under other names, they give the same records and files."""
import json
import os
import re
import shutil
import unittest

from harness import SOURCE
from pages import ShellCase

PREFIX = "my-"
LISTS = {"hop_algorithm": "algorithms", "hop_router": "routers", "hop_pattern": "patterns",
         "hop_pram_program": "pram_programs", "hop_protocol": "protocols",
         "hop_method": "methods"}
DESCRIPTOR = re.compile(r'(HOP_BUILTIN const (\w+) (\w+) = \{.*?\.name = ")', re.S)


class BuiltinsAsPlugins(ShellCase):
    def pkg_config_path(self, tools):
        return os.environ["PKG_CONFIG_PATH"]

    def build_plugin(self):
        folder = self.directory / "algorithms"
        shutil.copytree(SOURCE / "src/algorithms", folder, copy_function=shutil.copyfile)
        found = {kind: [] for kind in LISTS}
        for path in folder.rglob("*.c"):
            text = path.read_text()
            for _, kind, symbol in DESCRIPTOR.findall(text):
                found[kind].append(symbol)
            path.write_text(DESCRIPTOR.sub(rf"\1{PREFIX}", text))
        lines = ["#include <hopstep/plugin.h>"]
        for kind, symbols in found.items():
            self.assertTrue(symbols, kind)
            lines += [f"extern const struct {kind} {', '.join(symbols)};",
                      f"static const struct {kind} *const {LISTS[kind]}[] = "
                      f"{{&{', &'.join(symbols)}, NULL}};"]
        lines.append(f"HOP_PLUGIN({', '.join(f'.{name} = {name}' for name in LISTS.values())});")
        self.write("plugin.c", "\n".join(lines) + "\n")
        self.shell("mpicc -shared -fPIC -ffp-contract=off -Wl,--no-undefined,-Bsymbolic -I. "
                   "-o mine.so plugin.c $(find algorithms -name '*.c') "
                   "$(pkg-config --cflags --libs hopstep) -lm")

    def outcome(self, line, **how):
        """The record and the output, without what depends on the machine or on the names."""
        output = "" if re.search(r"\b(token|traffic) ", line) else "-o out.csv"
        record = self.record(f"{line} {output}", **how)
        self.assertTrue(record["verified"])
        engine = record.pop("machine")["engine"]
        del record["time"]
        text = json.dumps(record).replace(f'"{PREFIX}', '"')
        return text, engine, output and self.read("out.csv")

    def test_every_example_gives_the_same_record(self):
        self.build_plugin()
        for algorithm in self.record("list algorithms")["result"]["algorithms"]:
            for example in algorithm["examples"]:
                with self.subTest(f"{algorithm['name']} {example}"):
                    options = "router|pattern" if algorithm["name"] in ("route", "traffic") \
                        else "program|protocol"
                    renamed = re.sub(rf"--({options}) ", rf"\g<0>{PREFIX}", example)
                    if algorithm["name"] == "pram":  # its nodes number entries in the rank's pool
                        renamed += " --check-callbacks none"
                    self.assertEqual(
                        self.outcome(f"--plugin mine.so run {PREFIX}{algorithm['name']} {renamed}"),
                        self.outcome(f"run {algorithm['name']} {example}"))
        # A plug-in's protocol in the built-in algorithm, and the reverse, on several ranks.
        line = "mutex hypercube:4 --delivery tree --jitter 2 --protocol"
        due = self.outcome(f"run {line} bae")
        for mixed in f"{line} {PREFIX}bae", f"{PREFIX}{line} bae":
            self.assertEqual(self.outcome(f"--plugin mine.so run {mixed}", ranks=3), due)


if __name__ == "__main__":
    unittest.main()
