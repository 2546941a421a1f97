import { createRequire } from "node:module";
import { performance } from "node:perf_hooks";
import { clearTimeout, setImmediate, setTimeout } from "node:timers";
import { loopGuard } from "./loop-guard.ts";

/**
 * The worker's clock. When a test run is only waiting for a timer, the clock skips ahead to that timer. Time passes
 * normally otherwise, so tests observe the same behaviour with less waiting.
 */
export interface WorkerClock {
  /**
   * Starts a test run. Calls `onHang` if nothing is left that could resume it, or it skips more than `maxSkippedMs`.
   */
  start(skipTime: boolean, maxSkippedMs: number, onHang: () => void): void;
  /** Stops skipping for this test run, because work outside this thread takes real time. */
  disableTimeSkipping(): void;
  /** Resolves when a process for this test run alone would emit `beforeExit`. That event is suppressed. */
  waitForIdle(): Promise<void>;
  cancelTimers(): void;
  /** Cancels the test run's timers, and returns the skipped time in milliseconds. */
  stop(): number;
  /** Returns the real monotonic time in milliseconds. */
  now(): number;
  /** Applies the skipped time to the `Date` of another global object, `scope`. */
  shiftDate(scope: typeof globalThis): void;
}

/**
 * Subtracted from Node's count of referenced timers, so that none keeps the event loop alive and an idle process emits
 * `beforeExit`.
 */
const REF_COUNT_BIAS = 2 ** 30;

/** Installs the clock. Call it before loading the runner. Throws if Node's timer internals are unsupported. */
export function installClock(onDateRead: () => void): WorkerClock {
  const requireInternal = createRequire(process.execPath);
  const { timerListMap, timerListQueue } = requireInternal("internal/timers");
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => {};
  const binding = requireInternal("internal/test/binding").internalBinding("timers");
  process.emitWarning = emitWarning;
  const timerRefCount: Int32Array = binding.timeoutInfo;
  const listTimers = (): any[] =>
    Object.values<any>(timerListMap).flatMap((list) => {
      const timers = [];
      for (let timer = list._idleNext; timer !== list; timer = timer._idleNext) timers.push(timer);
      return timers;
    });

  const sampleTimer = setTimeout(() => {}, 1000);
  const isSupported =
    listTimers().includes(sampleTimer) && timerRefCount[0]! > 0 && timerListQueue.peek().expiry > binding.getLibuvNow();
  clearTimeout(sampleTimer);
  if (!isSupported) throw new Error(`the timer internals of Node ${process.version} are not supported`);

  const realNow = performance.now.bind(performance);
  const offset = installClockOffset(onDateRead);
  let testRun: { mostMs: number; onHang: () => void } | undefined;
  let isSkipping = false;
  let skippedMs = 0;
  let preexistingTimers = new Set<unknown>();
  let onIdle: (() => void) | undefined;

  const setSkipping = (enabled: boolean): void => {
    if (enabled === isSkipping) return;
    isSkipping = enabled;
    timerRefCount[0]! += enabled ? -REF_COUNT_BIAS : REF_COUNT_BIAS;
    binding.toggleTimerRef(timerRefCount[0]! > 0);
    updateChannelRef();
  };
  const updateChannelRef = (): unknown => (isSkipping || onIdle ? process.channel?.unref() : process.channel?.ref());

  const skipToNextTimer = (): void => {
    const nextTimerList = timerListQueue.peek();
    if (nextTimerList === undefined || skippedMs > testRun!.mostMs) {
      onIdle = undefined;
      setSkipping(false);
      return testRun!.onHang();
    }
    const ms = Math.max(0, Math.ceil(nextTimerList.expiry - binding.getLibuvNow()));
    for (const list of Object.values<any>(timerListMap)) list.expiry -= ms;
    for (const timer of listTimers()) timer._idleStart -= ms;
    skippedMs += ms;
    offset.advance(ms);
    binding.scheduleTimer(0);
    setImmediate(() => {});
  };

  const onBeforeExit = (): void => {
    if (onIdle === undefined || (isSkipping && timerRefCount[0]! + REF_COUNT_BIAS > 0)) return skipToNextTimer();
    setImmediate(onIdle);
    onIdle = undefined;
    updateChannelRef();
  };

  const cancelTimers = (): void => {
    for (const timer of listTimers()) if (!preexistingTimers.has(timer)) clearTimeout(timer);
  };

  const emit = process.emit.bind(process) as (...args: unknown[]) => boolean;
  process.emit = ((...args: unknown[]) =>
    args[0] === "beforeExit" && (isSkipping || onIdle) ? onBeforeExit() : emit(...args)) as any;

  return {
    start(skipTime, maxSkippedMs, onHang) {
      testRun = { mostMs: maxSkippedMs, onHang };
      skippedMs = 0;
      preexistingTimers = new Set(listTimers());
      setSkipping(skipTime);
    },
    disableTimeSkipping: () => setSkipping(false),
    waitForIdle: () =>
      new Promise((resolve) => {
        onIdle = resolve;
        updateChannelRef();
      }),
    cancelTimers,
    stop() {
      onIdle = undefined;
      setSkipping(false);
      updateChannelRef();
      cancelTimers();
      offset.resetDate();
      return skippedMs;
    },
    now: realNow,
    shiftDate: offset.patchDate,
  };
}

interface ClockOffset {
  advance(ms: number): void;
  resetDate(): void;
  readonly patchDate: WorkerClock["shiftDate"];
}

/** Patches `Date`, `performance.now`, `process.hrtime` and `process.uptime` to add an adjustable offset. */
function installClockOffset(onDateRead: () => void): ClockOffset {
  let monotonicOffsetMs = 0;
  let dateOffsetMs = 0;
  const trackRead = <T>(time: T): T => {
    loopGuard.countClockRead();
    return time;
  };

  const patchDate = (scope: typeof globalThis): void => {
    const RealDate = scope.Date;
    const dateNow = RealDate.now;
    const now = (): number => trackRead(dateNow() + dateOffsetMs);
    const ShiftedDate: DateConstructor = new Proxy(RealDate, {
      apply: () => new RealDate(now()).toString(),
      construct(_, args, target) {
        if (args.length === 0) onDateRead();
        return Reflect.construct(
          RealDate,
          args.length === 0 ? [now()] : args,
          target === ShiftedDate ? RealDate : target,
        );
      },
    });
    RealDate.now = now;
    RealDate.prototype.constructor = scope.Date = ShiftedDate;
  };
  patchDate(globalThis);

  const performanceNow = performance.now.bind(performance);
  Object.getPrototypeOf(performance).now = (): number => trackRead(performanceNow() + monotonicOffsetMs);

  const readNanoseconds = process.hrtime.bigint.bind(process.hrtime);
  const bigint = (): bigint => trackRead(readNanoseconds() + BigInt(monotonicOffsetMs) * 1_000_000n);
  const hrtime = ([seconds, nanos]: [number, number] = [0, 0]): [number, number] => {
    const elapsed = bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
    return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
  };
  process.hrtime = Object.assign(hrtime, { bigint });

  const uptime = process.uptime.bind(process);
  process.uptime = () => trackRead(uptime() + monotonicOffsetMs / 1000);

  return {
    patchDate,
    advance(ms) {
      monotonicOffsetMs += ms;
      dateOffsetMs += ms;
    },
    resetDate() {
      dateOffsetMs = 0;
    },
  };
}
