import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { createInvalidTemplateError, MANIFEST_FILE, parseManifest } from "../../../core/harness/template/manifest.ts";
import { selectGitRef } from "../../../core/harness/template/git-refs.ts";
import {
  type GitSource,
  formatGitSource,
  type VersionRequest,
  redactUrlCredentials,
} from "../../../core/harness/template/source.ts";
import { getRoleResolver } from "../../../core/harness/template/stamp.ts";
import type { HarnessEntry, HarnessTemplate } from "../../../core/harness/model/template.ts";
import { formatDidYouMean, findClosestMatches } from "../../../core/text/suggestions.ts";
import { runGit, getUserEnvironment } from "../../platform/git.ts";
import { type ProcessCommand } from "../../platform/process-runner.ts";
import { scopedTempDirectory } from "../../platform/temp-directory.ts";

const TIMEOUT_MINUTES = 10;

type GitRunner = (
  args: ReadonlyArray<string>,
  io?: Pick<ProcessCommand, "input" | "encoding">,
) => Effect.Effect<string, ProbeError>;

interface GitTreeEntry {
  readonly mode: string;
  readonly object: string;
  readonly path: string;
}

/**
 * Reads a template from the objects of one commit, fetched into a temporary bare repository. Nothing is checked out, so
 * hooks, filters, attributes and line-ending settings have no effect.
 */
export const loadGitTemplate = Effect.fn("loadGitTemplate")(function* (
  source: GitSource,
  requested: VersionRequest,
): Effect.fn.Return<HarnessTemplate, ProbeError, Scope.Scope> {
  const git = createGitRunner(yield* scopedTempDirectory, source);
  const { commit, ref } = yield* fetchCommit(git, source, requested);
  const name = formatGitSource({ ...source, ref });
  const treeEntries = yield* listTree(git, commit, source.subdirectory);
  const manifests = treeEntries.filter(({ path, mode }) => path === MANIFEST_FILE && mode.startsWith("100"));
  const manifest = yield* Effect.fromResult(parseManifest((yield* readBlobs(git, manifests)).get(MANIFEST_FILE), name));
  const getRole = getRoleResolver(manifest);
  const includedEntries = treeEntries.filter(({ path }) => path !== MANIFEST_FILE && getRole(path) !== "never");
  const submodule = includedEntries.find(({ mode }) => mode === "160000");
  if (submodule) {
    return yield* createInvalidTemplateError(name, [
      `${submodule.path} is a submodule`,
      'Commit its files, or list it under "never".',
    ]);
  }
  return { manifest, files: yield* readBlobs(git, includedEntries), source: name, resolved: commit };
}, Effect.scoped);

function createGitRunner(directory: string, source: GitSource): GitRunner {
  const env = { ...getUserEnvironment(), GIT_DIR: `${directory}/git`, GIT_TERMINAL_PROMPT: "0" };
  const settings = [`core.hooksPath=${directory}/no-hooks`, "gc.auto=0", "maintenance.auto=false"];
  const configArgs = settings.flatMap((setting) => ["-c", setting]);
  const timeoutMs = TIMEOUT_MINUTES * 60_000;
  return (args, io) =>
    Effect.gen(function* () {
      const result = yield* runGit({ args: [...configArgs, ...args], cwd: directory, env, timeoutMs, ...io });
      if (result.code === 0) return result.stdout;
      const gitMessage = /^(?:fatal|error): (.*)/m.exec(result.output)?.[1] ?? `git ${args[0]} failed`;
      const reason = result.timedOut
        ? `git timed out after ${TIMEOUT_MINUTES} minutes`
        : redactUrlCredentials(gitMessage, source.url);
      return yield* new ProbeError({
        code: "template-not-found",
        message: `Cannot fetch the template ${formatGitSource(source)}: ${reason}`,
        next: "Check the URL with `git ls-remote`. For a private repository, use a credential helper or an SSH agent.",
      });
    });
}

function fetchCommit(
  git: GitRunner,
  source: GitSource,
  requested: VersionRequest,
): Effect.Effect<{ commit: string; ref: string }, ProbeError> {
  return Effect.gen(function* () {
    const advertised = [...(yield* git(["ls-remote", "--", source.url])).matchAll(/^(\w+)\t([^^\n]+)$/gm)];
    const refs = advertised.map((match) => match[2]!);
    const selection = selectGitRef(refs, source.ref, requested);
    if (selection === undefined) return yield* createMissingRefError(source, source.ref || "HEAD", refs);
    const format = advertised[0]?.[1]?.length === 64 ? "sha256" : "sha1";
    yield* git(["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
    const fetch = (flags: string[], ...refspecs: string[]) =>
      git(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...flags, "--", source.url, ...refspecs]);
    // A server may reject a shallow fetch, or a fetch by commit hash.
    const revision = yield* Effect.catch(Effect.as(fetch(["--depth=1"], selection.fetch), "FETCH_HEAD"), () =>
      refs.includes(selection.fetch)
        ? Effect.as(fetch([], selection.fetch), "FETCH_HEAD")
        : Effect.as(fetch([], "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"), selection.fetch),
    );
    const commit = yield* Effect.mapError(git(["rev-parse", "--verify", `${revision}^{commit}`]), () =>
      createMissingRefError(source, selection.fetch, refs),
    );
    return { commit: commit.trim(), ref: selection.ref };
  });
}

function createMissingRefError(source: GitSource, ref: string, refs: ReadonlyArray<string>): ProbeError {
  const names = refs.map((fullRef) => fullRef.replace(/^refs\/(?:heads|tags)\//, ""));
  return new ProbeError({
    code: "template-not-found",
    message: `Cannot fetch the template ${formatGitSource(source)}: it has no tag, branch or commit ${ref}`,
    next: formatDidYouMean(findClosestMatches(ref, names)) ?? "`git ls-remote` lists its tags and branches.",
  });
}

function listTree(git: GitRunner, commit: string, subdirectory: string): Effect.Effect<GitTreeEntry[], ProbeError> {
  const prefix = subdirectory === "" ? "" : `${subdirectory}/`;
  return Effect.map(git(["ls-tree", "-r", "-z", commit]), (stdout) =>
    stdout.split("\0").flatMap((line) => {
      const [, mode = "", object = "", path] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
      return path?.startsWith(prefix) ? [{ mode, object, path: path.slice(prefix.length) }] : [];
    }),
  );
}

/** `git cat-file` prints each blob as `OBJECT blob SIZE\nCONTENT\n`. */
function readBlobs(
  git: GitRunner,
  treeEntries: ReadonlyArray<GitTreeEntry>,
): Effect.Effect<Map<string, HarnessEntry>, ProbeError> {
  const input = treeEntries.map(({ object }) => `${object}\n`).join("");
  return Effect.map(git(["cat-file", "--batch"], { input, encoding: "latin1" }), (stdout) => {
    const files = new Map<string, HarnessEntry>();
    let offset = 0;
    for (const { mode, path } of treeEntries) {
      const start = stdout.indexOf("\n", offset) + 1;
      const end = start + Number(stdout.slice(offset, start).split(" ")[2]);
      const kind = mode === "120000" ? "link" : "file";
      files.set(path, { kind, content: stdout.slice(start, end), executable: mode === "100755" });
      offset = end + 1;
    }
    return files;
  });
}
