import * as fc from "fast-check";
import { expect, it } from "vitest";
import {
  getKillingTests,
  getTestScripts,
  markLostMutants,
} from "../../../../src/core/mutation/selection/previous-tests.ts";
import type { TestedMutant, MutantStatus } from "../../../../src/core/mutation/model/result.ts";

const statusArbitrary = fc.constantFrom<MutantStatus>(
  "Killed",
  "Timeout",
  "Survived",
  "NoCoverage",
  "RuntimeError",
  "Ignored",
);

it("getTestScripts maps a snapshot to its test file, removes duplicates and omits data files", () => {
  const changed = ["t/__snapshots__/a.test.js.snap", "t/a.test.js", "t/b.test.js.snapshot", "t/data.json"];
  expect(getTestScripts(changed)).toEqual(["t/a.test.js", "t/b.test.js"]);
});

it("markLostMutants sets lostBy exactly if the previous tests caught the mutant and the current tests do not", async () => {
  await fc.assert(
    fc.property(statusArbitrary, statusArbitrary, (previousStatus, currentStatus) => {
      const createResults = (mutantStatus: MutantStatus) => [{ id: "m", status: mutantStatus } as TestedMutant];
      const result = markLostMutants(
        createResults(currentStatus),
        getKillingTests(createResults(previousStatus), ["a.test.js"]),
      );
      const lost = createResults(currentStatus).map((mutant) => ({
        ...mutant,
        lostBy: { file: "a.test.js", name: "" },
      }));
      if (!["Killed", "Timeout"].includes(previousStatus)) expect(result).toEqual(createResults(currentStatus));
      else expect(result).toEqual(["Survived", "NoCoverage"].includes(currentStatus) ? lost : []);
    }),
  );
});
