import * as fs from "node:fs";
import * as path from "node:path";
import { it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { locateProject } from "../../../src/shell/project/project.ts";
import { addFiles, addLink, commitAll, createTempDirectory, runScoped } from "../../support/temp-directories.ts";

it.live("locateProject lists existing files under cwd that are not ignored, installed or in a submodule", () =>
  Effect.gen(function* () {
    const root = createTempDirectory({
      ".gitignore": "dist\n",
      "top.js": "",
      "app/src/build/ä b.js": "",
      "app/gone.js": "",
      "app/sub/x.js": "",
    });
    commitAll(path.join(root, "app/sub"));
    commitAll(root);
    fs.rmSync(path.join(root, "app/gone.js"));
    addFiles(root, { "app/new.js": "", "app/dist/out.js": "", "app/node_modules/a/index.js": "" });
    addLink(root, "app/link.js", "new.js");
    const cwd = path.join(root, "app");
    expect(yield* locateProject(cwd)).toMatchObject({ root, cwd, files: ["new.js", "src/build/ä b.js"] });
  }),
);

it.live("locateProject uses the workspace root outside git, or else the package root", () =>
  Effect.gen(function* () {
    const root = createTempDirectory({
      "package.json": `{"workspaces":["a"]}`,
      "a/package.json": "{}",
      "a/src/x.js": "",
      "a/src/node_modules/y.js": "",
    });
    const cwd = path.join(root, "a/src");
    expect(yield* locateProject(cwd)).toMatchObject({ root, files: ["x.js"] });
    addFiles(root, { "package.json": "{}" });
    expect((yield* locateProject(cwd)).root).toBe(path.join(root, "a"));
  }),
);

it.live("locateProject treats a git-ignored directory as a separate project", () =>
  Effect.gen(function* () {
    const root = commitAll(createTempDirectory({ ".gitignore": "tmp\n", "package.json": "{}", "tmp/try/x.js": "" }));
    const cwd = path.join(root, "tmp/try");
    expect(yield* locateProject(cwd)).toMatchObject({ root: cwd, files: ["x.js"] });
  }),
);

it.live("locateProject fails for a corrupt checkout", () =>
  Effect.gen(function* () {
    const root = commitAll(createTempDirectory({ "a.js": "" }));
    addFiles(root, { ".git/index": "broken" });
    expect((yield* Effect.flip(locateProject(root))).code).toBe("git-failed");
  }),
);

test.each([false, true])("locateProject fails above the file limit (in git: %s)", async (inGit) => {
  const root = createTempDirectory({ "a.js": "", "b/c.js": "", "b/d.js": "" });
  if (inGit) commitAll(root);
  expect((await runScoped(locateProject(root, 3))).files).toHaveLength(3);
  expect(await runScoped(Effect.flip(locateProject(root, 2)))).toMatchObject({ code: "too-many-files" });
});
