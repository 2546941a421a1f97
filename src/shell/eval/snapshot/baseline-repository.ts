import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";
import { runGit } from "../../platform/git.ts";
import { type FileListing, listFiles } from "../files/file-listing.ts";

const INITIAL_GIT_FILES = {
  HEAD: "ref: refs/heads/main\n",
  config: [
    "[core]",
    "\trepositoryformatversion = 0",
    `\tfilemode = ${process.platform !== "win32"}`,
    "\tautocrlf = false",
    "[user]",
    "\tname = probe",
    "\temail = probe@example.invalid",
    "",
  ].join("\n"),
  // Files are stored byte for byte, whatever the workspace's own attributes say.
  "info/attributes": "* -text -filter -ident !eol !diff !working-tree-encoding\n",
};

/** A fixed date makes the commit ID depend only on the files. */
const COMMIT_DATE = "2000-01-01T00:00:00Z";

/** A repository with one commit, stored outside any workspace. */
export interface BaselineRepository {
  readonly gitDir: string;
  /** The files of a workspace's `.git`. */
  readonly repository: FileListing;
  readonly committed: ReadonlySet<string>;
  /** A directory with only the workspace's `.gitignore` files, or `undefined` if it had none. */
  readonly ignoreRulesDirectory: string | undefined;
}

export interface GitLocation {
  readonly gitDir: string;
  readonly workTree: string;
  readonly env?: Readonly<Record<string, string>>;
}

/**
 * Runs git without the user's or a target's configuration, and returns its stdout. `paths` go to stdin, NUL-terminated.
 */
export function runIsolatedGit(
  { gitDir, workTree, env }: GitLocation,
  args: ReadonlyArray<string>,
  paths?: ReadonlyArray<string>,
): Effect.Effect<string, ProbeError> {
  const gitCommand = runGit({
    args,
    cwd: workTree,
    env: {
      PATH: process.env.PATH,
      SYSTEMROOT: process.env.SYSTEMROOT,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_DIR: gitDir,
      GIT_WORK_TREE: workTree,
      GIT_AUTHOR_DATE: COMMIT_DATE,
      GIT_COMMITTER_DATE: COMMIT_DATE,
      ...env,
    },
    input: paths?.map((file) => `${file}\0`).join(""),
  });
  return Effect.flatMap(gitCommand, ({ code, stdout, output }) =>
    code === 0 || (code === 1 && args[0] === "check-ignore")
      ? Effect.succeed(stdout)
      : new ProbeError({
          code: "git-failed",
          message: `Cannot record the files of ${workTree}: ${output.trim().split("\n")[0]}`,
          next: "Check that the files can be read and that the disk has free space.",
        }),
  );
}

/**
 * Commits `files` of `workTree` to a new repository in `directory`. Omits ignored files unless they are in `tracked`.
 */
export function createBaselineRepository(
  directory: string,
  workTree: string,
  files: ReadonlyArray<string>,
  tracked: ReadonlySet<string>,
): Effect.Effect<BaselineRepository, ProbeError> {
  return Effect.gen(function* () {
    const action = `record the files of ${workTree}`;
    const gitDir = path.join(directory, "git");
    const ignoreFiles = files.filter(isIgnoreFile);
    const ignoreRulesDirectory = ignoreFiles.length === 0 ? undefined : path.join(directory, "rules");
    yield* tryFileOperation(action, () => {
      for (const name of ["objects", "refs"]) fs.mkdirSync(path.join(gitDir, name), { recursive: true });
      for (const [name, text] of Object.entries(INITIAL_GIT_FILES)) writeFileWithParents(path.join(gitDir, name), text);
      for (const file of ignoreFiles) {
        const source = path.join(workTree, file);
        writeFileWithParents(
          path.join(ignoreRulesDirectory!, file),
          fs.lstatSync(source).isFile() ? fs.readFileSync(source) : "",
        );
      }
    });
    const untracked = files.filter((file) => !tracked.has(file));
    const ignored = yield* findIgnoredFiles({ gitDir, ignoreRulesDirectory }, untracked);
    const committed = files.filter((file) => !ignored.has(file));
    const location = { gitDir, workTree };
    yield* runIsolatedGit(location, ["update-index", "--add", "-z", "--stdin"], committed);
    const tree = yield* runIsolatedGit(location, ["write-tree"]);
    const commit = yield* runIsolatedGit(location, ["commit-tree", "-m", "Start", tree.trim()]);
    yield* tryFileOperation(action, () =>
      writeFileWithParents(path.join(gitDir, "packed-refs"), `${commit.trim()} refs/heads/main\n`),
    );
    // Without cached sizes and times in the index, git compares files by content.
    yield* runIsolatedGit(location, ["read-tree", "HEAD"]);
    yield* runIsolatedGit(location, ["repack", "-adnq", "--window=0"]);
    const hasAttributes = files.some((file) => file.endsWith(".gitattributes"));
    const shouldSkip = (file: string) => file === "objects/info" || (file === "info" && !hasAttributes);
    const repository = yield* runInBatches(action, listFiles(gitDir, { shouldSkip }));
    return { gitDir, ignoreRulesDirectory, repository, committed: new Set(committed) };
  });
}

/** Returns the `files` that match the ignore rules recorded with the baseline. */
export function findIgnoredFiles(
  { gitDir, ignoreRulesDirectory }: Pick<BaselineRepository, "gitDir" | "ignoreRulesDirectory">,
  files: ReadonlyArray<string>,
): Effect.Effect<Set<string>, ProbeError> {
  if (ignoreRulesDirectory === undefined || files.length === 0) return Effect.succeed(new Set());
  // Git would parse a leading colon as pathspec magic.
  const literalPaths = files.map((file) => `./${file}`);
  return Effect.map(
    runIsolatedGit(
      { gitDir, workTree: ignoreRulesDirectory },
      ["check-ignore", "--no-index", "-z", "--stdin"],
      literalPaths,
    ),
    (stdout) => new Set(stdout.split("\0").map((file) => file.slice(2))),
  );
}

export function isIgnoreFile(file: string): boolean {
  return /(^|\/)\.gitignore$/.test(file);
}

function writeFileWithParents(file: string, data: string | Uint8Array): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, data);
}
