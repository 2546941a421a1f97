import * as Effect from "effect/Effect";
import { type PhaseState, formatProgressBar, formatProgressLine } from "../../core/report/shared/progress.ts";
import { escapeControlCharacters, truncateText, escapeCiCommands } from "../../core/text/format.ts";
import { Notices, Progress, type ProgressEvent } from "../../shell/platform/progress.ts";
import { isInteractive, writeToStream } from "./print.ts";

export interface ProgressDisplay {
  /** The interval between two calls of `show` for one phase. */
  readonly intervalMs: number;
  readonly show: (state: PhaseState & ProgressEvent) => void;
  readonly clear: () => void;
}

/** Returns a display for terminals, which redraws a bar and the rows below it in place. `clear` erases them. */
export function createBarDisplay(
  print: (text: string) => void,
  getColumnCount: () => number,
  getRowCount = () => 24,
): ProgressDisplay {
  let extraLineCount = 0;
  const drawLines = (lines: ReadonlyArray<string>): void => {
    const cursorUp = extraLineCount > 0 ? `\x1b[${extraLineCount}A` : "";
    const eraseBelow = lines.length - 1 < extraLineCount ? "\x1b[J" : "";
    print(`${cursorUp}\r${lines.map((line) => `${line}\x1b[K`).join("\n")}${eraseBelow}`);
    extraLineCount = lines.length - 1;
  };
  return {
    intervalMs: 100,
    show: (state) => {
      // Some terminals wrap as soon as the last column is filled.
      const width = getColumnCount() - 1;
      const rows = (state.rows ?? []).slice(0, Math.max(0, getRowCount() - 2));
      drawLines([
        formatProgressBar(state, width),
        ...rows.map((row) => truncateText(escapeControlCharacters(row), width)),
      ]);
    },
    clear: () => drawLines([""]),
  };
}

/** Returns a display for logs, which prints one line every ten seconds. */
export function createLineDisplay(print: (text: string) => void): ProgressDisplay {
  return { intervalMs: 10_000, show: (state) => print(`${formatProgressLine(state)}\n`), clear: () => {} };
}

/** Prints the progress and notices of `job` on stderr: as a bar on a terminal, and as lines otherwise. */
export function withProgress<A, E>(job: Effect.Effect<A, E>): Effect.Effect<A, E> {
  const print = (text: string): void => void writeToStream(process.stderr, text);
  const getColumnCount = (): number => process.stderr.columns || 80;
  const getRowCount = (): number => process.stderr.rows || 24;
  const display = isInteractive(process.stderr)
    ? createBarDisplay(print, getColumnCount, getRowCount)
    : createLineDisplay(print);
  const printNotice = (line: string): Effect.Effect<void> =>
    Effect.sync(() => {
      display.clear();
      print(escapeCiCommands(`${escapeControlCharacters(line)}\n`));
    });
  return showProgress(Effect.provideService(job, Notices, { tell: printNotice }), display);
}

/** Shows each phase of `job` when it starts and then every `display.intervalMs`. Clears `display` on any exit. */
export function showProgress<A, E>(job: Effect.Effect<A, E>, display: ProgressDisplay): Effect.Effect<A, E> {
  return Effect.gen(function* () {
    let current: { event: ProgressEvent; readonly startMs: number; readonly timer: NodeJS.Timeout } | undefined;
    const showCurrentPhase = (): void =>
      current && display.show({ ...current.event, elapsedMs: performance.now() - current.startMs });
    const handleEvent = (event: ProgressEvent): void => {
      if (current?.event.phase === event.phase) {
        current.event = event;
        return;
      }
      clearInterval(current?.timer);
      current = { event, startMs: performance.now(), timer: setInterval(showCurrentPhase, display.intervalMs) };
      showCurrentPhase();
    };
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        if (current === undefined) return;
        clearInterval(current.timer);
        display.clear();
      }),
    );
    return yield* Effect.provideService(job, Progress, { report: (event) => Effect.sync(() => handleEvent(event)) });
  }).pipe(Effect.scoped);
}
