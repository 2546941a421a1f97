import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import { listProcessTree, SAMPLE_INTERVAL_MS } from "./processes.ts";

export interface Cost {
  /** Wall-clock time, in milliseconds. */
  readonly wall: number;
  /** User and system CPU time in milliseconds, including child processes that were waited for. */
  readonly processor: number;
  /** Peak resident memory of the process. Zero unless it was started with `NODE_COMMAND`. */
  readonly ownMb: number;
  /** Peak resident memory of its largest sampled descendant. */
  readonly childMb: number;
}

const REPORT_PEAK_MEMORY_SCRIPT = `import { writeSync } from "node:fs";
process.on("exit", () => writeSync(3, "peak " + process.resourceUsage().maxRSS + " "));`;

/** Starts Node so that it reports its own peak memory, because a short run can end between two samples. */
export const NODE_COMMAND = [
  process.execPath,
  "--import",
  `data:text/javascript,${encodeURIComponent(REPORT_PEAK_MEMORY_SCRIPT)}`,
];

/** Measures `command` in `cwd`. Throws unless its exit code is in `expectedExitCodes`. */
export async function measureCost(cwd: string, command: ReadonlyArray<string>, expectedExitCodes = [0]): Promise<Cost> {
  const tempDirectory = fs.mkdtempSync(path.join(os.tmpdir(), "bench-run-"));
  const script = '"$@" 3>&1 > /dev/null; code=$?; times; exit $code';
  const startTime = performance.now();
  const shell = spawn("bash", ["--norc", "-c", script, "bash", ...command], {
    cwd,
    // A start-up file or a NODE_ variable can slow every process, which would understate the ratios.
    env: {
      PATH: process.env["PATH"],
      HOME: tempDirectory,
      TMPDIR: tempDirectory,
      LC_ALL: "C",
      npm_config_update_notifier: "false",
    },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let childKb = 0;
  const sampler = setInterval(() => {
    const [_shell, _command, ...children] = listProcessTree(shell.pid!);
    childKb = Math.max(childKb, ...children.map(({ peakKb }) => peakKb));
  }, SAMPLE_INTERVAL_MS);
  try {
    const [stdout, stderr] = await Promise.all([text(shell.stdout), text(shell.stderr), once(shell, "exit")]);
    const wall = performance.now() - startTime;
    if (!expectedExitCodes.includes(shell.exitCode!)) {
      const commandLine = command.filter((word) => !NODE_COMMAND.includes(word)).join(" ");
      throw new Error(`Cannot time ${commandLine}: it exited with ${shell.exitCode}.\n${stderr}`);
    }
    const ownKb = Number(/peak (\d+)/.exec(stdout)?.[1] ?? 0);
    return { wall, processor: parseCpuTime(stdout), ownMb: ownKb / 1024, childMb: childKb / 1024 };
  } finally {
    clearInterval(sampler);
    fs.rmSync(tempDirectory, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Sums the user and system times that bash's `times` printed in `stdout`, in milliseconds. */
function parseCpuTime(stdout: string): number {
  const seconds = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].map(([, min, sec]) => Number(min) * 60 + Number(sec));
  return seconds.reduce((a, b) => a + b) * 1000;
}

/** Returns the median cost of each of `jobs` over `rounds` runs. Interleaving spreads machine load evenly over them. */
export async function measureInterleaved<Name extends string>(
  rounds: number,
  jobs: Readonly<Record<Name, () => Promise<Cost>>>,
): Promise<Record<Name, Cost>> {
  const samples = (Object.keys(jobs) as Name[]).map((name) => ({ name, costs: [] as Cost[] }));
  for (let round = 0; round < rounds; round++) for (const { name, costs } of samples) costs.push(await jobs[name]());
  return Object.fromEntries(samples.map(({ name, costs }) => [name, computeMedianCost(costs)])) as Record<Name, Cost>;
}

function computeMedianCost(costs: ReadonlyArray<Cost>): Cost {
  const getMedian = (key: keyof Cost) => costs.map((cost) => cost[key]).toSorted((a, b) => a - b)[costs.length >> 1]!;
  return {
    wall: getMedian("wall"),
    processor: getMedian("processor"),
    ownMb: getMedian("ownMb"),
    childMb: getMedian("childMb"),
  };
}

/** Returns `cost` with its times divided by `units`. */
export function divideCost(cost: Cost, units: number): Cost {
  return { ...cost, wall: cost.wall / units, processor: cost.processor / units };
}

export function printCost(name: string, { wall, processor, ownMb, childMb }: Cost): void {
  const formatMs = (time: number): string => `${time >= 100 ? time.toFixed(0) : time.toPrecision(3)} ms`;
  const memory = ownMb > 0 ? `, ${ownMb.toFixed(0)} MB` : "";
  const child = ownMb > 0 && childMb > 0 ? `, largest child ${childMb.toFixed(0)} MB` : "";
  console.log(`${name}: ${formatMs(wall)}, ${formatMs(processor)} of CPU time${memory}${child}`);
}

/** Prints `ratio`, and sets the exit code to 1 if it exceeds `maxRatio`. */
export function printRatio(name: string, ratio: number, maxRatio?: number): void {
  const verdict = maxRatio === undefined ? "" : `, ${ratio <= maxRatio ? "within" : "over"} ${maxRatio}x`;
  console.log(`  ${name}: ${ratio.toFixed(2)}x${verdict}`);
  if (ratio > (maxRatio ?? Infinity)) process.exitCode = 1;
}
