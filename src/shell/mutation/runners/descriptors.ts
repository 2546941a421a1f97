// How the engines start each supported runner. A new runner needs one entry here.
import type { KnownRunner, Runner } from "../../../core/mutation/runners/runner.ts";
import type { ColdRunner } from "../../worker/protocol/cold-report.ts";
import { JEST_COLD_LAUNCHER } from "./jest.ts";
import { MOCHA_COLD_LAUNCHER } from "./mocha.ts";
import { NODE_COLD_LAUNCHER } from "./node.ts";
import { VITEST_COLD_LAUNCHER } from "./vitest.ts";

export interface WarmLauncher {
  /** The major versions whose internals the worker supports. */
  readonly majorVersions: ReadonlyArray<number>;
  /** The bundled program that reads the runner's configuration and lists its test files. */
  readonly hostProgram: string;
  readonly workerProgram: string;
  /** Whether workers wait long for the host's first transforms, so that it should keep a core while it starts. */
  readonly hasSlowHost?: boolean;
  /** Flags of Node that the host, and that every worker, needs. */
  readonly hostNodeArgs?: ReadonlyArray<string>;
  readonly workerNodeArgs?: ReadonlyArray<string>;
  /** Further flags that most projects' workers need, so that workers can start before the host has answered. */
  readonly likelyNodeArgs?: ReadonlyArray<string>;
}

interface RunnerDescriptor {
  readonly warm: WarmLauncher;
  readonly cold: ColdRunner;
}

export const RUNNER_DESCRIPTORS: Readonly<Record<KnownRunner, RunnerDescriptor>> = {
  vitest: {
    warm: {
      majorVersions: [3, 4, 5],
      hostProgram: "worker/vitest-host.cjs",
      workerProgram: "worker/vitest.cjs",
      workerNodeArgs: ["--experimental-import-meta-resolve"],
      likelyNodeArgs: ["--conditions=node", "--conditions=development"],
    },
    cold: VITEST_COLD_LAUNCHER,
  },
  jest: {
    warm: {
      majorVersions: [29, 30],
      hostProgram: "worker/jest-host.cjs",
      workerProgram: "worker/jest.cjs",
      hasSlowHost: true,
    },
    cold: JEST_COLD_LAUNCHER,
  },
  node: {
    warm: {
      majorVersions: [26],
      hostProgram: "worker/node-host.cjs",
      workerProgram: "worker/node.cjs",
      hostNodeArgs: ["--expose-internals"],
    },
    cold: NODE_COLD_LAUNCHER,
  },
  mocha: {
    warm: { majorVersions: [10, 11, 12], hostProgram: "worker/mocha-host.cjs", workerProgram: "worker/mocha.cjs" },
    cold: MOCHA_COLD_LAUNCHER,
  },
};

/** Returns `undefined` if `version` of the runner cannot run warm. */
export function findWarmLauncher(name: KnownRunner, version: string): WarmLauncher | undefined {
  const { warm } = RUNNER_DESCRIPTORS[name];
  return warm.majorVersions.includes(Number.parseInt(version)) ? warm : undefined;
}

/** Returns a label such as `vitest 4.1.12`. */
export function formatRunner({ name, version }: Runner): string {
  return `${name} ${version}`.trim();
}
