import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { hasSourceFormat } from "../../../core/mutation/ast/source-format.ts";
import {
  type ChangesSinceBase,
  detectRenames,
  ALL_LINES,
  type FileChange,
  type LineRange,
  parseHunks,
  parseNameStatus,
} from "../../../core/mutation/selection/changes.ts";
import { isTestCode } from "../../../core/project/source-files.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { readGitOutput } from "../../platform/git.ts";
import type { Project } from "../../project/project.ts";

const DIFF_ARGUMENTS = ["diff", "--no-color", "--no-ext-diff", "--no-textconv"];
const GIT_CONCURRENCY = { concurrency: 8 } as const;

/** Reads the changes since the merge base of `ref` and `HEAD`: committed, staged, unstaged and untracked. */
export const readChanges = Effect.fn("readChanges")(function* (
  project: Project,
  ref: string,
): Effect.fn.Return<ChangesSinceBase, ProbeError> {
  const { cwd } = project;
  const base = yield* findMergeBase(project, ref);
  const [nameStatus, untrackedOutput] = yield* Effect.all(
    [
      readGitOutput(cwd, [...DIFF_ARGUMENTS, "--name-status", "-z", "-M", "--relative", base, "--"]),
      readGitOutput(cwd, ["ls-files", "-z", "--others", "--exclude-standard"]),
    ],
    GIT_CONCURRENCY,
  );
  const projectFiles = new Set(project.files);
  const tracked = parseNameStatus(nameStatus).filter(({ from, to }) => isSourceOrTest(from) || isSourceOrTest(to));
  const untracked = untrackedOutput.split("\0").filter((file) => projectFiles.has(file) && isSourceOrTest(file));

  const deletedOrTestFiles = tracked.flatMap(({ from, to }) =>
    from !== undefined && (to === undefined || isTestCode(from)) ? [from] : [],
  );
  const baseTexts = yield* readBaseTexts(cwd, base, deletedOrTestFiles);
  const readCurrentText = (file: string): string => readFileSync(join(cwd, file), "utf8");

  const { sourceChanges, oldTests } = yield* tryFileOperation("read the changed files", () => {
    const deleted = new Map(
      tracked.flatMap(({ from, to }) =>
        to === undefined && baseTexts.has(from!) ? [[from!, baseTexts.get(from!)!]] : [],
      ),
    );
    const renames = detectRenames(
      deleted,
      new Map(untracked.map((file) => [file, deleted.size > 0 ? readCurrentText(file) : ""])),
    );
    const changes: FileChange[] = [...tracked, ...untracked.map((to) => ({ from: renames.get(to), to }))];
    const isUnchangedTest = ({ from, to }: FileChange): boolean =>
      projectFiles.has(to!) && isTestCode(to!) && isSameText(baseTexts.get(from!), readCurrentText(to!));
    const unchangedTests = new Set(changes.filter(isUnchangedTest).map(({ from }) => from));
    return {
      sourceChanges: changes.filter(({ to }) => projectFiles.has(to!) && hasSourceFormat(to!)),
      // A previous version that is not valid UTF-8 cannot be restored from its decoded text.
      oldTests: new Map(
        [...baseTexts].filter(
          ([file, text]) => isTestCode(file) && !unchangedTests.has(file) && !text.includes("\uFFFD"),
        ),
      ),
    };
  });
  const lines = yield* Effect.forEach(
    sourceChanges,
    (change) => Effect.map(readChangedLines(cwd, base, change), (ranges) => [change.to!, ranges] as const),
    GIT_CONCURRENCY,
  );
  return { base, lines: new Map(lines), oldTests };
});

function isSourceOrTest(file: string | undefined): boolean {
  return file !== undefined && (hasSourceFormat(file) || isTestCode(file));
}

function isSameText(a: string | undefined, b: string): boolean {
  return a?.replaceAll("\r\n", "\n") === b.replaceAll("\r\n", "\n");
}

/** Maps each of `files` to its content at the commit `base`. A file that git cannot read is omitted. */
function readBaseTexts(cwd: string, base: string, files: ReadonlyArray<string>): Effect.Effect<Map<string, string>> {
  const readEntry = (file: string) =>
    Effect.match(readGitOutput(cwd, ["cat-file", "blob", `${base}:./${file}`]), {
      onSuccess: (text) => [[file, text] as const],
      onFailure: () => [],
    });
  return Effect.map(Effect.forEach(files, readEntry, GIT_CONCURRENCY), (entries) => new Map(entries.flat()));
}

function readChangedLines(
  cwd: string,
  base: string,
  { from, to }: FileChange,
): Effect.Effect<ReadonlyArray<LineRange>, ProbeError> {
  if (from === undefined) return Effect.succeed(ALL_LINES);
  const flags = ["--unified=0", "--inter-hunk-context=0", "--text", "--ignore-cr-at-eol"];
  const diff = readGitOutput(cwd, ["--literal-pathspecs", ...DIFF_ARGUMENTS, ...flags, `${base}:./${from}`, "--", to!]);
  return Effect.map(diff, parseHunks);
}

function findMergeBase({ cwd, ignored }: Project, ref: string): Effect.Effect<string, ProbeError> {
  const createError = (cause: string, next: string): ProbeError =>
    new ProbeError({ code: "no-base", message: `Cannot find what changed since ${ref}: ${cause}`, next });
  if (ignored === undefined) {
    return createError(`${cwd} is not in a git checkout`, "Omit --since, or run probe in a checkout.");
  }
  const mergeBase = Effect.map(readGitOutput(cwd, ["merge-base", "--end-of-options", ref, "HEAD"]), (output) =>
    output.trim(),
  );
  return Effect.catch(mergeBase, () =>
    Effect.gen(function* () {
      const isShallow = (yield* readGitOutput(cwd, ["rev-parse", "--is-shallow-repository"])).trim() === "true";
      const refExists = yield* Effect.isSuccess(
        readGitOutput(cwd, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]),
      );
      const branch = ref.replace(/^origin\//, "");
      const refspec = refExists || /[~^]|^HEAD$/.test(ref) ? "" : ` ${branch}:refs/remotes/origin/${branch}`;
      const fetchCommand = `git fetch${isShallow ? " --unshallow" : ""} origin${refspec}`;
      if (isShallow) {
        return yield* createError(
          "this clone is shallow, and lacks the merge base",
          `Run \`${fetchCommand}\`, or check out with fetch-depth: 0.`,
        );
      }
      return yield* refExists
        ? createError("it shares no history with HEAD", "Name a branch or commit that has a common ancestor with HEAD.")
        : createError(
            "git knows no such revision",
            `Check the name, or run \`${fetchCommand}\` and pass origin/${branch}.`,
          );
    }),
  );
}
