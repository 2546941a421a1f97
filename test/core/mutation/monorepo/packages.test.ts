import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parsePackageManifest } from "../../../../src/core/project/manifest.ts";
import {
  createDependantsFinder,
  mapPackagesToLoadableFiles,
  type WorkspacePackage,
  createWorkspaceMatcher,
} from "../../../../src/core/mutation/monorepo/packages.ts";
import { isPackageCovered, hasRootSuite, findRootRunner } from "../../../../src/core/mutation/monorepo/root-suite.ts";

function createPackage(directory: string, fields: object = {}): WorkspacePackage {
  return {
    directory,
    path: `/mall/${directory}`,
    manifest: parsePackageManifest({ name: `@mall/${directory}`, ...fields }),
  };
}

test("createWorkspaceMatcher matches directories for each glob spelling", () => {
  const isMember = createWorkspaceMatcher([".", "./packages/*/", "apps/**", "!**/test/**", "!./packages/old"]);
  const directories = ["packages/a", "packages/a/b", "packages/old", "apps/a/b", "apps/test/a", "tools"];
  expect(directories.filter(isMember)).toEqual(["packages/a", "apps/a/b"]);
  expect(directories.filter(createWorkspaceMatcher([]))).toEqual([]);
});

test.each([
  { dependencies: { "@mall/lib": "^1" } },
  { devDependencies: { "@mall/lib": "workspace:*" } },
  { peerDependencies: { "@mall/lib": "*" } },
  { optionalDependencies: { "@mall/lib": "*" } },
  { dependencies: { other: "workspace:@mall/lib@*" } },
  { dependencies: { other: "workspace:../lib" } },
  { dependencies: { other: "file:../lib/" } },
  { dependencies: { other: "link:../lib" } },
])("createDependantsFinder recognizes the dependency %j", (fields) => {
  const [lib, app, clock] = [createPackage("lib"), createPackage("app", fields), createPackage("clock")];
  expect([...createDependantsFinder([lib, app, clock])(lib)]).toEqual([lib, app]);
});

test("mapPackagesToLoadableFiles maps a package to the files of its transitive dependencies, with owners first", async () => {
  const packageCount = 5;
  const index = fc.nat(packageCount - 1);
  const graphs = fc.array(fc.array(index, { maxLength: 2 }), { minLength: packageCount, maxLength: packageCount });
  const property = fc.property(graphs, fc.uniqueArray(index), (edges, owners) => {
    const members = edges.map((to, i) =>
      createPackage(`${i}`, { dependencies: Object.fromEntries(to.map((j) => [`@mall/${j}`, "*"])) }),
    );
    const hasPath = (from: number, to: number, steps = packageCount): boolean =>
      from === to || (steps > 0 && edges[from]!.some((next) => hasPath(next, to, steps - 1)));
    const getEntryFile = (i: number): string => `${i}/index.js`;
    const filesByPackage = mapPackagesToLoadableFiles(members, owners.map(getEntryFile));
    members.forEach((workspacePackage, i) => {
      expect([...(filesByPackage.get(workspacePackage) ?? [])]).toEqual(
        owners.filter((owner) => hasPath(i, owner)).map(getEntryFile),
      );
    });
    const first = [...filesByPackage.keys()]
      .slice(0, owners.length)
      .map((workspacePackage) => members.indexOf(workspacePackage));
    expect(new Set(first)).toEqual(new Set(owners));
    first.forEach((earlier, position) => {
      for (const later of first.slice(position + 1))
        expect(hasPath(earlier, later) && !hasPath(later, earlier)).toBe(false);
    });
  });
  await fc.assert(property);
});

test("mapPackagesToLoadableFiles assigns a file to the innermost package, or to all if none contains it", () => {
  const members = [createPackage("a"), createPackage("a/b"), createPackage("ab")];
  expect([...mapPackagesToLoadableFiles(members, ["a/b/x.js"]).keys()]).toEqual([members[1]]);
  expect([...mapPackagesToLoadableFiles(members, ["shared/x.js"]).keys()]).toEqual(members);
});

test.each([
  ["npm test --workspaces", false],
  ["pnpm -r test", false],
  ["pnpm -r exec vitest run", false],
  ["yarn workspaces foreach -A run test", false],
  ["turbo run test", false],
  ["lerna run test", false],
  ["vitest run", true],
  ["pnpm -r test && jest", true],
])("hasRootSuite for the test script %s is %s", (script, expected) => {
  expect(hasRootSuite({ test: script }, [{ test: "vitest" }])).toBe(expected);
});

test("findRootRunner ignores workspace commands, and returns undefined for two suites", () => {
  const scripts = ["pnpm -r test && jest", "jest && turbo run test", "jest && ava", "jest && vitest"];
  expect(scripts.map((script) => findRootRunner({ test: script }))).toEqual(["jest", "jest", undefined, undefined]);
});

test("hasRootSuite without a root test script is true only if no package has one", () => {
  expect([hasRootSuite({}, [{}, { test: "jest" }]), hasRootSuite({}, [{}])]).toEqual([false, true]);
});

test("isPackageCovered requires every test file of the package", () => {
  const files = ["a/src/x.js", "a/test/helper.js", "a/test/x.test.js", "a/test/y.spec.ts"];
  expect([4, 3, 2].map((from) => isPackageCovered(new Set(files.slice(from)), files))).toEqual([false, false, true]);
});
