"""The scripts in build-aux/ that read the sources."""
import shutil
import subprocess

from harness import SOURCE, Case


class BuildTools(Case):
    def tool(self, *words):
        return subprocess.run(words, cwd=self.directory, capture_output=True, text=True,
                              check=False)

    def test_the_marker_is_found_however_the_lines_are_broken(self):
        self.write("a.c", "HOP_BUILTIN const hop_router one = {};\nconst hop_router plain = {};\n"
                          "HOP_BUILTIN\nconst\n  command\n two={};")
        listing = self.tool("awk", "-f", SOURCE / "build-aux/builtins.awk", "a.c").stdout
        self.assertIn("{HOP_ROUTER_KIND, &one},\n    {COMMAND_KIND, &two},\n};", listing)
        self.write("a.c", "HOP_BUILTIN static const command three = {};")
        self.assertIn("a.c:1", self.tool("awk", "-f", SOURCE / "build-aux/builtins.awk",
                                         "a.c").stderr)

    def test_includes_from_the_wrong_layer_are_listed(self):
        cases = {"include/hopstep/a.h": ("<hopstep/base.h>", '"base/scope.h"'),
                 "src/io/a.c": ('"base/scope.h"', '"comm/comm.h"'),
                 "src/engine/a.c": ("<stdio.h>", "<mpi.h>"),
                 "src/algorithms/a.c": ('"algorithms/a.h"', "<base/bits.h>"),
                 "src/algorithms/b.c": ("<hopstep/node.h>", '"../base/bits.h"')}
        for name, (right, wrong) in cases.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            self.write(name, f"#include {right}\n#include {wrong}\n")
        (self.directory / "build-aux").mkdir()
        done = self.tool(shutil.copy(SOURCE / "build-aux/check-layers",
                                     self.directory / "build-aux"))
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual({row.split(": ")[0] for row in done.stdout.splitlines()},
                         {f"{name}:2" for name in cases})
