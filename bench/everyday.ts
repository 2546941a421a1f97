// Measures incremental runs, on zod. Run it through `npm run bench:everyday`; docs/benchmarks.md has the method.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { readCorpus } from "./corpus.ts";
import { cleanCheckout, installProject } from "./install.ts";
import { tools } from "./tools.ts";

const { values } = parseArgs({
  options: {
    dir: { type: "string", default: path.join(os.tmpdir(), "probe-kit-bench") },
    part: { type: "string", multiple: true, default: ["cache", "stryker", "invariants", "shards"] },
  },
});
const zod = readCorpus("bench/corpus").find(({ name }) => name === "zod")!;
const SOURCE_FILE = "src/v3/types.ts";

function prepareCheckout(tool: "probe" | "stryker"): { directory: string; args: ReadonlyArray<string> } {
  const [directory, setup] = [path.resolve(process.env.INIT_CWD ?? ".", values.dir, "zod", tool), tools[tool](zod)];
  installProject(directory, zod, setup);
  cleanCheckout(directory);
  return { directory, args: setup.args };
}

/** Returns the median time of `runs` runs of a command, in seconds. Throws unless it exits with 0 or 1 (a finding). */
function measureSeconds(
  cwd: string,
  [program, ...args]: ReadonlyArray<string>,
  runs = 1,
  beforeRun = (_run: number) => {},
): number {
  const times = Array.from({ length: runs }, (_, run) => {
    beforeRun(run);
    const startTime = performance.now();
    const { status, stderr } = spawnSync(program!, args, { cwd, encoding: "utf8", maxBuffer: Infinity });
    if (status !== 0 && status !== 1) throw new Error(`${args.join(" ")} exited with ${status}: ${stderr}`);
    return (performance.now() - startTime) / 1000;
  });
  return times.toSorted((a, b) => a - b)[runs >> 1]!;
}

/** Calls `use` with a function that edits one line of `SOURCE_FILE`, differently for each `run`. Restores the file. */
function withEditedSource(directory: string, use: (edit: (run: number) => void) => void): void {
  const file = path.join(directory, SOURCE_FILE);
  const text = fs.readFileSync(file, "utf8");
  const line = "input.data < check.value : input.data <= check.value;";
  if (!text.includes(line)) throw new Error(`Cannot find the line to edit in ${SOURCE_FILE}`);
  try {
    use((run) => fs.writeFileSync(file, text.replace(line, `${line} // ${run}`)));
  } finally {
    fs.writeFileSync(file, text);
  }
}

const { directory, args } = prepareCheckout("probe");
const probe = [process.execPath, args[0]!];
const [startupSeconds, suiteSeconds] = [
  measureSeconds(directory, [process.execPath, "-e", "0"], 15),
  measureSeconds(directory, ["npm", "test"]),
];
const printRow = (name: string, time: number): void =>
  console.log(
    `| ${name} | ${time.toFixed(2)} s | ${(time / startupSeconds).toFixed(1)}x | ${(time / suiteSeconds).toFixed(2)}x |`,
  );
console.log("| Run | Time | vs `node -e 0` | vs `npm test` |\n| --- | --- | --- | --- |");
printRow("`node -e 0`", startupSeconds);
printRow("`npm test`", suiteSeconds);

if (values.part.includes("cache")) {
  measureSeconds(directory, [process.execPath, ...args]);
  printRow("The slice again, unchanged", measureSeconds(directory, [process.execPath, ...args], 5));
  withEditedSource(directory, (edit) =>
    printRow(
      "`--since HEAD` after an edit",
      measureSeconds(directory, [process.execPath, ...args, "--since", "HEAD"], 5, edit),
    ),
  );
}

if (values.part.includes("stryker")) {
  const stryker = prepareCheckout("stryker");
  const incremental = [process.execPath, ...stryker.args, "--incremental"];
  measureSeconds(stryker.directory, incremental);
  printRow("StrykerJS `--incremental`, unchanged", measureSeconds(stryker.directory, incremental));
}

if (values.part.includes("invariants")) {
  const listing = spawnSync(
    probe[0]!,
    [probe[1]!, "mutate", SOURCE_FILE, "--operators", "guards", "--list", "--json"],
    {
      cwd: directory,
      maxBuffer: Infinity,
    },
  );
  const { mutants } = JSON.parse(String(listing.stdout)) as { mutants: Array<{ symbol: string }> };
  const methods = [...new Set(mutants.map(({ symbol }) => symbol))].filter((symbol) => /^Zod\w+\.\w+$/.test(symbol));
  const declareInvariants = (symbols: string[]): void =>
    fs.writeFileSync(
      path.join(directory, "probe.config.json"),
      JSON.stringify({ invariants: symbols.map((symbol, i) => ({ id: `rule-${i}`, symbol })) }),
    );
  const parsers = methods.filter((symbol) => symbol.endsWith("._parse"));
  declareInvariants(["ZodNumber._parse"]);
  printRow("One invariant", measureSeconds(directory, [...probe, "invariants"], 3));
  declareInvariants(parsers.slice(0, 20));
  printRow("Twenty invariants", measureSeconds(directory, [...probe, "invariants"]));
  declareInvariants(Array.from({ length: 100 }, (_, i) => methods[i % methods.length]!));
  measureSeconds(directory, [...probe, "invariants", "--write"]);
  printRow("`--check` of 100 invariants", measureSeconds(directory, [...probe, "invariants", "--check"], 9));
  cleanCheckout(directory);
}

if (values.part.includes("shards")) {
  const times = [1, 2, 3, 4].map((i) =>
    measureSeconds(directory, [...probe, "mutate", ...zod.whole, "--no-cache", "--shard", `${i}/4`]),
  );
  printRow("The mean of four shards of `whole`", times.reduce((sum, time) => sum + time) / 4);
  printRow("The slowest of them", Math.max(...times));
}
