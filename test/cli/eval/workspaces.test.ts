import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { expect, it } from "vitest";
import { readTrialTexts } from "../../../src/shell/eval/run/store.ts";
import {
  type EvalRunOutput,
  getRunDirectory,
  runSuite,
  SOLVE_COMMAND,
  createSuiteProject,
  writeSuite,
} from "../../support/eval.ts";
import { commitProject, type TestProject, writeFiles } from "../../support/project.ts";

const JOBS = ["--jobs", "4"];
const verify = { commands: ["true"] };

function runShell(cwd: string, command: string, input = ""): string {
  return execFileSync("sh", ["-c", command], { cwd, input, env: { PATH: process.env.PATH }, encoding: "utf8" });
}

function readArtifacts(project: TestProject, { id, trials }: EvalRunOutput, kind: "patch" | "transcript"): string[] {
  return trials.map((trial) => readTrialTexts(getRunDirectory(project, id), trial, Infinity)[kind] ?? "");
}

it("probe eval run gives a target one clean commit and no answer files, for each workspace kind", async () => {
  const inspectCommand =
    "find . -name .git -prune -o ! -type d -print | LC_ALL=C sort | xargs; git rev-list --all --count; " +
    "git remote; git status --short; git cat-file --batch-all-objects --batch | grep -ac 'ANS[W]ER'; true";
  const project = createSuiteProject({
    files: {
      "solution/a.txt": "ANSWER",
      "hidden/b.txt": "ANSWER",
      "mine/AGENTS.md": "Be brief.",
      "theirs/OTHER.md": "ANSWER",
      "logs/1.log": "",
      "old.txt": "ANSWER",
      "grade.sh": "# ANSWER",
      ".probe/local/eval/earlier/patch": "ANSWER",
    },
  });
  const task = { solution: "solution", verify: { hidden: "hidden", measure: ['sh "$PROBE_SUITE_DIR/grade.sh"'] } };
  const excludes = ["logs"];
  fs.symlinkSync("solution/a.txt", path.join(project.root, "symlink"));
  commitProject(project);
  runShell(project.root, "git rm -q old.txt && git -c user.name=T -c user.email=t@example.invalid commit -qm Next");
  const id = runShell(project.root, "git rev-parse HEAD").trim();
  writeSuite(project, {
    targets: [
      { id: "mine", command: `${inspectCommand}; cat symlink 2>/dev/null; true`, files: "mine" },
      { id: "theirs", command: "true", files: "theirs" },
    ],
    tasks: [
      { ...task, id: "copy", workspace: { path: ".", excludes } },
      { ...task, id: "local", workspace: { kind: "local", path: ".", excludes } },
      { ...task, id: "git", workspace: { kind: "git", url: ".", commit: id, excludes } },
      { ...task, id: "short", workspace: { kind: "git", url: ".", commit: id.slice(0, 10), excludes } },
    ],
    files: { "node_modules/a.js": "", ".env": "ANSWER", ".git/info/exclude": ".env", "new.txt": "" },
  });
  const run = await runSuite(project, [...JOBS, "--target", "mine"]);
  const formatExpectedOutput = (extraFiles: string) =>
    `./.gitignore ./AGENTS.md ./fixture/README.md ${extraFiles}./symlink\n1\n0\n`;
  expect(readArtifacts(project, run, "transcript")).toEqual([
    formatExpectedOutput("./new.txt "),
    formatExpectedOutput("./new.txt ./node_modules/a.js "),
    formatExpectedOutput(""),
    formatExpectedOutput(""),
  ]);
  expect(readArtifacts(project, run, "patch")).toEqual(["", "", "", ""]);
});

it("probe eval run saves a patch that git applies, whatever the target does to its repository", async () => {
  const editCommand = [
    "printf 'two\\r\\n' >> crlf.txt",
    "rm gone.txt swap; rm -r directory; mkdir swap test; echo in > swap/in; echo now > directory",
    "printf '\\0\\1\\2' > 'é \"b\".bin'; echo t > test/a.test.js; echo odd > ':odd'",
    "chmod +x README.md; ln -s README.md link; touch same.txt",
    "echo x > out.log; echo hides > hides.txt; echo hides.txt >> .gitignore",
    "cp -p same-mtime.txt $TMPDIR/was; echo bbbb > same-mtime.txt; touch -r $TMPDIR/was same-mtime.txt",
  ].join("; ");
  const project = createSuiteProject({
    targets: [
      { id: "edits", command: editCommand },
      { id: "commits", command: `${editCommand}; git add -A && git commit -qm Done` },
      { id: "deletes", command: `${editCommand}; rm -rf .git` },
    ],
    tasks: [{ verify }],
    files: {
      "fixture/.gitignore": "*.log\n",
      "fixture/.gitattributes": "* text=auto\n",
      "fixture/crlf.txt": "one\r\n",
      "fixture/same-mtime.txt": "aaaa\n",
      ...Object.fromEntries(["gone.txt", "swap", "directory/in", "same.txt"].map((name) => [`fixture/${name}`, name])),
    },
  });
  const run = await runSuite(project, JOBS);
  const [patch, ...others] = readArtifacts(project, run, "patch");
  expect(others).toEqual([patch, patch]);
  const metrics = { "patch.bytes": Buffer.byteLength(patch!), "patch.filesChanged": 14, "patch.testFilesModified": 1 };
  for (const trial of run.trials) expect(trial).toMatchObject({ outcome: "pass", metrics });

  const copy = `cp -r '${project.root}/fixture'`;
  runShell(project.scratch, `${copy} applied && cd applied && git apply --whitespace=nowarn`, patch);
  runShell(project.scratch, `${copy} edited && cd edited && TMPDIR=.. && ${editCommand}; rm out.log`);
  expect(runShell(project.scratch, "diff -r applied edited; test -x applied/README.md && echo same")).toBe("same\n");
});

it("probe eval run does not modify the user's files if a target writes through links or creates links", async () => {
  const writeThroughLinks = "for f in out absolute shared/data.txt dangling; do echo changed > $f; done";
  const createLinks =
    'ln -s "$PROBE_SUITE_DIR/shared" test; ln -s "$PROBE_SUITE_DIR/mine.txt" a; ln "$PROBE_SUITE_DIR/mine.txt" b';
  const project = createSuiteProject({
    targets: [
      { id: "through", command: `grep -q mine out && ${writeThroughLinks}; grep -q changed README.md` },
      { id: "links", command: createLinks },
      { id: "swaps", command: 'rm -rf "$PWD"; ln -s "$PROBE_SUITE_DIR/shared" "$PWD"' },
    ],
    tasks: [{ verify: { hidden: "hidden", commands: ['test "$(cat a b test/data.txt)" = hhh'] } }],
    files: {
      "mine.txt": "mine",
      "shared/data.txt": "mine",
      "hidden/a": "h",
      "hidden/b": "h",
      "hidden/test/data.txt": "h",
    },
  });
  const links = 'ln -s ../mine.txt out; ln -s "$PWD/README.md" absolute; ln -s ../shared shared; ln -s ../no dangling';
  runShell(path.join(project.root, "fixture"), `${links}; ln -s .. up`);
  const computeChecksums = () =>
    runShell(project.root, "find . -name .probe -prune -o -type f -exec cksum {} + | sort");
  const before = computeChecksums();
  const { trials } = await runSuite(project, JOBS);
  expect(trials.map(({ detail, outcome }) => detail ?? outcome)).toEqual(["pass", "pass", "pass"]);
  expect(computeChecksums()).toBe(before);
});

it("probe eval run runs setup with the user's environment, and excludes its changes from the patch", async () => {
  const setup = ['echo "$MINE" > made.txt', "mkdir build; echo 1 > build/out"];
  const project = createSuiteProject({
    targets: [{ id: "good", command: "git status --short; git rev-list --count HEAD; echo $MINE >> made.txt" }],
    tasks: [{ workspace: { path: "fixture", setup }, verify: { ...verify, forbidPaths: ["build"] } }],
    files: { "fixture/.gitignore": "build/\n" },
  });
  const run = await runSuite(project, ["--keep"], { MINE: "mine" });
  expect(run.trials).toMatchObject([{ outcome: "pass", metrics: { "patch.filesChanged": 1 } }]);
  expect(readArtifacts(project, run, "transcript")).toEqual(["1\n"]);
  expect(readArtifacts(project, run, "patch")[0]).toMatch(/@@\n mine\n\+\n$/);
  const kept = fs.readdirSync(project.tmp).map((name) => path.join(project.tmp, name));
  expect(kept.map((directory) => fs.readFileSync(path.join(directory, "made.txt"), "utf8"))).toEqual(["mine\n\n"]);
  expect(run.stderr).toContain(kept[0]);
});

it("probe eval run --in-place runs in the local directory, and does not modify its repository", async () => {
  const project = createSuiteProject({ tasks: [{ workspace: { kind: "local", path: "." } }] });
  commitProject(project);
  const head = runShell(project.root, "git rev-parse HEAD");
  const run = await runSuite(project, ["--in-place"]);
  expect(run.trials).toMatchObject([{ outcome: "pass", metrics: { "patch.filesChanged": 1 } }]);
  expect(runShell(project.root, "git rev-parse HEAD; git status --short")).toBe(`${head}?? answer.txt\n`);

  writeSuite(project, {
    targets: [{ id: "good", command: SOLVE_COMMAND, files: "variant" }],
    tasks: [{ workspace: { kind: "local", path: "fixture" } }],
  });
  writeFiles(project.root, { "variant/README.md": "Other." });
  expect((await runSuite(project, ["--in-place"])).code).toBe(2);
  expect(runShell(project.root, "cat fixture/*")).toBe("A fixture.\n");
});

it("probe eval run fails before any trial if it cannot fetch the commit", async () => {
  const project = createSuiteProject({ tasks: [{ workspace: { kind: "git", url: ".", commit: "a".repeat(40) } }] });
  commitProject(project);
  expect(await runSuite(project)).toMatchObject({ code: 2, error: { code: "fetch-failed" } });
  expect(fs.readdirSync(project.tmp)).toEqual([]);
});
