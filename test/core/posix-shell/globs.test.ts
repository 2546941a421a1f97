import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { splitCommands, quoteShellArgument } from "../../../src/core/posix-shell/words.ts";
import { expandArguments } from "../../../src/shell/mutation/runners/script.ts";
import { createTempDirectory } from "../../support/temp-directories.ts";

const files = ["a.js", "b.js", "ab.ts", ".h.js", "a b.js", "t/a.js", "t/.h/a.js", "t/u/b.js", "u/a.js", "[a].js"];
const parseWords = (line: string) => splitCommands(line)[0]!.words;
const expandWithSh = (line: string, cwd: string) =>
  execFileSync("/bin/sh", ["-c", `printf '%s\\0' ${line}`], { cwd, env: {}, encoding: "utf8" })
    .split("\0")
    .slice(0, -1);

test.each([
  ["**/*.js", ["t/a.js", "u/a.js"]],
  ["*.{js,ts}", ["*.{js,ts}"]],
  [".*.js", [".h.js"]],
  ["./t/../u/*", ["./t/../u/a.js"]],
  ["'*.js' \\*.js", ["*.js", "*.js"]],
])("expandGlobs expands %s to %j", (line, args) => {
  expect(
    expandArguments(createTempDirectory(Object.fromEntries(files.map((file) => [file, ""]))), parseWords(line)),
  ).toEqual(args);
});

test.skipIf(process.platform === "win32")("expandGlobs matches the expansion of /bin/sh", async () => {
  const directory = createTempDirectory(Object.fromEntries(files.map((file) => [file, ""])));
  const piece = fc.constantFrom("*", "**", "?", "a", "t", "u", ".js", "[ab]", "[!a]", "[a-t]", "'*'", '"[a]"', "\\ ");
  const segment = fc.array(piece, { minLength: 1, maxLength: 2 }).map((pieces) => pieces.join(""));
  const word = fc.array(segment, { minLength: 1, maxLength: 3 }).map((segments) => segments.join("/"));
  await fc.assert(
    fc.property(fc.array(word, { minLength: 10, maxLength: 20 }), (words) => {
      expect(expandArguments(directory, parseWords(words.join(" ")))).toEqual(expandWithSh(words.join(" "), directory));
    }),
  );
});

test.skipIf(process.platform === "win32")("quoteShellArgument round-trips through /bin/sh", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string(), { minLength: 1 }), (texts) => {
      expect(expandWithSh(texts.map(quoteShellArgument).join(" "), ".")).toEqual(texts);
    }),
    { numRuns: 50 },
  );
});
