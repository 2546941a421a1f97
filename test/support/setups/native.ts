import type { RunnerSetup } from "./setup.ts";

export const nodeSetups: RunnerSetup[] = [
  {
    name: "node",
    runner: "node",
    installName: "node",
    linkedPackages: ["tsx"],
    script: "node --test",
    harness: `export { after as afterAll, afterEach, before as beforeAll, beforeEach, describe, test } from "node:test";`,
  },
];

export const mochaSetups: RunnerSetup[] = [12, 11, 10].map((major) => ({
  name: `mocha-${major}`,
  runner: "mocha",
  installName: `mocha-${major}`,
  linkedPackages: ["mocha", ".bin"],
  script: "mocha '*/*.test.*js'",
  harness: `
    const global = (name) => (...args) => globalThis[name](...args);
    export const [describe, beforeAll, afterAll, beforeEach, afterEach] =
      ["describe", "before", "after", "beforeEach", "afterEach"].map(global);
    export const test = Object.assign(global("it"), { skip: (...args) => it.skip(...args) });`,
  commonProjectOnly: major < 12,
}));
