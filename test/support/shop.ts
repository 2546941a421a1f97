import { onTestFinished } from "vitest";
import { SHOP_FILES } from "../fixtures/shop.ts";
import {
  commitProject,
  createEmptyProject,
  linkVitest,
  type TestProject,
  removeProject,
  writeFiles,
} from "./project.ts";

/** Creates a checkout of `SHOP_FILES`, and removes it when the test ends. An `undefined` in `changes` omits a file. */
export function createShopProject(changes: Readonly<Record<string, string | undefined>> = {}): TestProject {
  const project = createEmptyProject();
  onTestFinished(() => removeProject(project));
  const files = Object.entries({ ...SHOP_FILES, ...changes }).filter(
    (file): file is [string, string] => file[1] !== undefined,
  );
  writeFiles(project.root, Object.fromEntries(files));
  linkVitest(project);
  commitProject(project);
  return project;
}
