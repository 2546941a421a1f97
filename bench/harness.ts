import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { CLI_PATH } from "../test/support/repository.ts";
import { printRatio, type Cost, measureCost, measureInterleaved, NODE_COMMAND, printCost } from "./cost.ts";

const FILE_COUNT = 1000;
const LOCKED_FILE_COUNT = 200;
const LINE_COUNT = 60;
const MAX_UPGRADE_RATIO = 10;
const MAX_CHECK_RATIO = 4;

/** The cost for each file must not grow with the project, because start-up time is divided among more files. */
const MAX_GROWTH = 1;

const { values } = parseArgs({
  options: {
    large: { type: "string", default: "10000" },
    rounds: { type: "string", default: "5" },
    /** Compares CPU time instead of wall-clock time, for a busy machine. */
    processor: { type: "boolean", default: false },
  },
});
const [large, rounds] = [Number(values.large), Number(values.rounds)];
const clock = values.processor ? "processor" : "wall";
const directory = fs.mkdtempSync(path.join(os.tmpdir(), "bench-harness-"));

try {
  const { node, upgrade, check } = await measureInterleaved(rounds, {
    node: () => measureCost(directory, [process.execPath, "-e", "0"]),
    upgrade: await prepareUpgrade(FILE_COUNT),
    check: await prepareCheck(LOCKED_FILE_COUNT),
  });
  printCost("node -e 0", node);
  printCost(`check of ${LOCKED_FILE_COUNT} files`, check);
  printRatio(`${clock} time against node -e 0`, check[clock] / node[clock], MAX_CHECK_RATIO);
  printCost(`upgrade of ${FILE_COUNT} files`, upgrade);
  printRatio(`${clock} time against node -e 0`, upgrade[clock] / node[clock], MAX_UPGRADE_RATIO);
  if (large > 0) {
    const [baseline, largeRun] = [await measureCommands(FILE_COUNT), await measureCommands(large)];
    for (const [name, cost] of Object.entries(largeRun)) {
      printCost(`${name} of ${FILE_COUNT} files`, baseline[name]!);
      printCost(`${name} of ${large} files`, cost);
      printRatio(
        `${clock} time for each file`,
        cost[clock] / large / (baseline[name]![clock] / FILE_COUNT),
        MAX_GROWTH,
      );
      printRatio("memory", cost.ownMb / baseline[name]!.ownMb);
    }
  }
} finally {
  fs.rmSync(directory, { recursive: true, force: true });
}

function writeSource(root: string, index: number, changed: Readonly<Record<number, string>> = {}): void {
  const file = path.join(root, `part${index % 20}`, `file${index}.js`);
  const lines = Array.from({ length: LINE_COUNT }, (_, n) => changed[n] ?? `export const value${n} = ${index};`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `${lines.join("\n")}\n`);
}

/** Prepares an upgrade of `count` files. Of every 20, the template changes 4 and the user 2; 1 in 100 conflicts. */
async function prepareUpgrade(count: number): Promise<() => Promise<Cost>> {
  const resolvePath = (name: string): string => path.join(directory, String(count), name);
  fs.rmSync(resolvePath(""), { recursive: true, force: true });
  const indexes = Array.from({ length: count }, (_, index) => index);
  for (const index of indexes) {
    writeSource(resolvePath("1.0.0"), index);
    writeSource(resolvePath("2.0.0"), index, index % 20 < 4 ? { 10: "// from the template" } : {});
  }
  for (const version of ["1.0.0", "2.0.0"]) {
    const manifest = { name: "bench", version, owned: ["part1/**", "part10/**"] };
    fs.writeFileSync(path.join(resolvePath(version), "probe.template.json"), JSON.stringify(manifest));
  }
  await measureHarness(directory, ["stamp", resolvePath("1.0.0"), resolvePath("edited")], 0);
  for (const index of indexes.filter((n) => n % 20 === 3 || n % 20 === 4)) {
    writeSource(resolvePath("edited"), index, { [index % 100 === 3 ? 10 : 40]: "// from the user" });
  }
  return async () => {
    fs.rmSync(resolvePath("project"), { recursive: true, force: true });
    fs.cpSync(resolvePath("edited"), resolvePath("project"), { recursive: true });
    const cost = await measureHarness(resolvePath("project"), ["upgrade", resolvePath("2.0.0")], 1);
    const merged = fs.readFileSync(resolvePath("project/part3/file23.js"), "utf8");
    if (!/from the template.*from the user/s.test(merged))
      throw new Error("Cannot time an upgrade: part3/file23.js was not merged.");
    return cost;
  };
}

/** Measures one run of each command on a template of `count` files. */
async function measureCommands(count: number): Promise<Record<string, Cost>> {
  const resolvePath = (name: string): string => path.join(directory, String(count), name);
  const upgrade = await prepareUpgrade(count);
  return {
    upgrade: await upgrade(),
    undo: await measureHarness(resolvePath("project"), ["undo"], 0),
    "upgrade --dry-run --diff": await measureHarness(
      resolvePath("project"),
      ["upgrade", resolvePath("2.0.0"), "--dry-run", "--diff"],
      1,
    ),
    stamp: await measureHarness(directory, ["stamp", resolvePath("1.0.0"), resolvePath("stamped")], 0),
    lock: await measureHarness(resolvePath("stamped"), ["lock", "part*/**"], 0),
    check: await measureHarness(resolvePath("stamped"), ["check"], 0),
    adopt: await measureHarness(resolvePath("2.0.0"), ["adopt", resolvePath("1.0.0")], 0),
  };
}

async function prepareCheck(count: number): Promise<() => Promise<Cost>> {
  const project = path.join(directory, "locked");
  for (let index = 0; index < count; index++) writeSource(project, index);
  await measureHarness(project, ["lock", "part*/**"], 0);
  return () => measureHarness(project, ["check"], 0);
}

function measureHarness(cwd: string, args: ReadonlyArray<string>, expectedExitCode: number): Promise<Cost> {
  return measureCost(cwd, [...NODE_COMMAND, CLI_PATH, "harness", ...args], [expectedExitCode]);
}
