import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { truncateList } from "../../text/format.ts";
import { generateCanaryThrow } from "../instrument/canary.ts";
import type { TestedMutant, MutationResult, Notice } from "../model/result.ts";

/** A mutated file whose verdicts do not show whether any test loads it. */
export interface PossiblyUnloadedFile {
  readonly file: string;
  /** Whether its mutants survived cold runs, which record no coverage. Otherwise they are NoCoverage. */
  readonly cold: boolean;
}

/** Returns the files in which no mutant is known to have run. */
export function findPossiblyUnloadedFiles(mutants: ReadonlyArray<TestedMutant>): PossiblyUnloadedFile[] {
  const tested = mutants.filter(wasTested);
  const executedFiles = new Set(tested.filter(wasExecuted).map(({ file }) => file));
  const cold = new Set(tested.filter(({ status }) => status === "Survived").map(({ file }) => file));
  const files = new Set(tested.map(({ file }) => file).filter((file) => !executedFiles.has(file)));
  return [...files].map((file) => ({ file, cold: cold.has(file) }));
}

function wasTested({ status }: TestedMutant): boolean {
  return status !== "Ignored" && status !== "CompileError";
}

/** Returns true if a test is known to have executed the mutant's code. */
export function wasExecuted(mutant: TestedMutant): boolean {
  if (mutant.status !== "Survived") return wasTested(mutant) && mutant.status !== "NoCoverage";
  return mutant.engine === "warm" || (mutant.coveredBy?.length ?? 0) > 0;
}

/** Returns `text` with a throw before its first statement, which first creates `markerFile`. */
export function prependCanary(text: string, markerFile: string): string {
  return prependLine(text, generateCanaryThrow(markerFile));
}

/** Returns `text` with `line` as its first line, after any byte order mark and shebang. */
export function prependLine(text: string, line: string): string {
  return text.replace(/^\uFEFF?(#!.*\r?\n)?/, (start) => `${start}${line}\n`);
}

const JAVASCRIPT = /\.[cm]?js$/;
const MAX_BUNDLES = 20;

/**
 * Returns the files of `outputs` that a build may have made from `source`: those with its name or else, for a file under
 * `src`, possible bundles. All paths are relative to the package.
 */
export function findBuiltCounterparts(source: string, outputs: ReadonlyArray<string>): string[] {
  const getStem = (file: string): string => file.replace(/^.*\/|\.\w+$/g, "");
  const scripts = outputs.filter((file) => JAVASCRIPT.test(file) && file !== source);
  const namesakes = scripts.filter((file) => getStem(file) === getStem(source));
  if (namesakes.length > 0 || !source.startsWith("src/")) return namesakes;
  const getDepth = (file: string): number => file.split("/").length;
  return scripts.toSorted((a, b) => getDepth(a) - getDepth(b)).slice(0, MAX_BUNDLES);
}

const REBUILD_ADVICE = 'Pass --command "npm run build && npm test" to build before each run, or mutate the built file.';

/** Returns the notice that the tests load a file of `built`, and none of `sources`. */
export function createBuiltOutputNotice(sources: ReadonlyArray<string>, built: ReadonlyArray<string>): Notice {
  const why = `The tests load built output (${formatFileList(built)}) that is not rebuilt before they run`;
  return { kind: "built-output", message: `${why}, and never load ${formatFileList(sources)}. ${REBUILD_ADVICE}` };
}

/**
 * Handles a run in which no test executed any mutant: fails if built output is the cause, and otherwise adds a notice that
 * names the files. A shard, a result that already has the notice, and any other result are returned unchanged.
 */
export function checkAnyMutantExecuted(result: MutationResult): Result.Result<MutationResult, ProbeError> {
  if (result.shard !== undefined) return Result.succeed(result);
  const tested = result.mutants.filter(wasTested);
  if (tested.length === 0 || tested.some(({ status }) => status !== "NoCoverage")) return Result.succeed(result);
  const causes = result.notices.filter(({ kind }) => kind === "built-output");
  if (causes.length > 0) {
    const why = causes
      .map(({ message }) =>
        message
          .replace(`. ${REBUILD_ADVICE}`, "")
          .replace(/^(In .*?: )?The/, (start) => start.replace(/^In/, "in").replace(/The$/, "the")),
      )
      .join("; ");
    return Result.fail(
      new ProbeError({ code: "built-output", message: `Cannot test mutants: ${why}`, next: REBUILD_ADVICE }),
    );
  }
  const files = formatFileList([...new Set(tested.map(({ file }) => file))]);
  const message = `No test runs any of the mutated code in ${files}. Add a test, or check that the tests import these very files.`;
  if (result.notices.some((notice) => notice.message === message)) return Result.succeed(result);
  return Result.succeed({ ...result, notices: [...result.notices, { kind: "not-loaded", message }] });
}

function formatFileList(files: ReadonlyArray<string>): string {
  return truncateList(files, 5).join(", ");
}
