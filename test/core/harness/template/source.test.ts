import * as Result from "effect/Result";
import { expect, it } from "vitest";
import { selectGitRef } from "../../../../src/core/harness/template/git-refs.ts";
import {
  parseTemplateSource,
  stripCredentials,
  type VersionRequest,
  redactUrlCredentials,
} from "../../../../src/core/harness/template/source.ts";

it.each([
  ["../a b", { kind: "directory", path: "../a b" }],
  ["C:\\t", { kind: "directory", path: "C:\\t" }],
  ["git@h.invalid:a/b.git#v1:x/y/", { kind: "git", url: "git@h.invalid:a/b.git", ref: "v1", subdirectory: "x/y" }],
  ["git+https://h.invalid/a", { kind: "git", url: "https://h.invalid/a", ref: "", subdirectory: "" }],
  ["npm:@a/b@^1.2", { kind: "npm", name: "@a/b", version: "^1.2" }],
  ["npm:b", { kind: "npm", name: "b", version: "latest" }],
])("parseTemplateSource parses %s", (text, source) =>
  expect(Result.getOrThrow(parseTemplateSource(text))).toEqual(source),
);

it.each(["npm:", "npm:-x", "npm:a/b", "npm:a@file:..", "npm:a@.", "npm:a.tgz", "#v1", "r#-x", "r#v1:../a"])(
  "parseTemplateSource rejects %s",
  (text) => expect(Result.getOrThrow(Result.flip(parseTemplateSource(text))).code).toBe("invalid-source"),
);

it.each([
  ["https://me:s3cret@h.invalid/a#v1", "https://h.invalid/a#v1"],
  ["https://s3cret@h.invalid:8/@a/b", "https://h.invalid:8/@a/b"],
  ["https://me:s3cret/x@y@h.invalid/a", "https://h.invalid/a"],
  ["https://h.invalid/a?token=s3cret#v1", "https://h.invalid/a#v1"],
  ["ssh://git:s3cret@h.invalid/a", "ssh://git@h.invalid/a"],
])("stripCredentials and redactUrlCredentials remove the credentials of %s", (url, expected) => {
  expect(stripCredentials(url)).toBe(expected);
  expect(redactUrlCredentials(`unable to access '${url.split("#")[0]}/'`, url)).not.toContain("s3cret");
});

const tags = ["v1.2.0", "v1.10.0", "v2.0.0-rc.1", "web-v3.0.0", "web-v3.1.0", "stable"];
const refs = ["HEAD", "refs/heads/main", "refs/heads/1.0.0", ...tags.map((tag) => `refs/tags/${tag}`)];

it.each<[string, VersionRequest, string | undefined]>([
  ["v1.2.0", "as-written", "refs/tags/v1.2.0"],
  ["v1.2.0", "newest", "refs/tags/v1.10.0"],
  ["v2.0.0-rc.0", "newest", "refs/tags/v2.0.0-rc.1"],
  ["web-v3.0.0", "newest", "refs/tags/web-v3.1.0"],
  ["v9.0.0", "newest", undefined],
  ["main", "newest", "refs/heads/main"],
  ["1.0.0", "newest", "refs/heads/1.0.0"],
  ["gone", "newest", undefined],
  ["stable", "newest", "HEAD"],
  ["abcdef1", "as-written", "abcdef1"],
  ["", "as-written", "refs/tags/v1.10.0"],
  ["main", { resolved: "a".repeat(40) }, "a".repeat(40)],
  ["main", { resolved: "1.2.0" }, "refs/tags/v1.2.0"],
])("selectGitRef for #%s and the request %j selects %s", (ref, requested, expected) =>
  expect(selectGitRef(refs, ref, requested)?.fetch).toBe(expected),
);
