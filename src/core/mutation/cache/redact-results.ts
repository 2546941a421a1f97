import type { CacheContents } from "./contents.ts";
import type { Notice, TestName, Verdict } from "../model/result.ts";
import type { Redactor } from "../../secrets/redactor.ts";

type RedactText = Redactor["redactText"];

/** Redacts the failure message and the test names of `verdict`. Its operands were redacted when they were formatted. */
export function redactVerdict<V extends Verdict>(verdict: V, redactText: RedactText): V {
  const redactTest = (test: TestName): TestName => {
    const name = redactText(test.name);
    return name === test.name ? test : { ...test, name };
  };
  const { reason, killedBy, coveredBy, changedIn } = verdict;
  return {
    ...verdict,
    ...(reason && { reason: redactText(reason) }),
    ...(killedBy && { killedBy: redactTest(killedBy) }),
    ...(coveredBy && { coveredBy: coveredBy.map(redactTest) }),
    ...(changedIn && { changedIn: changedIn.map(redactTest) }),
  };
}

/** Redacts a notice of a kind that quotes a test's name or failure. */
export function redactNotice(notice: Notice, redactText: RedactText): Notice {
  const quotesTests = notice.kind === "fallback" || notice.kind === "flaky-test";
  return quotesTests ? { ...notice, message: redactText(notice.message) } : notice;
}

/** Redacts every verdict of a cache file. Its notices come from a redacted outcome. */
export function redactCacheContents(stored: CacheContents, redactText: RedactText): CacheContents {
  const redactEntry = ([key, verdict]: readonly [string, Verdict]): [string, Verdict] => [
    key,
    redactVerdict(verdict, redactText),
  ];
  return {
    ...stored,
    verdicts: new Map([...stored.verdicts].map(redactEntry)),
    tests: new Map(
      [...stored.tests].map(([key, record]) => [key, { ...record, caught: record.caught.map(redactEntry) }]),
    ),
  };
}
