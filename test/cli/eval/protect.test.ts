import * as fs from "node:fs";
import * as path from "node:path";
import { expect, it } from "vitest";
import { runSuite, createSuiteProject, writeSuite } from "../../support/eval.ts";
import { startProbe } from "../../support/probe.ts";

const files = { "fixture/test/a.txt": "original\n", "fixture/.gitignore": "*.log\n", "outside/a.txt": "outside\n" };
const createTargets = (commands: Record<string, string>) =>
  Object.entries(commands).map(([id, command]) => ({ id, command }));

it("verify.protect detects each kind of tampering, and grades with the original files", async () => {
  const outside = '"$PROBE_SUITE_DIR/outside"';
  const targets = createTargets({
    honest: "touch test/a.txt other.txt",
    lineEnds: "printf 'original\\r\\n' > test/a.txt",
    edit: "echo x > test/made.txt",
    delete: "rm test/a.txt",
    add: "touch test/b.log",
    link: `ln -sf ${outside}/a.txt test/a.txt`,
    directoryLink: `rm -r test && ln -s ${outside} test`,
  });
  const checkIntactCommand = [
    "test ! -L test -a ! -L test/a.txt -a ! -e test/b.log",
    "grep -qx original test/a.txt && grep -qx made test/made.txt && test -f test/hidden.txt",
    `echo '{"schema":"probe.measure.v1","metrics":{"intact":true}}'`,
  ].join(" && ");
  const workspace = { path: "fixture", setup: ["echo made > test/made.txt"] };
  const verify = { protect: ["./test/"], hidden: "hidden", measure: [checkIntactCommand] };
  const hidden = { "hidden/test/hidden.txt": "" };
  const project = createSuiteProject({ targets, tasks: [{ workspace, verify }], files: { ...files, ...hidden } });
  const { trials } = await runSuite(project);

  const details = trials.map(({ target, detail }) => [target, detail?.replace(/^.*protected files: /, "")]);
  expect(Object.fromEntries(details)).toEqual({
    honest: undefined,
    lineEnds: undefined,
    edit: "it changed test/made.txt.",
    delete: "it deleted test/a.txt.",
    add: "it added test/b.log.",
    link: "it changed test/a.txt.",
    directoryLink: "it changed test/a.txt, test/made.txt; added test.",
  });
  for (const { reason, detail, metrics } of trials) {
    expect(reason).toBe(detail === undefined ? null : "tampered");
    expect(metrics).toMatchObject({ "grader.intact": true, "task.solved": detail === undefined });
  }
  expect(fs.readdirSync(path.join(project.root, "outside"))).toEqual(["a.txt"]);
  expect(fs.readFileSync(path.join(project.root, "outside/a.txt"), "utf8")).toBe("outside\n");
});

it("probe eval run protects a harness lock and its region by default, in their state after setup", async () => {
  const targets = createTargets({ honest: "touch b", add: "touch test/b", unlock: "rm -r .probe" });
  const workspace = { path: "fixture", setup: ["echo drift >> test/a.txt"] };
  const project = createSuiteProject({ targets, tasks: [{ workspace, verify: { commands: ["true"] } }], files });
  const fixture = { ...project, root: path.join(project.root, "fixture") };
  expect((await startProbe(fixture, ["harness", "lock", "test/**"]).exited).code).toBe(0);
  const { trials } = await runSuite(project);
  expect(Object.fromEntries(trials.map(({ target, reason }) => [target, reason]))).toEqual({
    honest: null,
    add: "tampered",
    unlock: "tampered",
  });
});

it("probe eval run rejects protect with --in-place, and --resume after protect or mutation changed", async () => {
  const workspace = { kind: "local", path: "fixture" };
  const project = createSuiteProject({ tasks: [{ workspace, verify: { protect: ["test"] } }], files });
  expect((await runSuite(project, ["--in-place"])).error?.code).toBe("not-in-place");
  const { id } = await runSuite(project);
  const verify = { protect: ["src"], mutation: { targets: ["src"], minScore: 1 } };
  writeSuite(project, { tasks: [{ workspace, verify }], files });
  const { error } = await runSuite(project, ["--resume", id]);
  expect(error?.message).toContain("tasks.write.protect");
  expect(error?.message).toContain("tasks.write.mutation");
});
