import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { afterAll, beforeAll, expect } from "vitest";
import { applyMutant } from "../../../../src/core/mutation/model/mutant.ts";
import type { MutationRunOptions } from "../../../../src/core/mutation/model/options.ts";
import { planSources } from "../../../../src/shell/mutation/sources/load-sources.ts";

const FILES: Record<string, string> = {
  "tsconfig.json": '{ "compilerOptions": { "outDir": "out" } }',
  "out/cart.js": "a = 1",
  "src/App.vue": "<template />",
  "src/broken.ts": "a = 1\nb = ;",
  "src/cart.ts": "class Cart {\n  add = () => 1\n  total = () => 2\n}\nclass Tax {\n  total = () => 3\n}\n",
  "src/client.ts": "// @generated\na = 1",
  "src/types.ts": "export type A = 1",
  "src/é f.ts": "\uFEFFa = '😀'\r\nb = 1\r\n",
};

let root: string;
let cwd: string;
beforeAll(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), "probe-sources-")));
  cwd = join(root, "shop");
  for (const [file, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text);
  }
});
afterAll(() => rmSync(root, { recursive: true }));

function planTargets(targets: string[], only: string[] = []) {
  const options: MutationRunOptions = {
    cwd,
    targets,
    only,
    exclude: [],
    operators: ["guards"],
    jobs: 1,
    runner: undefined,
    cold: false,
    verify: 0,
    env: [],
    copy: [],
    allowWrite: [],
  };
  return planSources(options, Object.keys(FILES));
}
const listMutants = (targets: string[], only?: string[]) =>
  Effect.map(planTargets(targets, only), ({ sources }) =>
    sources.flatMap((source) => source.plannedMutants.map(({ mutant }) => mutant)),
  );

it.effect("planSources plans the project's sources and reports the skipped files", () =>
  Effect.gen(function* () {
    const { sources, notices } = yield* planTargets([]);
    expect(sources.map(({ file }) => file)).toEqual(["src/cart.ts", "src/é f.ts"]);
    expect(notices).toEqual([
      { kind: "skipped-source", message: "Cannot parse src/broken.ts:2:5: Unexpected token. The file was skipped." },
      { kind: "skipped-source", message: "Skipped 1 source file that probe cannot mutate: src/App.vue." },
    ]);
  }),
);

it.effect.each<[string[], string[]]>([
  [["src/cart.ts:3"], ["3"]],
  [["src/cart.ts:3-99"], ["3", "4"]],
  [["src/cart.ts#Cart"], ["2", "3"]],
  [
    ["src/cart.ts#Tax.total", "src/cart.ts#add", "src/cart.ts:2"],
    ["2", "4"],
  ],
  [["src/client.ts"], ["2"]],
  [["src/types.ts"], []],
])("planSources plans the mutants of the targets %j", ([targets, expected]) =>
  Effect.gen(function* () {
    expect((yield* listMutants(targets)).map(({ replacement }) => replacement)).toEqual(expected);
  }),
);

it.effect("planSources returns a notice if the targets contain no mutant", () =>
  Effect.gen(function* () {
    const { notices } = yield* planTargets(["src/types.ts"]);
    expect(notices).toEqual([{ kind: "skipped-source", message: "src/types.ts has nothing to mutate." }]);
  }),
);

it.effect("planSources preserves the byte order mark and line endings of a source", () =>
  Effect.gen(function* () {
    const [source] = (yield* planTargets(["src/é f.ts"])).sources;
    expect(applyMutant(source!.text, source!.plannedMutants[0]!.mutant)).toBe("\uFEFFa = '😀'\r\nb = 2\r\n");
  }),
);

it.effect("planSources resolves an absolute target through a symbolic link to the project", () =>
  Effect.gen(function* () {
    symlinkSync(cwd, join(root, "link"), "junction");
    expect(yield* listMutants([join(root, "link/src/cart.ts:3")])).toEqual(yield* listMutants(["src/cart.ts:3"]));
  }),
);

it.effect("planSources keeps only the requested mutants and rejects an unknown id", () =>
  Effect.gen(function* () {
    const requested = (yield* listMutants([]))[1]!;
    expect(yield* listMutants([], [requested.id])).toEqual([requested]);
    expect(yield* Effect.flip(planTargets([], [requested.id.slice(1)]))).toMatchObject({
      code: "unknown-mutant",
      next: `Did you mean ${requested.id}?`,
    });
  }),
);

it.effect.each<[string[], string, string]>([
  [["src/broken.ts", "src/cart.ts"], "unparsable-source", "src/broken.ts:2:5"],
  [["src/b*.ts"], "unparsable-source", "src/broken.ts:2:5"],
  [["src/App.vue"], "no-match", "this kind of file"],
  [["src/cart.ts:8"], "no-match", "ends at line 7"],
  [["src/cart.ts:100-140"], "no-match", "as in src/cart.ts:1-7."],
  [["src/cart.ts:3-2"], "no-match", "the first must not exceed the last"],
  [["src/cart.ts#total"], "ambiguous-symbol", "Cart.total or Tax.total"],
  [["src/cart.ts#Cart.totl"], "symbol-not-found", "Did you mean Cart.total?"],
])("planSources rejects the targets %j", ([targets, code, expectedText]) =>
  Effect.gen(function* () {
    const error = yield* Effect.flip(planTargets(targets));
    expect(error.code).toBe(code);
    expect(`${error.message} ${error.next}`).toContain(expectedText);
  }),
);
