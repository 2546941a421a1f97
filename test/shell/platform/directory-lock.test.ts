import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { expect, onTestFinished } from "vitest";
import { ProbeError } from "../../../src/core/errors/probe-error.ts";
import { lockDirectory } from "../../../src/shell/platform/directory-lock.ts";

it.live("lockDirectory excludes a second job of the same process, even through a symlink", () =>
  Effect.gen(function* () {
    const root = fs.mkdtempSync(path.join(os.tmpdir(), "lock-"));
    onTestFinished(() => fs.rmSync(root, { recursive: true }));
    fs.mkdirSync(path.join(root, "real"));
    fs.symlinkSync("real", path.join(root, "link"));
    const createLockedError = (pid: string) => new ProbeError({ code: "run-in-progress", message: pid, next: "Wait." });
    const acquireLock = (name: string) =>
      lockDirectory({ directory: path.join(root, name), action: "lock it", createLockedError });
    const listLockFiles = () => fs.readdirSync(path.join(root, "real"));

    yield* Effect.gen(function* () {
      yield* acquireLock("real");
      expect((yield* Effect.flip(Effect.scoped(acquireLock("link")))).message).toBe(String(process.pid));
      expect(listLockFiles()).toHaveLength(1);
    }).pipe(Effect.scoped);
    yield* Effect.scoped(acquireLock("link"));
    expect(listLockFiles()).toEqual([]);
  }),
);
