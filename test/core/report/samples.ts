import * as fc from "fast-check";
import { createPositionFinder } from "../../../src/core/text/positions.ts";
import type { TestedMutant, MutationResult, MutantStatus } from "../../../src/core/mutation/model/result.ts";

export const MUTANT_STATUSES = [
  "Killed",
  "Timeout",
  "Survived",
  "NoCoverage",
  "RuntimeError",
  "CompileError",
  "Ignored",
] as const;

export const SAMPLE_SOURCE = `export function refund(days, cents) {
  if (days > 30) {
    throw new Error("late");
  }
  return cents - 1;
}
`;

/** Creates a mutant that replaces the first `original` in `text` with `replacement`. */
export function createTestedMutant(
  text: string,
  original: string,
  replacement: string,
  overrides: Partial<TestedMutant> = {},
): TestedMutant {
  const start = overrides.start ?? text.indexOf(original);
  const end = start + original.length;
  const getPosition = createPositionFinder(text);
  const mutant = { id: `m${start}`, file: "src/refund.js", operator: "Operator", symbol: "refund", replacement };
  return {
    ...mutant,
    start,
    end,
    location: { start: getPosition(start), end: getPosition(end) },
    status: "Survived",
    engine: "warm",
    ...overrides,
  };
}

export function createMutationResult(text: string, mutants: ReadonlyArray<TestedMutant>): MutationResult {
  const sources = new Map(mutants.map(({ file }) => [file, text]));
  return { sources, mutants, notices: [], runner: "vitest 3.2.7", durationMs: 1234 };
}

/** Creates `count` mutants with `status`, one on each of the first lines of `text`. */
export function createMutantsOnLines(
  text: string,
  count: number,
  status: MutantStatus,
  symbol: string,
): TestedMutant[] {
  return Array.from({ length: count }, (_, line) =>
    createTestedMutant(text, "x", "y", { start: line * 2, id: `${symbol}${line}`, status, symbol }),
  );
}

/** Strings with special meaning in Markdown, XML, SARIF or a CI log. */
const MARKUP_TOKENS = [
  "`",
  "```",
  "|",
  "]]>",
  '"&',
  "\n::error::x",
  "##[error]",
  "%0A",
  "[a](1)",
  "{0}",
  "@user",
  "\uffff",
];

export const specialTextArbitrary = fc
  .array(
    fc.constantFrom(
      "a",
      " ",
      "\n",
      "\r\n",
      "\t",
      "\x1b[2J",
      "\x9b",
      "\u202e",
      "</script>",
      "<!--",
      "😀",
      "$&",
      ...MARKUP_TOKENS,
    ),
    {
      minLength: 1,
    },
  )
  .map((pieces) => pieces.join(""));

const testArbitrary = fc.record({
  file: fc.constantFrom("a.test.js", "__proto__", "\x07.test.js"),
  name: specialTextArbitrary,
});

/** Generates results in which every user-provided string contains special characters. */
export const mutationResultArbitrary: fc.Arbitrary<MutationResult> = specialTextArbitrary.chain((text) => {
  const mutant = fc.record({
    start: fc.nat(text.length - 1),
    length: fc.integer({ min: 1, max: 20 }),
    replacement: specialTextArbitrary,
    status: fc.constantFrom(...MUTANT_STATUSES),
    file: fc.constantFrom("a.ts", "__proto__", "\x1b.js"),
    symbol: specialTextArbitrary,
    reason: specialTextArbitrary,
    killedBy: fc.option(testArbitrary, { nil: undefined }),
    lostBy: fc.option(testArbitrary, { nil: undefined, freq: 2 }),
    coveredBy: fc.array(testArbitrary, { maxLength: 5 }),
    why: fc.constantFrom(undefined, "not-reached", "same-value", "not-asserted", "unknown"),
    operands: fc.array(specialTextArbitrary, { maxLength: 4 }),
    changedIn: fc.array(testArbitrary, { maxLength: 3 }),
  });
  return fc.tuple(fc.array(mutant, { maxLength: 6 }), specialTextArbitrary).map(([mutants, message]) => ({
    ...createMutationResult(
      text,
      mutants.map(({ length, ...overrides }, index) =>
        createTestedMutant(text, text.slice(overrides.start, overrides.start + length), overrides.replacement, {
          ...overrides,
          id: `m${index}`,
        }),
      ),
    ),
    notices: [{ kind: "flaky-test" as const, message }],
  }));
});
