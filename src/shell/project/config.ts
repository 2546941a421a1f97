import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type { ProbeConfig, ProbeConfigFile } from "../../core/config/config.ts";
import { decodeTextStrict, INVALID_ENCODING_MESSAGES } from "../../core/text/decode.ts";
import { ProbeError } from "../../core/errors/probe-error.ts";
import { listAncestors, isInside, getRelativePath } from "../platform/paths.ts";

const CONFIG_FILE_NAME = "probe.config.json";

/** In the order in which StrykerJS looks for them. */
const STRYKER_CONFIG_NAMES = ["stryker.conf", "stryker.config", ".stryker.conf", ".stryker.config"].flatMap((name) =>
  ["json", "js", "mjs", "cjs"].map((extension) => `${name}.${extension}`),
);

/**
 * Loads the configuration of `probe mutate`: that of `loadOwnConfig` or, without a `probe.config.json`, a StrykerJS
 * configuration in `cwd`, which is executed if it is a script. With `boundaryDirectory`, StrykerJS files are ignored.
 */
export function loadConfig(cwd: string, boundaryDirectory?: string): Effect.Effect<ProbeConfig, ProbeError> {
  return Effect.gen(function* () {
    const ownConfig = yield* loadOwnConfig(cwd, boundaryDirectory);
    const file =
      boundaryDirectory === undefined ? STRYKER_CONFIG_NAMES.find((name) => existsSync(join(cwd, name))) : undefined;
    if (file === undefined) return ownConfig;
    if (ownConfig.mutate === undefined) {
      const { loadStrykerConfig: loadStryker } = yield* Effect.promise(() => import("./stryker.ts"));
      return yield* loadStryker(cwd, file);
    }
    if (Object.keys(ownConfig.mutate).length > 0) return ownConfig;
    return {
      ...ownConfig,
      notices: [{ kind: "settings", message: `${file} is not read, since there is a ${CONFIG_FILE_NAME}.` }],
    };
  });
}

/**
 * Merges each `probe.config.json` from the project root down to `cwd`. With `boundaryDirectory`, reads only those in
 * its subdirectories. Without any file, the result has no `mutate` and the schema library is not loaded. Runs no
 * project code.
 */
export function loadOwnConfig(cwd: string, boundaryDirectory?: string): Effect.Effect<ProbeConfig, ProbeError> {
  return Effect.gen(function* () {
    const directories = listConfigDirectories(cwd)
      .filter((directory) => boundaryDirectory === undefined || !isInside(directory, boundaryDirectory))
      .filter((directory) => existsSync(join(directory, CONFIG_FILE_NAME)));
    if (directories.length === 0) return {};
    const files = yield* Effect.forEach(directories, (directory) => readConfig(directory, cwd));
    const { mergeConfigFiles: joinConfigs } = yield* Effect.promise(() => import("../../core/config/config.ts"));
    return yield* Effect.fromResult(joinConfigs(files));
  });
}

/** Lists the directories from the git root (outside git, the outermost package) down to `cwd`. */
function listConfigDirectories(cwd: string): string[] {
  const directories = listAncestors(cwd).toReversed();
  const checkoutIndex = directories.findLastIndex((directory) => existsSync(join(directory, ".git")));
  const rootIndex =
    checkoutIndex === -1
      ? directories.findIndex((directory) => existsSync(join(directory, "package.json")))
      : checkoutIndex;
  return rootIndex === -1 ? [cwd] : directories.slice(rootIndex);
}

function readConfig(directory: string, cwd: string): Effect.Effect<ProbeConfigFile, ProbeError> {
  const cwdSegments = getRelativePath(directory, cwd).split("/").filter(Boolean);
  const createConfigError = (reason: string, next: string): ProbeError =>
    new ProbeError({
      code: "invalid-config",
      message: `Cannot read ${"../".repeat(cwdSegments.length)}${CONFIG_FILE_NAME}: ${reason}`,
      next,
    });
  const readFile = Effect.try({
    try: () => decodeTextStrict(readFileSync(join(directory, CONFIG_FILE_NAME))),
    catch: (error) => createConfigError((error as Error).message, "Make it a readable file, or remove it."),
  });
  return Effect.flatMap(readFile, (text) =>
    text === undefined ? createConfigError(...INVALID_ENCODING_MESSAGES) : Effect.succeed({ cwdSegments, text }),
  );
}
