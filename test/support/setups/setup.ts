import type { FileContents, RunnerName } from "../../fixtures/verdict-scenarios/scenario.ts";

/** A runner version and the project configuration with which it runs the verdict scenarios. */
export interface RunnerSetup {
  /** Such as `vitest-4`. */
  readonly name: string;
  readonly runner: RunnerName;
  /** The package in `test/runners` that provides the runner and the scenarios' dependencies. */
  readonly installName: string;
  /** The entries of that package's `node_modules` that are linked into the project. */
  readonly linkedPackages: ReadonlyArray<string>;
  readonly script: string;
  /** The source of a module that exports `test`, `describe`, `beforeAll`, `afterAll`, `beforeEach` and `afterEach`. */
  readonly harness: string;
  /** Files at the root of every project. */
  readonly files?: FileContents;

  /** True to run only the "common" project, because another version of the runner covers all scenarios. */
  readonly commonProjectOnly?: boolean;
}
