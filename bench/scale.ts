// Measures small projects and large ones. Run it through `npm run bench:scale`; docs/benchmarks.md has the method.
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import type { MutationTestResult } from "mutation-testing-report-schema";
import { createEmptyProject, type TestProject } from "../test/support/project.ts";
import { CLI_PATH } from "../test/support/repository.ts";
import { printRatio, type Cost, measureCost, divideCost, measureInterleaved, NODE_COMMAND, printCost } from "./cost.ts";
import { type Runner, RUNNERS, writeMonorepo, writeSinglePackage, writeSmallProject } from "./generated.ts";

const MAX_RATIO_TO_TESTS = 2;
const MAX_GROWTH = 1.5;
/** A smaller child process is git, or a worker that was sampled during start-up. */
const MIN_WORKER_MB = 40;
const SHARD_COUNT = 4;
const PARTS = {
  small: measureSmallProjects,
  single: () => measureScaling("single", writeSinglePackage),
  monorepo: () => measureScaling("monorepo", writeMonorepo),
};

const { values } = parseArgs({
  options: {
    part: { type: "string", multiple: true, default: Object.keys(PARTS) },
    runner: { type: "string", multiple: true },
    /** The number of files in the smaller project. */
    files: { type: "string", default: "200" },
    /** The number of repetitions of each short command. */
    rounds: { type: "string", default: "5" },
    /** Keeps the generated projects in this directory. */
    keep: { type: "string" },
    /** Compares CPU time instead of wall-clock time, for a busy machine. */
    processor: { type: "boolean", default: false },
  },
});
const parts = validateChoices("--part", values.part, PARTS);
const runners = values.runner && validateChoices("--runner", values.runner, RUNNERS);
const rounds = Number(values.rounds);
const clock = values.processor ? "processor" : "wall";
const directory = values.keep
  ? path.resolve(process.env.INIT_CWD ?? ".", values.keep)
  : fs.mkdtempSync(path.join(os.tmpdir(), "bench-scale-"));

try {
  for (const part of parts) await PARTS[part]();
} finally {
  if (!values.keep) fs.rmSync(directory, { recursive: true, force: true });
}

function validateChoices<Name extends string>(flag: string, names: string[], known: Record<Name, unknown>): Name[] {
  const unknown = names.find((name) => !Object.hasOwn(known, name));
  if (unknown !== undefined) throw new Error(`${flag} takes ${Object.keys(known).join(", ")}, not ${unknown}`);
  return names as Name[];
}

function generateProject(name: string, write: (project: TestProject) => void): string {
  fs.rmSync(path.join(directory, `bench-${name}`), { recursive: true, force: true });
  const project = createEmptyProject(path.join(directory, `bench-${name}`));
  write(project);
  return project.root;
}

function measureProbe(cwd: string, ...args: string[]): Promise<Cost> {
  return measureCost(cwd, [...NODE_COMMAND, CLI_PATH, ...args], [0, 1]);
}

function measureLibrary(cwd: string): Promise<Cost> {
  const entry = JSON.stringify(pathToFileURL(path.join(CLI_PATH, "../index.js")));
  const program = `
    import { runPromise } from ${JSON.stringify(import.meta.resolve("effect/Effect"))};
    import { mutate } from ${entry};
    await runPromise(mutate({ noCache: true }));`;
  return measureCost(cwd, [...NODE_COMMAND, "--input-type=module", "-e", program]);
}

/** Compares a complete mutation run on ten lines of source with that project's `npm test`. */
async function measureSmallProjects(): Promise<void> {
  for (const runner of runners ?? (Object.keys(RUNNERS) as Runner[])) {
    const root = generateProject(`small-${runner}`, (project) => writeSmallProject(project, runner));
    const { tests, ...runs } = await measureInterleaved(rounds, {
      tests: () => measureCost(root, ["npm", "test"]),
      "probe mutate": () => measureProbe(root, "mutate", "--no-cache"),
      "the library": () => measureLibrary(root),
    });
    printCost(`ten lines on ${runner}, npm test`, tests);
    for (const [name, cost] of Object.entries(runs)) {
      printCost(`ten lines on ${runner}, ${name}`, cost);
      printRatio(`${clock} time against npm test`, cost[clock] / tests[clock], MAX_RATIO_TO_TESTS);
    }
  }
}

/** Compares each command on a project of `--files` files and on one ten times as large. */
async function measureScaling(layout: string, write: (project: TestProject, runner: Runner, files: number) => void) {
  for (const runner of runners ?? (["vitest"] as const)) {
    const measureSize = (files: number) =>
      measureCommands(generateProject(`${layout}-${runner}-${files}`, (project) => write(project, runner, files)));
    const files = Number(values.files);
    const [baseline, large] = [await measureSize(files), await measureSize(files * 10)];
    for (const [name, base] of Object.entries(baseline)) {
      const cost = large[name]!;
      printCost(`${layout} of ${files} files on ${runner}, ${name}`, base);
      printCost(`${layout} of ${files * 10} files on ${runner}, ${name}`, cost);
      printRatio(`${clock} time`, cost[clock] / base[clock], MAX_GROWTH);
      if (base.childMb > MIN_WORKER_MB) printRatio("largest worker", cost.childMb / base.childMb, MAX_GROWTH);
      printRatio("probe's own memory", cost.ownMb / base.ownMb);
    }
  }
}

async function measureCommands(root: string): Promise<Record<string, Cost>> {
  const measureMedian = async (run: () => Promise<Cost>): Promise<Cost> =>
    (await measureInterleaved(rounds, { run })).run;
  const first = await measureProbe(root, "mutate");
  const { mutantCount, lastFile } = readReport(root);
  const costs: Record<string, Cost> = {
    "probe mutate, each mutant": divideCost(first, mutantCount),
    "the library, each mutant": divideCost(await measureLibrary(root), mutantCount),
    "an unchanged rerun, each mutant": divideCost(await measureMedian(() => measureProbe(root, "mutate")), mutantCount),
    "--list, each mutant": divideCost(await measureMedian(() => measureProbe(root, "mutate", "--list")), mutantCount),
  };

  const shards = Array.from({ length: SHARD_COUNT }, (_, index) => path.join(root, "../shards", String(index)));
  for (const [index, out] of shards.entries())
    await measureProbe(root, "mutate", "--shard", `${index + 1}/${SHARD_COUNT}`, "--out", out);
  costs["merge, each mutant"] = divideCost(
    await measureMedian(() => measureProbe(root, "merge", ...shards)),
    mutantCount,
  );

  const written = await measureProbe(root, "invariants", "--write");
  const { invariants } = readJson(root, ".probe/invariants.json") as { invariants: unknown[] };
  costs["invariants, each"] = divideCost(written, invariants.length);
  costs["invariants --check, each"] = divideCost(
    await measureMedian(() => measureProbe(root, "invariants", "--check")),
    invariants.length,
  );

  const file = path.join(root, lastFile);
  const text = fs.readFileSync(file, "utf8");
  let edits = 0;
  costs["--since after an edit of one line"] = await measureMedian(() => {
    fs.writeFileSync(file, text.replace("base(price);", `base(price); // ${edits++}`));
    return measureProbe(root, "mutate", "--since", "HEAD");
  });
  fs.writeFileSync(file, text);
  return costs;
}

function readJson(root: string, file: string): unknown {
  return JSON.parse(fs.readFileSync(path.join(root, file), "utf8"));
}

/** Reads the report in `root`. Throws on unexpected verdicts, because the run's time would not be comparable. */
function readReport(root: string): { mutantCount: number; lastFile: string } {
  const { files } = readJson(root, ".probe/local/mutation/mutation.json") as MutationTestResult;
  const sources = Object.entries(files).filter(([, { mutants }]) => mutants.length > 0);
  for (const [file, { mutants }] of sources) {
    const uncaught = mutants.filter(({ status }) => status !== "Killed").map(({ status }) => status);
    if (uncaught.join() !== "Survived") throw new Error(`Cannot time ${root}: ${file} has ${uncaught.join()}.`);
  }
  const names = sources.map(([file]) => file).toSorted(new Intl.Collator("en", { numeric: true }).compare);
  return { mutantCount: sources.flatMap(([, { mutants }]) => mutants).length, lastFile: names.at(-1)! };
}
