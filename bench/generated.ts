// The projects that `bench/scale.ts` measures.
import * as path from "node:path";
import { commitProject, linkPackage, type TestProject, writeFiles } from "../test/support/project.ts";
import { installRunner } from "../test/support/runners.ts";

/** For each runner: its package in `test/runners`, its test script, and how a test file gets `test`. */
export const RUNNERS = {
  vitest: { install: "vitest-4", script: "vitest run", prelude: 'import { test } from "vitest";' },
  jest: { install: "jest-30", script: "jest", prelude: "" },
  node: { install: undefined, script: "node --test", prelude: 'import { test } from "node:test";' },
  mocha: { install: "mocha-11", script: "mocha", prelude: "const test = it;" },
};

export type Runner = keyof typeof RUNNERS;

/** A package of the monorepo has this many files: a manifest, an index, sources, and tests of three sources each. */
const FILES_PER_PACKAGE = 50;
const SOURCES_PER_TEST = 3;

/** Uses `require` for Jest, which runs only CommonJS without configuration, and `import` for the other runners. */
function formatImport(runner: Runner, names: string, from: string): string {
  return runner === "jest" ? `const ${names} = require("${from}");` : `import ${names} from "${from}";`;
}

function formatExport(runner: Runner, names: string): string {
  return runner === "jest" ? `module.exports = { ${names} };` : `export { ${names} };`;
}

function formatManifest(runner: Runner, name: string, fields: object = {}): string {
  const type = runner === "jest" ? "commonjs" : "module";
  return JSON.stringify({ name, version: "1.0.0", type, scripts: { test: RUNNERS[runner].script }, ...fields });
}

function formatTestFile(runner: Runner, lines: ReadonlyArray<string>): string {
  const head = [formatImport(runner, "assert", "node:assert/strict"), RUNNERS[runner].prelude].filter(Boolean);
  return `${[...head, ...lines].join("\n")}\n`;
}

function linkRunnerAndCommit(project: TestProject, runner: Runner): void {
  const { install } = RUNNERS[runner];
  if (install) for (const name of [runner, ".bin"]) linkPackage(project, name, path.join(installRunner(install), name));
  commitProject(project);
}

/** Writes ten lines of source, with tests that miss a boundary. */
export function writeSmallProject(project: TestProject, runner: Runner): void {
  writeFiles(project.root, {
    "package.json": formatManifest(runner, "refunds"),
    "src/refund.js": `
      function refund(order) {
        if (order.days > 30) {
          return 0;
        }
        const fee = order.opened ? order.price / 10 : 0;
        return order.price - fee;
      }

      const label = (amount) => (amount === 0 ? "refused" : "refunded");
      ${formatExport(runner, "label, refund")}`,
    "test/refund.test.js": formatTestFile(runner, [
      formatImport(runner, "{ label, refund }", "../src/refund.js"),
      'test("in full", () => assert.equal(refund({ days: 5, price: 50 }), 50));',
      'test("less a fee", () => assert.equal(refund({ days: 5, price: 50, opened: true }), 45));',
      'test("too late", () => assert.equal(refund({ days: 31, price: 50 }), 0));',
      'test("labels", () => assert.deepEqual([0, 1].map(label), ["refused", "refunded"]));',
    ]),
  });
  linkRunnerAndCommit(project, runner);
}

/** Writes one package of about `fileCount` files. */
export function writeSinglePackage(project: TestProject, runner: Runner, fileCount: number): void {
  writePackage(project.root, runner, "shop", fileCount);
  linkRunnerAndCommit(project, runner);
}

/** Writes a workspace of `fileCount` files. Its packages form a binary tree, where each imports its parent by name. */
export function writeMonorepo(project: TestProject, runner: Runner, fileCount: number): void {
  const root = { name: "mall", workspaces: ["packages/*"], scripts: { test: "npm test --workspaces" } };
  writeFiles(project.root, { "package.json": JSON.stringify(root) });
  for (let index = 0; index < fileCount / FILES_PER_PACKAGE; index++) {
    const directory = path.join(project.root, "packages", `p${index}`);
    writePackage(directory, runner, `p${index}`, FILES_PER_PACKAGE, index === 0 ? undefined : `p${(index - 1) >> 1}`);
    linkPackage(project, `p${index}`, directory);
  }
  linkRunnerAndCommit(project, runner);
}

/** Writes a package. Each source has six mutants, of which one survives. Each test's first source is an invariant. */
function writePackage(directory: string, runner: Runner, name: string, fileCount: number, parent?: string): void {
  const testFileCount = Math.floor((fileCount - 2) / (SOURCES_PER_TEST + 1));
  const dependencies = parent && { [parent]: "*" };
  writeFiles(directory, {
    "package.json": formatManifest(runner, name, { main: "src/index.js", dependencies }),
    "src/index.js": `${formatImport(runner, "{ fee0 }", "./fee0.js")}\n${formatExport(runner, "fee0")}\n`,
  });
  for (let test = 0; test < testFileCount; test++) {
    const numbers = Array.from({ length: SOURCES_PER_TEST }, (_, n) => test * SOURCES_PER_TEST + n);
    for (const n of numbers) {
      const base = parent ? formatImport(runner, "{ fee0 as base }", parent) : "const base = Math.abs;";
      writeFiles(directory, {
        [`src/fee${n}.js`]: `
          ${runner === "jest" ? base.replace(" as", ":") : base}
          /** ${n === numbers[0] ? `@invariant ${name}-fee${n}` : "A small order pays no fee."} */
          function fee${n}(price, limit, extra) {
            return price > limit ? price + extra : base(price);
          }
          ${formatExport(runner, `fee${n}`)}`,
      });
    }
    writeFiles(directory, {
      [`test/fee${test}.test.js`]: formatTestFile(runner, [
        ...numbers.map((n) => formatImport(runner, `{ fee${n} }`, `../src/fee${n}.js`)),
        ...numbers.flatMap((n) => [
          `test("fee${n} of a small order", () => assert.equal(fee${n}(10, 100, 1), 10));`,
          `test("fee${n} of a large order", () => assert.equal(fee${n}(200, 100, ${n + 1}), ${201 + n}));`,
        ]),
      ]),
    });
  }
}
