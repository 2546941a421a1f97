import { runInContext } from "node:vm";
import { SWITCH_GLOBAL } from "../../../core/mutation/instrument/text-patch.ts";
import type { SideEffect } from "../../../core/mutation/model/test-run.ts";
import type {
  RunnerAdapterLoader,
  Realm,
  WorkerResponse,
  WorkerRequest,
  WorkerServices,
  WorkerArguments,
} from "../protocol/adapter.ts";
import { type WorkerClock, installClock } from "./clock.ts";
import { trackSideEffects, trackFileReads, trackGlobalSideEffects } from "../isolation/side-effect-tracker.ts";
import { captureDom } from "../isolation/dom.ts";
import { isReactCallSite, isChai, isProjectFile } from "../isolation/packages.ts";
import { installLazyFetchGlobals } from "./lazy-fetch.ts";
import { captureRealm } from "../isolation/realm.ts";
import { createCoverageRecorder } from "../recording/recorder.ts";
import { checkModuleForLastIndex, interceptRegexGlobals, interceptSerializers } from "../recording/regex-escapes.ts";
import { disableRegexTracking } from "../recording/regex-tracking.ts";
import { getCallSites } from "../isolation/stack.ts";
import { probe, installSwitchInContext } from "./switch.ts";
import { type WorkerState, executeTestRun } from "./test-run.ts";
import { trackPackageWarnings } from "../isolation/warnings.ts";

/** After one of these side effects, work may be in progress outside this thread while its event loop looks idle. */
const REAL_TIME_SIDE_EFFECTS = new Set<SideEffect>(["io", "writes", "spawns", "port"]);

/** Runs this process as a worker: creates the adapter, then executes the test runs that the shell requests. */
export function runWorker(loadAdapter: RunnerAdapterLoader): void {
  const workerArguments: WorkerArguments = JSON.parse(process.argv.pop()!);
  const send: (response: WorkerResponse) => void = process.send!.bind(process);
  const exit = process.exit.bind(process);
  // Remove the worker's own flags, because processes that tests fork inherit `execArgv`.
  process.execArgv = process.execArgv.filter(
    (flag) => !/^--(expose-internals|(max|initial)-(old|semi)-space-size|interrupt-budget|invocation-count)/.test(flag),
  );
  Object.defineProperty(globalThis, SWITCH_GLOBAL, { value: probe, configurable: true });
  installLazyFetchGlobals();

  const sideEffects = new Set<SideEffect>();
  const stringifiedFunctions = new Set<string>();
  const warnings = new Set<string>();
  const usedFiles = new Set<string>();
  let clock: WorkerClock;
  let realm: Realm;
  let state: WorkerState;
  let releaseTrackedResources: () => void;
  let isTracking = true;
  let mayHaveModifiedFiles = false;
  const reportSideEffect = (sideEffect: SideEffect): boolean => {
    if (!isTracking) return false;
    // The two innermost frames belong to the spy.
    if (
      sideEffect === "random" &&
      !sideEffects.has(sideEffect) &&
      isReactCallSite(getCallSites(reportSideEffect, 3)[2])
    )
      return false;
    sideEffects.add(sideEffect);
    mayHaveModifiedFiles ||= sideEffect === "writes" || sideEffect === "spawns";
    if (sideEffect === "spawns") disableRegexTracking();
    if (REAL_TIME_SIDE_EFFECTS.has(sideEffect)) clock.disableTimeSkipping();
    return true;
  };
  const services: WorkerServices = {
    root: workerArguments.root,
    reportSideEffect,
    reportFileUse(file) {
      // Report data files read from the original project, because they may contain secrets.
      if (isProjectFile(workerArguments.originalRoot, file) && !/(\.[cm]?[jt]sx?|package\.json)$/.test(file))
        usedFiles.add(file);
      // `checkModuleForLastIndex` reads the file and so re-enters this function. `usedFiles` ends the recursion.
      if (usedFiles.has(file) || !isProjectFile(workerArguments.root, file)) return;
      usedFiles.add(file);
      if (probe.looking) checkModuleForLastIndex(file);
    },
    reportDependency(file) {
      if (!isChai(file)) reportSideEffect("dependency");
      usedFiles.add(file);
    },
    setSideEffectTracking(enabled) {
      const wasTracking = isTracking;
      isTracking = enabled;
      return wasTracking;
    },
    mayHaveModifiedFiles: () => mayHaveModifiedFiles,
    waitForIdle: () => clock.waitForIdle(),
    releaseResources() {
      clock.cancelTimers();
      releaseTrackedResources();
    },
    getRealm: () => realm,
    prepareContext(context) {
      const scope = runInContext("this", context);
      installSwitchInContext(context);
      clock.shiftDate(scope);
      trackGlobalSideEffects(scope, reportSideEffect);
      interceptRegexGlobals(scope);
      trackStringifiedFunctions(scope, stringifiedFunctions);
      trackPackageWarnings(scope, warnings);
      const contextRealm = captureRealm(scope);
      const restoreDom = captureDom(contextRealm, scope);
      const restore = (): void => {
        contextRealm.restore();
        restoreDom();
      };
      return { ...contextRealm, restore };
    },
  };
  const adapterFactory = (async () => {
    clock = installClock(() => reportSideEffect("clock"));
    return loadAdapter(workerArguments.packageDir, services);
  })();
  adapterFactory.catch(() => {});

  const handleRequest = async (request: WorkerRequest): Promise<WorkerResponse> => {
    if (request.probe === "run")
      return { probe: "result", ...(await executeTestRun(state, request.testRun, request.file)) };
    Object.assign(process.env, request.group.env);
    const createAdapter = await adapterFactory;
    const adapter = await createAdapter(request.group.setup, request.slotNumber);
    trackFileReads(services.reportFileUse);
    interceptSerializers();
    releaseTrackedResources = trackSideEffects(workerArguments, reportSideEffect);
    interceptRegexGlobals(globalThis);
    trackStringifiedFunctions(globalThis, stringifiedFunctions);
    trackPackageWarnings(globalThis, warnings);
    realm = captureRealm();
    const restoreDom = captureDom(realm);
    const restore = (): void => {
      adapter.reset();
      realm.restore();
      restoreDom();
      releaseTrackedResources();
    };
    const sendHeartbeat = (): void => send({ probe: "alive" });
    state = {
      workerArguments,
      adapter,
      clock,
      recorder: createCoverageRecorder(request.mutantCount),
      sideEffects,
      stringifiedFunctions,
      warnings,
      usedFiles,
      sendHeartbeat,
      restore,
    };
    return { probe: "opened" };
  };

  process.on("disconnect", () => exit(0));
  process.on("message", (request: WorkerRequest) => {
    handleRequest(request).then(send, (error) => send({ probe: "error", reason: String(error?.message ?? error) }));
  });
}

/** Adds to `stringifiedFunctions` the source of each instrumented function on which `toString` is called. */
function trackStringifiedFunctions({ Function }: typeof globalThis, stringifiedFunctions: Set<string>): void {
  // oxlint-disable-next-line no-extend-native, typescript/unbound-method
  Function.prototype.toString = new Proxy(Function.prototype.toString, {
    apply(target, self) {
      const text: string = Reflect.apply(target, self, []);
      if (probe.looking && text.includes(SWITCH_GLOBAL)) stringifiedFunctions.add(text);
      return text;
    },
  });
}
