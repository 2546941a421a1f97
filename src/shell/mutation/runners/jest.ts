import { getAssetPath } from "../../platform/assets.ts";
import type { JestColdArguments } from "../../worker/runners/jest/cold.ts";
import type { ColdRunner } from "../../worker/protocol/cold-report.ts";

/** Jest 29 or later. A bundled program starts it, since no flag turns a transformer's type checks off. */
export const JEST_COLD_LAUNCHER: ColdRunner = {
  reporterName: "reporter.cjs",
  launch({ packageDir, entry, args }, request) {
    const program = getAssetPath("worker/jest-cold.cjs");
    const argument: JestColdArguments = { ...request, packageDir, entry, args };
    return {
      args: [program, JSON.stringify(argument)],
      reporter: `module.exports = require(${JSON.stringify(program)}).Reporter;\n`,
    };
  },
};
