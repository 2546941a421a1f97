import * as fs from "node:fs";
import * as path from "node:path";
import { expect, test } from "vitest";
import { listPlannedMutants, runMutate } from "../support/probe.ts";
import { writeFiles } from "../support/project.ts";
import { createShopProject } from "../support/shop.ts";

const sources = {
  "src/cart/cart.ts": `
    export class Cart {
      name = "cart";
      label(): string { return "label"; }
      title(): string { return "title"; }
    }`,
  "src/build/my stock.js": `export const stock = "stock";\n`,
  "src/types.d.ts": `export declare const kind = "kind";\n`,
  "vitest.config.js": `export default { test: { name: "shop" } };\n`,
};

const shop = ["src/shop.js:1", "src/shop.js:2"];
const cart = ["src/cart/cart.ts:2", "src/cart/cart.ts:3", "src/cart/cart.ts:4"];
const stock = ["src/build/my stock.js:1"];

test.each([
  { form: "none", targets: [], lines: [...stock, ...cart, ...shop] },
  { form: "a file", targets: ["./src/build/my stock.js"], lines: stock },
  { form: "a directory", targets: ["src/cart"], lines: cart },
  { form: "a glob", targets: ["src/**/*.js"], lines: [...stock, ...shop] },
  { form: "lines", targets: ["src/cart/cart.ts:3-4"], lines: cart.slice(1) },
  { form: "a symbol", targets: ["src/cart/cart.ts#Cart.label"], lines: ["src/cart/cart.ts:3"] },
  { form: "several that overlap", targets: ["src/shop.js", "src/shop.js:2-2", "src/cart"], lines: [...cart, ...shop] },
])("probe mutate selects mutants by target: $form", async ({ targets, lines }) => {
  const mutants = await listPlannedMutants(createShopProject(sources), ["--operators", "StringLiteral", ...targets]);
  expect(mutants.map(({ file, line }) => `${file}:${line}`)).toEqual(lines);
});

test("--list prints ids and positions, runs no test and writes nothing", async () => {
  const project = createShopProject({ "test/shop.test.js": `throw new Error("ran");\n` });
  const [first, second] = await listPlannedMutants(project);
  const { code, stdout } = await runMutate(project, ["--list"]);
  for (const text of [first!.id, "src/shop.js:1:21", second!.id, "src/shop.js:2:25"]) expect(stdout).toContain(text);
  expect(code).toBe(0);
  expect(fs.existsSync(path.join(project.root, ".probe"))).toBe(false);
});

test("--list prints the same ids after edits elsewhere in the file", async () => {
  const project = createShopProject(sources);
  const target = ["src/cart/cart.ts#Cart.title"];
  const before = await listPlannedMutants(project, target);
  writeFiles(project.root, {
    "src/cart/cart.ts": `
      export const heading = "title";
      export class Cart {
        subtitle(): string { return "title"; }

        title(): string { return "title"; }
      }`,
  });
  const after = await listPlannedMutants(project, target);
  expect(after.map(({ id }) => id)).toEqual(before.map(({ id }) => id));
  expect([before[0]!.line, after[0]!.line]).toEqual([4, 5]);
});
