import { expect, it } from "vitest";
import { instrumentSource } from "../../../../src/core/mutation/instrument/instrument.ts";
import { parseSource, type SourceParseFailure } from "../../../../src/shell/mutation/sources/parse.ts";
import { planText } from "../../../core/mutation/planning-helpers.ts";

it.each([
  ["a.js", "export default <a />"],
  ["a.js", "if (done) return; with (a) b"],
  ["a.mjs", "await a"],
  ["a.ts", "const a = <B>c"],
  ["a.tsx", "const a: B = <c />"],
  ["a.cts", "export = 1"],
])("parseSource parses %s: %s", (file, text) => {
  expect(parseSource(file, text)).toHaveProperty("program.type", "Program");
});

it("parseSource rejects CR line endings, which would make positions and ignore comments ambiguous", () => {
  const lines = ["a = 1; // probe-ignore: a reason", "b = 2;", ""];
  expect(parseSource("a.js", lines.join("\r"))).toMatchObject({ error: { next: expect.stringContaining("CRLF") } });
  expect(parseSource("a.js", lines.join("\r\n"))).toHaveProperty("program.body.length", 2);
  expect(parseSource("a.js", "a = 1;\r\n")).toHaveProperty("program.body.length", 1);
});

it("parseSource reports the position of an error in UTF-16 units", () => {
  expect(parseSource("a.ts", "// é\r\nf('😀', ;)")).toMatchObject({ error: { line: 2, column: 9 } });
});

const nestedSources = {
  arrays: (depth: number) => `${"[".repeat(depth)}${"]".repeat(depth)}`,
  "a chain of else": (depth: number) => `${"if (a) b(')'); else ".repeat(depth)}c`,
  "a sum": (depth: number) => `a${" + ';'".repeat(depth)}`,
  "type arguments": (depth: number) => `let a: ${"B<C, ".repeat(depth / 2)}C${">".repeat(depth / 2)}`,
};

it.each(Object.entries(nestedSources))(
  "parseSource accepts %s up to the nesting limit and rejects deeper ones",
  (_, generateSource) => {
    expect(() => instrumentSource(planText(generateSource(980)), 0, "")).not.toThrow();
    for (const depth of [1002, 15_000]) {
      expect(parseSource("a.ts", generateSource(depth))).toHaveProperty(
        "error.message",
        expect.stringContaining("1,000 levels"),
      );
    }
  },
);

it("parseSource accepts a shallow source whose estimated depth exceeds the limit", () => {
  expect(parseSource("a.ts", "a < b\n".repeat(2000))).toHaveProperty("program.body.length", 2000);
});

it("parseSource rejects a source that exceeds the length limit", () => {
  const { error } = parseSource("a.ts", " ".repeat(5_000_001)) as SourceParseFailure;
  expect(error).toMatchObject({
    message: expect.stringContaining("5,000,000"),
    next: expect.stringContaining("Split"),
  });
});
