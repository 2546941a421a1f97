/** Returns the innermost `count` call sites above `callee`. */
export function getCallSites(callee: (...args: any[]) => unknown, count: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error; // oxlint-disable-line typescript/unbound-method
  const target: { stack?: unknown } = {};
  Error.stackTraceLimit = count;
  Error.prepareStackTrace = (_, frames) => frames;
  Error.captureStackTrace(target, callee);
  const frames = target.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return Array.isArray(frames) ? frames : [];
}
