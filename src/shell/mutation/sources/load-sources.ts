import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { markIgnoredMutants } from "../../../core/mutation/ignore/mark-ignored.ts";
import { selectMutantsById } from "../../../core/mutation/selection/by-id.ts";
import { selectOperators } from "../../../core/mutation/operators/sets.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { resolveTargetRange } from "../../../core/mutation/selection/target-ranges.ts";
import { type ParsedSource, type PlannedSource, planSource } from "../../../core/mutation/planning/plan.ts";
import type { Notice } from "../../../core/mutation/model/result.ts";
import { hasSourceFormat } from "../../../core/mutation/ast/source-format.ts";
import { isGeneratedSource } from "../../../core/project/source-files.ts";
import {
  type PackageTargets,
  type SelectedFile,
  type TargetProject,
  selectFiles,
} from "../../../core/mutation/selection/targets.ts";
import { formatCount, formatTruncatedList } from "../../../core/text/format.ts";
import { markExcludedMutants } from "../../../core/mutation/ignore/stryker-excluded.ts";
import type { Monorepo } from "../../project/monorepo.ts";
import { readPackageLayouts } from "./package-layouts.ts";
import { parseSource } from "./parse.ts";

export interface MutationSourcePlan {
  /** Sorted by file. A source with no selected mutant is omitted. */
  readonly sources: ReadonlyArray<PlannedSource>;
  readonly notices: ReadonlyArray<Notice>;
}

/**
 * Reads and parses `options.targets`, plans their mutants, and marks those that a comment ignores. A source that cannot
 * be read or parsed is an error if a target names it or no other source remains, and otherwise a notice.
 *
 * @param files The project's files that are not ignored, relative to `options.cwd` and with `/` as the separator.
 * @param shouldPlanFile An additional filter for the files that the targets select.
 */
export const planSources = Effect.fn("planSources")(function* (
  options: MutationRunOptions,
  files: ReadonlyArray<string>,
  monorepo?: Monorepo,
  shouldPlanFile?: (file: string) => boolean,
): Effect.fn.Return<MutationSourcePlan, ProbeError> {
  const { cwd } = options;
  const operators = yield* Effect.fromResult(selectOperators(options.operators));
  const project: TargetProject = {
    cwd,
    files,
    packages: readPackageLayouts(cwd, files),
    packageTargets: monorepo && getPackageTargets(monorepo, options),
    patterns: options.patterns,
  };
  const targets = options.targets.map((target) => resolveSymlinks(target, cwd));
  const selectedFiles = (yield* Effect.fromResult(selectFiles(targets, options.exclude, project))).filter(
    ({ file }) => shouldPlanFile?.(file) ?? true,
  );

  const planned: PlannedSource[] = [];
  const failures: ProbeError[] = [];
  for (const target of selectedFiles.filter(({ file }) => hasSourceFormat(file))) {
    const loaded = readAndParse(cwd, target);
    if (Result.isFailure(loaded)) {
      if (target.isExplicit) return yield* loaded.failure;
      failures.push(loaded.failure);
    } else if (loaded.success !== undefined) {
      const parsed = loaded.success;
      const source = Result.all(target.ranges.map((range) => resolveTargetRange(range, parsed))).pipe(
        Result.map((spans) => planSource(parsed, operators, spans.flat())),
        Result.flatMap((unmarked) => markExcludedMutants(unmarked, options.excludedMutations ?? [])),
        Result.flatMap(markIgnoredMutants),
      );
      planned.push(yield* Effect.fromResult(source));
    }
    yield* Effect.yieldNow;
  }
  if (planned.length === 0 && failures[0] !== undefined) return yield* failures[0];

  const sources = (yield* Effect.fromResult(selectMutantsById(planned, options.only))).filter(
    (source) => source.plannedMutants.length > 0,
  );
  const messages = [
    ...failures.map(({ message }) => `${message} The file was skipped.`),
    ...formatUnsupportedMessages(selectedFiles.map(({ file }) => file).filter((file) => !hasSourceFormat(file))),
    ...(sources.length === 0 && !shouldPlanFile ? [formatNoMutantsMessage(options.targets)] : []),
  ];
  return { sources, notices: messages.map((message): Notice => ({ kind: "skipped-source", message })) };
});

/** Returns the targets of each package. A root that delegates testing to its packages contributes no sources. */
function getPackageTargets({ packages, root }: Monorepo, { command }: MutationRunOptions): PackageTargets[] {
  const packageTargets = packages
    .filter(({ isUnderCwd }) => isUnderCwd)
    .map(({ directory, config: { targets, exclude } }): PackageTargets => ({
      directory,
      exclude,
      targets: targets?.length ? targets : undefined,
    }));
  return root === undefined && command === undefined
    ? [{ directory: "", targets: [] }, ...packageTargets]
    : packageTargets;
}

/** Resolves the symbolic links of an absolute `target`, which may reach `cwd` through one, as `$PWD` often does. */
function resolveSymlinks(target: string, cwd: string): string {
  if (!isAbsolute(target) || target.startsWith(cwd) || dirname(target) === target) return target;
  return Result.getOrElse(
    Result.try(() => realpathSync(target)),
    () => join(resolveSymlinks(dirname(target), cwd), basename(target)),
  );
}

/** Reads and parses `file`, which is relative to `cwd`. */
export function loadSource(cwd: string, file: string): Result.Result<ParsedSource, ProbeError> {
  return Result.map(readAndParse(cwd, { file, isExplicit: true }), (parsed) => parsed!);
}

/** Returns undefined for a generated file, unless `isExplicit` is set. */
function readAndParse(
  cwd: string,
  { file, isExplicit }: Pick<SelectedFile, "file" | "isExplicit">,
): Result.Result<ParsedSource | undefined, ProbeError> {
  return Result.gen(function* () {
    const text = yield* Result.try({
      try: () => readFileSync(join(cwd, file), "utf8"),
      catch: (cause) =>
        new ProbeError({
          code: "unreadable-source",
          message: `Cannot read ${file}: ${(cause as NodeJS.ErrnoException).code ?? String(cause)}.`,
          next: "Check that the file exists and is readable.",
        }),
    });
    if (!isExplicit && isGeneratedSource(text)) return undefined;
    const parsed = parseSource(file, text);
    if (!("error" in parsed)) return { file, text, ...parsed };
    const { line, column, message, next } = parsed.error;
    return yield* Result.fail(
      new ProbeError({
        code: "unparsable-source",
        message: `Cannot parse ${file}:${line}:${column}: ${message.replace(/\.$/, "")}.`,
        next: next ?? "Fix the syntax error, or exclude the file from the targets.",
      }),
    );
  });
}

const MAX_LISTED_FILES = 10;

function formatUnsupportedMessages(files: ReadonlyArray<string>): string[] {
  if (files.length === 0) return [];
  const names = formatTruncatedList(files, MAX_LISTED_FILES);
  return [`Skipped ${formatCount(files.length, "source file")} that probe cannot mutate: ${names}.`];
}

function formatNoMutantsMessage(targets: ReadonlyArray<string>): string {
  const positiveTargets = targets.filter((target) => !target.startsWith("!"));
  if (positiveTargets.length === 0) return "The project's sources have nothing to mutate.";
  return `${positiveTargets.join(", ")} ${positiveTargets.length === 1 ? "has" : "have"} nothing to mutate.`;
}
