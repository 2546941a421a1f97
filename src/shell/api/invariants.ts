import * as Effect from "effect/Effect";
import * as Struct from "effect/Struct";
import { checkOptions } from "../../core/options/check-options.ts";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import type { FlagValues } from "../../core/options/flag.ts";
import { selectInvariants } from "../../core/invariant/declaration.ts";
import type { InvariantRunResult } from "../../core/invariant/finding.ts";
import { invariantFlags } from "../../core/options/invariant-flags.ts";
import { loadOwnConfig } from "../project/config.ts";
import { readDeclaredInvariants } from "../invariant/read-declarations.ts";
import { locateProject } from "../project/project.ts";
import { resolveWorkingDirectory, type WorkingDirectoryOptions } from "./working-directory.ts";
import { resolveEngineOptions, OPERAND_LIST } from "./engine-options.ts";

/** The flags of `probe invariants` except `--check`, in camel case. */
export interface InvariantsOptions extends WorkingDirectoryOptions, Omit<FlagValues<typeof invariantFlags>, "check"> {
  /** The ids of the invariants to test. Defaults to all. */
  readonly ids?: ReadonlyArray<string>;
}

/**
 * Checks whether a test enforces each invariant. Reads the engine's settings from `mutate` in `probe.config.json`.
 *
 * @param options The working directory, the `ids` to test, and overrides of the configuration.
 * @returns A finding for each invariant. An unenforced invariant is a result, not an error.
 */
export const invariants: (options?: InvariantsOptions) => Effect.Effect<InvariantRunResult, ProbeError> = Effect.fn(
  "invariants",
)(function* (options: InvariantsOptions = {}) {
  const { ids = [], ...flags } = yield* Effect.fromResult(
    checkOptions({ ...Struct.omit(invariantFlags, ["check"]), ids: OPERAND_LIST }, options),
  );
  const cwd = yield* resolveWorkingDirectory(options);
  const [project, config] = yield* Effect.all([locateProject(cwd), loadOwnConfig(cwd)], { concurrency: 2 });
  const startMs = Date.now();
  const { invariants: allInvariants, sourceTexts } = yield* readDeclaredInvariants(project, config);
  const selectedInvariants = yield* Effect.fromResult(selectInvariants(allInvariants, ids));
  const evidenceModule = flags.write ? yield* Effect.promise(() => import("../invariant/evidence.ts")) : undefined;
  // A partial run keeps the other invariants' rows, so an unreadable evidence file must fail before any test runs.
  if (evidenceModule && selectedInvariants.length < allInvariants.length)
    yield* evidenceModule.readEvidence(project.cwd);
  const { testInvariants: probeInvariants } = yield* Effect.promise(() => import("../invariant/test-invariants.ts"));
  const result = yield* probeInvariants(
    project,
    selectedInvariants,
    sourceTexts,
    resolveEngineOptions(project.cwd, config, flags),
  );
  const declaredIds = allInvariants.map(({ id }) => id);
  if (evidenceModule)
    yield* evidenceModule.writeEvidence(project, config, result.findings, {
      declared: declaredIds,
      beganMs: startMs,
    });
  return result;
});
