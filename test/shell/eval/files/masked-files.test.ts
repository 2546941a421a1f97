import * as fs from "node:fs";
import * as path from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { maskSecrets, maskRange, getSecretForms } from "../../../../src/core/secrets/mask.ts";
import { saveMaskedCopy } from "../../../../src/shell/eval/files/masked-files.ts";
import { createTempDirectory, runScoped } from "../../../support/temp-directories.ts";

const SECRET = 'sé/cret"<key>';

async function saveAndRead(content: string | Buffer, maxBytes?: number): Promise<Buffer> {
  const [sourceFile, destinationFile] = [
    path.join(createTempDirectory(), "from"),
    path.join(createTempDirectory(), "to"),
  ];
  fs.writeFileSync(sourceFile, content);
  await runScoped(saveMaskedCopy(sourceFile, destinationFile, [SECRET], maxBytes));
  expect(fs.readdirSync(path.dirname(destinationFile))).toEqual(["to"]);
  return fs.readFileSync(destinationFile);
}

test("maskPart on adjacent ranges equals mask on the whole text", async () => {
  const createWordArbitrary = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom("a", "b"), minLength, maxLength });
  await fc.assert(
    fc.property(
      createWordArbitrary(10, 30),
      fc.array(createWordArbitrary(4, 5)),
      fc.nat(10),
      (text, secrets, splitIndex) => {
        const forms = getSecretForms(secrets);
        const start = Math.max(0, splitIndex - 5);
        const head = maskRange(text.slice(0, splitIndex + 5), forms, 0, splitIndex);
        expect(head + maskRange(text.slice(start), forms, splitIndex - start, text.length - start)).toBe(
          maskSecrets(text, secrets),
        );
      },
    ),
  );
});

test("saveMaskedCopy masks a secret that spans a chunk boundary", async () => {
  // The repeated unit is 17 bytes long, so 17 consecutive chunk boundaries fall on every offset in it.
  const text = (await saveAndRead(`${SECRET}...`.repeat(2 ** 18))).toString();
  expect([text.replaceAll("***...", ""), text.length]).toEqual(["", 6 * 2 ** 18]);
});

test("saveMaskedCopy masks a secret in JSON, nested JSON and Unicode escapes", async () => {
  const json = JSON.stringify(SECRET);
  const forms = [json, JSON.stringify(json), json.replace("é", "\\u00e9"), 'sé/cret\\"\\u003ckey\\u003e'];
  expect((await saveAndRead(forms.join(" "))).toString()).toBe('"***" "\\"***\\"" "***" ***');
});

test("saveMaskedCopy leaks no part of a secret that spans a truncation point", async () => {
  expect((await saveAndRead(`ab${SECRET}${"-".repeat(50)}${SECRET}yz`, 20)).toString()).toBe(
    "ab***\n[62 bytes left out]\nyz",
  );
});

test("saveMaskedCopy preserves invalid UTF-8", async () => {
  const bytes = Buffer.from([0xff, 0, 0xc3, 13, 10]);
  expect(await saveAndRead(bytes)).toEqual(bytes);
});
