import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { instrumentSource } from "../../../../src/core/mutation/instrument/instrument.ts";
import { applyMutant } from "../../../../src/core/mutation/model/mutant.ts";
import { NO_MUTANT } from "../../../../src/core/mutation/model/test-run.ts";
import { createCoverageRecorder } from "../../../../src/shell/worker/recording/recorder.ts";
import { probe, setSwitch } from "../../../../src/shell/worker/runtime/switch.ts";
import { parseText, planText } from "../planning-helpers.ts";

/** Runs `script`, and returns the values that it passes to `see`, followed by the name of any error that it throws. */
function runScript(script: string): unknown[] {
  const observed: unknown[] = [];
  const logValue = (value: unknown) => {
    observed.push(
      typeof value === "function" ? [value.name, value.length] : value instanceof Object ? "object" : value,
    );
    return value;
  };
  try {
    // oxlint-disable-next-line typescript/no-implied-eval
    new Function("globalThis", "__probe__", "see", "exports", script)({ __probe__: probe }, probe, logValue, {});
  } catch (error) {
    observed.push((error as Error).name);
  }
  return observed;
}

/**
 * Asserts that each switch behaves like the rewritten `script`, and that each mutant recorded as equal behaves like the
 * original. `unmutatedSuffix` is appended to every variant.
 */
function assertSwitchesMatchRewrites(
  script: string,
  unmutatedSuffix = "",
): { switchedCount: number; uninstrumentedCount: number; sameValueCount: number } {
  const runWithSuffix = (code: string) => runScript(`${code}\n${unmutatedSuffix}`);
  const source = planText(script, "all", "a.cjs");
  const instrumented = instrumentSource(source, 0, "unused");
  const { text } = instrumented;
  const coverageRecorder = createCoverageRecorder(source.plannedMutants.length);
  const listener = { ...coverageRecorder, onMutantReached() {}, onModuleLoad() {} };
  const original = runWithSuffix(script);
  setSwitch(NO_MUTANT, true, listener);
  expect(runWithSuffix(text), text).toEqual(original);
  expect(text.split("\n")).toHaveLength(script.split("\n").length);
  const { coverage } = coverageRecorder.drainRecording();
  const differing = new Set(coverage.flatMap((test) => test.differing));
  source.plannedMutants.forEach(({ mutant }, i) => {
    const rewritten = applyMutant(script, mutant);
    if (!differing.has(i)) expect(runWithSuffix(rewritten), `recorded as equal: ${rewritten}`).toEqual(original);
    setSwitch(i, false, listener);
    if (!instrumented.uninstrumented.includes(i))
      expect(runWithSuffix(text), `${rewritten}\n${text}`).toEqual(runWithSuffix(rewritten));
  });
  const uninstrumentedCount = instrumented.uninstrumented.length;
  const sameValueCount = coverage.flatMap((test) => test.same).length;
  return { switchedCount: source.plannedMutants.length - uninstrumentedCount, uninstrumentedCount, sameValueCount };
}

describe("instrumentSource emits switches that behave like the rewritten file", () => {
  const scripts = {
    "this in a callee": `const o = { s: "ab", trim() { return this.s; }, p: { m() { return this === o.p; } } };
      see(o.trim()); see(o?.p.m()); see(o.p.m?.()); see((o?.p.m)()); see(o.s.startsWith("a"));`,
    "optional chains": `const a = null, b = { c: [1], k: 2 };
      see(b?.c[0]); see(delete b?.["k"]); see(b.k); see(a?.c?.[0].x); see(a?.(see(1)));`,
    "assignment targets": `const x = { a: 1 }; let n = 1, u;
      x["a"]++; x["a"] += 2; [x["b"] = "d"] = []; u ??= n--; for (x["c"] of [1]); see(x.a); see(x.b); see(u); see(n);`,
    "inferred names": `const f = (a) => a; let g; g = (a, b) => b; const o = { "~k": () => 1, 2: async (x) => x };
      class C { #p = () => 1; q = ({ z }) => z; p() { return this.#p; } } const { d = () => 1 } = {};
      for (const h of [f, g, o["~k"], o[2], new C().p(), new C().q, d]) see(h);`,
    "lines with no semicolon": `let i = 0, j = see(1)
      i++
      ;[i, j] = [j, i]
      const f = () => {}
      ++i
      i < j || see(i)
      see(j)`,
    "minified code": `function f(a){if(a)return"a"+a;else a&&see(typeof"b");return-a}see(f(0));see(f(1))`,
    "directives and super": `"use strict"; class A { constructor(n) { see(n); } }
      function f() { "use strict"
        return this; } see(f()); see(new (class extends A { n = 1 + 1; })(2).n);`,
    "cases that fall through": `for (const k of ["a", "b", "c"]) switch (k) { case "a": see(1); case "b": { see(2); break; } default: see(3); }`,
    "several lines in one mutant": `see([1, 2].filter((n) => { // keep
        const s = \`a
        b\`
        see(s) /* all
        of it */
        return n > 1
      }).length)`,
    "getters and coercion": `const o = { get g() { return see(true); }, v: { valueOf: () => see(1) } };
      if (o.g) see("g"); if (o.v < 2) see("v"); if (new Proxy({}, { get: () => see(false) }).p) see("p");`,
    "private constants": `const used = { a: "x" }, unused = /b+/, listed = ["y"]; let kept = "k", idle = "i", moved = "m";
      moved += 1; see(kept); see(moved); see(used.a); see({ listed }.listed[0]); exports.a = see;`,
    "computed constants": `const MINUTE = 60 * 1000, HOUR = 60 * MINUTE, DAY = 24 * HOUR - -1, idle = { at: 2 ** -3 };
      const names = new Set(["a"]), none = new Set([]), fixed = Object.freeze({ n: 1 << 2 });
      see(HOUR); see(names.has("a")); see(fixed.n); exports.a = see;`,
    "a shadowed Set": `function Set(items) { see(items[0]); } const names = new Set(["a"]); exports.a = see;`,
    "names as conditions": `let a = see.length, b; if (a) see(1); else if (b) see(2); while (a) a = see(b); do see(3); while (b)
      if (b) throw new Error(); if (see) return see(4); see(5);`,
    "tagged templates": "const o = { t(s) { return this === o && s[0]; } }; see(o.t`a`);",
  };
  test.each(Object.entries(scripts))("%s", (_, script) => {
    const { switchedCount, uninstrumentedCount } = assertSwitchesMatchRewrites(script);
    expect(switchedCount).toBeGreaterThan(0);
    expect(uninstrumentedCount).toBe(0);
  });

  const { expression } = fc.letrec<{ expression: string }>((tie) => {
    const operand = tie("expression");
    const operators = ["+", "-", "*", "%", "<", "<=", ">", "===", "!=", "&", "&&", "||", "??"];
    return {
      expression: fc.oneof(
        { depthSize: "small", maxDepth: 3 },
        fc.constantFrom("0", "1", '"s"', "true", "nothing", "o.n", "o.g", "o.v", "nothing?.x", "o?.n", "n++", "[]"),
        fc
          .tuple(operand, fc.constantFrom(...operators), operand)
          .map(([a, operator, b]) => `(${a}) ${operator} (${b})`),
        fc.tuple(fc.constantFrom("!", "-", "see"), operand).map(([operator, a]) => `${operator}(${a})`),
        fc.tuple(operand, operand, operand).map(([a, b, c]) => `(${a}) ? (${b}) : (${c})`),
      ),
    };
  });
  const preamble = "let n, nothing; n = see.length; const o = { n, get g() { return see(n); }, v: { valueOf: see } };";

  test("arbitrary expressions", async () => {
    const property = fc.property(expression, expression, (value, condition) => {
      assertSwitchesMatchRewrites(`${preamble}\nsee(${value}); if (${condition}) see(n);`);
    });
    await fc.assert(property, { numRuns: 60 });
  });
});

test("instrumentSource records the mutants that evaluate to the original value", () => {
  expect(assertSwitchesMatchRewrites("const a = see.length; if (a < 5 && a) see(a);").sameValueCount).toBeGreaterThan(
    2,
  );
});

describe("instrumentSource records a regular expression mutant as equal only if no use distinguishes it", () => {
  const usages = [
    "r.test(s)",
    "[r.test(s), r.test(s), r.exec(s)]",
    "[r.exec(s), r.exec(s)?.index, r.exec(s)?.groups]",
    "s.match(r)",
    "[...s.matchAll(r)]",
    "s.search(r)",
    "s.split(r, 3)",
    "s.replace(r, '<$1>')",
    "s.replace(r, (...found) => JSON.stringify(found))",
    "s.replaceAll(r, '-')",
    "r.test([s])",
    "String(r)",
    "r.source",
    "new RegExp(r).test(s)",
    "[new RegExp(r, 'i').test(s), s.match(r)]",
    "RegExp.prototype.exec.call(r, s)",
    "RegExp.prototype[Symbol.split].call(r, s)",
    "Object.freeze(r).test(s)",
    "r.test.call(/b/, s)",
    "[r['last' + 'Index'] = 1, RegExp.prototype.exec.call(r, s)]",
    "[r.exec = () => null, r.test(s)]",
    "Object.keys(r)",
  ];
  const pattern = fc.constantFrom("^a+", "(a|b)+$", "(?<n>[ab])\\d?", "\\s*", "a(?=b)", "^(a*)(b?)");
  const input = fc.string({ unit: fc.constantFrom("a", "b", "1", " "), maxLength: 4 });

  test.each(usages)("%s", async (usage) => {
    const property = fc.property(pattern, fc.constantFrom("", "g", "y", "d"), input, (source, flags, text) => {
      const script = `function make() { return /${source}/${flags}; }`;
      const calls = `const r = make(), s = ${JSON.stringify(text)}; see(JSON.stringify(${usage}));`;
      assertSwitchesMatchRewrites(script, calls);
    });
    await fc.assert(property, { numRuns: 25 });
  });
});

test("instrumentSource records a mutant in an unread constant as equal", () => {
  const { sameValueCount, switchedCount } = assertSwitchesMatchRewrites(
    "const a = 2 * 3, b = { c: -4 / 5 }; let d = new Set(['e']); exports.f = see;",
  );
  expect(sameValueCount).toBe(switchedCount);
});

test("instrumentSource tracks constant reads instead of regular expressions if the module mentions lastIndex", () => {
  const { text } = instrumentSource(planText("const a = /b+/g; export const f = () => a.lastIndex;"), 0, "");
  expect(text).toContain("__probe__.read(");
  expect(text).not.toContain("__probe__.regex(");
});

test("instrumentSource treats no constant of a classic script as private", () => {
  expect(assertSwitchesMatchRewrites("var a = 2 * 3; const b = 'c';", "see(a); see(b);").sameValueCount).toBe(0);
});

test("instrumentSource output grows linearly with an else-if chain", () => {
  const getInstrumentedLength = (branchCount: number) =>
    instrumentSource(planText(`${"if (a) b(); else ".repeat(branchCount)}c();`), 1000, "").text.length;
  expect(getInstrumentedLength(100)).toBeLessThan(2 * getInstrumentedLength(50));
});

test.each([
  "function f(a) { if (a) { var x = a; } return x; } see(f());",
  "switch (see.length) { case 0: let x; default: x = see; }",
  "const o = { [see.name]: () => see };",
  "class B extends Object { constructor() { super(); } }",
])("instrumentSource reports the mutants that cannot have a switch: %s", (script) => {
  const source = planText(script, "all", "a.cjs");
  const { uninstrumentedCount } = assertSwitchesMatchRewrites(script);
  const mutatesSuperCall = source.plannedMutants.some(({ node }) => script.slice(node.start, node.end) === "super();");
  expect(uninstrumentedCount > 0).toBe(mutatesSuperCall || !script.includes("super"));
});

test.each([
  [
    "a.ts",
    "#!/usr/bin/env node\n'use client'\nx[k]!++; const c = [1, 'a'] as const; const d = ({ a: 1 } satisfies T)!;",
  ],
  ["a.ts", "\uFEFF/** @jsx h */\n@dec('😀') export class A { @prop({ a: true }) 'm-n'() { return <T>(a < b); } }"],
  ["a.tsx", "export default () => <a b={c ? 'd' : 'e'} {...{ f: true }}>{g && <i>h</i>}{[1].map((n) => n + 1)}</a>"],
])("instrumentSource output for %s parses and keeps its line numbers", (file, text) => {
  const instrumented = instrumentSource(planText(text, "all", file), 0, "switch.cjs").text;
  expect(parseText(instrumented, file).program.body.length).toBeGreaterThan(1);
  expect(instrumented.split("\n").slice(0, -1).join()).toContain(text.split("\n").slice(0, -1).join());
});
