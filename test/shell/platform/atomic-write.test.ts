import * as fs from "node:fs";
import * as path from "node:path";
import { it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { computeSha256 } from "../../../src/shell/platform/hash.ts";
import { ensureLocalDirectory, writeAtomic } from "../../../src/shell/platform/atomic-write.ts";
import { commitAll, readTreeContents, createTempDirectory, runGitSync } from "../../support/temp-directories.ts";

it.live("writeAtomic creates parent directories and leaves no temporary file, even on failure", () =>
  Effect.gen(function* () {
    const directory = createTempDirectory();
    yield* writeAtomic(path.join(directory, "a/b.txt"), "old");
    yield* writeAtomic(path.join(directory, "a/b.txt"), "new");
    const error = yield* Effect.flip(writeAtomic(path.join(directory, "a"), "text"));
    expect(error.message).toContain(`Cannot write ${path.join(directory, "a")}: `);
    expect(readTreeContents(directory)).toEqual({ a: "/", "a/b.txt": "new" });
  }),
);

it.live("writeAtomic sets exactly the requested mode", () =>
  Effect.gen(function* () {
    const file = path.join(createTempDirectory(), "script");
    yield* writeAtomic(file, "", { mode: 0o777 });
    expect(fs.statSync(file).mode & 0o777).toBe(0o777);
  }),
);

it.live("ensureLocalDirectory creates a directory that git ignores", () =>
  Effect.gen(function* () {
    const directory = commitAll(createTempDirectory({ "a.js": "" }));
    yield* Effect.flatMap(ensureLocalDirectory(directory), (local) =>
      writeAtomic(path.join(local, "report.json"), "{}"),
    );
    expect(runGitSync(directory, "status", "--porcelain")).toBe("");
  }),
);

test("computeSha256 returns the published digest for a string and for its bytes", () => {
  const digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  expect([computeSha256("abc"), computeSha256(Buffer.from("abc"))]).toEqual([digest, digest]);
});
