import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "@effect/vitest";
import { checkProject } from "../../../../src/shell/harness/check.ts";
import { lockGlobs } from "../../../../src/shell/harness/lock-globs.ts";
import { resolveConflicts } from "../../../../src/shell/harness/upgrade/resolve.ts";
import { adoptTemplate, stampProject } from "../../../../src/shell/harness/upgrade/stamp.ts";
import { undoLastCommand } from "../../../../src/shell/harness/upgrade/undo.ts";
import { upgradeProject } from "../../../../src/shell/harness/upgrade/upgrade.ts";
import { HarnessFileWriter } from "../../../../src/shell/harness/files/file-writer.ts";
import { readTree, writeTemplate, writeTree } from "../../../support/harness.ts";
import {
  createOutdatedProject,
  USER_EDITS,
  TEMPLATE_V1,
  createTempProject,
  createUpgradeRequest,
} from "../../../support/harness-upgrade.ts";
import type { TestProject } from "../../../support/project.ts";

const upgradeToNewest = (project: TestProject) => upgradeProject(undefined, createUpgradeRequest(project));

/** Returns `program` with `hook` called before each of its file operations. */
function withWriteHook<A, E>(
  program: Effect.Effect<A, E>,
  hook: (index: number, file: string) => void,
): Effect.Effect<A, E> {
  const liveWriter = HarnessFileWriter.defaultValue();
  let writeCount = 0;
  const addHook =
    <Rest extends unknown[]>(write: (root: string, file: string, ...rest: Rest) => void) =>
    (root: string, file: string, ...rest: Rest) => {
      hook(writeCount++, file);
      write(root, file, ...rest);
    };
  return Effect.provideService(program, HarnessFileWriter, {
    writeEntry: addHook(liveWriter.writeEntry),
    moveFile: addHook(liveWriter.moveFile),
    removeFile: addHook(liveWriter.removeFile),
  });
}

/** Runs `program`, failing each file operation whose index satisfies `shouldFail`. Returns true if `program` fails. */
function runWithFailingWrites<A, E>(
  program: Effect.Effect<A, E>,
  shouldFail: (index: number) => boolean,
): Effect.Effect<boolean> {
  const hook = (index: number) => {
    if (shouldFail(index)) throw new Error("no space left on device");
  };
  return Effect.isFailure(withWriteHook(program, hook));
}

describe("recovery from a failed write", () => {
  it.live("upgradeProject can be undone or completed after a failure at any write", () =>
    Effect.gen(function* () {
      const project = yield* createOutdatedProject();
      const before = readTree(project.root);
      const written: string[] = [];
      yield* withWriteHook(upgradeToNewest(project), (_, file) => written.push(file));
      const after = readTree(project.root);
      expect(written[0]).toMatch(/pending.journal$/);
      expect(written[1]).toMatch(/^.probe\/preserved\/001-2.0.0\//);
      expect(written.at(-2)).toBe(".probe/harness.lock.json");
      yield* undoLastCommand(project.root);

      for (let failureIndex = 1; failureIndex < written.length; failureIndex++) {
        expect(yield* runWithFailingWrites(upgradeToNewest(project), (index) => index >= failureIndex)).toBe(true);
        yield* undoLastCommand(project.root);
        expect(readTree(project.root)).toEqual(before);
        expect(yield* runWithFailingWrites(upgradeToNewest(project), (index) => index >= failureIndex)).toBe(true);
        yield* upgradeToNewest(project);
        expect(readTree(project.root)).toEqual(after);
        expect(
          yield* runWithFailingWrites(
            undoLastCommand(project.root),
            (index) => index >= Math.min(failureIndex, written.length - 2),
          ),
        ).toBe(true);
        yield* undoLastCommand(project.root);
        expect(readTree(project.root)).toEqual(before);
      }
    }),
  );

  it.live("upgradeProject rolls back after one failed write, and the next undo reverts nothing", () =>
    Effect.gen(function* () {
      const project = yield* createOutdatedProject();
      yield* upgradeToNewest(project);
      const before = readTree(project.root);
      writeTemplate(project, { version: "3.0.0" }, TEMPLATE_V1);
      expect(yield* runWithFailingWrites(upgradeToNewest(project), (index) => index === 5)).toBe(true);
      expect(readTree(project.root)).toEqual(before);
      yield* undoLastCommand(project.root);
      expect(readTree(project.root)).toEqual(before);
    }),
  );

  it.live("stampProject completes when it is run again", () =>
    Effect.gen(function* () {
      const [project, referenceProject] = [createTempProject(), createTempProject()];
      const stampInto = (target: TestProject) =>
        stampProject(writeTemplate(target, {}, TEMPLATE_V1), createUpgradeRequest(target));
      expect(yield* runWithFailingWrites(stampInto(project), (index) => index >= 5)).toBe(true);
      yield* Effect.all([stampInto(project), stampInto(referenceProject)]);
      expect(readTree(project.root)).toEqual(readTree(referenceProject.root));
    }),
  );

  it.live("upgradeProject keeps both versions of an owned file that is edited before the second run", () =>
    Effect.gen(function* () {
      const project = yield* createOutdatedProject();
      let stopped = false;
      const failAtStateFile = (_: number, file: string) => {
        if ((stopped ||= file.endsWith("state.jsonl"))) throw new Error("stopped");
      };
      yield* Effect.flip(withWriteHook(upgradeToNewest(project), failAtStateFile));
      expect((yield* Effect.flip(resolveConflicts(project.root, ["clash.txt"], "ours"))).code).toBe("unfinished");
      expect((yield* Effect.flip(lockGlobs(project.root, ["run.sh"]))).code).toBe("unfinished");
      writeTree(project.root, { "qa/check.mjs": "later\n" });
      yield* upgradeToNewest(project);
      expect(Object.values(readTree(project.root))).toEqual(
        expect.arrayContaining([USER_EDITS["qa/check.mjs"], "later\n"]),
      );
    }),
  );
});

it.live("upgradeProject does not overwrite a file that is edited between planning and writing", () =>
  Effect.gen(function* () {
    const project = yield* createOutdatedProject();
    const before = readTree(project.root);
    const lateEdit = { "merged.txt": "A\nb\nc\nd\ne\n".replace("b", "late") };
    const error = yield* Effect.flip(
      withWriteHook(upgradeToNewest(project), (index) => index === 1 && writeTree(project.root, lateEdit)),
    );
    expect(error.code).toBe("changed-meanwhile");
    expect(readTree(project.root)).toEqual({ ...before, ...lateEdit });
    yield* upgradeToNewest(project);
    expect(readTree(project.root)["merged.txt"]).toBe("A\nlate\nc\nd\nE\n");
  }),
);

it.live("upgradeProject does not write through a directory that became a link after planning", () =>
  Effect.gen(function* () {
    const project = yield* createOutdatedProject();
    const createLink = () => fs.symlinkSync(project.scratch, path.join(project.root, "new"));
    expect(
      (yield* Effect.flip(withWriteHook(upgradeToNewest(project), (index) => index === 1 && createLink()))).code,
    ).toBe("changed-meanwhile");
    expect(readTree(project.scratch)).toEqual({});
  }),
);

it.live.each([".probe", ".probe/local", ".probe/preserved"])(
  "upgradeProject writes nothing if %s is a symbolic link",
  (name) =>
    Effect.gen(function* () {
      const project = yield* createOutdatedProject();
      const [inside, outside] = [path.join(project.root, name), path.join(project.scratch, "elsewhere")];
      fs.mkdirSync(inside, { recursive: true });
      fs.renameSync(inside, outside);
      fs.symlinkSync(outside, inside);
      const before = readTree(project.parent);
      expect((yield* Effect.flip(upgradeToNewest(project))).message).toMatch(/not a regular (file|directory)/);
      expect(readTree(project.parent)).toEqual(before);
    }),
);

it.live("upgradeProject rejects a file name over 255 bytes before it writes", () =>
  Effect.gen(function* () {
    const project = yield* createOutdatedProject();
    const before = readTree(project.root, []);
    writeTemplate(project, { tokens: { NAME: { default: "n".repeat(256) } } }, { "fresh/__NAME__": "a\n" });
    expect((yield* Effect.flip(upgradeToNewest(project))).code).toBe("name-too-long");
    expect(readTree(project.root, [])).toEqual(before);
  }),
);

describe("undoLastCommand", () => {
  it.live("restores permissions, and skips an upgrade that changed nothing", () =>
    Effect.gen(function* () {
      const project = yield* createOutdatedProject();
      const readMode = (name: string) => fs.statSync(path.join(project.root, name)).mode & 0o777;
      for (const name of ["merged.txt", "moved.txt"]) fs.chmodSync(path.join(project.root, name), 0o600);
      const before = readTree(project.root);
      yield* upgradeToNewest(project);
      expect([readMode("merged.txt"), readMode("new/place.txt")]).toEqual([0o600, 0o600]);
      yield* upgradeToNewest(project);
      yield* undoLastCommand(project.root);
      expect(readTree(project.root)).toEqual(before);
      expect([readMode("merged.txt"), readMode("moved.txt")]).toEqual([0o600, 0o600]);
      expect((yield* Effect.flip(undoLastCommand(project.root))).code).toBe("nothing-to-undo");
    }),
  );

  it.live("keeps later edits, and preserves the earlier versions that it cannot restore", () =>
    Effect.gen(function* () {
      const project = yield* createOutdatedProject();
      yield* upgradeToNewest(project);
      const laterEdits = { "qa/check.mjs": "later\n", "moved.txt": "new here\n", "grows/inner.txt": "later too\n" };
      writeTree(project.root, laterEdits);
      const { kept, preserved } = yield* undoLastCommand(project.root);
      const tree = readTree(project.root, []);
      expect(kept).toEqual(["grows", "grows/inner.txt", "moved.txt", "qa/check.mjs"]);
      expect(tree).toMatchObject({ ...USER_EDITS, ...laterEdits });
      expect(preserved.map((file) => tree[file])).toEqual(
        expect.arrayContaining([USER_EDITS["qa/check.mjs"], USER_EDITS["moved.txt"]]),
      );
    }),
  );

  it.live.each(["ours", "theirs"] as const)("reverts a resolve --%s together with its upgrade", (side) =>
    Effect.gen(function* () {
      const project = yield* createOutdatedProject();
      const before = readTree(project.root);
      yield* upgradeToNewest(project);
      yield* resolveConflicts(project.root, ["clash.txt"], side);
      expect(readTree(project.root)["clash.txt"]).toBe(`${side}\n`);
      expect(Object.values(readTree(project.root))).toContain("ours\n");
      yield* undoLastCommand(project.root);
      expect(readTree(project.root)).toEqual(before);
    }),
  );

  it.live("keeps entries that were locked after the upgrade", () =>
    Effect.gen(function* () {
      const project = yield* createOutdatedProject();
      writeTree(project.root, { "qa/check.mjs": TEMPLATE_V1["qa/check.mjs"]!, "grader.js": "grade\n" });
      yield* upgradeToNewest(project);
      yield* Effect.scoped(lockGlobs(project.root, ["grader.js"]));
      yield* undoLastCommand(project.root);
      expect((yield* checkProject(project.root, undefined)).status).toBe("intact");
      expect(readTree(project.root)[".probe/harness.lock.json"]).toContain("grader.js");
    }),
  );

  it.live("fails if the state file has changed since the upgrade", () =>
    Effect.gen(function* () {
      const project = yield* createOutdatedProject();
      yield* upgradeToNewest(project);
      const state = path.join(project.root, ".probe/harness.state.jsonl");
      fs.writeFileSync(state, fs.readFileSync(state, "utf8").replace("2.0.0", "3.0.0"));
      const before = readTree(project.root, []);
      expect((yield* Effect.flip(undoLastCommand(project.root))).code).toBe("journal-stale");
      expect(readTree(project.root, [])).toEqual(before);
    }),
  );

  it.live("reverts an adoption", () =>
    Effect.gen(function* () {
      const project = createTempProject();
      writeTree(project.root, USER_EDITS);
      yield* adoptTemplate(writeTemplate(project, { owned: ["qa/*"] }, TEMPLATE_V1), createUpgradeRequest(project));
      expect(readTree(project.root)).toMatchObject({
        ...TEMPLATE_V1,
        ...USER_EDITS,
        "qa/check.mjs": TEMPLATE_V1["qa/check.mjs"],
      });
      yield* undoLastCommand(project.root);
      expect(readTree(project.root)).toEqual(USER_EDITS);
    }),
  );
});
