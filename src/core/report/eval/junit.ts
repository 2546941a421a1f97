import type { Run } from "../../eval/model/run.ts";
import type { Trial } from "../../eval/model/trial.ts";
import { formatXmlAttributes, renderJunitXml } from "../shared/junit-xml.ts";
import { splitEscapedLines, escapeMarkup } from "../../text/format.ts";

/**
 * Renders JUnit XML with a test suite for each target and a test case for each saved trial. A failed trial is a
 * `failure`, an infrastructure error is an `error`, and a trial that the budget did not cover is `skipped`.
 */
export function renderRunJunit(run: Run): string {
  const suites = run.targets.map((name) => {
    const trials = run.trials.filter(({ target }) => target === name);
    return { attributes: { name, ...countResults(trials) }, cases: trials.map(renderTestCase) };
  });
  return renderJunitXml({ name: run.suite, ...countResults(run.trials) }, suites);
}

function getResultTag({ outcome, machinery }: Trial): "failure" | "error" | "skipped" | undefined {
  if (outcome === "unmeasured") return machinery === "broken" ? "error" : "skipped";
  return outcome === "fail" ? "failure" : undefined;
}

function countResults(trials: ReadonlyArray<Trial>): Record<string, number> {
  const countTag = (tag: string): number => trials.filter((trial) => getResultTag(trial) === tag).length;
  return {
    tests: trials.length,
    failures: countTag("failure"),
    errors: countTag("error"),
    skipped: countTag("skipped"),
  };
}

function renderTestCase(trial: Trial): string {
  const { task, target, repeat, reason, detail = "", metrics } = trial;
  const durationMs = metrics["duration.ms"];
  const time = typeof durationMs === "number" ? { time: (durationMs / 1000).toFixed(3) } : undefined;
  const openingTag = `<testcase${formatXmlAttributes({ name: `${task} #${repeat}`, classname: target, ...time })}`;
  if (reason === null) return `${openingTag}/>`;
  const tag = getResultTag(trial);
  const cause = formatXmlAttributes(tag === "skipped" ? { message: reason } : { type: reason, message: reason });
  return `${openingTag}><${tag}${cause}>${splitEscapedLines(detail).map(escapeMarkup).join("\n")}</${tag}></testcase>`;
}
