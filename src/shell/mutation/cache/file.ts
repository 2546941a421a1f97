import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { CACHE_FORMAT } from "../../../core/mutation/cache/format.ts";
import { serializeCache, type CacheContents, parseCache } from "../../../core/mutation/cache/contents.ts";
import type { ProbeError } from "../../../core/errors/probe-error.ts";
import type { MutationRunOptions } from "../../../core/mutation/model/options.ts";
import { getAssetPath } from "../../platform/assets.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { computeSha256 } from "../../platform/hash.ts";
import { ensureLocalDirectory, writeAtomic } from "../../platform/atomic-write.ts";

/** The options that select mutants or tune the run, and affect no verdict. */
const NEUTRAL_OPTIONS = new Set(
  "cwd targets patterns exclude excludedMutations operators only jobs verify since shard cache out".split(" "),
);
const MAX_CACHE_FILES = 4;
const MAX_CACHE_LENGTH = 64 * 2 ** 20;

/** Returns the path of the cache for these `options`, this build of probe and this kind of machine. */
export function getCacheFile(options: MutationRunOptions): string {
  const { cwd, env } = options;
  const settings = Object.entries(options).filter(([name, value]) => !NEUTRAL_OPTIONS.has(name) && value !== undefined);
  const workers = fs
    .readdirSync(getAssetPath("worker"))
    .map((name) => computeSha256(fs.readFileSync(getAssetPath(`worker/${name}`))));
  // The name of each chunk holds a hash of its code.
  const build = [...fs.readdirSync(getAssetPath(".")), ...workers].toSorted();
  const variables = Object.entries(process.env).filter(
    ([name]) => env.includes(name) || /^(TZ|LANG|LANGUAGE|LC_\w+)$/.test(name),
  );
  const timeZoneOffsets = [0, 6].map((month) => new Date(2000, month).getTimezoneOffset());
  const machine = [process.version, process.platform, process.arch, timeZoneOffsets, variables.map(String).toSorted()];
  const key = computeSha256(JSON.stringify([build, machine, settings]));
  return path.join(cwd, ".probe", "local", "cache", `${key.slice(0, 24)}.jsonl`);
}

/** Returns `undefined` for a file that is missing, damaged or of another format. */
export function readCacheFile(file: string): Effect.Effect<CacheContents | undefined> {
  const read = tryFileOperation("read the cache", () => {
    const text = fs.readFileSync(file, "utf8");
    const body = text.slice(text.indexOf("\n") + 1);
    return text.startsWith(formatHeader(body)) ? parseCache(body) : undefined;
  });
  return Effect.orElseSucceed(read, () => undefined);
}

function formatHeader(body: string): string {
  return `${JSON.stringify({ version: CACHE_FORMAT, sha256: computeSha256(body) })}\n`;
}

/** Writes a cache file unless it is too large, and removes all but the newest `MAX_CACHE_FILES`. */
export function writeCacheFile(cwd: string, file: string, contents: CacheContents): Effect.Effect<void, ProbeError> {
  return Effect.gen(function* () {
    const body = serializeCache(contents);
    if (body.length > MAX_CACHE_LENGTH) return;
    yield* ensureLocalDirectory(cwd);
    yield* writeAtomic(file, formatHeader(body) + body);
    yield* tryFileOperation("trim the cache", () => {
      const cacheFiles = fs.readdirSync(path.dirname(file)).map((name) => path.join(path.dirname(file), name));
      const newestFirst = cacheFiles
        .map((cacheFile) => ({ cacheFile, modifiedMs: fs.statSync(cacheFile).mtimeMs }))
        .toSorted((a, b) => b.modifiedMs - a.modifiedMs);
      for (const { cacheFile } of newestFirst.slice(MAX_CACHE_FILES)) fs.rmSync(cacheFile, { force: true });
    });
  });
}
