import type { TargetAggregate } from "../../eval/analysis/aggregate.ts";
import { escapeMarkup, truncateText } from "../../text/format.ts";
import { formatDollars, formatFraction, formatInterval } from "./numbers.ts";
import { getMeanCost } from "./summary.ts";

const WIDTH = 560;
const TICK_FRACTIONS = [0, 0.25, 0.5, 0.75, 1];
/** The number of target color classes in the page's stylesheet. */
const COLOR_COUNT = 8;

/** Renders each target's pass rate as a dot on a bar that spans its confidence interval. */
export function renderPassRateChart(targets: ReadonlyArray<TargetAggregate>): string {
  const scaleX = (rate: number): number => Math.round(150 + rate * 350);
  const rowHeight = Math.max(28, Math.min(70, Math.floor(210 / targets.length)));
  const bottom = 10 + targets.length * rowHeight;
  const axis = TICK_FRACTIONS.map(
    (rate) =>
      renderLine(scaleX(rate), 10, scaleX(rate), bottom, "rule") +
      renderLabel(scaleX(rate), bottom + 18, "middle", formatFraction(rate)),
  );
  const rows = targets.map((target, index) => {
    const { passRate, interval } = target;
    const rowY = 10 + (index + 0.5) * rowHeight;
    const name = renderLabel(138, rowY + 4, "end", truncateText(target.target, 18));
    if (passRate === null || interval === null)
      return name + renderLabel(scaleX(0) + 8, rowY + 4, "start", "not measured");
    const bar = renderLine(scaleX(interval.low), rowY, scaleX(interval.high), rowY, "bar");
    return (
      name +
      renderMarker(
        target,
        index,
        bar + renderDot(scaleX(passRate), rowY) + renderLabel(WIDTH - 4, rowY + 4, "end", formatFraction(passRate)),
      )
    );
  });
  return renderChart("Pass rate of each target, with its 95% interval", bottom + 28, [...axis, ...rows]);
}

/** Renders a scatter plot of mean trial cost against pass rate, for the `targets` whose cost is known. */
export function renderCostChart(targets: ReadonlyArray<TargetAggregate>): string {
  const points = targets
    .map((target, index) => ({ target, index, cost: getMeanCost(target) }))
    .flatMap(({ cost, ...point }) => (cost === undefined ? [] : [{ ...point, cost }]))
    .toSorted((a, b) => b.target.passRate! - a.target.passRate!);
  if (points.length === 0) return '<p class="dim">No target reported a cost.</p>';
  const axisMax = computeAxisMax(Math.max(...points.map(({ cost }) => cost)));
  const scaleX = (cost: number): number => Math.round(56 + (cost / axisMax) * 470);
  const scaleY = (rate: number): number => Math.round(220 - rate * 205);
  const axes = TICK_FRACTIONS.flatMap((fraction) => [
    renderLine(scaleX(0), scaleY(fraction), scaleX(axisMax), scaleY(fraction), "rule"),
    renderLabel(scaleX(0) - 10, scaleY(fraction) + 4, "end", formatFraction(fraction)),
    renderLabel(scaleX(axisMax * fraction), scaleY(0) + 22, "middle", formatDollars(axisMax * fraction)),
  ]);
  const labelBoxes: Array<{ left: number; right: number; baselineY: number }> = [];
  const marks = points.map(({ target, index, cost }) => {
    const { passRate, interval } = target;
    const name = truncateText(target.target, 18);
    const hasRightNeighbor = points.some(
      (other) => other.cost > cost && scaleX(other.cost) - scaleX(cost) < 20 + name.length * 7,
    );
    const isLabelLeft = cost > axisMax * 0.75 || (hasRightNeighbor && scaleX(cost) - scaleX(0) > 10 + name.length * 7);
    const anchor = scaleX(cost) + (isLabelLeft ? -10 : 10);
    const [left, right] = isLabelLeft ? [anchor - name.length * 7, anchor] : [anchor, anchor + name.length * 7];
    const overlapping = labelBoxes.filter((other) => other.left < right && left < other.right);
    const baselineY = Math.max(scaleY(passRate!) - 4, ...overlapping.map((other) => other.baselineY + 14));
    labelBoxes.push({ left, right, baselineY });
    const bar = renderLine(scaleX(cost), scaleY(interval!.low), scaleX(cost), scaleY(interval!.high), "bar");
    return renderMarker(
      target,
      index,
      bar +
        renderDot(scaleX(cost), scaleY(passRate!)) +
        renderLabel(anchor, baselineY, isLabelLeft ? "end" : "start", name),
    );
  });
  const height = Math.max(248, ...labelBoxes.map(({ baselineY }) => baselineY + 6));
  const targetsWithoutCost = targets
    .filter((target) => getMeanCost(target) === undefined)
    .map(({ target }) => escapeMarkup(target));
  const note =
    targetsWithoutCost.length > 0 ? `<p class="dim">No cost is known for ${targetsWithoutCost.join(", ")}.</p>` : "";
  return renderChart("Mean cost of a trial against pass rate", height, [...axes, ...marks]) + note;
}

/** Returns an axis maximum of at least `maxValue` whose quarters are round numbers. */
function computeAxisMax(maxValue: number): number {
  if (maxValue <= 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(maxValue));
  return unit * ([1.2, 2, 4, 6, 8].find((size) => size * unit >= maxValue) ?? 10);
}

function renderChart(title: string, height: number, parts: ReadonlyArray<string>): string {
  return `<svg viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${title}">${parts.join("")}</svg>`;
}

function renderMarker({ target, passRate, interval }: TargetAggregate, index: number, shapes: string): string {
  const title = escapeMarkup(`${target}: ${formatFraction(passRate)} (${formatInterval(interval)})`);
  return `<g class="c${index % COLOR_COUNT}"><title>${title}</title>${shapes}</g>`;
}

function renderLine(x1: number, y1: number, x2: number, y2: number, kind: "rule" | "bar"): string {
  return `<line class="${kind}" x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}"/>`;
}

function renderDot(x: number, y: number): string {
  return `<circle cx="${x}" cy="${y}" r="5.5"/>`;
}

function renderLabel(x: number, y: number, anchor: "start" | "middle" | "end", text: string): string {
  return `<text x="${x}" y="${y}" text-anchor="${anchor}">${escapeMarkup(text)}</text>`;
}
