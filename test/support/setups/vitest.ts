import type { RunnerSetup } from "./setup.ts";

export const vitestSetups: RunnerSetup[] = [4, 3, 5].map((major) => ({
  name: `vitest-${major}`,
  runner: "vitest",
  installName: `vitest-${major}`,
  linkedPackages: ["vitest", "jsdom", ".bin"],
  script: "vitest run",
  harness: `export { afterAll, afterEach, beforeAll, beforeEach, describe, test } from "vitest";`,
  // Vitest 4 and 5 share their adapter code.
  commonProjectOnly: major === 4,
}));
