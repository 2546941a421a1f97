#!/usr/bin/env node
import { isJsonRequested, parseCommandLine } from "./command-line.ts";
import { printResult } from "./output/print.ts";
import { type CliResult, createErrorResult } from "./output/result.ts";

async function runCommandLine(args: ReadonlyArray<string>, isJson: boolean): Promise<CliResult> {
  const parsed = parseCommandLine(args);
  if ("exitCode" in parsed) return parsed;
  try {
    const [{ runCommand }, program] = await Promise.all([import("./runtime.ts"), parsed.loadProgram(isJson)]);
    return runCommand(program, parsed.resumeHint);
  } catch (error) {
    // An import fails if, for example, npm omitted the native binding of oxc-parser.
    return createErrorResult({
      code: "broken-install",
      message: `Cannot start probe: ${(error as Error).message}`,
      next: "Install probe-kit again, with its optional dependencies.",
    });
  }
}

const args = process.argv.slice(2);
const isJson = isJsonRequested(args);
// A top-level await would deadlock: the chunks that load on demand import this one, and wait for it to finish.
void runCommandLine(args, isJson)
  .then((result) => printResult(result, isJson))
  .then((exitCode) => process.exit(exitCode));
