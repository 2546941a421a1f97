import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { listProcessTree, SAMPLE_INTERVAL_MS } from "./processes.ts";
import type { ToolSetup } from "./tools.ts";

export interface Measurement {
  readonly seconds: number;
  /** Peak total resident memory of the tool's process tree. */
  readonly treeMb: number;
  /** Peak resident memory of its largest process. */
  readonly largestMb: number;
}

/** Runs the tool once, with an empty temporary directory and its output in `logFile`. Throws if it fails. */
export async function measureTool(directory: string, setup: ToolSetup, logFile: string): Promise<Measurement> {
  const tempDirectory = fs.mkdtempSync(path.join(os.tmpdir(), "bench-run-"));
  const output = fs.openSync(logFile, "w");
  const startTime = performance.now();
  const child = spawn(process.execPath, setup.args, {
    cwd: directory,
    env: { ...process.env, TMPDIR: tempDirectory },
    stdio: ["ignore", output, output],
  });
  let treeKb = 0;
  let largestKb = 0;
  const sampler = setInterval(() => {
    const tree = listProcessTree(child.pid!);
    const total = tree.reduce((sum, { residentKb }) => sum + residentKb, 0);
    treeKb = Math.max(treeKb, total);
    largestKb = Math.max(largestKb, ...tree.map(({ peakKb }) => peakKb));
  }, SAMPLE_INTERVAL_MS);
  try {
    const [code, signal] = (await once(child, "exit")) as [number, string | null];
    const seconds = (performance.now() - startTime) / 1000;
    if (!setup.successExitCodes.includes(code) || !fs.existsSync(path.join(directory, setup.report))) {
      throw new Error(`it exited with ${signal ?? code} and no complete report. Its output is in ${logFile}`);
    }
    return { seconds, treeMb: treeKb / 1024, largestMb: largestKb / 1024 };
  } finally {
    clearInterval(sampler);
    fs.closeSync(output);
    fs.rmSync(tempDirectory, { recursive: true, force: true, maxRetries: 3 });
  }
}
