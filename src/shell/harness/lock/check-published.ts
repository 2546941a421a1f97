import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import type { HarnessLock, TemplateRegion } from "../../../core/harness/lock/lock.ts";
import { isNewerVersion, getTrustedPins } from "../../../core/harness/template/published-versions.ts";
import { type RegionDifference, getHarnessStatus } from "../../../core/harness/lock/compare-regions.ts";
import { restoreDotfileName } from "../../../core/harness/template/path-validation.ts";
import { getRoleResolver } from "../../../core/harness/template/stamp.ts";
import type { HarnessTemplate } from "../../../core/harness/model/template.ts";
import type { HarnessCheckResult } from "../../../core/report/harness/check.ts";
import { compareWithRegions } from "./scan-regions.ts";
import { createTemplateRegion } from "./lock.ts";
import { loadTemplate, formatStoredSource } from "../sources/load-template.ts";

/**
 * Compares the files under `root` with the region that `source` published at the locked version. The globs and entries
 * come from the template, not from the lock. `recordedPin` is what the project's last upgrade resolved. Fails if the
 * locked version is unavailable and the files differ from the version that `source` names.
 */
export const compareWithPublished = Effect.fn("compareWithPublished")(function* (
  root: string,
  { template: lockedRegion }: HarnessLock,
  source: string,
  recordedPin: string | undefined,
): Effect.fn.Return<
  Pick<HarnessCheckResult, "against" | "latest"> & { readonly difference: RegionDifference },
  ProbeError
> {
  const namedTemplate = yield* loadTemplate(source, root, "as-written");
  const newestTemplate = yield* loadTemplate(source, root, "newest");
  const hasLockedVersion = ({ manifest }: HarnessTemplate): boolean =>
    lockedRegion === undefined || manifest.version === lockedRegion.version;
  let published = [namedTemplate, newestTemplate].find(hasLockedVersion);
  for (const resolved of new Set(
    lockedRegion ? [lockedRegion.version, ...getTrustedPins(recordedPin, newestTemplate.source)] : [],
  )) {
    published ??= yield* loadTemplate(source, root, { resolved }).pipe(
      Effect.map((template) => (hasLockedVersion(template) ? template : undefined)),
      Effect.catchIf(
        ({ code }) => code === "template-not-found",
        () => Effect.succeed(undefined),
      ),
    );
  }
  const template = published ?? namedTemplate;
  const { version } = template.manifest;
  const against = { source: formatStoredSource(template, root), version, resolved: template.resolved };
  const difference = yield* compareWithRegions(root, [getPublishedRegion(template)]);
  if (lockedRegion && published === undefined && getHarnessStatus(difference, []) !== "intact") {
    return yield* new ProbeError({
      code: "version-not-found",
      message: `Cannot check against ${against.source}: it has no version ${lockedRegion.version}, and the files differ from its version ${version}`,
      next: `Name a source that has ${lockedRegion.name} ${lockedRegion.version}, or run probe harness upgrade.`,
    });
  }
  const latest = newestTemplate.manifest.version;
  return { difference, against, ...(isNewerVersion(latest, lockedRegion?.version ?? version) && { latest }) };
});

function getPublishedRegion(template: HarnessTemplate): TemplateRegion {
  const getRole = getRoleResolver(template.manifest);
  const owned = [...template.files].filter(([path]) => getRole(path) === "owned");
  return createTemplateRegion(template, new Map(owned.map(([path, entry]) => [restoreDotfileName(path), entry])));
}
