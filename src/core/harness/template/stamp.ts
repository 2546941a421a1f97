import * as Result from "effect/Result";
import picomatch from "picomatch/posix.js";
import { ProbeError } from "../../errors/probe-error.ts";
import { isBinary } from "../model/content.ts";
import { restoreDotfileName, findLinkProblem, findPathProblem, countParentSegments } from "./path-validation.ts";
import type { ByteString, HarnessEntry, HarnessManifest, TemplateFileRole, TokenValues } from "../model/template.ts";
import { replaceTokens } from "./tokens.ts";

const roleResolvers = new WeakMap<HarnessManifest, (templatePath: string) => TemplateFileRole>();

/**
 * Returns a cached function from a template path to its role. If globs overlap, the precedence is `never`, `owned`,
 * `once`. `never` also covers everything under a matching directory. `_gitignore` and `_npmrc` match by either name.
 */
export function getRoleResolver(manifest: HarnessManifest): (templatePath: string) => TemplateFileRole {
  return roleResolvers.getOrInsertComputed(manifest, createRoleResolver);
}

function createRoleResolver(manifest: HarnessManifest): (templatePath: string) => TemplateFileRole {
  const isNever = compileGlobs(manifest.never.flatMap((glob) => [glob, `${glob}/**`]));
  const [isOwned, isOnce] = [compileGlobs(manifest.owned), compileGlobs(manifest.once)];
  return (path) => (isNever(path) ? "never" : isOwned(path) ? "owned" : isOnce(path) ? "once" : "shared");
}

/**
 * Returns the project path for `templatePath`. Tokens in an owned path are not replaced, so that the region is the same
 * in every project. Fails if the path leaves the project or enters `.git`, or if `values` make it match `owned` or
 * `never`.
 */
export function stampPath(
  templatePath: string,
  manifest: HarnessManifest,
  values: TokenValues,
): Result.Result<string, ProbeError> {
  const getRole = getRoleResolver(manifest);
  const unstampedPath = restoreDotfileName(templatePath);
  const mayHaveTokens = unstampedPath.includes("__") && getRole(templatePath) !== "owned";
  return Result.flatMap(
    mayHaveTokens ? replaceTokens(unstampedPath, manifest, values) : Result.succeed(unstampedPath),
    (path) => {
      const changedRole = path !== unstampedPath && getRole(path) !== getRole(templatePath) ? getRole(path) : undefined;
      const problem =
        findPathProblem(path) ??
        (changedRole === "never" || changedRole === "owned" ? `matches "${changedRole}"` : undefined);
      if (problem === undefined) return Result.succeed(path);
      return Result.fail(
        createUnsafePathError(templatePath, `the path ${JSON.stringify(path)} ${problem}`, path !== unstampedPath),
      );
    },
  );
}

/** Replaces the tokens in `entry` with `values`. Returns owned and binary files unchanged. */
export function stampEntry(
  entry: HarnessEntry,
  role: TemplateFileRole,
  manifest: HarnessManifest,
  values: TokenValues,
): Result.Result<HarnessEntry, ProbeError> {
  if (role === "owned" || !entry.content.includes("__") || isBinary(entry.content)) return Result.succeed(entry);
  return Result.flatMap(replaceTokens(entry.content, manifest, values, encodeByteString), (content) => {
    const problem =
      entry.kind === "link"
        ? findLinkProblem(decodeByteString(content), countParentSegments(entry.content))
        : undefined;
    if (problem === undefined) return Result.succeed({ ...entry, content });
    return Result.fail(
      createUnsafePathError(`the link to ${decodeByteString(entry.content)}`, `its target ${problem}`, true),
    );
  });
}

/** Decodes `bytes` as UTF-8. */
export function decodeByteString(bytes: ByteString): string {
  return new TextDecoder().decode(toByteArray(bytes));
}

export function toByteArray(bytes: ByteString): Uint8Array {
  // An indexed loop, since `Uint8Array.from` is too slow for a whole archive.
  const array = new Uint8Array(bytes.length);
  for (let index = 0; index < bytes.length; index++) array[index] = bytes.charCodeAt(index);
  return array;
}

/** Encodes `text` as UTF-8. */
export function encodeByteString(text: string): ByteString {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

function compileGlobs(globs: ReadonlyArray<string>): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const matches = picomatch([...globs], { dot: true, nonegate: true });
  return (path) => matches(path) || (restoreDotfileName(path) !== path && matches(restoreDotfileName(path)));
}

function createUnsafePathError(subject: string, reason: string, isCausedByValue: boolean): ProbeError {
  return new ProbeError({
    code: "unsafe-path",
    message: `Cannot stamp ${subject}: ${reason}`,
    next: isCausedByValue ? "Give its token another value with --set NAME=VALUE." : "Rename it in the template.",
  });
}
