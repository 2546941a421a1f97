import * as fs from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { getRelativePath } from "../../platform/paths.ts";
import { beginCommand } from "./project-lock.ts";
import { readStateSummary } from "../lock/state.ts";
import { loadTemplate } from "../sources/load-template.ts";
import { applyTemplate, type HarnessUpgradeRequest, type HarnessUpgradeResult } from "./upgrade.ts";

/** Creates a project from the template `source` in `request.root`, which must be empty or not exist. */
export const stampProject = Effect.fn("stampProject")(function* (
  source: string,
  request: Omit<HarnessUpgradeRequest, "dryRun">,
): Effect.fn.Return<HarnessUpgradeResult, ProbeError, Scope.Scope> {
  const displayPath = getRelativePath(request.cwd, request.root) || ".";
  const createError = (reason: string) =>
    new ProbeError({
      code: "not-empty",
      message: `Cannot stamp into ${displayPath}: ${reason}`,
      next: "Name a new directory. For a project that already exists, run probe harness adopt TEMPLATE in it.",
    });
  const template = yield* loadTemplate(source, request.cwd, "as-written");
  const stats = yield* tryFileOperation(`read ${displayPath}`, () =>
    fs.statSync(request.root, { throwIfNoEntry: false }),
  );
  if (stats?.isDirectory() === false) yield* createError("it is not a directory");
  yield* beginCommand(request.root, "stamp");
  const root = yield* tryFileOperation(`read ${displayPath}`, () => fs.realpathSync.native(request.root));
  const containsOnlyProjectLock = () =>
    fs.readdirSync(root).length === 1 && fs.readdirSync(join(root, ".probe")).length === 1;
  if (!(yield* tryFileOperation(`read ${displayPath}`, containsOnlyProjectLock)))
    yield* createError("the directory is not empty");
  return yield* applyTemplate("stamp", template, undefined, { ...request, root, dryRun: false });
}, Effect.scoped);

/** Starts tracking the template `source` in the existing project at `request.root`. */
export const adoptTemplate = Effect.fn("adoptTemplate")(function* (
  source: string,
  request: HarnessUpgradeRequest,
): Effect.fn.Return<HarnessUpgradeResult, ProbeError, Scope.Scope> {
  const template = yield* loadTemplate(source, request.cwd, "as-written");
  yield* beginCommand(request.root, "adopt", request.dryRun);
  const summary = yield* readStateSummary(request.root);
  if (summary !== undefined) {
    yield* new ProbeError({
      code: "already-tracked",
      message: `Cannot adopt a template: the project already follows ${summary.source}`,
      next: "Run probe harness upgrade TEMPLATE to move to another version or source.",
    });
  }
  return yield* applyTemplate("adopt", template, undefined, request);
}, Effect.scoped);
