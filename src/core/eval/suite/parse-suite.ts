import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { stripBom } from "../../text/bom.ts";
import { ProbeError } from "../../errors/probe-error.ts";
import { createPositionFinder } from "../../text/positions.ts";
import type { Position } from "../../text/spans.ts";
import { escapeControlCharacters, formatCount } from "../../text/format.ts";
import type { Suite } from "../model/suite.ts";
import { parseSuiteDocument, type SuiteDiagnostic } from "./document.ts";
import { formatKeyPath, collectSuiteIssues } from "./schema-issues.ts";
import { SuiteFileSchema, applySuiteDefaults } from "./schema.ts";
import { type KeyPath, getArrayAtPath, type SuiteIssue, getValueAtPath } from "./values.ts";

/** An error in a suite file. `line` and `column` are 1-based. */
export interface SuiteProblem extends Position {
  readonly message: string;
}

/** Returns the reason why `path` is not a directory, such as `does not exist`, or undefined if it is one. */
export type DirectoryChecker = (path: string) => string | undefined;

const decodeSuiteFile = Schema.decodeUnknownResult(SuiteFileSchema, { errors: "all", onExcessProperty: "error" });

/**
 * Parses YAML or JSON `content`. Returns the suite, or all its problems in source order. A BOM and the line ending
 * style do not affect the result.
 */
export function parseSuite(
  content: string,
  checkDirectory: DirectoryChecker,
): Result.Result<Suite, ReadonlyArray<SuiteProblem>> {
  const text = stripBom(content).replaceAll(/\r\n?/g, "\n");
  const document = parseSuiteDocument(text);
  const decoded = document.content && decodeSuiteFile(document.content.data);
  const issues = [
    ...collectSuiteIssues(
      decoded && Result.isFailure(decoded) ? decoded.failure.issue : undefined,
      document.content?.data,
    ),
    ...findDirectoryIssues(document.content?.data, checkDirectory),
  ];
  // An issue under an anchor is reported once, regardless of the number of aliases.
  const uniqueIssues = new Map<string, SuiteDiagnostic>();
  for (const { path, message } of issues) {
    const offset = document.getOffset(path);
    const key = `${offset} ${formatKeyPath(path.slice(-1))} ${message}`;
    uniqueIssues.getOrInsert(key, { offset, message: `${formatKeyPath(path)} ${message}` });
  }
  const diagnostics = [...document.diagnostics, ...uniqueIssues.values()];
  if (decoded && Result.isSuccess(decoded) && diagnostics.length === 0)
    return Result.succeed(applySuiteDefaults(decoded.success));
  const getPosition = createPositionFinder(text);
  return Result.fail(
    diagnostics
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, message }) => ({ ...getPosition(offset), message })),
  );
}

function findDirectoryIssues(data: unknown, checkDirectory: DirectoryChecker): SuiteIssue[] {
  const paths: KeyPath[] = [
    ...getArrayAtPath(data, "matrix", "targets").map((_, index) => ["matrix", "targets", index, "files"]),
    ...getArrayAtPath(data, "tasks").flatMap((_, index) => [
      ["tasks", index, "workspace", "path"],
      ["tasks", index, "solution"],
      ["tasks", index, "verify", "hidden"],
    ]),
  ];
  return paths.flatMap((path) => {
    const directory = getValueAtPath(data, ...path);
    if (typeof directory !== "string") return [];
    const error = checkDirectory(directory);
    return error === undefined ? [] : [{ path, message: `names "${directory}", which ${error}` }];
  });
}

/** Creates the error for the suite file `name`, with one line for each of `problems`. */
export function createInvalidSuiteError(name: string, problems: ReadonlyArray<SuiteProblem>): ProbeError {
  const lines = problems.map(({ line, column, message }) =>
    escapeControlCharacters(`${name}:${line}:${column}: ${message}`),
  );
  return new ProbeError({
    code: "invalid-suite",
    message: [`Cannot use the suite ${name}: it has ${formatCount(problems.length, "error")}`, ...lines].join("\n"),
    next: "Correct the file. Its paths are relative to it, and docs/eval.md in probe-kit lists every key.",
  });
}
