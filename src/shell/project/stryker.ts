import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import * as Effect from "effect/Effect";
import { type ProbeConfig, parseJson } from "../../core/config/config.ts";
import { decodeTextLossy } from "../../core/text/decode.ts";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { findErrorSummary } from "../../core/mutation/cold/cold-run.ts";
import { convertStrykerOptions } from "../../core/config/stryker-settings.ts";
import { tryFileOperation } from "../platform/file-operations.ts";
import { runProcess } from "../platform/process-runner.ts";

const DEFAULT_TIMEOUT_MS = 20_000;

/** Distinguishes the line with the options from the script's own output. */
const OPTIONS_PREFIX = "probe-stryker-options:";

/** Prints the default export of a module, and exits even if the module leaves a timer running. */
const PRINT_OPTIONS_SCRIPT = `
  const { default: options = null } = await import(process.argv[1]);
  const replacer = (_, value) => (typeof value === "function" || typeof value === "bigint" ? String(value) : value);
  process.stdout.write("\\n${OPTIONS_PREFIX}" + JSON.stringify(options, replacer) + "\\n", () => process.exit(0));`;

/** Loads the StrykerJS configuration `file` in `cwd`. A script runs in a child process for at most `timeoutMs`. */
export function loadStrykerConfig(
  cwd: string,
  file: string,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Effect.Effect<ProbeConfig, ProbeError> {
  return Effect.gen(function* () {
    const text = yield* file.endsWith(".json")
      ? tryFileOperation(`read ${file}`, () => decodeTextLossy(readFileSync(join(cwd, file))))
      : evaluateConfigScript(cwd, file, timeoutMs);
    return yield* Effect.fromResult(convertStrykerOptions(file, yield* Effect.fromResult(parseJson(file, text))));
  });
}

function evaluateConfigScript(cwd: string, file: string, timeoutMs: number): Effect.Effect<string, ProbeError> {
  return Effect.gen(function* () {
    const { stdout, output, timedOut, code, signal } = yield* runProcess({
      command: process.execPath,
      args: ["--input-type=module", "--eval", PRINT_OPTIONS_SCRIPT, pathToFileURL(join(cwd, file)).href],
      cwd,
      env: process.env,
      timeoutMs,
    });
    const optionsLine = stdout.split("\n").findLast((line) => line.startsWith(OPTIONS_PREFIX));
    if (optionsLine !== undefined) return optionsLine.slice(OPTIONS_PREFIX.length);
    const errorSummary = code === 0 ? undefined : findErrorSummary(stripVTControlCharacters(output));
    const reason = timedOut
      ? `it did not finish in ${timeoutMs / 1000} s`
      : (errorSummary ?? `it ended with ${signal ?? `code ${code}`} before it exported its options`);
    return yield* new ProbeError({
      code: "invalid-config",
      message: `Cannot read ${file}: ${reason}`,
      next: `Run \`node ${file}\` to see where it fails, or add a probe.config.json, which probe reads instead.`,
    });
  });
}
