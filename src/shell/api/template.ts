import * as path from "node:path";
import * as Effect from "effect/Effect";
import { checkOptions } from "../../core/options/check-options.ts";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { adoptFlags } from "../../core/options/harness-flags.ts";
import type { TokenValues } from "../../core/harness/model/template.ts";
import type { HarnessUpgradeResult } from "../harness/upgrade/upgrade.ts";
import { resolveWorkingDirectory, type WorkingDirectoryOptions } from "./working-directory.ts";

/** The options of `stampHarness`. */
export interface StampOptions extends WorkingDirectoryOptions {
  /** The values of the template's tokens, by name. */
  readonly values?: TokenValues | undefined;
}

/** The options of `upgradeHarness`. */
export interface UpgradeOptions extends StampOptions {
  /** Defaults to the latest version of the template that the project tracks. */
  readonly template?: string | undefined;
  /** If true, returns the plan and writes nothing. */
  readonly dryRun?: boolean | undefined;
}

/**
 * Creates a project from a template.
 *
 * @param template A directory, `URL#ref[:subdirectory]` or `npm:PACKAGE@VERSION`.
 * @param directory The root of the new project. It must be empty or not exist.
 * @param options The working directory, and the values of the template's tokens.
 * @returns The `plan` that was applied.
 */
export const stampHarness: (
  template: string,
  directory: string,
  options?: StampOptions,
) => Effect.Effect<HarnessUpgradeResult, ProbeError> = Effect.fn("stampHarness")(function* (
  template: string,
  directory: string,
  options: StampOptions = {},
) {
  yield* Effect.fromResult(checkOptions({}, options, ["values"]));
  const cwd = yield* resolveWorkingDirectory(options);
  const { stampProject: stamp } = yield* Effect.promise(() => import("../harness/upgrade/stamp.ts"));
  return yield* stamp(template, { root: path.resolve(cwd, directory), cwd, tokenValues: options.values ?? {} });
});

/**
 * Upgrades a project to another version of its template.
 *
 * @param options The project's root as `cwd`, the template, and the values of its tokens.
 * @returns The `plan`. A conflict is a result, listed in `plan.files`, not an error.
 */
export const upgradeHarness: (options?: UpgradeOptions) => Effect.Effect<HarnessUpgradeResult, ProbeError> = Effect.fn(
  "upgradeHarness",
)(function* (options: UpgradeOptions = {}) {
  const { dryRun = false } = yield* Effect.fromResult(
    checkOptions({ dryRun: adoptFlags.dryRun }, options, ["template", "values"]),
  );
  const cwd = yield* resolveWorkingDirectory(options);
  const { upgradeProject: upgrade } = yield* Effect.promise(() => import("../harness/upgrade/upgrade.ts"));
  return yield* upgrade(options.template, { root: cwd, cwd, tokenValues: options.values ?? {}, dryRun });
});
