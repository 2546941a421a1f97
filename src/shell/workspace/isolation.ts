import * as path from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { ProbeError } from "../../core/errors/probe-error.ts";
import { createEscapeError } from "../../core/sandbox/messages.ts";
import { isBlockedPackageWrite, isEscapeEvent, type PackageLayout } from "../../core/sandbox/package-layout.ts";
import type { GuardEvent } from "../../core/sandbox/protocol.ts";
import { isInside } from "../platform/paths.ts";
import type { Sandbox } from "../platform/sandbox.ts";
import type { WorkspaceLayout } from "./layout.ts";
import { findGitDirectories } from "./repository.ts";

/** How the copies of one job are isolated from the original project. */
export interface WorkspaceIsolation {
  /** `undefined` only in a job that runs no mutant. */
  readonly sandbox: Sandbox | undefined;
  readonly packages: PackageLayout;
  /** Collects the events that may call for another `packages` layout. */
  readonly guardEvents: GuardEvent[];
}

export const CopyIsolation = Context.Reference("probe/CopyIsolation", {
  defaultValue: (): WorkspaceIsolation => ({
    sandbox: undefined,
    packages: { mode: "link", copiedPackages: [] },
    guardEvents: [],
  }),
});

/** Lists what no command may change: the project, its git data, and the directories that hold its linked packages. */
export function listProtectedPaths({ project, linkedPackages }: WorkspaceLayout): string[] {
  const gitDirectory = project.ignored === undefined ? [] : [findGitDirectories(project.root).common];
  const packageParents = [...linkedPackages.keys()]
    .filter((directory) => !isInside(project.root, directory))
    .map((directory) => directory.slice(0, directory.indexOf(`${path.sep}node_modules${path.sep}`)))
    .map((parent) => path.join(parent, "node_modules"));
  return [...new Set([project.root, ...gitDirectory, ...packageParents])];
}

/** Records the guard's `events` of one run. Fails if an unmutated run reached the original project. */
export function checkGuardEvents(
  { guardEvents }: WorkspaceIsolation,
  events: ReadonlyArray<GuardEvent>,
  mutated: boolean,
): Effect.Effect<void, ProbeError> {
  guardEvents.push(...events.filter((event) => !mutated || isBlockedPackageWrite(event)));
  const escape = mutated ? undefined : events.find(isEscapeEvent);
  return escape === undefined ? Effect.void : createEscapeError(escape);
}
