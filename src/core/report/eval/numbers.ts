import type { ConfidenceInterval } from "../../eval/analysis/statistics.ts";

/** The placeholder for a value that was not measured. */
export const MISSING_VALUE = "-";

/** Formats `fraction` as `67%`. Only exactly 0 gives `0%`, and only exactly 1 gives `100%`. */
export function formatFraction(fraction: number | null | undefined): string {
  if (fraction === null || fraction === undefined) return MISSING_VALUE;
  if (fraction > 0 && fraction < 0.005) return "<1%";
  return fraction < 1 && fraction >= 0.995 ? ">99%" : `${Math.round(fraction * 100)}%`;
}

/** Formats `interval` as `42% to 85%`. */
export function formatInterval(interval: ConfidenceInterval | null): string {
  return interval === null ? MISSING_VALUE : `${formatFraction(interval.low)} to ${formatFraction(interval.high)}`;
}

/** Formats `amount` as `$1.50` or, below ten cents, with two significant digits: `$0.0042`. */
export function formatDollars(amount: number): string {
  const rounded = Number(amount.toPrecision(2));
  return `$${rounded < 0.1 && rounded !== Number(rounded.toFixed(2)) ? rounded : amount.toFixed(2)}`;
}

/** Formats `value` with four significant digits or, from 1000, as an integer. */
export function formatMetricValue(value: number | boolean): string {
  if (typeof value === "boolean") return String(value);
  return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}
