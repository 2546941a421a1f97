import * as fc from "fast-check";
import { expect, test } from "vitest";
import { widenPackageLayout } from "../../../src/core/sandbox/package-layout.ts";
import {
  containsPath,
  decideWrite,
  type WriteGrant,
  type WriteRequest,
} from "../../../src/core/sandbox/write-policy.ts";

const policy = { writablePaths: ["/a/a", "/b"], protectedPaths: ["/a", "/b/a"], mountPoints: ["/b/b/b"] };

const requestArbitrary: fc.Arbitrary<WriteRequest> = fc.record({
  operation: fc.constantFrom("write", "metadata", "remove", "remove-tree", "write-tree"),
  path: fc
    .array(fc.constantFrom("a", "b", "c", "cc"), { minLength: 1, maxLength: 3 })
    .map((names) => `/${names.join("/")}`),
  entryType: fc.constantFrom("file", "directory", "empty-directory"),
});

function learnGrants(requests: ReadonlyArray<WriteRequest>): WriteGrant[] {
  const grants: WriteGrant[] = [];
  for (const request of requests) {
    const decision = decideWrite(policy, grants, request, false);
    if (decision.action === "allow" && decision.grant) grants.push(decision.grant);
  }
  return grants;
}

test("decideWrite lets mutated code change an existing entry only in the copy, or at or below an unmutated write", async () => {
  await fc.assert(
    fc.property(fc.array(requestArbitrary), requestArbitrary, (unmutated, request) => {
      if (decideWrite(policy, learnGrants(unmutated), request, true).action === "block") return;
      const roots = [...policy.writablePaths, ...unmutated.map(({ path }) => path)];
      expect(roots.some((root) => containsPath(root, request.path))).toBe(true);
    }),
    { numRuns: 1000 },
  );
});

test("decideWrite never allows a change of a protected path, whatever the grants", async () => {
  await fc.assert(
    fc.property(requestArbitrary, fc.boolean(), (request, mutated) => {
      const isProtected = /^\/(a(?!\/a\b)|b\/a)\b/.test(request.path);
      const { action } = decideWrite(policy, [{ path: "/", recursive: true }], request, mutated);
      if (isProtected || (request.path === "/b" && request.operation.endsWith("tree"))) expect(action).toBe("block");
    }),
    { numRuns: 1000 },
  );
});

test("decideWrite lets mutated code repeat every write that unmutated code was allowed", async () => {
  await fc.assert(
    fc.property(fc.array(requestArbitrary), (requests) => {
      const grants = learnGrants(requests);
      const decideAll = (mutated: boolean) =>
        requests.map((request) => decideWrite(policy, grants, request, mutated).action);
      expect(decideAll(true)).toEqual(decideAll(false));
    }),
    { numRuns: 300 },
  );
});

test.each([
  ["create", "directory"],
  ["metadata", "directory"],
  ["remove", "directory"],
  ["remove-tree", "missing"],
] as const)("decideWrite grants nothing below the path of an unmutated %s on a %s entry", (operation, entryType) => {
  const grants = learnGrants([{ operation, path: "/data", entryType }]);
  expect(decideWrite(policy, grants, { operation: "remove", path: "/data/x", entryType: "file" }, true).action).toBe(
    "block",
  );
  expect(
    decideWrite(policy, grants, { operation: "remove-tree", path: "/data", entryType: "directory" }, true).action,
  ).toBe("block");
});

test.each([
  ["/data/temp-aBcDeF", "/data/temp-GhIjKl", "missing", "allow"],
  ["/data/run-9.log", "/data/run-10.log", "missing", "allow"],
  ["/data/run-9.log", "/data/run-10.log", "file", "block"],
  ["/data/run-9.log", "/other/run-10.log", "missing", "block"],
  ["/data/output", "/data/report", "missing", "block"],
] as const)("decideWrite after a grant of %s treats %s, which is %s, with %s", (granted, path, entryType, action) => {
  const grants = [{ path: granted, recursive: true }];
  expect(decideWrite(policy, grants, { operation: "write", path, entryType }, true).action).toBe(action);
});

test("widenPackageLayout copies the named packages first, then all, and then gives up", () => {
  const events = [
    { type: "self-locating-file", path: "/p/node_modules/a/node_modules/@s/b/lib/index.js" },
    { type: "original-read", path: "/p/src/a.js" },
  ] as const;
  const first = widenPackageLayout({ mode: "link", copiedPackages: [] }, events)!;
  expect(first).toEqual({ mode: "link", copiedPackages: ["/p/node_modules/a/node_modules/@s/b"] });
  expect(widenPackageLayout(first, events.slice(0, 1))).toBeUndefined();
  const second = widenPackageLayout(first, events)!;
  expect(second.mode).toBe("copy");
  expect(widenPackageLayout(second, events)).toBeUndefined();
});
