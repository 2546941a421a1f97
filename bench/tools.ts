import * as path from "node:path";
import { type CorpusProject, type Runner, getRunner } from "./corpus.ts";

/** How one tool is installed in one project, and run there. */
export interface ToolSetup {
  readonly devDependencies: Readonly<Record<string, string>>;
  readonly files: Readonly<Record<string, string>>;
  /** The arguments of `node`. */
  readonly args: ReadonlyArray<string>;
  /** The exit codes of a run that tested all its mutants. */
  readonly successExitCodes: ReadonlyArray<number>;
  /** Where it writes its report, in the format of mutation-testing-report-schema. */
  readonly report: string;
}

/** Stryker's core and plugin must match. Its version 10 brings Babel 8, which breaks the Jest projects. */
const STRYKER: Record<Runner, { plugin: string; version: string }> = {
  vitest: { plugin: "vitest", version: "10.3.0" },
  jest: { plugin: "jest", version: "9.6.1" },
  node: { plugin: "tap", version: "10.0.0" },
  mocha: { plugin: "mocha", version: "10.1.1" },
};

const OXMUTATE_VERSION = "2.19.6";

/** Each tool's set-up for a project, or why it cannot run there. */
export const tools = {
  probe: createProbeSetup,
  stryker: createStrykerSetup,
  oxmutate: createOxmutateSetup,
} satisfies Record<string, (project: CorpusProject) => ToolSetup | string>;

export type Tool = keyof typeof tools;

export const toolNames = Object.keys(tools) as Tool[];

function createProbeSetup(project: CorpusProject): ToolSetup {
  const cli = path.resolve(process.env.PROBE_DIST ?? "dist", "cli.js");
  return {
    devDependencies: {},
    files: {},
    args: [cli, "mutate", "--operators", "stryker", ...project.slice],
    successExitCodes: [0, 1],
    report: ".probe/local/mutation/mutation.json",
  };
}

function createStrykerSetup(project: CorpusProject): ToolSetup {
  const { plugin, version } = STRYKER[getRunner(project)];
  return {
    ...createPeerSetup(project),
    devDependencies: { "@stryker-mutator/core": version, [`@stryker-mutator/${plugin}-runner`]: version },
    args: ["node_modules/@stryker-mutator/core/bin/stryker.js", "run"],
  };
}

function createOxmutateSetup(project: CorpusProject): ToolSetup | string {
  const vitest = project.devDependencies.vitest ?? "0";
  if (vitest.localeCompare("4.1", "en", { numeric: true }) < 0) return "needs Vitest 4.1";
  return {
    ...createPeerSetup(project),
    devDependencies: { oxmutate: OXMUTATE_VERSION },
    args: ["node_modules/oxmutate/dist/bin.js", "run", "--stryker-compat"],
  };
}

/** Both peers write Stryker's report and read its configuration, which oxmutate finds only under this name. */
function createPeerSetup(project: CorpusProject): Omit<ToolSetup, "devDependencies" | "args"> {
  const { plugin } = STRYKER[getRunner(project)];
  const testFiles = project.test.split(" ").filter((word) => word.endsWith(".js"));
  const config = {
    testRunner: plugin,
    mutate: project.slice,
    reporters: ["json"],
    ...(plugin === "tap" && { tap: { testFiles } }),
  };
  return {
    files: { "stryker.config.json": JSON.stringify(config) },
    successExitCodes: [0],
    report: "reports/mutation/mutation.json",
  };
}
