import * as Result from "effect/Result";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { TestedMutant } from "../../../../src/core/mutation/model/result.ts";
import {
  findBuiltCounterparts,
  createBuiltOutputNotice,
  checkAnyMutantExecuted,
  prependLine,
  findPossiblyUnloadedFiles,
} from "../../../../src/core/mutation/cold/unloaded.ts";

const position = { line: 1, column: 1 };
const baseMutant = {
  id: "",
  operator: "",
  replacement: "",
  symbol: "",
  start: 0,
  end: 0,
  location: { start: position, end: position },
};
const mutants: fc.Arbitrary<TestedMutant[]> = fc.array(
  fc
    .record({
      file: fc.constantFrom("a.js", "b.js"),
      status: fc.constantFrom("Killed", "Timeout", "Survived", "NoCoverage", "RuntimeError", "CompileError", "Ignored"),
      engine: fc.constantFrom("warm", "cold"),
    })
    .map((verdict) => ({ ...baseMutant, ...verdict })),
  { maxLength: 4 },
);

test("findPossiblyUnloadedFiles omits a file in which a mutant was executed", async () => {
  await fc.assert(
    fc.property(mutants, (all) => {
      for (const { file, cold } of findPossiblyUnloadedFiles(all)) {
        const fileMutants = all.filter((mutant) => mutant.file === file);
        for (const { status, engine } of fileMutants)
          expect(`${status} ${engine}`).toMatch(/Survived cold|NoCov|Compile|Ignored/);
        expect(cold).toBe(fileMutants.some(({ status }) => status === "Survived"));
      }
    }),
    { numRuns: 500 },
  );
});

test("checkAnyMutantExecuted explains a run that reached no mutant, and leaves any other unchanged", async () => {
  await fc.assert(
    fc.property(mutants, fc.boolean(), (all, stale) => {
      const notices = stale ? [createBuiltOutputNotice(["a.js"], ["dist/a.js"])] : [];
      const result = { mutants: all, notices, sources: new Map(), runner: "", durationMs: 0 };
      const tested = all.filter(({ status }) => status !== "Ignored" && status !== "CompileError");
      const isAllUnreached = tested.length > 0 && tested.every(({ status }) => status === "NoCoverage");
      const outcome = Result.match(checkAnyMutantExecuted(result), {
        onFailure: ({ code }) => code,
        onSuccess: (explained) => (explained === result ? "same" : explained.notices.at(-1)!.kind),
      });
      expect(outcome).toBe(!isAllUnreached ? "same" : stale ? "built-output" : "not-loaded");
    }),
    { numRuns: 500 },
  );
});

test.each([
  ["src/a.ts", ["dist/a.js", "dist/a.d.ts", "dist/esm/a.mjs", "dist/b.js"], ["dist/a.js", "dist/esm/a.mjs"]],
  ["src/a.ts", ["dist/index.js", "dist/index.js.map"], ["dist/index.js"]],
  ["bin/a.js", ["dist/index.js"], []],
])("findBuiltCounterparts of %s among %j is %j", (source, outputs, built) =>
  expect(findBuiltCounterparts(source, outputs)).toEqual(built),
);

test("prependLine keeps the shebang first", () => {
  expect(prependLine("#!/bin/node\r\na", "$&")).toBe("#!/bin/node\r\n$&\na");
});
