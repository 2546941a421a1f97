import { expect, it } from "vitest";
import { listMutatedTexts } from "../planning-helpers.ts";

it.each([
  "'use client'",
  "import a from 'a' with { type: 'json' }; export * from 'b'; export { 'c' as 'd' } from 'e'",
  "import a = require('a')",
  "a = import('a', { with: { type: 'json' } }), import(`./${b}.js`), require('c'), require.resolve('d')",
  "a = import.meta.glob(['./*.ts'], { eager: true })",
  "a = new URL('./a.wasm', import.meta.url)",
  "vi.mock('./a', () => ({ a: 1 }))",
  "if (import.meta.vitest) { it('a', () => 1) }",
  "type A = 'a' | 1 | true | `a${B}`; interface C { 'd': -1 }",
  "let a: 'a' = f<true>(b as 1, c satisfies 'c', <2>d)",
  "declare const a = 1; declare module 'b' { const c = 2 }",
  "enum A { B = 1 + 2, C = 'c' }",
  "@Component({ a: 'b' }) class A { @Input('c') d; declare e: 1 }",
  "class A { '~validate'() {} 1 = a; get 'b'() {} }",
  "const { 'a': b, 0: c } = d",
])("isExcludedNode excludes all mutants of %s", (source) => {
  expect(listMutatedTexts(source)).toEqual([]);
});

it.each([
  ["a = 'b' as const", 'a = "" as const'],
  ["a = { b } satisfies C", "a = {} satisfies C"],
  ["namespace A { export const b = 1 }", "namespace A { export const b = 2 }"],
  ["class A { constructor(private b = 1) {} }", "class A { constructor(private b = 2) {} }"],
  ["a = new URL('b', c)", 'a = new URL("", c)'],
])("isExcludedNode does not exclude the runtime value in %s", (source, expected) => {
  expect(listMutatedTexts(source)).toEqual([expected]);
});

it.each(["a.jsx", "a.tsx", "a.js"])(
  "planSource mutates JSX expressions, but not JSX text or string attributes, in %s",
  (file) => {
    expect(listMutatedTexts(`<a b="c" d={"e"}>f {g && h}</a>`, "StringLiteral,LogicalOperator", file)).toEqual([
      `<a b="c" d={""}>f {g && h}</a>`,
      `<a b="c" d={"e"}>f {g || h}</a>`,
    ]);
  },
);
