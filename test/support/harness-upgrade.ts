import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import { onTestFinished } from "vitest";
import { stampProject } from "../../src/shell/harness/upgrade/stamp.ts";
import type { HarnessUpgradeRequest } from "../../src/shell/harness/upgrade/upgrade.ts";
import { type HarnessFileTree, writeTemplate, writeTree } from "./harness.ts";
import { createEmptyProject, type TestProject, removeProject } from "./project.ts";

/** Creates an empty project that is removed after the test. */
export function createTempProject(): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  return project;
}

export function createUpgradeRequest({ root }: TestProject): HarnessUpgradeRequest {
  return { root, cwd: root, tokenValues: {}, dryRun: false };
}

const owned = ["qa/*.mjs"];

export const TEMPLATE_V1: HarnessFileTree = {
  "qa/check.mjs": "check 1\n",
  "qa/old.mjs": "old\n",
  "merged.txt": "a\nb\nc\nd\ne\n",
  "clash.txt": "base\n",
  "gone/deep/file.txt": "dropped\n",
  "moved.txt": "one\ntwo\n",
  "run.sh": "run\n",
  grows: "a file\n",
  "shrinks/inner.txt": "in a directory\n",
};

const TEMPLATE_V2: HarnessFileTree = {
  "qa/check.mjs": "check 2\n",
  "merged.txt": "a\nb\nc\nd\nE\n",
  "clash.txt": "theirs\n",
  "new/place.txt": "one\ntwo\n",
  "run.sh": { executable: "run\n" },
  "grows/inner.txt": "now a directory\n",
  shrinks: "now a file\n",
  "empty/link": { link: "../run.sh" },
};

export const USER_EDITS: HarnessFileTree = {
  "qa/check.mjs": "check 1\nmine \xff\r\n",
  "merged.txt": "A\nb\nc\nd\ne\n",
  "clash.txt": "ours\n",
  "moved.txt": "one\ntwo\nmine\n",
};

/** Creates a stamped and edited project whose template has a newer version, with one change of every kind. */
export const createOutdatedProject = Effect.fn("createOutdatedProject")(function* () {
  const project = createTempProject();
  yield* stampProject(writeTemplate(project, { owned }, TEMPLATE_V1), createUpgradeRequest(project));
  writeTree(project.root, USER_EDITS);
  fs.mkdirSync(`${project.root}/empty`);
  writeTemplate(project, { owned, version: "2.0.0" }, TEMPLATE_V2);
  return project;
});
