import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import { stripBom } from "../../text/bom.ts";
import { formatJsonDocument } from "../../text/format.ts";
import { type HarnessLock, getLockedFiles, type LockRegion } from "./lock.ts";
import { isSafeProjectPath } from "../template/state.ts";

const FORMAT_VERSION = 1;

const Globs = Schema.Array(Schema.NonEmptyString);

const StoredLock = Schema.Struct({
  formatVersion: Schema.Literal(FORMAT_VERSION),
  name: Schema.NullOr(Schema.String),
  version: Schema.NullOr(Schema.String),
  region: Schema.Struct({ template: Globs, except: Globs, lock: Globs }),
  files: Schema.Array(
    Schema.Struct({
      path: Schema.String,
      from: Schema.Literals(["template", "lock"]),
      kind: Schema.Literals(["file", "link"]),
      executable: Schema.Boolean,
      sha256: Schema.String,
    }),
  ),
  digest: Schema.String,
});
type StoredLock = typeof StoredLock.Type;

/** Returns the hexadecimal SHA-256 of `text`. */
type HashFunction = (text: string) => string;

/** Serializes `lock` deterministically. Returns `undefined` if it has no entries. */
export function encodeLock(lock: HarnessLock, hash: HashFunction): string | undefined {
  const { template, local } = lock;
  const files = [...getLockedFiles(lock)]
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, { kind, executable, sha256 }]) => {
      const from = local.files.has(path) ? "lock" : "template";
      return { path, from, kind, executable, sha256 } as const;
    });
  if (files.length === 0) return undefined;
  const region = { template: template?.globs ?? [], except: template?.except ?? [], lock: local.globs };
  return formatJsonDocument({
    formatVersion: FORMAT_VERSION,
    name: template?.name ?? null,
    version: template?.version ?? null,
    region,
    files,
    digest: computeDigest({ region, files }, hash),
  } satisfies StoredLock);
}

/** Parses the `text` of a lock file. Fails with the reason if it is corrupt. */
export function decodeLock(text: string, hash: HashFunction): Result.Result<HarnessLock, string> {
  if (/^(?:<{7}|={7}|>{7})/m.test(text)) return Result.fail("it contains merge markers");
  return Result.try({
    try: (): unknown => JSON.parse(stripBom(text)),
    catch: () => "it is not JSON",
  }).pipe(
    Result.filterOrFail(Schema.is(StoredLock), () => "its format is unknown to this version of probe"),
    Result.filterOrFail(
      (stored) => stored.digest === computeDigest(stored, hash),
      () => "its digest disagrees with its entries",
    ),
    Result.flatMap(convertStoredLock),
  );
}

function convertStoredLock({ name, version, region, files }: StoredLock): Result.Result<HarnessLock, string> {
  const unsafeFile = files.find(({ path }) => !isSafeProjectPath(path));
  if (unsafeFile !== undefined) return Result.fail(`${unsafeFile.path} is not a path in the project`);
  if (new Set(files.map(({ path }) => path)).size < files.length) return Result.fail("it lists a path twice");
  if (files.length === 0) return Result.fail("it lists no file");
  const selectFiles = (origin: "template" | "lock"): LockRegion["files"] =>
    new Map(files.flatMap(({ path, from, ...fingerprint }) => (from === origin ? [[path, fingerprint]] : [])));
  const local = { globs: region.lock, except: [], files: selectFiles("lock") };
  const owned = { globs: region.template, except: region.except, files: selectFiles("template") };
  if (owned.files.size === 0) return Result.succeed({ template: undefined, local });
  if (name === null || version === null) return Result.fail("it does not name the template of its entries");
  return Result.succeed({ template: { name, version, ...owned }, local });
}

function computeDigest({ region, files }: Pick<StoredLock, "region" | "files">, hash: HashFunction): string {
  const entries = files.map(({ path, from, kind, executable, sha256 }) => [path, from, kind, executable, sha256]);
  return hash(JSON.stringify([region.template, region.except, region.lock, entries]));
}
