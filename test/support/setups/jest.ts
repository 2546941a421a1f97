import type { RunnerSetup } from "./setup.ts";

const harness = `export { afterAll, afterEach, beforeAll, beforeEach, describe, test } from "@jest/globals";`;

const jsc = { target: "es2022", parser: { syntax: "typescript", tsx: true, decorators: true } };
const config = {
  extensionsToTreatAsEsm: [".ts", ".jsx"],
  transform: { "/jest-.*\\.js$": "babel-jest", "\\.(js|jsx|ts)$": ["@swc/jest", { jsc }] },
};
const files = { "jest.config.json": `${JSON.stringify(config)}\n` };

/** Jest 30 runs the scenarios as ES modules. For Jest 29, SWC compiles them to CommonJS. */
export const jestSetups: RunnerSetup[] = [
  {
    name: "jest-30",
    runner: "jest",
    installName: "jest-30",
    linkedPackages: ["jest", "babel-jest", "jest-environment-jsdom", "ts-jest", "typescript", "@swc", ".bin"],
    script: "NODE_OPTIONS=--experimental-vm-modules jest",
    harness,
    files,
  },
  {
    name: "jest-29",
    runner: "jest",
    installName: "jest-29",
    linkedPackages: ["jest", "babel-jest", "jest-environment-jsdom", "@swc", ".bin"],
    script: "jest",
    harness,
    files,
    commonProjectOnly: true,
  },
];
