import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { decodeTextStrict, INVALID_ENCODING_MESSAGES } from "../../../core/text/decode.ts";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import type { LoadedSuite } from "../../../core/eval/model/suite.ts";
import { createInvalidSuiteError, type SuiteProblem, parseSuite } from "../../../core/eval/suite/parse-suite.ts";

/**
 * Loads the YAML or JSON suite `file`, which is absolute or relative to `process.cwd()`. The error lists every problem.
 */
export function loadSuite(file: string): Effect.Effect<LoadedSuite, ProbeError> {
  return Effect.flatMap(checkSuite(file), (result) =>
    Effect.fromResult(Result.mapError(result, (problems) => createInvalidSuiteError(file, problems))),
  );
}

/** Like `loadSuite`, but returns validation problems as data. Fails only if the file cannot be read. */
export function checkSuite(
  name: string,
): Effect.Effect<Result.Result<LoadedSuite, ReadonlyArray<SuiteProblem>>, ProbeError> {
  const readFile = Effect.try({
    try: () => ({ file: fs.realpathSync(name), text: decodeTextStrict(fs.readFileSync(name)) }),
    catch: (error) => mapSystemError(name, error as NodeJS.ErrnoException),
  });
  return Effect.flatMap(readFile, ({ file, text }) => {
    if (text === undefined) return createReadError(name, ...INVALID_ENCODING_MESSAGES);
    const suiteDirectory = path.dirname(file);
    const suite = parseSuite(text, (directory) => describeDirectoryError(path.resolve(suiteDirectory, directory)));
    return Effect.succeed(Result.map(suite, (validSuite) => ({ suite: validSuite, file, directory: suiteDirectory })));
  });
}

function describeDirectoryError(directory: string): string | undefined {
  try {
    return fs.statSync(directory).isDirectory() ? undefined : "is not a directory";
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === "ENOENT" || code === "ENOTDIR" ? "does not exist" : `cannot be read (${code})`;
  }
}

function createReadError(name: string, reason: string, next: string): ProbeError {
  return new ProbeError({ code: "unreadable-suite", message: `Cannot read the suite ${name}: ${reason}`, next });
}

function mapSystemError(name: string, { code, message }: NodeJS.ErrnoException): ProbeError {
  switch (code) {
    case "ENOENT":
      return createReadError(name, "there is no such file", "Check the path, or write a suite with probe eval init.");
    case "EISDIR":
      return createReadError(
        name,
        "it is a directory",
        `Name the suite's file, such as ${path.posix.join(name, "suite.yaml")}.`,
      );
    default:
      return createReadError(name, message, "Check the path and its permissions.");
  }
}
