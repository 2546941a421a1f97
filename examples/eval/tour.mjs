// Runs suite.yaml and prints reports and a comparison of the saved run. Then runs and audits trust.yaml.
import { spawnSync } from "node:child_process";
import { join, relative } from "node:path";

const exampleDirectory = import.meta.dirname;
const cli = join(process.env.PROBE_DIST ?? join(exampleDirectory, "../../dist"), "cli.js");

/** Runs `probe eval ...args`. Exit code 1 is a finding, which the examples expect; a higher code ends the script. */
function runProbeEval(args, stdout = "inherit") {
  console.log(`\n$ probe eval ${args.join(" ")}`);
  const result = spawnSync(process.execPath, [cli, "eval", ...args], { stdio: ["ignore", stdout, "inherit"] });
  if (result.status === 0 || result.status === 1) return result.stdout;
  console.error(result.stdout?.toString() ?? "");
  process.exit(result.status ?? 2);
}

const { id } = JSON.parse(runProbeEval(["run", relative(".", join(exampleDirectory, "suite.yaml")), "--json"], "pipe"));
runProbeEval(["report", id]);
runProbeEval(["compare", `${id}:good`, `${id}:wrong`]);
runProbeEval(["report", id, "--format", "html", "--out", ".probe/local/eval-example.html"]);

const trustSuite = relative(".", join(exampleDirectory, "trust.yaml"));
runProbeEval(["run", trustSuite]);
runProbeEval(["audit", trustSuite]);
