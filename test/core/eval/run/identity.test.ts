import { expect, test } from "vitest";
import { findIdentityDifferences } from "../../../../src/core/eval/run/identity.ts";
import { findReferencedPaths } from "../../../../src/core/eval/suite/referenced-paths.ts";
import type { Run } from "../../../../src/core/eval/model/run.ts";
import { createRunHeader, createPassingTrial } from "../../../support/eval-data.ts";

function createRunWithModels(models: Record<string, string>): Run {
  const trials = Object.entries(models).map(([task, model]) => ({
    ...createPassingTrial({ task, target: "target", repeat: 1 }),
    observed: { model },
  }));
  return { ...createRunHeader(), trials };
}

test("findIdentityDifferences returns the fields whose values differ or that only one run has", () => {
  const createRunWithIdentity = (identity: Run["identity"]): Run => ({ ...createRunHeader({ identity }), trials: [] });
  expect(
    findIdentityDifferences(
      createRunWithIdentity({ a: "1", b: "1", c: "1" }),
      createRunWithIdentity({ a: "1", b: "2", d: "1" }),
    ),
  ).toEqual(["b", "c", "d"]);
});

test.each<[Record<string, string>, Record<string, string>, boolean]>([
  [{ a: "m" }, { a: "n" }, true],
  [{ a: "m", b: "m" }, { a: "m", b: "n" }, true],
  [{ a: "m" }, { b: "n" }, true],
  [{ a: "m" }, { b: "m" }, false],
  [{ a: "m" }, { a: "m", b: "n" }, false],
  [{ a: "m" }, {}, false],
])("findIdentityDifferences for the observed models %j and %j finds a difference: %s", (a, b, isDifferent) => {
  expect(findIdentityDifferences(createRunWithModels(a), createRunWithModels(b))).toEqual(
    isDifferent ? ["targets.target.observed.model"] : [],
  );
});

test.each([
  ['node "$PROBE_SUITE_DIR/my grader.mjs"', "my grader.mjs"],
  ['sh "${PROBE_SUITE_DIR}"/a.sh;true', "a.sh"],
  ["tool --config=$PROBE_SUITE_DIR/rules.json", "rules.json"],
  ['sh "$PROBE_SUITE_DIR/checks/$PROBE_TASK.sh"', "checks/fix.sh"],
  ['cd "$PROBE_SUITE_DIR" && node grade.mjs', "grade.mjs"],
  [`sh -c 'node "$PROBE_SUITE_DIR/grade.mjs" --strict'`, "grade.mjs"],
])("findReferencedPaths of %s includes %s", (line, path) => {
  expect(findReferencedPaths(line, "fix")).toContain(path);
});

test.each(["node grade.mjs", 'echo done >> "$PROBE_SUITE_DIR/log"', "cat $PROBE_SUITE_DIRECTORY/a", "echo 'a \" b'"])(
  "findReferencedPaths of %s is empty",
  (line) => expect(findReferencedPaths(line, "fix")).toEqual([]),
);
