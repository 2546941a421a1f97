import { existsSync, readFileSync } from "node:fs";
import v8 from "node:v8";
import threads from "node:worker_threads";
import { mentionsLastIndex } from "../../../core/mutation/instrument/text-patch.ts";
import { isScript } from "../../../core/project/source-files.ts";
import { memoize } from "../../../core/collections/memoize.ts";
import { spyOnMethod } from "../isolation/side-effect-tracker.ts";
import { disableRegexTracking, invalidateRegexResults, invalidateTrackedRegexes } from "./regex-tracking.ts";

// Detects uses of a regular expression that bypass the per-instance hooks in `regex-tracking.ts`.

const LAST_MATCH_PROPERTY = /^(\$[1-9&+`']|last(Match|Paren)|(left|right)Context)$/;

/** Intercepts the serializers of Node's core modules. Call it before `syncBuiltinESMExports`. */
export function interceptSerializers(): void {
  spyOnMethod(v8, "serialize", invalidateTrackedRegexes);
  for (const { prototype } of [threads.MessagePort, threads.BroadcastChannel])
    spyOnMethod(prototype, "postMessage", invalidateTrackedRegexes);
}

/** Intercepts `structuredClone` and the legacy static `RegExp` properties, such as `RegExp.$1`, of `scope`. */
export function interceptRegexGlobals(scope: typeof globalThis): void {
  spyOnMethod(scope, "structuredClone", invalidateTrackedRegexes);
  for (const [name, property] of Object.entries(Object.getOwnPropertyDescriptors(scope.RegExp))) {
    if (!LAST_MATCH_PROPERTY.test(name)) continue;
    spyOnMethod(property, "get", invalidateRegexResults);
    Object.defineProperty(scope.RegExp, name, property);
  }
}

const fileMentionsLastIndex = memoize(
  (file) => isScript(file) && existsSync(file) && mentionsLastIndex(readFileSync(file, "latin1")),
);

/**
 * Disables regex tracking for this test run if the project file `file` mentions `lastIndex`, which tracking replaces.
 */
export function checkModuleForLastIndex(file: string): void {
  if (fileMentionsLastIndex(file)) disableRegexTracking();
}
