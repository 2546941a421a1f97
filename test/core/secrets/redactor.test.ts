import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import type { PrivateFileKind } from "../../../src/core/secrets/private-files.ts";
import { createRedactor, type Redactor } from "../../../src/core/secrets/redactor.ts";
import { extractSecretText } from "../../../src/core/secrets/secret-text.ts";
import { createTextIndex } from "../../../src/core/secrets/text-index.ts";

interface Scenario extends Partial<Record<PrivateFileKind, string>> {
  readonly passed?: ReadonlyArray<string>;
  readonly tracked?: string;
}

function createScenarioRedactor({ passed = [], tracked = "", ...files }: Scenario): Redactor {
  return createRedactor({
    secretValues: passed,
    isExposed: passed.length > 0 || files.data !== undefined,
    getSecretTexts: (kind) => [extractSecretText(files[kind] ?? "", kind)],
    getTrackedIndex: () => createTextIndex(tracked),
  });
}

const keyArbitrary = fc.stringMatching(/^[A-Z0-9]{3}[a-z0-9]{9,13}$/);
const encodings: ReadonlyArray<(key: string) => string> = [
  (key) => key,
  (key) => key.toUpperCase(),
  (key) => key.slice(0, 4),
  (key) => key.slice(5, 11),
  (key) => `prefix${key}suffix`,
  (key) => btoa(key),
  (key) => btoa(`user:${key}`),
  (key) => Buffer.from(key).toString("hex"),
  (key) => Buffer.from(key).join(", "),
];

test("createRedactor masks every fragment and encoding of a key in messages and samples", async () => {
  await fc.assert(
    fc.property(keyArbitrary, fc.constantFrom(...encodings), fc.boolean(), (key, encode, isPassed) => {
      const scenario = isPassed ? { passed: [`db://u:${key}@h`] } : { data: JSON.stringify({ key }) };
      const { redactText, redactSample } = createScenarioRedactor(scenario);
      const value = encode(key);
      expect(redactText(`expected '${value}…' to be 7`)).toBe("expected '***…' to be 7");
      expect(redactSample(JSON.stringify(value))).toBe(`a string of length ${value.length}`);
    }),
    { numRuns: 300 },
  );
});

test("createRedactor without secrets changes nothing and reads no tracked file", async () => {
  const getTrackedIndex = vi.fn(() => createTextIndex(""));
  const redactor = createRedactor({ secretValues: [], isExposed: false, getSecretTexts: () => [], getTrackedIndex });
  await fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.double(), (text, number) => {
      expect(redactor.redactText(text)).toBe(text);
      for (const sample of [JSON.stringify(text), String(number)]) expect(redactor.redactSample(sample)).toBe(sample);
    }),
  );
  expect(getTrackedIndex).not.toHaveBeenCalled();
});

test("redactText accepts any text, and changes it only by masking", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.string(), (noise, data) => {
      const message = `${noise}%E0%A4 ${data}`;
      const redacted = createScenarioRedactor({ data: data + noise }).redactText(message);
      for (const part of redacted.split(/\*+/)) expect(message).toContain(part);
    }),
  );
});

const scenario: Scenario = {
  passed: ["postgres://deployer:p%40ss%21w0rd@localhost/app?sslkey=Zq7xv"],
  data: JSON.stringify({
    key: "FAKE-KEY-0123456789",
    pin: 4821,
    cvv: 737,
    phrase: "red fox ran",
    auth: btoa("me:tulip"),
  }),
  tracked: `const host = "localhost", unit = "kg"; // red, fox, 1000000, a b\nconst lines = "one\\ntwo"; // FAKE-KEY-0123456789`,
};

test.each([
  ["role deployer is unknown", "role *** is unknown"],
  ["bad p@ss!w0rd", "bad ***"],
  ["bad p%40ss%21w0rd", "bad ***"],
  ["got Zq7xv", "got ***"],
  ["expected 'FAKE-KEY-01…' to be ''", "expected '***…' to be ''"],
  ["committed FAKE-KEY-0123456789", "committed ***"],
  ["expected 4821 to be 12", "expected *** to be 12"],
  ["said red fox ran", "said ***"],
  ["got tulip", "got ***"],
  ["signature 9f86d081884c7d659a2feaa0c55ad015", "signature ***"],
  ["connect ECONNREFUSED localhost:5432", "connect ECONNREFUSED localhost:5432"],
  ["expected 'apples' to be 'pears'", "expected 'apples' to be 'pears'"],
])("redactText turns %j into %j", (text, expected) => {
  expect(createScenarioRedactor(scenario).redactText(text)).toBe(expected);
});

test.each(['"localhost"', '"kg"', '""', '"one\\ntwo"', "42", "150", "-0", "1000000", "NaN", "true", "an object"])(
  "redactSample keeps %s",
  (sample) => expect(createScenarioRedactor(scenario).redactSample(sample)).toBe(sample),
);

test.each([
  ['"computed"', "a string of length 8"],
  ['"FAKE-KEY-0123456789"', "a string of length 19"],
  ['"local"', "a string of length 5"],
  ['"a"', "a string of length 1"],
  ["4821", "a number"],
  ["-737", "a number"],
  ["4821n", "a bigint"],
  ["99887766", "a number"],
  ["Symbol(deployer)", "a symbol"],
])("redactSample turns %s into %s", (sample, expected) => {
  expect(createScenarioRedactor(scenario).redactSample(sample)).toBe(expected);
});

test("redactText keeps the words of a runner's message that also occur in a private log", () => {
  const message = "Expected values to be strictly equal:";
  expect(createScenarioRedactor({ data: message }).redactText(message)).toBe(message);
});

test("createRedactor masks only untracked key-like literals from build output", () => {
  const { redactText, redactSample } = createScenarioRedactor({
    generated: `throw new Error("overdrawn account"); const id = "ORDER-12345", key = "live-9x8y7z6w";`,
    tracked: `"ORDER-12345"`,
  });
  expect(redactText("overdrawn account ORDER-12345 live-9x8y7z6w")).toBe("overdrawn account ORDER-12345 ***");
  expect(['"computed"', '"live-9x8y7z6w"'].map(redactSample)).toEqual(['"computed"', "a string of length 13"]);
});
