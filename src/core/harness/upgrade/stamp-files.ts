import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";
import { getParentPaths } from "../../project/parent-paths.ts";
import { filterUsedTokens, extractSecretValues, listSecretNames, formatToken } from "./secrets.ts";
import { getRoleResolver, stampEntry, stampPath } from "../template/stamp.ts";
import type {
  BaseFile,
  HarnessEntry,
  HarnessManifest,
  HarnessTemplate,
  HarnessState,
  TokenValues,
} from "../model/template.ts";

/** Runs `plan`, and converts a thrown `ProbeError` to a failure. */
export function catchProbeError<A>(plan: () => A): Result.Result<A, ProbeError> {
  try {
    return Result.succeed(plan());
  } catch (error) {
    if (error instanceof ProbeError) return Result.fail(error);
    throw error;
  }
}

/** Returns a template's files by project path. Throws if two files need the same path. */
export function mapFilesToProjectPaths(
  { manifest, files }: HarnessTemplate,
  values: TokenValues,
): Map<string, BaseFile> {
  const getRole = getRoleResolver(manifest);
  const bases = new Map<string, BaseFile>();
  const createCollisionError = (a: string, b: string, path: string): ProbeError =>
    new ProbeError({
      code: "harness-path-taken",
      message: `Cannot stamp both ${a} and ${b}: each needs the path ${path}.`,
      next: "Give their tokens other values with --set, or rename one of them in the template.",
    });
  for (const [from, entry] of files) {
    const [path, role] = [Result.getOrThrow(stampPath(from, manifest, values)), getRole(from)];
    if (role === "never" || (path !== from && getRole(path) === "never")) continue;
    const other = bases.get(path);
    if (other !== undefined) throw createCollisionError(other.from, from, path);
    bases.set(path, { from, role, entry });
  }
  for (const [path, { from }] of bases) {
    const parent = getParentPaths(path).find((directory) => bases.has(directory));
    if (parent !== undefined) throw createCollisionError(bases.get(parent)!.from, from, parent);
  }
  return bases;
}

/** Stamps a file for writing. Throws if it needs a secret that is not in `values`. */
export function stampFile({ entry, role }: BaseFile, manifest: HarnessManifest, values: TokenValues): HarnessEntry {
  return Result.getOrThrow(stampEntry(entry, role, manifest, values));
}

/** Like `stampFile`, but leaves the placeholder of a secret that is not in `values`. */
export function stampForComparison(base: BaseFile, manifest: HarnessManifest, values: TokenValues): HarnessEntry {
  const tokens = filterUsedTokens(listSecretNames(manifest), base).map((name) => [name, formatToken(name)] as const);
  return stampFile(base, manifest, { ...Object.fromEntries(tokens), ...values });
}

/** Stamps `base` as it was originally written. Secrets come from `ours` if possible, else from `providedValues`. */
export function reconstructBase(
  base: BaseFile,
  state: HarnessState,
  ours: HarnessEntry | undefined,
  providedValues: TokenValues,
): { readonly entry: HarnessEntry; readonly secrets: TokenValues } {
  const values = base.values ?? state.values;
  const secretNames = filterUsedTokens(listSecretNames(state.manifest), base).filter(
    (name) => !Object.hasOwn(values, name),
  );
  const tokens = Object.fromEntries([
    ...Object.keys(values).map((name) => [name, {}] as const),
    ...secretNames.map((name) => [name, { secret: true }] as const),
  ]);
  const manifest = { ...state.manifest, tokens };
  const unresolved = stampForComparison(base, manifest, values);
  if (secretNames.length === 0) return { entry: unresolved, secrets: {} };
  const providedSecrets = Object.fromEntries(
    Object.entries(providedValues).filter(([name]) => secretNames.includes(name)),
  );
  // A word that contains the provided value is that value plus adjacent text that the user added.
  const extractedSecrets = Object.entries(extractSecretValues(ours, unresolved, secretNames)).filter(
    ([name, word]) => !providedSecrets[name] || !word.includes(providedSecrets[name]),
  );
  const secrets = { ...providedSecrets, ...Object.fromEntries(extractedSecrets) };
  return { entry: stampForComparison(base, manifest, { ...secrets, ...values }), secrets };
}
