import { formatDuration, escapeControlCharacters, truncateText } from "../../text/format.ts";

/** The progress and elapsed time of a phase. `total` is 0 if the amount of work is unknown. */
export interface PhaseState {
  readonly phase: string;
  readonly done: number;
  readonly total: number;
  readonly detail?: string;
  readonly elapsedMs: number;
}

const MAX_BAR_WIDTH = 20;
/** Times are not shown before this, because the rate is still unreliable. */
const MIN_ELAPSED_MS = 500;

/** Extrapolates the remaining time from the average rate. Returns `undefined` if there is no reliable rate. */
function estimateRemainingMs({ done, total, elapsedMs }: PhaseState): number | undefined {
  return done <= 0 || done >= total || elapsedMs < MIN_ELAPSED_MS ? undefined : (elapsedMs / done) * (total - done);
}

/** Formats `state` as a line for a log. */
export function formatProgressLine(state: PhaseState): string {
  return [escapeControlCharacters(state.phase), formatStatistics(state).join(", ")].filter(Boolean).join(": ");
}

/** Formats `state` for a terminal in at most `width` characters. The bar shrinks before the text is truncated. */
export function formatProgressBar(state: PhaseState, width: number): string {
  const [phase, statistics] = [escapeControlCharacters(state.phase), formatStatistics(state).join("  ")];
  const cellCount = state.total === 0 ? 0 : Math.min(MAX_BAR_WIDTH, width - phase.length - statistics.length - 4);
  const filledCount = Math.floor(cellCount * Math.min(1, state.done / state.total));
  const bar = cellCount < 5 ? [] : ["█".repeat(filledCount) + "░".repeat(cellCount - filledCount)];
  return truncateText([phase, ...bar, statistics].join("  "), width);
}

function formatStatistics(state: PhaseState): string[] {
  const remainingMs = estimateRemainingMs(state);
  const elapsed = state.elapsedMs < MIN_ELAPSED_MS ? "" : formatDuration(state.elapsedMs);
  const count = state.total === 0 ? "" : `${state.done}/${state.total}`;
  return [
    count,
    remainingMs === undefined ? elapsed : `${formatDuration(remainingMs)} left`,
    escapeControlCharacters(state.detail ?? ""),
  ].filter(Boolean);
}
