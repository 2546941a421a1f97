import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const exclude = ["test/fixtures/**", "**/node_modules/**"];
const setupFiles = ["test/support/property-seed.ts"];
// Integration tests run whole mutation runs, on machines of any speed.
const timeouts = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    maxWorkers: availableParallelism(),
    projects: [
      // Pure functions. They need no build and share no state, so their files share workers.
      { test: { name: "unit", include: ["test/core/**/*.test.ts"], isolate: false, testTimeout: 60_000, setupFiles } },
      ...["shell", "cli", "runners", "package"].map((name) => ({
        test: { name, include: [`test/${name}/**/*.test.ts`], exclude, setupFiles, ...timeouts },
      })),
    ],
  },
});
