import * as path from "node:path";
import * as Effect from "effect/Effect";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../../src/shell/project/config.ts";
import { createEmptyProject, removeProject, writeFiles } from "../../support/project.ts";

function loadTestConfig(files: Record<string, string>, directory: string) {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  writeFiles(project.root, files);
  return Effect.runPromise(Effect.catch(loadConfig(path.join(project.root, directory)), Effect.succeed));
}

const NESTED_CONFIGS = {
  "probe.config.json": '{ "mutate": { "verify": 9 } }',
  "root/probe.config.json": '{ "mutate": { "jobs": 1, "cold": true } }',
  "root/packages/a/package.json": "{}",
  "root/packages/a/probe.config.json": '{ "mutate": { "jobs": 2 } }',
};

test("loadConfig returns an empty configuration without a file", async () => {
  expect(await loadTestConfig({ "package.json": "{}" }, ".")).toEqual({});
});

test.each(["root/.git/HEAD", "root/package.json"])(
  "loadConfig merges files up to the directory of %s",
  async (marker) => {
    expect(await loadTestConfig({ ...NESTED_CONFIGS, [marker]: "{}" }, "root/packages/a")).toEqual({
      mutate: { jobs: 2, cold: true },
    });
  },
);

test("loadConfig fails if the file cannot be read", async () => {
  expect(await loadTestConfig({ "probe.config.json/file": "" }, ".")).toMatchObject({ code: "invalid-config" });
});
