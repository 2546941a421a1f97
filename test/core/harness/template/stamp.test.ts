import * as path from "node:path";
import * as Result from "effect/Result";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { ProbeError } from "../../../../src/core/errors/probe-error.ts";
import { validateTemplateFiles, parseManifest } from "../../../../src/core/harness/template/manifest.ts";
import { getRoleResolver, stampEntry, stampPath } from "../../../../src/core/harness/template/stamp.ts";
import type { HarnessEntry } from "../../../../src/core/harness/model/template.ts";
import {
  parseTokenAssignments,
  resolveTokenValues,
  omitSecretValues,
} from "../../../../src/core/harness/template/tokens.ts";
import { createFile, createLink } from "../in-memory-project.ts";

const parseWithKeys = (keys: object) =>
  parseManifest(createFile(JSON.stringify({ name: "t", version: "1.0.0", ...keys })), "t");

function formatFailure(result: Result.Result<unknown, ProbeError>): string {
  const { code, message, next } = Result.getOrThrow(Result.flip(result));
  return `${code}: ${message} ${next}`;
}

const manifest = Result.getOrThrow(
  parseWithKeys({
    tokens: { A: { default: "a" }, A_B: {}, KEY: { secret: true } },
    owned: ["./qa/", ".npmrc"],
    once: ["qa/e2e/**", "seed/**"],
    never: ["**/*.keystore", ".env"],
  }),
);

describe("parseManifest", () => {
  it("fills in defaults, skips a byte order mark and decodes UTF-8", () => {
    const bytes = Buffer.from('\uFEFF{ "name": "é", "version": "1" }').toString("latin1");
    const empty = { tokens: {}, owned: [], once: [], never: [], renames: {} };
    expect(Result.getOrThrow(parseManifest(createFile(bytes), "t"))).toEqual({ name: "é", version: "1", ...empty });
  });

  it.each([
    [{ ownd: [] }, 'Did you mean "owned"?'],
    [{ tokens: { A: { secrt: true } } }, 'Did you mean "secret"?'],
    [{ version: undefined }, '"version" is missing'],
    [{ owned: "qa/**" }, '"owned" must be a list of globs'],
    [{ tokens: { "A|.*": {} } }, "is not a valid token name"],
    [{ tokens: { A: { secret: true, default: "x" } } }, "has a default"],
    [{ owned: ["../**"] }, "matches no path in the project"],
    [{ once: ["!a"] }, "is negated"],
    [{ renames: { a: "../b" } }, "leaves the project"],
    [{ renames: { ".git/config": "b" } }, "enters .git"],
  ])("rejects %j", (keys, expectedMessage) => expect(formatFailure(parseWithKeys(keys))).toContain(expectedMessage));

  it("reports the position of a syntax error", () => {
    expect(formatFailure(parseManifest(createFile('{\n"name": "t",\n}'), "t"))).toContain("probe.template.json:3:1");
  });
});

describe("getRoleResolver", () => {
  it.each([
    ["qa/.hidden", "owned"],
    ["qa/e2e/a.js", "owned"],
    ["qa/a.keystore", "never"],
    [".env/bin/python", "never"],
    ["_npmrc", "owned"],
    ["seed/a", "once"],
    ["node_modules/a", "shared"],
  ])("resolves %s to %s", (name, role) => expect(getRoleResolver(manifest)(name)).toBe(role));
});

describe("validateTemplateFiles", () => {
  it.each<[Record<string, HarnessEntry>, string]>([
    [{ "../a": createFile("") }, "leaves the project"],
    [{ "/a": createFile("") }, "leaves the project"],
    [{ "a\\b": createFile("") }, "backslash"],
    [{ "a/.GIT./config": createFile("") }, "enters .git"],
    [{ ".probe/harness.lock.json": createFile("") }, "probe's own"],
    [{ "__KEY__.txt": createFile("") }, "has the secret KEY in its path"],
    [{ _gitignore: createFile(""), ".gitignore": createFile("") }, "same destination"],
    [{ a: createLink("b"), "a/c": createFile("") }, "not a directory"],
    [{ "a/l": createLink("../../b") }, "leaves the project"],
    [{ l: createLink("/b") }, "leaves the project"],
    [{ "a/l": createLink("../.git/hooks") }, "enters .git"],
    [{ here: createLink("."), l: createLink("here/..") }, '".." after a name'],
  ])("rejects the files %j", (files, expectedMessage) => {
    expect(formatFailure(validateTemplateFiles(manifest, new Map(Object.entries(files)), "t"))).toContain(
      expectedMessage,
    );
  });
});

describe("token values", () => {
  it("resolveTokenValues prefers --set, then the stored value, then the default", () => {
    const provided = Result.getOrThrow(parseTokenAssignments(["A_B=1", "A_B=x=y", "KEY="]));
    expect(Result.getOrThrow(resolveTokenValues(manifest, { A_B: "old", GONE: "1" }, provided))).toEqual({
      A: "a",
      A_B: "x=y",
      KEY: "",
    });
    expect(Result.getOrThrow(resolveTokenValues(manifest, { A: "kept", A_B: "old" }, {}))).toEqual({
      A: "kept",
      A_B: "old",
    });
  });

  it("omitSecretValues removes secrets", () =>
    expect(omitSecretValues(manifest, { A: "a", KEY: "k" })).toEqual({ A: "a" }));

  it("resolveTokenValues rejects a missing, unknown or traversing value without quoting it", () => {
    expect(formatFailure(resolveTokenValues(manifest, {}, {}))).toMatch(/^missing-token.*--set A_B=VALUE/);
    expect(formatFailure(resolveTokenValues(manifest, {}, { KYE: "1" }))).toContain("Did you mean KEY?");
    for (const KEY of ["../s3cret", "s3cret/..", "..\\s3cret", ".."]) {
      expect(formatFailure(resolveTokenValues(manifest, { A_B: "" }, { KEY }))).toMatch(/^unsafe-token(?!.*s3cret)/);
    }
    expect(formatFailure(parseTokenAssignments(["s3cret"]))).toMatch(/^invalid-set(?!.*s3cret)/);
  });
});

describe("stampEntry and stampPath", () => {
  const values = { A: "__A_B__$&", A_B: "é" };

  it("replace declared tokens in one pass, and keep every other byte", () => {
    const stamped = stampEntry(createFile("__A__ ___A_B__ __tests__ \xff\r\n"), "shared", manifest, values);
    expect(Result.getOrThrow(stamped).content).toBe("__A_B__$& _\xc3\xa9 __tests__ \xff\r\n");
    expect(Result.getOrThrow(stampPath("src/__A_B__/_gitignore", manifest, values))).toBe("src/é/.gitignore");
    expect(Result.getOrThrow(stampEntry(createLink("../__A_B__"), "once", manifest, values))).toEqual(
      createLink("../\xc3\xa9"),
    );
  });

  it("leave owned and binary files unchanged", () => {
    expect(Result.getOrThrow(stampEntry(createFile("__KEY__"), "owned", manifest, values))).toEqual(
      createFile("__KEY__"),
    );
    expect(Result.getOrThrow(stampEntry(createFile("\0__A__"), "shared", manifest, values))).toEqual(
      createFile("\0__A__"),
    );
    expect(Result.getOrThrow(stampPath("qa/__A__.mjs", manifest, values))).toBe("qa/__A__.mjs");
  });

  it("require a secret that the file uses", () => {
    expect(formatFailure(stampEntry(createFile("__KEY__"), "shared", manifest, values))).toContain("--set KEY=VALUE");
  });

  it.each([".git", "", "/tmp", "qa", ".env"])("reject the token value %j as a directory name", (A) => {
    expect(formatFailure(stampPath("__A__/x", manifest, { A }))).toMatch(/^unsafe-path/);
  });

  it("never return a path or link that leaves the project or enters .git", async () => {
    const createTextArbitrary = (...parts: string[]) =>
      fc.array(fc.constantFrom(...parts), { maxLength: 5 }).map((a) => a.join(""));
    const pattern = createTextArbitrary("__A__", ".", "/", "x", "git");
    const safePath = /^\/p(?!.*\/\.git(?:\/|$))(?:\/|$)/;
    const property = fc.property(pattern, pattern, createTextArbitrary(".", "/", "x", "git"), (name, target, A) => {
      if (Result.isFailure(validateTemplateFiles(manifest, new Map([[name, createLink(target)]]), "t"))) return;
      const stampResult = Result.all([
        stampPath(name, manifest, { A }),
        stampEntry(createLink(target), "shared", manifest, { A }),
      ]);
      if (Result.isFailure(stampResult)) return;
      const resolvedPath = path.posix.resolve("/p", stampResult.success[0]);
      expect(resolvedPath).toMatch(safePath);
      expect(path.posix.resolve(resolvedPath, "..", stampResult.success[1].content)).toMatch(safePath);
    });
    await fc.assert(property, { numRuns: 2000 });
  });
});
