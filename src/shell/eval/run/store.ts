import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { withTrials } from "../../../core/eval/run/matrix.ts";
import type { Run, RunHeader } from "../../../core/eval/model/run.ts";
import { parseRunHeader, parseTrial, serializeRunRecord } from "../../../core/eval/run/serialization.ts";
import type { Cell, Trial, TrialArtifacts } from "../../../core/eval/model/trial.ts";
import { formatDidYouMean, findClosestMatches } from "../../../core/text/suggestions.ts";
import { tryFileOperation, readTextIfExists } from "../../platform/file-operations.ts";
import { computeSha256 } from "../../platform/hash.ts";
import { getRelativePath } from "../../platform/paths.ts";
import { ensureLocalDirectory, writeAtomic } from "../../platform/atomic-write.ts";

const RUNS_DIRECTORY = ".probe/local/eval";
const HEADER_FILE_NAME = "run.json";
const TRIALS_DIRECTORY = "trials";

/**
 * A run and the absolute path of its directory. The library's `evaluate` returns this, so `folder` is a public name.
 */
export interface SavedRun {
  readonly run: Run;
  readonly folder: string;
}

/** The ID, start time and empty directory of a run whose header is not saved yet. */
export interface AllocatedRun extends Pick<RunHeader, "id" | "startedAt"> {
  readonly directory: string;
}

/** Persists the headers and trial records of eval runs. `name` is a run ID, or the path of a run's directory. */
export interface RunStore {
  /** Returns the directory of the run `name`. */
  readonly find: (name: string, cwd: string) => Effect.Effect<string, ProbeError>;
  /** Reads the run `name` with the trials saved so far. */
  readonly open: (name: string, cwd: string) => Effect.Effect<SavedRun, ProbeError>;
  /** Creates the directory of a new run. IDs sort by time. `find` ignores it until its header is saved. */
  readonly allocate: (cwd: string) => Effect.Effect<AllocatedRun, ProbeError>;
  /** Saves `header` without any trials, and creates the directory for trials. */
  readonly saveHeader: (directory: string, header: RunHeader) => Effect.Effect<void, ProbeError>;
  /** Saves `trial`, replacing an earlier trial of the same cell. */
  readonly saveTrial: (directory: string, trial: Trial) => Effect.Effect<void, ProbeError>;
}

/** The `RunStore` service. Its default uses files under `.probe/local/eval`, and a layer can replace or wrap it. */
export const RunStore = Context.Reference<RunStore>("probe/RunStore", {
  defaultValue: () => ({
    find: findRunDirectory,
    open: readRun,
    allocate: createRunDirectory,
    saveHeader: writeHeader,
    saveTrial: writeTrial,
  }),
});

// Accessors for the current `RunStore`.
export const findRun: RunStore["find"] = (name, cwd) => RunStore.use((store) => store.find(name, cwd));
export const openRun: RunStore["open"] = (name, cwd) => RunStore.use((store) => store.open(name, cwd));
export const allocateRun: RunStore["allocate"] = (cwd) => RunStore.use((store) => store.allocate(cwd));
export const saveHeader: RunStore["saveHeader"] = (directory, header) =>
  RunStore.use((store) => store.saveHeader(directory, header));
export const saveTrial: RunStore["saveTrial"] = (directory, trial) =>
  RunStore.use((store) => store.saveTrial(directory, trial));

function readRun(name: string, cwd: string): Effect.Effect<SavedRun, ProbeError> {
  return Effect.gen(function* () {
    const directory = yield* findRunDirectory(name, cwd);
    const readFile = (file: string) =>
      tryFileOperation(`read ${getRelativePath(cwd, file)}`, () => readTextIfExists(file) ?? "");
    const headerFile = path.join(directory, HEADER_FILE_NAME);
    const header = yield* Effect.fromResult(
      parseRunHeader(getRelativePath(cwd, headerFile), yield* readFile(headerFile)),
    );
    const names = yield* tryFileOperation(`list the trials of ${name}`, () =>
      listEntryNames(path.join(directory, TRIALS_DIRECTORY)),
    );
    const trials = yield* Effect.forEach(
      names
        .filter((entryName) => entryName.endsWith(".json"))
        .map((entryName) => path.join(directory, TRIALS_DIRECTORY, entryName)),
      (file) =>
        Effect.flatMap(readFile(file), (text) => Effect.fromResult(parseTrial(getRelativePath(cwd, file), text))),
    );
    return { run: withTrials(header, trials), folder: directory };
  });
}

function findRunDirectory(name: string, cwd: string): Effect.Effect<string, ProbeError> {
  return Effect.gen(function* () {
    const hasRunHeader = (directory: string): boolean => fs.existsSync(path.join(directory, HEADER_FILE_NAME));
    const runsDirectory = path.join(cwd, RUNS_DIRECTORY);
    const found = [path.join(runsDirectory, name), path.resolve(cwd, name)].find(hasRunHeader);
    if (found !== undefined) return found;
    const ids = (yield* tryFileOperation(`list ${RUNS_DIRECTORY}`, () => listEntryNames(runsDirectory))).filter((id) =>
      hasRunHeader(path.join(runsDirectory, id)),
    );
    const closestId = findClosestMatches(name, ids);
    const fallbackHint =
      ids.length === 0
        ? "Make one with probe eval run SUITE, or pass a run's directory."
        : `The latest runs are: ${ids.slice(-3).toReversed().join(", ")}`;
    return yield* new ProbeError({
      code: "no-run",
      message: `Cannot find the run ${name}: it is neither an id in ${RUNS_DIRECTORY} nor a directory with a ${HEADER_FILE_NAME}`,
      next: formatDidYouMean(closestId) ?? fallbackHint,
    });
  });
}

function createRunDirectory(cwd: string): Effect.Effect<AllocatedRun, ProbeError> {
  return Effect.gen(function* () {
    yield* ensureLocalDirectory(cwd);
    const startedAt = new Date().toISOString();
    const time = startedAt.slice(0, 19).replaceAll(/[-:]/g, "").replace("T", "-");
    const id = `${time}-${randomBytes(3).toString("hex")}`;
    const directory = path.join(cwd, RUNS_DIRECTORY, id);
    yield* tryFileOperation(`create ${RUNS_DIRECTORY}/${id}`, () => fs.mkdirSync(directory, { recursive: true }));
    return { id, startedAt, directory };
  });
}

function writeHeader(directory: string, header: RunHeader): Effect.Effect<void, ProbeError> {
  const { trials: _, ...headerFields } = { trials: [], ...header };
  return Effect.andThen(
    tryFileOperation(`create ${directory}`, () =>
      fs.mkdirSync(path.join(directory, TRIALS_DIRECTORY), { recursive: true }),
    ),
    writeAtomic(path.join(directory, HEADER_FILE_NAME), serializeRunRecord(headerFields)),
  );
}

function writeTrial(directory: string, trial: Trial): Effect.Effect<void, ProbeError> {
  return writeAtomic(`${getTrialBasePath(directory, trial)}.json`, serializeRunRecord(trial));
}

/** Returns the paths of the patch and transcript of `cell` in the run's `directory`. */
export function getTrialTextPaths(directory: string, cell: Cell): Readonly<Record<keyof TrialArtifacts, string>> {
  const basePath = getTrialBasePath(directory, cell);
  return { patch: `${basePath}.patch`, transcript: `${basePath}.transcript` };
}

/** Reads the patch and transcript of `trial`, each with `readTruncatedText`. */
export function readTrialTexts(directory: string, trial: Cell, maxBytes: number): TrialArtifacts {
  const { patch, transcript } = getTrialTextPaths(directory, trial);
  return { patch: readTruncatedText(patch, maxBytes), transcript: readTruncatedText(transcript, maxBytes) };
}

/**
 * Reads `file`, or returns `undefined` if it is not a regular file. Above `maxBytes`, returns only the head and tail,
 * around a line with the omitted byte count.
 */
export function readTruncatedText(file: string, maxBytes: number): string | undefined {
  // The run may be untrusted, so a symlink in it must not pull local files into a report.
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (stats.size <= maxBytes) return fs.readFileSync(file, "utf8");
  const half = Math.floor(maxBytes / 2);
  const descriptor = fs.openSync(file, "r");
  try {
    const readHalf = (position: number): string => {
      const bytes = Buffer.alloc(half);
      return bytes.toString("utf8", 0, fs.readSync(descriptor, bytes, 0, half, position));
    };
    const [head, tail] = [readHalf(0).replace(/\uFFFD$/, ""), readHalf(stats.size - half).replace(/^\uFFFD+/, "")];
    return `${head}\n[… ${stats.size - 2 * half} bytes left out …]\n${tail}`;
  } finally {
    fs.closeSync(descriptor);
  }
}

function getTrialBasePath(directory: string, { repeat, task, target }: Cell): string {
  return path.join(directory, TRIALS_DIRECTORY, `${repeat}.${toFileName(task)}.${toFileName(target)}`);
}

/** Returns a file name that is unique to `id`, even on a case-insensitive file system. */
function toFileName(id: string): string {
  if (/^[a-z0-9_-]{1,64}$/.test(id)) return id;
  return `${id.replaceAll(/[^\w-]/g, "_").slice(0, 48)}~${computeSha256(id).slice(0, 12)}`;
}

function listEntryNames(directory: string): string[] {
  return fs.existsSync(directory) ? fs.readdirSync(directory).toSorted() : [];
}
