import * as fs from "node:fs";
import * as path from "node:path";
import { gunzipSync } from "node:zlib";
import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import lt from "semver/functions/lt.js";
import valid from "semver/functions/valid.js";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { createInvalidTemplateError, MANIFEST_FILE, parseManifest } from "../../../core/harness/template/manifest.ts";
import { readPackageArchive } from "../../../core/harness/template/package-archive.ts";
import type { NpmSource, VersionRequest } from "../../../core/harness/template/source.ts";
import { decodeByteString, getRoleResolver } from "../../../core/harness/template/stamp.ts";
import type { HarnessTemplate } from "../../../core/harness/model/template.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { getUserEnvironment } from "../../platform/git.ts";
import { createShellCommand, runProcess } from "../../platform/process-runner.ts";
import { scopedTempDirectory } from "../../platform/temp-directory.ts";

const TIMEOUT_MINUTES = 10;

const Version = Schema.String.check(Schema.makeFilter((version) => valid(version) !== null));
const PackageJson = Schema.fromJsonString(Schema.Struct({ version: Version }));

/**
 * Reads a template from the archive that the user's npm fetches with the configuration of `cwd`. For an exact version,
 * `"newest"` is the `latest` tag unless that is older. A range or tag stays in the source and is resolved on every
 * load.
 */
export const loadNpmTemplate = Effect.fn("loadNpmTemplate")(function* (
  source: NpmSource,
  cwd: string,
  requested: VersionRequest,
): Effect.fn.Return<HarnessTemplate, ProbeError> {
  const isExactVersion = valid(source.version) !== null;
  const loadVersion = (version: string) =>
    Effect.map(loadPackageVersion(source.name, version, cwd), (template) => ({
      ...template,
      source: `npm:${source.name}@${isExactVersion ? template.resolved : source.version}`,
    }));
  if (typeof requested === "object") return yield* loadVersion(valid(requested.resolved) ?? source.version);
  if (requested === "as-written" || !isExactVersion) return yield* loadVersion(source.version);
  const latest = yield* loadVersion("latest");
  return lt(latest.resolved, source.version) ? yield* loadVersion(source.version) : latest;
});

function loadPackageVersion(name: string, version: string, cwd: string): Effect.Effect<HarnessTemplate, ProbeError> {
  return Effect.gen(function* () {
    const source = `npm:${name}@${version}`;
    const createPackageError = (reason: string) =>
      createInvalidTemplateError(source, [reason, "Publish it again with `npm publish`."]);
    const archiveFiles = yield* Effect.fromResult(
      Result.mapError(readPackageArchive(yield* fetchArchive(`${name}@${version}`, cwd)), createPackageError),
    );
    const manifest = yield* Effect.fromResult(parseManifest(archiveFiles.get(MANIFEST_FILE), source));
    const packageJson = yield* Effect.fromResult(
      Result.mapError(
        Schema.decodeResult(PackageJson)(decodeByteString(archiveFiles.get("package.json")?.content ?? "")),
        () => createPackageError("it has no package.json with a version"),
      ),
    );
    const getRole = getRoleResolver(manifest);
    const files = new Map([...archiveFiles].filter(([file]) => file !== MANIFEST_FILE && getRole(file) !== "never"));
    return { manifest, files, source, resolved: packageJson.version };
  });
}

/** Runs `npm pack` for `spec`, and returns the uncompressed archive with one character per byte. */
function fetchArchive(spec: string, cwd: string): Effect.Effect<string, ProbeError> {
  return Effect.gen(function* () {
    const directory = yield* scopedTempDirectory;
    const args = ["pack", spec, "--ignore-scripts", "--prefer-online", "--no-dry-run", "--pack-destination", directory];
    // On Windows npm is a batch file, which needs a shell.
    const npm =
      process.platform === "win32" ? createShellCommand(`npm "${args.join('" "')}"`) : { command: "npm", args };
    const result = yield* runProcess({ ...npm, cwd, env: getUserEnvironment(), timeoutMs: TIMEOUT_MINUTES * 60_000 });
    const action = `fetch the template npm:${spec}`;
    const archive = yield* tryFileOperation(action, () =>
      fs.readdirSync(directory).find((file) => file.endsWith(".tgz")),
    );
    if (result.code === 0 && archive !== undefined) {
      return yield* tryFileOperation(action, () =>
        gunzipSync(fs.readFileSync(path.join(directory, archive))).toString("latin1"),
      );
    }
    const npmMessage =
      /^npm (?:error|ERR!) (?!code |errno |syscall )(.+)/m.exec(result.output)?.[1] ?? "npm wrote no archive";
    const reason = result.timedOut
      ? `npm timed out after ${TIMEOUT_MINUTES} minutes`
      : npmMessage.replace(/(?<=:\/\/)[^\s/]*@/g, "");
    return yield* new ProbeError({
      code: "template-not-found",
      message: `Cannot ${action}: ${reason}`,
      next: `Check the name, the version and your login with \`npm view "${spec}"\`.`,
    });
  }).pipe(Effect.scoped);
}
