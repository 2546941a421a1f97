import { expect, test } from "vitest";
import { describeVerdictScenarios } from "../support/describe-verdict-scenarios.ts";
import { runMutate } from "../support/probe.ts";
import { vitestSetups } from "../support/setups/vitest.ts";
import { createShopProject } from "../support/shop.ts";

vitestSetups.forEach(describeVerdictScenarios);

test("probe mutate preserves the matchers of a package with a directory named vitest across test runs", async () => {
  const project = createShopProject({
    "node_modules/matchers/package.json": `{ "type": "module" }`,
    "node_modules/matchers/vitest/index.js": `
      const { expect } = globalThis;
      expect.extend({ toBeUnit: (text) => ({ pass: text === "kg", message: () => "no unit" }) });`,
    "vitest.config.js": "export default { test: { globals: true } };",
    "test/shop.test.js": `
      import "matchers/vitest/index.js";
      import { unit } from "../src/shop.js";
      test("has a unit", () => expect(unit).toBeUnit());`,
  });
  const { counts, notices } = JSON.parse((await runMutate(project, ["--json"])).stdout);
  expect({ counts, notices }).toMatchObject({ counts: { Killed: 1, Survived: 1 }, notices: [] });
});
