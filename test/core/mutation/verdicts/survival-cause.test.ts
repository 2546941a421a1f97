import { expect, test } from "vitest";
import { instrumentSource } from "../../../../src/core/mutation/instrument/instrument.ts";
import { NO_MUTANT } from "../../../../src/core/mutation/model/test-run.ts";
import { explainSurvival } from "../../../../src/core/mutation/verdicts/survival-cause.ts";
import { createCoverageRecorder } from "../../../../src/shell/worker/recording/recorder.ts";
import { probe, setSwitch } from "../../../../src/shell/worker/runtime/switch.ts";
import { planText } from "../planning-helpers.ts";

/** Records `calls` of a function with this body, and explains the mutant with this replacement. */
function explainMutant(body: string, calls: string, replacement: string) {
  const script = `const HOUR = 60, DAY = 24 * HOUR, UNREAD = 7 * DAY; exports.f = f; function f(a, b) { ${body} }`;
  const source = planText(script, "all", "a.cjs");
  const { text, infectionAnalyses } = instrumentSource(source, 0, "unused");
  const coverageRecorder = createCoverageRecorder(source.plannedMutants.length);
  setSwitch(NO_MUTANT, true, { ...coverageRecorder, onMutantReached() {}, onModuleLoad() {} });
  // oxlint-disable-next-line typescript/no-implied-eval
  new Function("globalThis", "__probe__", "exports", `${text}\n${calls}`)({ __probe__: probe }, probe, {});
  const { coverage, samples } = coverageRecorder.drainRecording();
  const index = source.plannedMutants.findLastIndex(({ mutant }) => mutant.replacement === replacement);
  const listTests = (kind: "same" | "differing" | "changed" | "unsure") =>
    coverage[0]![kind].includes(index) ? [{ file: "a.test.js", name: "t" }] : [];
  const observations = {
    reachedIn: [...listTests("same"), ...listTests("differing")],
    mayDifferIn: listTests("differing"),
    changedIn: listTests("changed"),
    undetermined: listTests("unsure").length > 0,
    samples: samples.filter(({ mutant }) => mutant === index),
  };
  expect(observations.reachedIn).toHaveLength(1);
  return explainSurvival(infectionAnalyses[index]!(), observations, (value) => value.replace("secret", "***"));
}

test.each([
  ["return a > b;", "f(1, 2); f(3, 2); f(1, 2)", "a >= b", ["a = 1, b = 2", "a = 3, b = 2"]],
  ["return a > 10;", "f(5); f(20)", "11", ["a = 5", "a = 20"]],
  ["return a === 'kg';", "f('my secret')", '""', ['a = "my ***"']],
  ["switch (a) { case 1: break; }", "f(7)", "2", ["a = 7"]],
  ["return a + b;", "f(4, 0)", "a - b", ["a = 4, b = 0"]],
  ["a += b;", "f(4, 0)", "a -= b", ["a = 4, b = 0"]],
  ["return a?.size;", "f({})", "a.size", ["a = an object"]],
  ["return /^a/.test(a);", "f('ab'); f('c')", "/a/", ['input = "ab"', 'input = "c"']],
  ["return a.replace(/\\s+/g, '');", "f('a  b')", "/\\s/g", ['input = "a  b"']],
  ["return a.trim();", "f('x')", "a", ['a = "x"']],
  ["return a.startsWith(b);", "f('xx', 'x')", "a.endsWith(b)", ['a = "xx", b = "x"']],
  ["return Math.max(a, b);", "f(2, 2)", "Math.min(a, b)", ["a = 2, b = 2"]],
  ["if (a.length > 0 && b) return;", "f([1], 1)", "a.length > 0 || b", ["a.length = 1, b = 1"]],
  ["if (a()) return;", "f(() => 1)", "true", ["a() = 1"]],
  ["if (a.x) return;", "f({ get x() { return 0; } })", "false", ["a.x = 0"]],
  ["return a.map((x) => x.y);", "f([{}])", "() => undefined", []],
])("explainSurvival of %s after %s finds the same value for %s", (body, calls, replacement, operands) => {
  expect(explainMutant(body, calls, replacement)).toMatchObject({
    why: "same-value",
    ...(operands.length > 0 && { operands }),
  });
});

test.each([
  ["return a > b;", "f(1, 2); f(2, 2)", "a >= b"],
  ["return a > 10;", "f(11)", "11"],
  ["return a === b;", "f({}, {})", "a !== b"],
  ["a.push(b);", "f([], 1)", ";"],
  ["return 'text';", "f()", '""'],
  ["a++;", "f(1)", "a--"],
  ["return DAY;", "f()", "24 / HOUR"],
  ["return a;", "f()", "7 / DAY"],
  ["return /^a/.test(a);", "f('ba')", "/a/"],
  ["return a.match(/b+/);", "f('abb')", "/b/"],
  ["if (a()) return;", "f(() => 1); f(() => 0)", "true"],
  ["return a() && b();", "f(() => 1, () => 0)", "a() || b()"],
  ["return a.map((x) => String(x));", "f([1])", "() => undefined"],
])("explainSurvival of %s after %s finds an unasserted change by %s", (body, calls, replacement) => {
  expect(explainMutant(body, calls, replacement)).toEqual({
    why: "not-asserted",
    changedIn: [{ file: "a.test.js", name: "t" }],
  });
});

test.each([
  ["return a > b;", "f({ valueOf: () => 1 }, 2)", "a >= b"],
  ["return a() > 10;", "f(() => 5)", "11"],
  ["return a() && b();", "f(() => 0, () => 0)", "a() || b()"],
  ["return a.trim();", "f({ trim() { return this; } })", "a"],
  ["return a.slice(0);", "f([1])", "a"],
  ["return /^a/.source;", "f()", "/a/"],
  ["return /^a/.test(a);", "f(['a'])", "/a/"],
  ["return /^(a+)+\\d$/.test(a);", "f('a'.repeat(60) + 1)", "/^(a+)+\\D$/"],
  ["return [...a];", "f([])", "[]"],
  ["if (a()) return;", "try { f(() => { throw 1; }); } catch {}", "true"],
])("explainSurvival of %s after %s leaves the cause for %s unknown", (body, calls, replacement) => {
  expect(explainMutant(body, calls, replacement)).toEqual({ why: "unknown" });
});
