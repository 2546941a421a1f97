import * as Effect from "effect/Effect";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import {
  type HarnessJournal,
  serializeJournal,
  getNextPreservedName,
  parseJournal,
} from "../../../../src/core/harness/upgrade/journal.ts";
import type { HarnessEntry, HarnessState } from "../../../../src/core/harness/model/template.ts";
import { encodeStateFile, decodeStateFile } from "../../../../src/shell/harness/lock/state.ts";

const content = fc.oneof(
  fc.uint8Array().map((bytes) => Buffer.from(bytes).toString("latin1")),
  fc.string({ unit: "binary" }).map((text) => Buffer.from(`\uFEFF${text}\r\n<<<<<<< \n`).toString("latin1")),
);
const entry: fc.Arbitrary<HarnessEntry> = fc.record({ kind: fc.constant("file"), content, executable: fc.boolean() });

function createState(baseEntry: HarnessEntry, path = "sr\u00e7/\u4e00 a.txt"): HarnessState {
  const base = { from: "__NAME__/a.txt", role: "shared", entry: baseEntry } as const;
  return {
    manifest: { name: "n", version: "1", tokens: { NAME: {} }, owned: [], once: [], never: [], renames: {} },
    source: "../template",
    resolved: "1",
    values: { NAME: "sr\u00e7" },
    bases: new Map([[path, { ...base, values: { NAME: "old" } }]]),
    conflicts: new Map([[path, base]]),
  };
}

it("decodeStateFile round-trips any base, also after a CRLF checkout", async () => {
  const property = fc.property(entry, (baseEntry) => {
    const file = encodeStateFile(createState(baseEntry));
    expect(Effect.runSync(decodeStateFile({ ...file, content: file.content.replaceAll("\n", "\r\n") }))).toEqual(
      createState(baseEntry),
    );
  });
  await fc.assert(property);
});

const emptyFile: HarnessEntry = { kind: "file", content: "", executable: false };
const getDecodeError = (file: HarnessEntry) => Effect.runSync(Effect.flip(decodeStateFile(file))).message;

it.each(["../out", "/etc/out", "a/../../out", ".git/config", "C:/out"])(
  "decodeStateFile rejects a base at %s",
  (path) => {
    expect(getDecodeError(encodeStateFile(createState(emptyFile, path)))).toContain("not a path in the project");
  },
);

it("decodeStateFile rejects another format version", () => {
  const file = encodeStateFile(createState(emptyFile));
  expect(getDecodeError({ ...file, content: file.content.replace('"format":1', '"format":2') })).toContain("format 1");
});

it("parseJournal round-trips any journal, and rejects a truncated one", async () => {
  const property = fc.property(fc.array(fc.option(entry, { nil: undefined })), (previousEntries) => {
    const changes = previousEntries.map((before, index) => ({ path: `\u4e00/${index}`, before, after: "digest" }));
    const journal: HarnessJournal = { command: "upgrade", changes, directories: ["\u4e00"] };
    const bytes = Buffer.from(serializeJournal(journal), "latin1").toString("latin1");
    expect(parseJournal(bytes)).toEqual(journal);
    expect(parseJournal(bytes.slice(0, -1))).toBeUndefined();
  });
  await fc.assert(property);
});

it("getNextPreservedName sorts after all existing names, for any label", () => {
  expect(getNextPreservedName(["001-1.0.0", "009-resolve", "notes"], "../2")).toBe("010-..-2");
});
