import fs from "node:fs";
import { registerHooks } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { containsPath, isWritablePath, type WritePolicy } from "../../../core/sandbox/write-policy.ts";
import { toPath } from "./fs-guard.ts";
import type { RecordEvent } from "./write-guard.ts";

const SCRIPT = /\.[cm]?[jt]sx?$/;
/** Files that resolvers and compilers read in every directory above a package. */
const TOOL_CONFIGURATION = /^(package\.json|[tj]sconfig.*\.json|\.?browserslist(rc)?|\.(babel|swc)rc.*)$/;
const OWN_LOCATION = /__dirname|__filename|import\.meta\.(url|dirname|filename)|module\.(paths?|filename)\b/;

/**
 * Reports the files that this process reads from the original project at `projectRoot`, and the files of linked
 * packages that may have led it there. Node loads modules through the hook, and Jest and Vite through `node:fs`.
 */
export function watchLinkedPackages(projectRoot: string, policy: WritePolicy, recordEvent: RecordEvent): void {
  const inspectFile = (file: string | undefined, readText: () => unknown): void => {
    if (file === undefined || !containsPath(projectRoot, file) || isWritablePath(policy, file)) return;
    if (file.includes(`${path.sep}node_modules${path.sep}`, projectRoot.length)) {
      if (SCRIPT.test(file) && OWN_LOCATION.test(String(readText()))) recordEvent("self-locating-file", file);
    } else if (SCRIPT.test(file)) recordEvent("original-read", file);
    else if (!TOOL_CONFIGURATION.test(path.basename(file))) recordEvent("original-data-read", file);
  };
  registerHooks({
    load(url, context, nextLoad) {
      const result = nextLoad(url, context);
      if (url.startsWith("file:")) inspectFile(fileURLToPath(url), () => result.source);
      return result;
    },
  });
  for (const [holder, name] of [
    [fs, "readFileSync"],
    [fs.promises, "readFile"],
    [fs, "readFile"],
    [fs, "open"],
    [fs, "openSync"],
    [fs.promises, "open"],
  ] as Array<[any, string]>) {
    holder[name] = new Proxy(holder[name], {
      apply(original, receiver, args) {
        const result = Reflect.apply(original, receiver, args);
        inspectFile(toPath(args[0]), () => result);
        return result;
      },
    });
  }
}
