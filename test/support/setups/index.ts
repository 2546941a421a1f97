import { jestSetups } from "./jest.ts";
import { mochaSetups, nodeSetups } from "./native.ts";
import type { RunnerSetup } from "./setup.ts";
import { vitestSetups } from "./vitest.ts";

/** A scenario's default cold verdicts are recorded with the first setup whose runner it supports. */
export const runnerSetups: ReadonlyArray<RunnerSetup> = [...vitestSetups, ...jestSetups, ...nodeSetups, ...mochaSetups];
