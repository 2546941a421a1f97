import { writeFileSync } from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { ColdRunFailure } from "../../../../core/mutation/cold/cold-run.ts";
import type { ColdLaunchRequest } from "../../protocol/cold-report.ts";
import { launchJest } from "./launch.ts";
import { wrapMethod, locateJest } from "./package.ts";

/** The only command-line argument of the `jest-cold` entry point, as JSON. */
export interface JestColdArguments extends ColdLaunchRequest {
  readonly packageDir: string;
  readonly entry: string;
  readonly args: ReadonlyArray<string>;
}

/** Matches a stack trace with a transform or compile frame above any module evaluation frame. */
const TRANSFORM_STACK_PATTERN = /^(?:(?!\._execModule ).)*(?:ScriptTransformer\.|\.createScriptFromCode )/s;

const report = { files: [] as string[], failures: [] as ColdRunFailure[], ran: 0, skipped: 0, serial: false };
let runningFile = "";
let isComplete = false;

/** Runs Jest once with the test script's `args`, and writes a `ColdReporterOutput` to `reportFile` on exit. */
export function runJestCold({
  packageDir,
  entry,
  args,
  only,
  bail,
  reporterFile,
  reportFile,
}: JestColdArguments): Promise<void> {
  const jest = locateJest(packageDir);
  process.argv.splice(1, Infinity, entry, ...args);
  wrapMethod(jest.load("@jest/core").SearchSource.prototype, "getTestPaths", async (search, ...methodArguments) => {
    const searchResult = await search(...methodArguments);
    const tests = searchResult.tests.filter((test: any) => only?.includes(test.path.replaceAll(path.sep, "/")) ?? true);
    report.files.push(...tests.map((test: any) => test.path));
    return { ...searchResult, tests };
  });
  wrapMethod(jest.load("jest-config"), "readConfigs", (readConfigs, ...methodArguments) =>
    readConfigs(...methodArguments).catch((error: Error) => {
      // Jest's message spans several lines, and probe shows only one line to the user.
      console.error(`Error: ${error.message.replaceAll(/\s+/g, " ")}`);
      throw error;
    }),
  );
  process.on("exit", (code) => {
    // An in-band test can call `process.exit`. Exit code 0 is then neither a failure nor a pass, so write no report.
    if (!isComplete && (code === 0 || report.files.length === 0)) return;
    if (runningFile !== "")
      report.failures.push({ file: runningFile, name: "", message: `The process exited with code ${code}` });
    writeFileSync(reportFile, JSON.stringify({ ...report, files: [...new Set(report.files)] }));
  });
  return launchJest(jest, args, ({ globalConfig, configs, serial }) => {
    report.serial = serial;
    Object.assign(globalConfig, { bail: bail ? 1 : 0, reporters: [[reporterFile, {}]] });
    for (const config of configs) config.cacheDirectory = path.join(path.dirname(reportFile), "jest");
  });
}

export class Reporter {
  onTestFileStart(test: { path: string }): void {
    runningFile = test.path;
  }

  onTestFileResult(_: unknown, { testFilePath: file, testExecError, testResults }: any): void {
    runningFile = "";
    if (testExecError) report.failures.push({ file, name: "", message: formatFileError(testExecError) });
    for (const { status, ancestorTitles, title, failureMessages } of testResults) {
      if (status === "passed" || status === "failed") report.ran++;
      else if (status !== "todo") report.skipped++;
      const name = [...ancestorTitles, title].join(" > ");
      if (status === "failed") report.failures.push({ file, name, message: failureMessages[0] ?? "The test failed" });
    }
  }

  onRunComplete(): void {
    runningFile = "";
    isComplete = true;
  }
}

function formatFileError({ message, stack }: { message?: string; stack?: string }): string {
  const text = stripVTControlCharacters(message || stack || "The file failed");
  return TRANSFORM_STACK_PATTERN.test(stack ?? "") ? `Transform failed: ${text}` : text;
}
