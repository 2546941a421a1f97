import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { memoize } from "../../core/collections/memoize.ts";
import { createFileClassifier, type PrivateFileKind } from "../../core/secrets/private-files.ts";
import { createRedactor, type Redactor } from "../../core/secrets/redactor.ts";
import { extractSecretText } from "../../core/secrets/secret-text.ts";
import { createTextIndex, type TextIndex } from "../../core/secrets/text-index.ts";
import { isInside, getRelativePath } from "../platform/paths.ts";
import type { Project } from "../project/project.ts";
import { recordsAccessTimes, wasAccessed } from "./access-times.ts";
import { limitTotalSize, readText, readTrackedText } from "./file-texts.ts";

/** A copy of the project that has just been made. Paths are absolute. */
export interface TrackedCopy {
  readonly root: string;
  /** A scratch directory on the same file system as `root`. */
  readonly stateDirectory: string;
  readonly entries: ReadonlyMap<string, { readonly kind: string; readonly target?: string }>;
  readonly passedValues: ReadonlyArray<string>;
  readonly dotenvValues: ReadonlyArray<string>;
}

/** Tracks the secrets that the tests of one run could access, across all its copies. */
export interface SecretTracker {
  /** Watches the private files of `copy` until the scope closes, which must be before the copy is removed. */
  readonly trackCopy: (copy: TrackedCopy) => Effect.Effect<void, never, Scope.Scope>;
  /** Records the files, relative to `cwd`, that a warm worker loaded or read. */
  readonly recordUsedFiles: (files: Iterable<string>) => void;
  /** Returns a redactor for all that tests have accessed so far. */
  readonly getRedactor: () => Redactor;
}

const trackers = new WeakMap<Project, SecretTracker>();

/** Returns the tracker of `project`. Each run locates its project once, so a tracker lasts for one run. */
export function getSecretTracker(project: Project): SecretTracker {
  return trackers.getOrInsertComputed(project, createSecretTracker);
}

function createSecretTracker(project: Project): SecretTracker {
  const toOriginal = (file: string): string => path.join(project.root, file);
  const classifyFile = memoize(
    createFileClassifier({
      ignoredPaths: project.ignored,
      isNestedCheckout: (directory) => fs.existsSync(toOriginal(`${directory}/.git`)),
      readGitignore: (directory) => readText(toOriginal(`${directory}/.gitignore`)),
    }),
  );
  const getTrackedIndex = memoize<TextIndex, void>(() =>
    createTextIndex(readTrackedText(project, (file) => classifyFile(file) !== undefined)),
  );
  const secretValues = new Set<string>();
  /** By absolute path in the project. */
  const accessedFiles = new Map<string, PrivateFileKind>();
  const getSecretText = memoize((file) => extractSecretText(readText(file), accessedFiles.get(file)!));
  const openCopyScans = new Set<() => void>();
  let isExposed = false;

  const recordAccess = (file: string, kind: PrivateFileKind): void => {
    accessedFiles.set(toOriginal(file), kind);
    // Runners scan build output without running it, so its access time is no sign that a test used it.
    isExposed ||= kind === "data";
  };

  const scanCopy = ({ root, stateDirectory, entries }: TrackedCopy, copiedAtMs: number): void => {
    const isObservable = memoize<boolean, void>(() => recordsAccessTimes(stateDirectory));
    for (const [copiedPath, entry] of entries) {
      const isExternalLink = entry.target !== undefined && !isInside(root, entry.target);
      if ((entry.kind !== "file" && !isExternalLink) || !isInside(root, copiedPath)) continue;
      const file = copiedPath.slice(root.length + 1).replaceAll(path.sep, "/");
      const kind = classifyFile(file);
      if (kind === undefined || accessedFiles.has(toOriginal(file))) continue;
      if (isExternalLink || !isObservable() || wasAccessed(copiedPath, copiedAtMs)) recordAccess(file, kind);
    }
  };

  // The collections only grow, so their sizes are a valid cache key.
  let current: { readonly key: string; readonly redactor: Redactor } | undefined;

  return {
    trackCopy: (copy) =>
      Effect.suspend(() => {
        const copiedAtMs = Date.now();
        const scan = (): void => scanCopy(copy, copiedAtMs);
        for (const value of [...copy.passedValues, ...copy.dotenvValues]) secretValues.add(value);
        isExposed ||= copy.passedValues.length > 0;
        openCopyScans.add(scan);
        return Effect.addFinalizer(() =>
          Effect.sync(() => {
            openCopyScans.delete(scan);
            scan();
          }),
        );
      }),
    recordUsedFiles(files) {
      for (const used of files) {
        const file = getRelativePath(project.root, path.resolve(project.cwd, used));
        const kind = classifyFile(file);
        // A file that exists only in the copy was made by the tests or their build, from files that are themselves watched.
        if (kind === undefined || !fs.existsSync(toOriginal(file))) continue;
        recordAccess(file, kind);
        isExposed = true;
      }
    },
    getRedactor() {
      for (const scan of openCopyScans) scan();
      const key = `${secretValues.size} ${accessedFiles.size} ${isExposed}`;
      if (current?.key !== key) {
        const getSecretTexts = (kind: PrivateFileKind): string[] =>
          limitTotalSize([...accessedFiles.keys()].filter((file) => accessedFiles.get(file) === kind)).map(
            getSecretText,
          );
        const exposure = { secretValues: [...secretValues], isExposed, getSecretTexts, getTrackedIndex };
        current = { key, redactor: createRedactor(exposure) };
      }
      return current.redactor;
    },
  };
}
