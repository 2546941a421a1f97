import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { LOCK_FILE } from "../../../core/harness/lock/lock.ts";
import { planUpgrade } from "../../../core/harness/upgrade/plan.ts";
import type { HarnessUpgradePlan } from "../../../core/harness/upgrade/types.ts";
import { STATE_FILE } from "../../../core/harness/template/state.ts";
import type { HarnessEntry, HarnessTemplate, HarnessState, TokenValues } from "../../../core/harness/model/template.ts";
import { resolveTokenValues } from "../../../core/harness/template/tokens.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { applyTransaction, runPlanner, createMetadataSteps, validateStepPaths } from "./apply.ts";
import { closeJournal } from "./journal.ts";
import { encodeUpdatedLock, readLock } from "../lock/lock.ts";
import { beginCommand } from "./project-lock.ts";
import { createBackupFiles, getNextPreservedDirectory, PRESERVED_DIRECTORY } from "./preserve.ts";
import { readInternalFile, encodeStateFile, createTextEntry, decodeStateFile } from "../lock/state.ts";
import { loadTemplate, formatStoredSource } from "../sources/load-template.ts";
import { listDescendants } from "../files/file-writer.ts";

export interface HarnessUpgradeRequest {
  /** The absolute path of the project root. */
  readonly root: string;
  /** The directory that a relative template source is resolved against. */
  readonly cwd: string;
  /** Token values from the command line. */
  readonly tokenValues: TokenValues;
  readonly dryRun: boolean;
}

export interface HarnessUpgradeResult {
  readonly plan: HarnessUpgradePlan;
  /** The directory of the preserved files, relative to the project root. */
  readonly preservedIn: string | undefined;
}

/** A project's state file and its parsed content. */
export interface LoadedHarnessState {
  readonly file: HarnessEntry;
  readonly tracked: HarnessState;
}

/** Reads the state of the project at `root`. Fails, naming `command`, if the project has no template. */
export function requireState(root: string, command: string): Effect.Effect<LoadedHarnessState, ProbeError> {
  return Effect.flatMap(readInternalFile(root, STATE_FILE), (file) =>
    file === undefined
      ? new ProbeError({
          code: "no-template",
          message: `Cannot ${command}: this directory has no ${STATE_FILE}, so it follows no template`,
          next: "Run it at the root of the project. To start following a template, run probe harness adopt TEMPLATE.",
        })
      : Effect.map(decodeStateFile(file), (tracked) => ({ file, tracked })),
  );
}

/** Upgrades the project to `source`, or to the newest version of its template if `source` is `undefined`. */
export const upgradeProject = Effect.fn("upgradeProject")(function* (
  source: string | undefined,
  request: HarnessUpgradeRequest,
): Effect.fn.Return<HarnessUpgradeResult, ProbeError, Scope.Scope> {
  yield* beginCommand(request.root, "upgrade", request.dryRun);
  const state = yield* requireState(request.root, "upgrade");
  const template = yield* source === undefined
    ? loadTemplate(state.tracked.source, request.root, "newest")
    : loadTemplate(source, request.cwd, "as-written");
  return yield* applyTemplate("upgrade", template, state, request);
}, Effect.scoped);

/** Plans the changes for `loadedTemplate`, and applies them unless `dryRun` is set. Call `beginCommand` first. */
export const applyTemplate = Effect.fn("applyTemplate")(function* (
  mode: HarnessUpgradePlan["mode"],
  loadedTemplate: HarnessTemplate,
  state: LoadedHarnessState | undefined,
  request: HarnessUpgradeRequest,
): Effect.fn.Return<HarnessUpgradeResult, ProbeError> {
  const { root, dryRun } = request;
  const lockFile = yield* readInternalFile(root, LOCK_FILE);
  const lock = yield* readLock(root);
  const values = yield* Effect.fromResult(
    resolveTokenValues(loadedTemplate.manifest, state?.tracked.values ?? {}, request.tokenValues),
  );
  const template = { ...loadedTemplate, source: formatStoredSource(loadedTemplate, root) };
  const listFiles = (directory: string) => listDescendants(root, directory).files;
  const plan = yield* runPlanner(root, (readPath) =>
    planUpgrade({ base: state?.tracked, next: { template, values }, mode, look: readPath, list: listFiles }),
  );
  const preservedIn =
    plan.preserved.length === 0
      ? undefined
      : yield* tryFileOperation("preserve your files", () =>
          getNextPreservedDirectory(root, PRESERVED_DIRECTORY, template.manifest.version),
        );
  if (dryRun) return yield* Effect.as(Effect.fromResult(validateStepPaths(plan.steps)), { plan, preservedIn });

  const newLockText = encodeUpdatedLock(lock, template, plan.region);
  const journal = yield* applyTransaction(root, {
    command: mode,
    backups: preservedIn === undefined ? [] : createBackupFiles(preservedIn, plan.preserved),
    steps: plan.steps,
    metadataSteps: [
      ...createMetadataSteps(STATE_FILE, state?.file, encodeStateFile(plan.tracked)),
      ...createMetadataSteps(LOCK_FILE, lockFile, newLockText === undefined ? undefined : createTextEntry(newLockText)),
    ],
    origins: new Map(plan.files.flatMap(({ path, from }) => (from === undefined ? [] : [[path, from]]))),
  });
  if (journal !== undefined) yield* closeJournal(root, mode === "stamp" ? "drop" : "keep");
  return { plan, preservedIn };
});
