import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import * as path from "node:path";
import type { FileContents, VerdictScenario } from "../fixtures/verdict-scenarios/scenario.ts";
import { commitProject, linkPackage, type TestProject, writeFiles } from "./project.ts";
import { installRunner } from "./runners.ts";
import type { RunnerSetup } from "./setups/setup.ts";

const RUNNER_EXPORTS = ["afterAll", "afterEach", "beforeAll", "beforeEach", "describe", "test"].join(", ");

const HARNESS_HELPERS = `
  export { default as assert } from "node:assert/strict";
  export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));`;

/** Writes `scenarios` into the empty `project`, each in a directory of its name, configured for `setup`. */
export async function writeScenarioProject(
  project: TestProject,
  scenarios: ReadonlyArray<VerdictScenario>,
  setup: RunnerSetup,
): Promise<void> {
  const workspaces = scenarios.flatMap((scenario) =>
    Object.entries(scenario.packages ?? {}).map(([name, directory]) => ({
      name,
      directory: `${scenario.name}/${directory}`,
    })),
  );
  const manifest = {
    name: "traps",
    private: true,
    type: "module",
    scripts: { test: scenarios[0]?.script ?? setup.script },
    ...(workspaces.length > 0 && { workspaces: workspaces.map(({ directory }) => directory) }),
  };
  const externalValues = { root: project.root, scratch: project.scratch, port: await findFreePort() };
  writeFiles(project.root, {
    "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
    "harness.js": setup.harness + HARNESS_HELPERS,
    ...setup.files,
    "outside.js": `export const { root, scratch, port } = ${JSON.stringify(externalValues)};\n`,
  });
  for (const scenario of scenarios) {
    writeFiles(project.root, scenario.rootFiles ?? {});
    writeFiles(path.join(project.root, scenario.name), addHarnessImports(scenario.files));
  }
  for (const { name, directory } of workspaces) linkPackage(project, name, path.join(project.root, directory));
  for (const name of setup.linkedPackages)
    linkPackage(project, name, path.join(installRunner(setup.installName), name));
  commitProject(project);
}

/** Returns the `probe mutate` targets of `scenario`. */
export function getScenarioTargets(scenario: VerdictScenario): string[] {
  const targets = scenario.targets ?? Object.keys(scenario.files).filter((file) => file.startsWith("src/"));
  return targets.map((target) => `${scenario.name}/${target}`);
}

function addHarnessImports(files: FileContents): FileContents {
  const importLine = `import { ${RUNNER_EXPORTS}, assert, sleep } from "../harness.js";`;
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => {
      const isRunnerNeutral = name.endsWith(".test.js") && !/from "(vitest|@jest\/globals|node:test)"/.test(text);
      return [name, isRunnerNeutral ? text.replace(/^\n? */, (indent) => `${indent}${importLine}${indent}`) : text];
    }),
  );
}

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
