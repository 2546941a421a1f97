import * as fs from "node:fs";
import * as path from "node:path";
import { expect, test } from "vitest";
import { runMutate } from "../support/probe.ts";
import { writeFiles } from "../support/project.ts";
import { createShopProject } from "../support/shop.ts";

const env = { SHOP_PASSED: "made-up-passed-value", SHOP_WITHHELD: "made-up-withheld-value", TZ: "Asia/Tokyo" };

test.each([
  { engine: "warm", args: [] },
  { engine: "cold", args: ["--cold"] },
])("probe mutate passes $engine tests only allowed variables, and redacts those from --env", async ({ args }) => {
  const project = createShopProject();
  const log = path.join(project.scratch, "environments");
  writeFiles(project.root, {
    "test/shop.test.js": `
      import { appendFileSync } from "node:fs";
      import { test } from "vitest";
      import { unit } from "../src/shop.js";
      test("weighs in kilograms", () => {
        appendFileSync(${JSON.stringify(log)}, JSON.stringify(process.env) + "\\n");
        if (unit !== "kg") throw new Error("refused with " + process.env.SHOP_PASSED);
      });`,
  });
  const { code, stdout, stderr } = await runMutate(project, ["src/shop.js:1-1", "--env", "SHOP_PASSED", ...args], env);
  expect(code, stderr).toBe(0);

  for (const line of fs.readFileSync(log, "utf8").trim().split("\n")) {
    expect(line).not.toContain(env.SHOP_WITHHELD);
    const testEnvironment = JSON.parse(line);
    expect(testEnvironment).toMatchObject({ SHOP_PASSED: env.SHOP_PASSED, TZ: env.TZ, CI: "1" });
    expect(testEnvironment.HOME).not.toBe(project.scratch);
    expect(testEnvironment.TMPDIR).not.toBe(project.tmp);
  }
  const readReport = (name: string) => fs.readFileSync(path.join(project.root, ".probe/local/mutation", name), "utf8");
  expect(readReport("mutation.json")).toContain("refused with ***");
  for (const text of [stdout, stderr, readReport("mutation.json"), readReport("mutation.html")]) {
    expect(text.includes(env.SHOP_PASSED)).toBe(false);
  }
});

test("probe mutate names the withheld variables, without values, if the baseline fails", async () => {
  const project = createShopProject({
    "test/shop.test.js": `
      import { test } from "vitest";
      import "../src/shop.js";
      test("signs in", () => {
        if (!process.env.SHOP_WITHHELD) throw new Error("only got " + process.env.SHOP_PASSED);
      });`,
  });
  const { code, stderr } = await runMutate(project, ["--env", "SHOP_PASSED"], env);
  expect(stderr).toContain("SHOP_WITHHELD");
  expect(stderr).toContain("--env");
  expect(stderr).not.toContain("made-up");
  expect(code).toBe(2);
});
