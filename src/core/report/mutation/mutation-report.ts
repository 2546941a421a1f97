import type { FileResult, MutantResult, MutationTestResult, TestFile } from "mutation-testing-report-schema/api";
import type { TestedMutant, MutationResult, TestName } from "../../mutation/model/result.ts";
import { describeSurvivor } from "../../mutation/verdicts/describe-survivor.ts";

/** The fields that probe adds to the schema's `MutantResult`. */
interface MutantExtensions extends Pick<
  TestedMutant,
  "symbol" | "engine" | "reason" | "ignored" | "baseline" | "why" | "operands"
> {
  /** Test ids, as in `coveredBy`. */
  readonly changedIn: ReadonlyArray<string> | undefined;
  readonly lostBy: string | undefined;
}

/** The format version of the fields that probe adds to the schema. */
export const REPORT_FORMAT_VERSION = 1;

/** The pseudo-test that the viewer shows for a test file's loading, hooks and unhandled errors. */
const WHOLE_FILE_TEST = { name: "(the file as a whole)", wholeFile: true };

export interface MutationReport extends MutationTestResult {
  readonly probe: Pick<MutationResult, "runner" | "durationMs" | "notices" | "shard"> & {
    readonly format: number;
    readonly folder: string;
  };
}

/**
 * Converts `result` to the format of mutation-testing-report-schema, with the extra fields that `parseMutationReport`
 * needs. `version` is probe's version, and `directory` is the working directory relative to the repository root.
 */
export function createMutationReport(result: MutationResult, version: string, directory = ""): MutationReport {
  const testIds = new Map<string, Map<string, string>>();
  let testCount = 0;
  const getTestId = ({ file, name }: TestName): string => {
    const ids = testIds.getOrInsertComputed(file, () => new Map());
    return ids.getOrInsertComputed(name, () => String(testCount++));
  };
  const getTestIds = (tests: ReadonlyArray<TestName> | undefined) => tests && [...new Set(tests.map(getTestId))];
  const createMutantResult = (mutant: TestedMutant): MutantResult & MutantExtensions => {
    const explanation = describeSurvivor(mutant, { operands: Infinity, tests: 3 });
    return {
      id: mutant.id,
      mutatorName: mutant.operator,
      location: mutant.location,
      replacement: mutant.replacement,
      status: mutant.status,
      symbol: mutant.symbol,
      engine: mutant.engine,
      reason: mutant.reason,
      ignored: mutant.ignored,
      baseline: mutant.baseline,
      why: mutant.why,
      operands: mutant.operands,
      statusReason: explanation
        ? [explanation.cause, ...explanation.evidence].join("\n")
        : (mutant.reason ?? mutant.ignored),
      description: explanation?.advice,
      killedBy: mutant.killedBy && [getTestId(mutant.killedBy)],
      coveredBy: getTestIds(mutant.coveredBy),
      changedIn: getTestIds(mutant.changedIn),
      lostBy: mutant.lostBy && getTestId(mutant.lostBy),
    };
  };

  const files = Array.from(
    Map.groupBy(result.mutants, ({ file }) => file),
    ([file, mutants]): [string, FileResult] => {
      const language = /\.[cm]?tsx?$/.test(file) ? "typescript" : "javascript";
      return [file, { language, source: result.sources.get(file)!, mutants: mutants.map(createMutantResult) }];
    },
  );
  const testFiles = [...testIds].map(([file, ids]): [string, TestFile] => [
    file,
    { tests: [...ids].map(([name, id]) => ({ id, ...(name === "" ? WHOLE_FILE_TEST : { name }) })) },
  ]);
  const { runner, durationMs, notices, shard } = result;
  return {
    schemaVersion: "2",
    thresholds: { high: 80, low: 60 },
    framework: { name: "probe", version },
    probe: { format: REPORT_FORMAT_VERSION, folder: directory, runner, durationMs, notices, shard },
    files: Object.fromEntries(files),
    testFiles: Object.fromEntries(testFiles),
  };
}
