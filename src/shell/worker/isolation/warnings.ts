import { getCallSites } from "./stack.ts";

/** Deep enough to skip the helper functions through which a package prints all its warnings. */
const STACK_DEPTH = 3;

const isPackageFrame = (frame: NodeJS.CallSite): boolean => /[\\/]node_modules[\\/]/.test(frame.getFileName() ?? "");

/**
 * Adds to `callSites` each call site at which an installed package uses `console.error` or `console.warn`. It
 * intercepts the property read instead of the call, because tests that assert on warnings replace the method with a
 * spy.
 */
export function trackPackageWarnings(scope: typeof globalThis, callSites: Set<string>): void {
  const get = (console: Console, key: PropertyKey): unknown => {
    if (key === "error" || key === "warn") {
      const callers = getCallSites(get, STACK_DEPTH);
      if (callers.slice(0, 1).some(isPackageFrame))
        callSites.add(callers.filter(isPackageFrame).map(formatCallSite).join(" "));
    }
    return Reflect.get(console, key);
  };
  scope.console = new Proxy(scope.console, { get });
}

function formatCallSite(frame: NodeJS.CallSite): string {
  return `${frame.getFileName()}:${frame.getLineNumber()}:${frame.getColumnNumber()}`;
}
