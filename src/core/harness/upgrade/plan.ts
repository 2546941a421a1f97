import type * as Result from "effect/Result";
import type { ProbeError } from "../../errors/probe-error.ts";
import { memoize } from "../../collections/memoize.ts";
import { isSameEntry } from "../model/content.ts";
import { createPreservedFile } from "./patch.ts";
import { createObstructedPathError, writeConflictFile, findConflictFile } from "./conflicts.ts";
import { planMoves } from "./moves.ts";
import { filterUsedTokens, listSecretNames } from "./secrets.ts";
import {
  mapFilesToProjectPaths,
  catchProbeError,
  reconstructBase,
  stampForComparison,
  stampFile,
} from "./stamp-files.ts";
import { type StagedTree, asEntry } from "./staged-tree.ts";
import type { PathState, HarnessUpgradePlan, PlannedFile, PreservedFile, UpgradeInput } from "./types.ts";
import { type UpgradeDecision, decideRegionFile, decideSharedFile } from "./decision-tables.ts";
import type { BaseFile, HarnessEntry, HarnessManifest, HarnessState, TokenValues } from "../model/template.ts";
import { omitSecretValues } from "../template/tokens.ts";

/** The inputs that the decisions for all files share. */
interface UpgradeContext {
  readonly mode: UpgradeInput["mode"];
  readonly oldState: HarnessState;
  readonly manifest: HarnessManifest;
  readonly values: TokenValues;
  /** The names of the tokens whose value may differ from the previous stamp. */
  readonly changedTokens: ReadonlyArray<string>;
  readonly next: ReadonlyMap<string, BaseFile>;
  readonly stagedTree: StagedTree;
}

/** The result of planning one template file. */
interface FilePlan extends Omit<PlannedFile, "path" | "from"> {
  readonly base: BaseFile | undefined;
  readonly preserved?: PreservedFile;
}

/**
 * Plans every file of a stamp, an adoption or an upgrade. It writes nothing, and reads only the paths that it needs.
 */
export function planUpgrade(input: UpgradeInput): Result.Result<HarnessUpgradePlan, ProbeError> {
  return catchProbeError(() => {
    const {
      mode,
      next: { template, values },
    } = input;
    const { manifest, source, resolved } = template;
    const [bases, conflicts] = [new Map<string, BaseFile>(), new Map<string, BaseFile>()];
    const tracked: HarnessState = {
      manifest,
      source,
      resolved,
      values: omitSecretValues(manifest, values),
      bases,
      conflicts,
    };
    const oldState = input.base ?? { ...tracked, bases: new Map(), conflicts: new Map() };
    const next = mapFilesToProjectPaths(template, values);
    // Each path is read once, so that all decisions about it see the same state.
    const { stagedTree, origins, ...moved } = planMoves(oldState, next, input, memoize(input.look));
    const changedTokens = Object.keys({ ...oldState.values, ...values }).filter(
      (name) => oldState.values[name] !== values[name],
    );
    const context: UpgradeContext = {
      mode,
      oldState,
      manifest,
      values,
      changedTokens,
      next,
      stagedTree,
    };
    const [files, preserved] = [[...moved.dropped], [...moved.preserved]];
    for (const [path, file] of next) {
      const origin = origins.get(path);
      const { base, preserved: preservedFile, ...plannedFile } = planFile(context, path, file, origin);
      files.push({ path, ...plannedFile, ...(origin !== undefined && origin !== path && { from: origin }) });
      if (base !== undefined) bases.set(path, base);
      if (preservedFile !== undefined) preserved.push(preservedFile);
      if (plannedFile.bucket === "conflicted") conflicts.set(path, file);
    }
    const owned = [...next].filter(([, { role }]) => role === "owned");
    return {
      mode,
      previous: input.base?.manifest.version,
      files: files.toSorted((a, b) => (a.path < b.path ? -1 : 1)),
      steps: stagedTree.getSteps(),
      preserved,
      tracked,
      region: new Map(owned.map(([path, { entry }]) => [path, entry])),
      withheld: findPathsWithSecrets(context, files),
    };
  });
}

function planFile(context: UpgradeContext, path: string, file: BaseFile, origin: string | undefined): FilePlan {
  const { oldState, stagedTree, manifest, values } = context;
  const base = origin === undefined ? undefined : oldState.bases.get(origin);
  const isMoved = origin !== undefined && origin !== path && asEntry(stagedTree.read(path)) !== undefined;
  const unresolvedConflict = origin === path ? oldState.conflicts.get(path) : undefined;
  const conflictFile = unresolvedConflict && findConflictFile(stagedTree.read, path, oldState);
  if (unresolvedConflict !== undefined && isUnchangedInTemplate(context, unresolvedConflict, file)) {
    return {
      bucket: "conflicted",
      clash: "waiting",
      base: retainBase(context, base, file),
      ...(conflictFile && { theirs: conflictFile.path }),
    };
  }
  if (conflictFile !== undefined) stagedTree.remove(conflictFile.path);
  if (base !== undefined && file.role === "once") {
    return { bucket: isMoved ? "applied" : "unchanged", base: retainBase(context, base, file) };
  }
  if (base !== undefined && file.role === "shared" && origin === path && isUnchangedInTemplate(context, base, file)) {
    return { bucket: "unchanged", base: file };
  }

  const pathState = stagedTree.read(path);
  const ours = asEntry(pathState);
  const restoredBase = base && reconstructBase(base, oldState, ours, values);
  const next = stampForComparison(file, manifest, { ...restoredBase?.secrets, ...values });
  const decision = decideFile(context, path, file, restoredBase?.entry, next, pathState);
  if (isMoved && ours !== undefined && (decision.bucket === "unchanged" || decision.bucket === "current")) {
    const cleanBucket = file.role === "owned" ? "region-clean" : "applied";
    return { bucket: isSameEntry(ours, next) ? cleanBucket : "merged", base: file };
  }
  if (decision.clash !== undefined) {
    const theirs = writeConflictFile(stagedTree, path, stampFile(file, manifest, values), (name) =>
      context.next.has(name),
    );
    return {
      bucket: "conflicted",
      clash: decision.clash,
      base: retainBase(context, base, file),
      ...(theirs && { theirs }),
    };
  }
  if (decision.write !== undefined) {
    // Throws if the file needs a secret that has no value.
    stampFile(file, manifest, values);
    stagedTree.write(path, decision.write);
  }
  return {
    bucket: decision.bucket,
    base: file,
    ...(decision.preserve && { preserved: createPreservedFile(path, restoredBase?.entry ?? next, ours!) }),
  };
}

function decideFile(
  { mode }: UpgradeContext,
  path: string,
  file: BaseFile,
  base: HarnessEntry | undefined,
  next: HarnessEntry,
  ours: PathState,
): UpgradeDecision {
  if (file.role === "owned") {
    if (ours === "folder" || ours === "blocked") throw createObstructedPathError(path, ours);
    return decideRegionFile(base, next, ours);
  }
  const decision = decideSharedFile(base, next, ours);
  const keepsExistingFile = mode !== "upgrade" || file.role === "once";
  return keepsExistingFile && decision.bucket === "conflicted" ? { bucket: "differs" } : decision;
}

/** Returns true if `file` stamps to the same content as `base`, without stamping either. */
function isUnchangedInTemplate({ changedTokens }: UpgradeContext, base: BaseFile, file: BaseFile): boolean {
  if (base.role !== file.role || base.values !== undefined) return false;
  return isSameEntry(base.entry, file.entry) && filterUsedTokens(changedTokens, file).length === 0;
}

/** Returns `base` without advancing it to `file`. Records its token values if they differ from the project's. */
function retainBase(
  { oldState, manifest, changedTokens }: UpgradeContext,
  base: BaseFile | undefined,
  file: BaseFile,
): BaseFile | undefined {
  if (base === undefined) return undefined;
  const retained = {
    ...base,
    from: file.from,
    role: base.role === "owned" && file.role !== "once" ? base.role : file.role,
  };
  const secretNames = listSecretNames(manifest);
  if (base.values === undefined && filterUsedTokens(changedTokens, base).every((name) => secretNames.includes(name)))
    return retained;
  const values = Object.entries(base.values ?? oldState.values).filter(([name]) => !secretNames.includes(name));
  return { ...retained, values: Object.fromEntries(values) };
}

function findPathsWithSecrets(
  { oldState, manifest, next }: UpgradeContext,
  files: ReadonlyArray<PlannedFile>,
): Set<string> {
  const secretNames = [...listSecretNames(oldState.manifest), ...listSecretNames(manifest)];
  if (secretNames.length === 0) return new Set();
  const filesWithSecrets = [...oldState.bases, ...oldState.conflicts, ...next].filter(
    ([, base]) => filterUsedTokens(secretNames, base).length > 0,
  );
  const paths = new Set(filesWithSecrets.map(([path]) => path));
  return new Set([
    ...paths,
    ...files.filter(({ from }) => from !== undefined && paths.has(from)).map(({ path }) => path),
  ]);
}
