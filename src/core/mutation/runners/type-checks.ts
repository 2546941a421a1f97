import { quoteShellArgument } from "../../posix-shell/words.ts";
import { prependLine } from "../cold/unloaded.ts";

/**
 * Returns a `sh` wrapper for the `tsc` that `command` starts, which emits output despite type errors. A call with
 * `--noEmit` is forwarded unchanged.
 */
export function generateTscWrapper(command: ReadonlyArray<string>, version: string): string {
  const tsc = `${command.map(quoteShellArgument).join(" ")} "$@"`;
  const [major = 0, minor = 0] = version.split(".").map(Number);
  const noCheck = major > 5 || (major === 5 && minor >= 6) ? " --noCheck" : "";
  // Exit code 2 means errors with output written, except in build mode, which may have skipped a project.
  return `#!/bin/sh
case " $* " in *" --noEmit false "*) ;; *" --noEmit "*) exec ${tsc} ;; esac
case "$1" in -b | --build) exec ${tsc}${noCheck} ;; esac
${tsc}${noCheck} --noEmitOnError false
code=$?
[ $code = 2 ] || exit $code
`;
}

/** Returns `text` with `// @ts-nocheck` prepended, or `undefined` if `file` is not a TypeScript file. */
export function prependTsNocheck(file: string, text: string): string | undefined {
  return /\.[cm]?tsx?$/.test(file) ? prependLine(text, "// @ts-nocheck") : undefined;
}
