import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findRunnerInvocations, parseScriptSteps } from "../../../../src/core/mutation/runners/parse-script.ts";
import { unescapeWord, splitCommands } from "../../../../src/core/posix-shell/words.ts";

const otherScripts = { lint: "eslint .", "test:unit": "A=1 vitest run src", loop: "npm test" };

const findInvocations = (script: string) => findRunnerInvocations({ ...otherScripts, test: script }, "test");

test.each([
  ["vitest", {}],
  ["vitest watch --ui -u --coverage --coverage.provider v8 --reporter dot --outputFile=x --bail 3", {}],
  ["vitest --mode dev run -t 'a b' \"c d\"", { words: ["--mode", "dev", "-t", "a b", "c d"] }],
  ["vitest --coverage src", { words: ["src"] }],
  ["tsc && npm run lint && vitest run > log 2>&1 # all", {}],
  ['cross-env TZ=UTC NODE_OPTIONS="--a --b" vitest', { env: { TZ: "UTC", NODE_OPTIONS: "--a --b" } }],
  ["export A=1; B=${A}2 C=${C:-3} vitest $UNSET", { env: { A: "1", B: "12", C: "3" } }],
  ["c8 --reporter text npx -p vitest vitest@3 run", {}],
  ["B=2 npm run -s test:unit -- --dir x", { words: ["src", "--dir", "x"], env: { A: "1", B: "2" } }],
  ["pnpm test:unit", { words: ["src"], env: { A: "1" } }],
  ["run-s lint test:*", { words: ["src"], env: { A: "1" } }],
  ["yarn vitest --run", {}],
  ["pnpm exec vitest", {}],
  ["node --expose-gc ./node_modules/vitest/vitest.mjs run", { nodeArgs: ["--expose-gc"] }],
  ["jest --coverage --runInBand", { name: "jest", words: ["--runInBand"] }],
  ["nyc _mocha -R spec test", { name: "mocha", words: ["test"] }],
  ["node --test test/*.js", { name: "node", words: ["test/*.js"] }],
  [`node --test 'a/*.js' "b"/*.js '$A'`, { name: "node", words: ["a/\\*.js", "b/*.js", "\\$A"] }],
  ["c8 --100 node --import tsx --test-reporter spec --test a.ts", { name: "node", words: ["--import", "tsx", "a.ts"] }],
  [
    "tsx --tsconfig t.json --test a.ts",
    { name: "node", words: ["a.ts"], nodeArgs: ["--import", "tsx"], env: { TSX_TSCONFIG_PATH: "t.json" } },
  ],
  [
    "node --expose-gc node_modules/mocha/bin/_mocha --exit",
    { name: "mocha", words: ["--exit"], nodeArgs: ["--expose-gc"] },
  ],
  ["mocha --expose-gc -R tap | tap-spec", { name: "mocha", words: ["--expose-gc"] }],
  ["(cd docs && export A=1) && vitest", {}],
])("findRunnerInvocations parses %s", (script, expected) => {
  expect(findInvocations(script)).toEqual([{ name: "vitest", words: [], nodeArgs: [], env: {}, ...expected }]);
});

test.each([
  "ava",
  "echo vitest",
  "npm run loop",
  "npm run constructor",
  "node vitest.js",
  "",
  "node run.js --test",
  "react-scripts test",
  "cd app && vitest",
  "mocha $(find test)",
  "npm run test:unit --workspaces",
])("findRunnerInvocations finds no runner in %j", (script) => {
  expect(findInvocations(script)).toEqual([]);
});

test.each([
  ["tsc -b", "build"],
  ["npx tsc -p tsconfig.test.json", "build"],
  ["yarn rollup -c", "build"],
  ["vite build", "build"],
  ["pnpm -r build", "build"],
  ["rm -rf test/tmp", "build"],
  ["echo {} > dist/package.json", "build"],
  ["node scripts/build.js", "build"],
  ["npm run build", "build"],
  ["tsc --noEmit -p test", "check"],
  ["prettier --check test", "check"],
  ["npm run lint", "check"],
  ["npm run test:format", "check"],
  ["npm run lint:odd", "check"],
  ["c8 check-coverage", "check"],
  ["c8 --100 ava", "tests"],
  ["bun test", "tests"],
  ["node test/smoke.js", "tests"],
  ["xvfb-run jest", "tests"],
  ["turbo run test", "tests"],
  ["npm ci", "unknown"],
  ["npx prisma generate", "unknown"],
  ["docker compose up test-db", "unknown"],
  ["./run.sh", "unknown"],
])("parseScriptSteps classifies %s as %s", (script, role) => {
  const scripts = {
    ...otherScripts,
    build: "./make-it",
    "lint:odd": "odd src test",
    "test:format": "./tidy",
    test: script,
  };
  expect(parseScriptSteps(scripts, "test")).toMatchObject([{ role }]);
});

test("parseScriptSteps returns self-contained commands in npm's order", () => {
  const scripts = {
    pretest: "A=1 npm run build -- --x 'a b'",
    prebuild: "rm old; (cd lib && cp a b)",
    build: "babel src -d lib",
    test: "mocha",
    posttest: "eslint .",
  };
  expect(parseScriptSteps(scripts, "test").map(({ line, env }) => [line, env])).toEqual([
    ["rm old || true", { A: "1" }],
    ["cd lib && cp a b", { A: "1" }],
    ['babel src -d lib --x "a b"', { A: "1" }],
    ["mocha", {}],
    ["eslint .", {}],
  ]);
});

test("splitCommands round-trips quoted words", async () => {
  const quotes = [
    (word: string) => `'${word.replaceAll("'", `'\\''`)}'`,
    (word: string) => `"${word.replace(/["\\$`]/g, "\\$&")}"`,
  ];
  const commands = fc.array(fc.array(fc.string(), { minLength: 1 }));
  await fc.assert(
    fc.property(commands, fc.constantFrom(...quotes), fc.constantFrom("&&", " & ", "; "), (words, quote, separator) => {
      const line = words.map((command) => command.map(quote).join(" ")).join(separator);
      expect(splitCommands(line).map((command) => command.words.map(unescapeWord))).toEqual(words);
    }),
  );
});
