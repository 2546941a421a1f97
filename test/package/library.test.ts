import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { createEmptyProject, linkPackage, removeProject, writeFiles } from "../support/project.ts";
import { CLI_PATH, REPOSITORY_ROOT } from "../support/repository.ts";
import { filterRunningPids } from "../support/leak-checks.ts";

const host = createEmptyProject();
const packageDirectory = path.join(host.root, "node_modules/probe-kit");
const env = { PATH: process.env.PATH, HOME: host.scratch, TMPDIR: host.tmp };
const runProgram = (command: string, args: string[], cwd = host.root) =>
  promisify(execFile)(command, args, { cwd, env });

/** Returns a project whose test runs `body`, kills the mutant of `unit` and misses that of `currency`. */
const createShopFiles = (body = "") => ({
  "package.json": `{ "type": "module", "scripts": { "test": "node --test" } }`,
  "src/shop.js": `/** @invariant metric */ export const unit = "kg";\nexport const currency = "EUR";\n`,
  "test/shop.test.js": `
    import assert from "node:assert";
    import * as fs from "node:fs";
    import { test } from "node:test";
    import { currency, unit } from "../src/shop.js";
    test("weighs", () => { ${body}; assert.deepEqual([unit, typeof currency], ["kg", "string"]); });`,
});

/** Packs the build under test, and unpacks it beside its dependencies. With no scripts, packing cannot build again. */
beforeAll(async () => {
  const staged = path.join(host.scratch, "staged");
  for (const name of manifest.files) {
    const from = name === "dist" ? path.dirname(CLI_PATH) : path.join(REPOSITORY_ROOT, name);
    fs.cpSync(from, path.join(staged, name), { recursive: true });
  }
  writeFiles(staged, { "package.json": JSON.stringify({ ...manifest, scripts: {} }) });
  const packed = await runProgram("npm", ["pack", "--silent", "--offline", "--no-update-notifier"], staged);
  fs.mkdirSync(packageDirectory, { recursive: true });
  await runProgram("tar", ["-xzf", path.join(staged, packed.stdout.trim()), "--strip-components=1"], packageDirectory);
  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    linkPackage(host, name, path.join(REPOSITORY_ROOT, "node_modules", name));
  }
  writeFiles(host.root, { "package.json": `{ "type": "module" }` });
  writeFiles(path.join(host.root, "shop"), createShopFiles());
  writeFiles(path.join(host.root, "evals"), {
    "empty/README": "",
    "suite.yaml": `
      id: touch
      matrix: { targets: [{ id: script, command: echo > done }] }
      tasks: [{ id: touch, prompt: Touch it., workspace: { path: empty }, verify: { commands: [test -f done] } }]`,
  });
});
afterAll(() => removeProject(host));

async function runScript(name: string, text: string) {
  writeFiles(host.root, { [name]: text });
  return runProgram(process.execPath, [name]);
}

test("the examples of docs/library.md type-check, and print the comment on their last line", async () => {
  const page = fs.readFileSync(path.join(packageDirectory, "docs/library.md"), "utf8");
  const examples = Array.from(page.matchAll(/^```ts\n(.*?)^```/gms), ([, text]) => text!);
  expect(examples.length).toBeGreaterThan(0);
  const files = examples.map((_, index) => `example-${index}.ts`);
  writeFiles(host.root, Object.fromEntries(files.map((file, index) => [file, examples[index]!])));
  const tsc = [path.join(REPOSITORY_ROOT, "node_modules/typescript/bin/tsc"), ...files];
  const strict = "--strict --skipLibCheck --target es2023 --types node".split(" ");
  for (const moduleFlags of ["--module nodenext", "--module esnext --moduleResolution bundler --noEmit"]) {
    const { stdout } = await runProgram(process.execPath, [...tsc, ...strict, ...moduleFlags.split(" ")]).catch(
      (error) => error,
    );
    expect(stdout).toBe("");
  }
  for (const [index, text] of examples.entries()) {
    const { stdout } = await runProgram(process.execPath, [`example-${index}.js`]);
    expect(`// ${stdout}`).toBe(/.*\n$/.exec(text)![0]);
  }
});

test("the declarations import only the dependencies and node:child_process", () => {
  const types = path.join(packageDirectory, "dist/types");
  const packages = fs
    .readdirSync(types, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".d.ts"))
    .flatMap(
      (file) => fs.readFileSync(path.join(types, file), "utf8").match(/(?<=from "|import\(")[^."][^"/]*/g) ?? [],
    );
  expect(new Set(packages)).toEqual(new Set([...Object.keys(manifest.dependencies), "node:child_process"]));
});

test("the declarations compile without @types/node under skipLibCheck", async () => {
  const consumer = createEmptyProject();
  onTestFinished(() => removeProject(consumer));
  fs.cpSync(packageDirectory, path.join(consumer.root, "node_modules/probe-kit"), { recursive: true });
  for (const name of Object.keys(manifest.dependencies)) {
    linkPackage(consumer, name, path.join(REPOSITORY_ROOT, "node_modules", name));
  }
  writeFiles(consumer.root, { "main.mts": `export { mutate, ProcessRunner } from "probe-kit";` });
  const tsc = path.join(REPOSITORY_ROOT, "node_modules/typescript/bin/tsc");
  const args = [tsc, "main.mts", "--strict", "--skipLibCheck", "--noEmit", "--module", "nodenext"];
  expect((await runProgram(process.execPath, args, consumer.root).catch((error) => error)).stdout).toBe("");
});

test("the library build imports no unstable Effect module", () => {
  const files = fs.globSync(path.join(packageDirectory, "dist/{index,chunk-library-*}.js"));
  const specifiers = files.flatMap((file) => fs.readFileSync(file, "utf8").match(/(?<=")@?effect\/[^"]+(?=";)/g) ?? []);
  expect(specifiers).toContain("effect/Effect");
  expect(specifiers.filter((specifier) => !/^effect\/[A-Z]\w+$/.test(specifier))).toEqual([]);
});

test("probe-kit/core runs with no imports and none of Node's globals", async () => {
  writeFiles(host.root, {
    "bare.js": `
      import * as fs from "node:fs";
      import * as vm from "node:vm";
      const text = fs.readFileSync(new URL(import.meta.resolve("probe-kit/core")), "utf8");
      const core = new vm.SourceTextModule(text, { context: vm.createContext({ TextDecoder, TextEncoder, URL }) });
      await core.link((name) => { throw new Error("It imports " + name); });
      await core.evaluate();
      const { value } = core.namespace.manifestSchema["~standard"].validate({ name: "café", version: "1.0.0" });
      console.log(value.name, Object.keys(core.namespace).join(" "));`,
  });
  expect((await runProgram(process.execPath, ["--experimental-vm-modules", "bare.js"])).stdout).toBe(
    "café aggregate compareRuns decideRegionFile expandMatrix manifestSchema planMutants planUpgrade runSchema suiteSchema\n",
  );
});

test("mutate prints nothing, uses the host's Effect, and cleans up when interrupted", async () => {
  const pidFile = path.join(host.scratch, "pid");
  const hang = `if (unit !== "kg") {
    fs.writeFileSync(${JSON.stringify(`${pidFile}.new`)}, String(process.pid));
    fs.renameSync(${JSON.stringify(`${pidFile}.new`)}, ${JSON.stringify(pidFile)});
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  }`;
  writeFiles(path.join(host.root, "stuck"), createShopFiles(hang.replaceAll("\n", "")));
  const { stdout, stderr } = await runScript(
    "interrupt.js",
    `
    import * as fs from "node:fs";
    import { setTimeout } from "node:timers/promises";
    import * as Data from "effect/Data";
    import * as Effect from "effect/Effect";
    import * as Exit from "effect/Exit";
    import * as Fiber from "effect/Fiber";
    import * as Stream from "effect/Stream";
    import { events, mutate } from "probe-kit";
    const cwd = process.cwd() + "/stuck";
    fs.mkdirSync("elsewhere");
    process.chdir("elsewhere");
    const listenerNames = [];
    process.on("newListener", (name) => listenerNames.push(name));
    const countCopies = () => fs.readdirSync(process.env.TMPDIR).filter((name) => name.startsWith("probe")).length;
    const fiber = Effect.runFork(Stream.runDrain(events(mutate({ cwd, jobs: 1, allowWrite: [${JSON.stringify(host.scratch)}] }))));
    while (!fs.existsSync(${JSON.stringify(pidFile)}) && fiber.pollUnsafe() === undefined) await setTimeout(10);
    const hadCopies = countCopies() > 0;
    const interrupted = Exit.hasInterrupts(await Effect.runPromise(Effect.andThen(Fiber.interrupt(fiber), Fiber.await(fiber))));
    const remainingCopyCount = countCopies();
    const error = await Effect.runPromise(Effect.flip(Stream.runDrain(events(mutate({ cwd, jobs: 0 })))));
    const usesHostEffect = error instanceof Data.Error;
    console.log(JSON.stringify({ hadCopies, interrupted, remainingCopyCount, code: error.code, usesHostEffect, listenerNames }));`,
  );
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({
    hadCopies: true,
    interrupted: true,
    remainingCopyCount: 0,
    code: "invalid-option",
    usesHostEffect: true,
    listenerNames: [],
  });
  expect(filterRunningPids([Number(fs.readFileSync(pidFile, "utf8"))])).toEqual([]);
});
