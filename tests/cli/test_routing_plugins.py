"""Users' routers, patterns and routed programs."""
from harness import SOURCE
from pages import ShellCase
from sweeps import model_part, records_in


class RoutingPlugins(ShellCase):
    def compile(self, source):
        self.shell(f"mpicc -shared -fPIC -o mine.so '{SOURCE / source}' "
                   "$(pkg-config --cflags --libs hopstep)")

    def test_a_pattern_serves_route_traffic_and_list(self):
        self.compile("doc/examples/neighbor.c")
        self.hopstep("--plugin mine.so run route ring:3 --pattern neighbor -o out.csv")
        self.assertEqual(self.read("out.csv"), "from,to,step\n2,0,1\n0,1,1\n1,2,1\n")
        result = self.record("--plugin mine.so run traffic ring:9 --pattern neighbor --load 1")
        self.assertEqual((result["result"]["accepted"], result["cost"]["max_queue"]), (1, 0))
        self.assertIn("to the next id", self.hopstep("--plugin mine.so list patterns").stdout)

    def test_mistakes_in_a_pattern_are_reported(self):
        self.compile("tests/cli/routing_plugin.c")
        for algorithm in "route", "traffic":
            self.refused(f"--plugin mine.so run {algorithm} ring:8 --pattern beyond",
                         "--pattern beyond sends to a sink beyond the last, 7", status=1, ranks=2)
        self.refused("--plugin mine.so run route benes:2 --router benes --pattern liar",
                     "two packets go to node 17")

    def test_a_router_with_tags_priorities_and_an_eye_on_the_queues_runs_fast(self):
        self.compile("tests/cli/routing_plugin.c")
        self.write("plan", "run {route {torus:5x4,ccc:3,bsn-mot:2} --pattern {hotspot,uniform} "
                   "--packets-per-node 30,traffic mesh:4x4 --load 1 --queue-limit {2,40} "
                   "--warmup-steps 10 --measure-steps 50} --router wander --link-loads "
                   "--engine {fast,reference}")
        self.hopstep("--plugin mine.so sweep plan -o all.jsonl", ranks=3)
        records = records_in(self.directory / "all.jsonl")
        self.assertEqual([run["machine"]["engine"] for run in records], 8 * ["fast", "reference"])
        self.assertEqual(*([model_part(run) for run in records[first::2]] for first in (0, 1)))
        there_and_back = self.record("--plugin mine.so run route line:2 --pattern identity "
                                     "--router wander")
        self.assertEqual(there_and_back["cost"]["packets"], 2 * 2)

    def test_a_routed_program_is_charged_its_length(self):
        self.compile("doc/examples/mirror.c")
        for engine in "fast", "reference":
            cost = self.record(f"--plugin mine.so run mirror line:4 --engine {engine}",
                               ranks=2)["cost"]
            self.assertEqual((cost["steps"], cost["packets"], cost["words"]), (3, 8, 8 * 128))
