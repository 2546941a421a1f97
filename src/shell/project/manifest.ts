import * as path from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { type PackageManifest, parsePackageManifest } from "../../core/project/manifest.ts";
import { tryFileOperation, readTextIfExists } from "../platform/file-operations.ts";

/** Reads the `package.json` in `directory`. Returns `undefined` if there is none. */
export function readManifest(directory: string): Effect.Effect<PackageManifest | undefined, ProbeError> {
  const file = path.join(directory, "package.json");
  return Effect.flatMap(
    tryFileOperation(`read ${file}`, () => readTextIfExists(file)),
    (text) =>
      Effect.try({
        try: () => (text === undefined ? undefined : parsePackageManifest(JSON.parse(text))),
        catch: (cause) =>
          new ProbeError({
            code: "bad-manifest",
            message: `Cannot read ${file}: ${(cause as SyntaxError).message}`,
            next: "Make it valid JSON.",
          }),
      }),
  );
}

/** Parses the YAML `file`. Returns `undefined` if it is missing or empty. The parser is loaded lazily. */
export function readYaml(file: string): Effect.Effect<unknown, ProbeError> {
  return Effect.flatMap(
    tryFileOperation(`read ${file}`, () => readTextIfExists(file)),
    (text) =>
      Effect.tryPromise({
        try: async (): Promise<unknown> =>
          text ? (await import("yaml")).parse(text, { logLevel: "error" }) : undefined,
        catch: (cause) =>
          new ProbeError({
            code: "bad-manifest",
            message: `Cannot read ${file}: ${(cause as Error).message.replace(/:?\n[^]*/, "")}`,
            next: "Make it valid YAML.",
          }),
      }),
  );
}
