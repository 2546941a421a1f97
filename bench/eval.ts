import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { CLI_PATH } from "../test/support/repository.ts";
import { printRatio, type Cost, measureCost, divideCost, measureInterleaved, NODE_COMMAND, printCost } from "./cost.ts";

const FILE_COUNT = 200;
const MAX_RATIO = 1.5;

/** The maximum ratio of a trial's cost in the large run to its cost in the small run. It allows for noise. */
const MAX_GROWTH = 1.1;

const { values } = parseArgs({
  options: {
    trials: { type: "string", default: "500" },
    large: { type: "string", default: "5000" },
    rounds: { type: "string", default: "3" },
    /** Compares CPU time instead of wall-clock time, for a busy machine. */
    processor: { type: "boolean", default: false },
  },
});
const [trials, large, rounds] = [Number(values.trials), Number(values.large), Number(values.rounds)];
const clock = values.processor ? "processor" : "wall";
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "bench-eval-"));

try {
  writeFixture();
  const { shell, probe } = await measureInterleaved(rounds, {
    shell: () => measureShellLoop(trials),
    probe: () => measureEvalRun(trials),
  });
  printCost(`shell loop, each of ${trials} trials`, shell);
  printCost(`probe eval, each of ${trials} trials`, probe);
  printRatio(`${clock} time against the shell loop`, probe[clock] / shell[clock], MAX_RATIO);
  if (large > 0) {
    const baseline = await measureReportCommands(trials);
    const largeRun = await measureEvalRun(large);
    printCost(`probe eval, each of ${large} trials`, largeRun);
    printRatio(`${clock} time against ${trials} trials`, largeRun[clock] / probe[clock], MAX_GROWTH);
    printRatio(`memory against ${trials} trials`, largeRun.ownMb / probe.ownMb);
    for (const [name, cost] of Object.entries(await measureReportCommands(large))) {
      printCost(`${name}, each of ${trials} trials`, baseline[name]!);
      printCost(`${name}, each of ${large} trials`, cost);
      printRatio(`${clock} time`, cost[clock] / baseline[name]![clock], MAX_GROWTH);
      printRatio("memory", cost.ownMb / baseline[name]!.ownMb);
    }
  }
} finally {
  fs.rmSync(directory, { recursive: true, force: true });
}

function writeFixture(): void {
  for (let index = 0; index < FILE_COUNT; index++) {
    const file = path.join(directory, "fixture", `part${index % 10}`, `file${index}.js`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, `export const value = ${index};\n`.repeat(40));
  }
}

async function measureShellLoop(count: number): Promise<Cost> {
  const trial = "cp -r fixture copy; cd copy; sh -c true; sh -c true; cd ..; diff -r fixture copy; rm -r copy";
  return divideCost(
    await measureCost(directory, ["bash", "-ec", `for ((i = 0; i < ${count}; i++)); do ${trial}; done`]),
    count,
  );
}

/** Measures `count` serial trials, like the shell loop. Throws if a trial does not pass. */
async function measureEvalRun(count: number): Promise<Cost> {
  const suite = {
    id: "bench",
    matrix: { targets: [{ id: "idle", command: "true" }], repeats: count },
    tasks: [{ id: "nothing", prompt: "Do nothing.", workspace: { path: "fixture" }, verify: { measure: ["true"] } }],
  };
  fs.writeFileSync(path.join(directory, "suite.json"), JSON.stringify(suite));
  return divideCost(
    await measureCost(directory, [...NODE_COMMAND, CLI_PATH, "eval", "run", "suite.json", "--jobs", "1"]),
    count,
  );
}

/** Measures the commands that read a saved run on the latest run, which has `count` trials. */
async function measureReportCommands(count: number): Promise<Record<string, Cost>> {
  const run = fs.readdirSync(path.join(directory, ".probe/local/eval")).toSorted().at(-1)!;
  const measureCommand = async (...args: string[]) =>
    divideCost(await measureCost(directory, [...NODE_COMMAND, CLI_PATH, "eval", ...args], [0, 1]), count);
  return {
    report: await measureCommand("report", run),
    "report --format html": await measureCommand("report", run, "--format", "html"),
    compare: await measureCommand("compare", run, run),
    merge: await measureCommand("merge", run),
    "--resume": await measureCommand("run", "suite.json", "--resume", run),
  };
}
