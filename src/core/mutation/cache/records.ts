// Moves results between the cache's records of test files and the warm scheduler.
import { memoize } from "../../collections/memoize.ts";
import { isPackagePath } from "../../project/path-globs.ts";
import { hasCompleteDependencies, type SchedulerState, type TestFileState } from "../warm/scheduler-state.ts";
import type { TestFileRecord } from "./contents.ts";

/** A suite whose coverage has been recorded. */
export interface SuiteRecording {
  /** Distinguishes the suites of a monorepo. */
  readonly suiteKey: string;
  readonly state: SchedulerState;
  /** The id and source file of each mutant, by its index. */
  readonly mutants: ReadonlyArray<{ readonly id: string; readonly file: string }>;
  /** Whether its test files load built output in place of the sources. */
  readonly usesBuild: boolean;
}

type Records = ReadonlyMap<string, TestFileRecord>;

const NO_SOURCES: ReadonlyArray<string> = [];

/** Pairs each file with its record's key. A test file can run in several of a runner's projects, with a record for each. */
function addRecordKeys<File extends { readonly path: string }>(
  suiteKey: string,
  files: ReadonlyArray<File>,
): Array<readonly [string, File]> {
  const occurrences = new Map<string, number>();
  return files.map((file) => {
    occurrences.set(file.path, (occurrences.get(file.path) ?? 0) + 1);
    return [JSON.stringify([suiteKey, file.path, occurrences.get(file.path)]), file];
  });
}

/** Returns the paths of the test files that need not run: they are known to pass, and to use none of `mutatedFiles`. */
export function findUnaffectedTestFiles(
  suiteKey: string,
  files: ReadonlyArray<{ readonly path: string }>,
  mutatedFiles: ReadonlySet<string>,
  records: Records,
): Set<string> {
  const paths = new Set(files.map(({ path }) => path));
  const includesAllMutated = memoize((sources: ReadonlyArray<string>) => mutatedFiles.isSubsetOf(new Set(sources)));
  for (const [key, { path }] of addRecordKeys(suiteKey, files)) {
    const record = records.get(key);
    if (
      record === undefined ||
      !includesAllMutated(record.watched) ||
      record.files.some((file) => mutatedFiles.has(file))
    ) {
      paths.delete(path);
    }
  }
  return paths;
}

function isCacheable(file: TestFileState, { usesBuild }: SuiteRecording): boolean {
  const isDeterministic = file.flakyTests.size + file.suspectTests.size === 0;
  return !usesBuild && hasCompleteDependencies(file) && file.tier !== "cold" && isDeterministic;
}

/** Adds the cached passes and kills to `recording.state`. A record that lacks a file which is now used is skipped. */
export function applyCachedResults(recording: SuiteRecording, records: Records): void {
  const { state } = recording;
  const indexesById = new Map(recording.mutants.map(({ id }, index) => [id, index]));
  for (const [key, file] of addRecordKeys(recording.suiteKey, state.files)) {
    const record = records.get(key);
    if (record === undefined || !isCacheable(file, recording)) continue;
    const recordedFiles = new Set(record.files);
    if (file.usedFiles.values().some((used) => !isPackagePath(used) && !recordedFiles.has(used))) continue;
    for (const used of recordedFiles) file.usedFiles.add(used);
    for (const id of record.passed) if (indexesById.has(id)) file.passedMutants.add(indexesById.get(id)!);
    for (const [id, verdict] of record.caught) {
      const mutant = indexesById.get(id);
      if (mutant === undefined || !state.coverage[mutant]!.has(file)) continue;
      state.verdicts.set(mutant, verdict);
      state.killers.set(mutant, {
        file,
        test: file.recording!.tests.findIndex(({ name }) => name === verdict.killedBy?.name),
      });
    }
  }
}

/** Returns the records of a suite, even an interrupted one, merged with what `earlierRecords` hold of other mutants. */
export function collectCacheRecords(
  recording: SuiteRecording,
  earlierRecords: Records,
): Array<readonly [string, TestFileRecord]> {
  const { state, mutants } = recording;
  const verdictsByFile = Map.groupBy(state.verdicts, ([mutant]) => state.killers.get(mutant)!.file);
  const addMutatedSources = memoize((watched: ReadonlyArray<string>) => {
    const sources = new Set([...watched, ...mutants.map(({ file }) => file)]);
    return sources.size === watched.length ? watched : [...sources];
  });
  return addRecordKeys(recording.suiteKey, state.files).map(([key, file]) => {
    const files = [...file.usedFiles].filter((used) => !isPackagePath(used));
    if (!isCacheable(file, recording)) return [key, { files, watched: NO_SOURCES, passed: [], caught: [] }];
    const { tests } = file.recording!;
    const earlier = earlierRecords.get(key);
    const caught = (verdictsByFile.get(file) ?? []).map(([mutant, verdict]) => [mutants[mutant]!.id, verdict] as const);
    const record = {
      files: [...new Set([...files, ...(earlier?.files ?? [])])],
      watched:
        tests.length > 0 && tests.every(({ ran }) => ran)
          ? addMutatedSources(earlier?.watched ?? NO_SOURCES)
          : NO_SOURCES,
      passed: [
        ...new Set([...(earlier?.passed ?? []), ...[...file.passedMutants].map((mutant) => mutants[mutant]!.id)]),
      ],
      caught: [...new Map([...(earlier?.caught ?? []), ...caught])],
    };
    return [key, record];
  });
}
