const SUITE_YAML = `# Paths are relative to this file. docs/eval.md in probe-kit lists every key.
id: starter

matrix:
  repeats: 3
  targets:
    - id: script
      command: node "$PROBE_SUITE_DIR/solve.mjs"
    # - id: agent
    #   agent: claude-code # or codex, gemini, opencode
  # maxCostUsd: 2 # for the whole run
  # maxTrialCostUsd: 0.5 # reserved before each trial

tasks:
  - id: greet
    prompt: In greet.mjs, make greet("Ada") return "Hello, Ada!", and the same for any other name.
    timeoutMs: 120000
    workspace:
      path: fixtures/greet # each trial gets a fresh copy
    solution: solutions/greet # only for probe eval audit
    verify:
      hidden: hidden/greet # copied over the workspace after the target exits
      commands:
        - node check.mjs
      assertions:
        - { metric: patch.filesChanged, op: lte, value: 2 }

thresholds: # for probe eval gate
  - { metric: passRate, op: gte, value: 0.8 }
`;

const SOLVER_SCRIPT = `// A fake agent. It runs in the trial's workspace, with the prompt on stdin.
import { readFileSync, writeFileSync } from "node:fs";

writeFileSync("greet.mjs", readFileSync("greet.mjs", "utf8").replace('"Hello!"', '"Hello, " + name + "!"'));
`;

const FIXTURE_SOURCE = `export function greet(name) {
  return "Hello!";
}
`;

const SOLUTION_SOURCE = `export function greet(name) {
  return "Hello, " + name + "!";
}
`;

const CHECK_SCRIPT = `import { greet } from "./greet.mjs";

for (const name of ["Ada", "Grace"]) {
  if (greet(name) !== "Hello, " + name + "!") {
    console.error("Wrong greeting for " + name + ": " + greet(name));
    process.exitCode = 1;
  }
}
`;

export const STARTER_SUITE_FILE = "suite.yaml";

/** Returns the files of a suite that passes offline, keyed by path. `schemaPath` is relative to the suite file. */
export function createStarterFiles(schemaPath: string | undefined): Readonly<Record<string, string>> {
  return {
    [STARTER_SUITE_FILE]:
      schemaPath === undefined ? SUITE_YAML : `# yaml-language-server: $schema=${schemaPath}\n${SUITE_YAML}`,
    "solve.mjs": SOLVER_SCRIPT,
    "fixtures/greet/greet.mjs": FIXTURE_SOURCE,
    "solutions/greet/greet.mjs": SOLUTION_SOURCE,
    "hidden/greet/check.mjs": CHECK_SCRIPT,
  };
}
