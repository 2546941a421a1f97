import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Result from "effect/Result";
import * as Scope from "effect/Scope";
import type { ProbeError, ProbeErrorCode } from "../../core/errors/probe-error.ts";
import type { MutationRunOptions } from "../../core/mutation/model/options.ts";
import { listBlockedReasons } from "../../core/mutation/verdicts/final-verdicts.ts";
import { formatGuardMessages } from "../../core/sandbox/messages.ts";
import { correctPackageLayout, type PackageLayout, widenPackageLayout } from "../../core/sandbox/package-layout.ts";
import type { GuardEvent } from "../../core/sandbox/protocol.ts";
import { listAncestors, isInside } from "../platform/paths.ts";
import { openSandbox } from "../platform/sandbox.ts";
import type { Monorepo } from "../project/monorepo.ts";
import type { Project } from "../project/project.ts";
import { CopyIsolation } from "../workspace/isolation.ts";
import type { PipelineOutcome } from "./suite/suite.ts";

/** The errors that a package which leads back to the original project can cause. */
const RETRIED_CODES = new Set<ProbeErrorCode>(["blocked-write", "outside-copy", "baseline-red"]);

/**
 * Runs `testMutants` with all of its processes under the write guard. If a linked package leads the tests back to the
 * original project, it starts again with more packages copied.
 */
export const runGuarded = Effect.fn("runGuarded")(function* (
  project: Project,
  monorepo: Monorepo | undefined,
  options: MutationRunOptions,
  testMutants: Effect.Effect<PipelineOutcome, ProbeError, Scope.Scope>,
): Effect.fn.Return<PipelineOutcome, ProbeError, Scope.Scope> {
  const sandbox = yield* openSandbox(listAllowedPaths(project, monorepo, options), findModulesDirectory(project));
  let packages: PackageLayout = { mode: sandbox.level === "mount" ? "mount" : "link", copiedPackages: [] };
  for (;;) {
    const guardEvents: GuardEvent[] = [];
    const scope = yield* Scope.fork(yield* Effect.scope);
    const isolated = Effect.provideService(testMutants, CopyIsolation, { sandbox, packages, guardEvents });
    const result = yield* Effect.result(Scope.provide(isolated, scope));
    const nextLayout: PackageLayout | undefined = Result.match(result, {
      onSuccess: () => correctPackageLayout(packages, guardEvents),
      onFailure: ({ code }) => (RETRIED_CODES.has(code) ? widenPackageLayout(packages, guardEvents) : undefined),
    });
    if (nextLayout === undefined) {
      const outcome = yield* Effect.fromResult(result);
      const messages = formatGuardMessages(listBlockedReasons(outcome.mutants), sandbox.level !== "in-process");
      const guardNotices = messages.map((message) => ({ kind: "write-guard" as const, message }));
      return { ...outcome, notices: () => [...outcome.notices(), ...guardNotices] };
    }
    yield* Scope.close(scope, Exit.void);
    packages = nextLayout;
  }
});

function listAllowedPaths(
  project: Project,
  monorepo: Monorepo | undefined,
  { allowWrite }: MutationRunOptions,
): string[] {
  return [
    ...allowWrite.map((file) => path.resolve(project.cwd, file)),
    ...(monorepo?.packages ?? []).flatMap((member) =>
      (member.config.allowWrite ?? []).map((file) => path.resolve(member.path, file)),
    ),
  ];
}

function findModulesDirectory({ root, cwd }: Project): string | undefined {
  return listAncestors(cwd)
    .filter((directory) => isInside(root, directory))
    .map((directory) => path.join(directory, "node_modules"))
    .find((directory) => fs.existsSync(directory));
}
