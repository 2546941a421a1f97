import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { verdictScenarios } from "../fixtures/verdict-scenarios/index.ts";

import { writeScenarioProject, getScenarioTargets } from "./scenario-project.ts";
import { runMutateWithReport, type MutateRunReport } from "./probe.ts";
import { createEmptyProject, type TestProject, removeProject } from "./project.ts";
import type { RunnerSetup } from "./setups/setup.ts";
import { readColdVerdicts, formatMutantLabel, getScenarioMutants, getScenarioVerdicts } from "./verdicts.ts";

/**
 * Declares a test for each scenario that supports `setup.runner`: its warm verdicts must equal the recorded cold ones.
 */
export function describeVerdictScenarios(setup: RunnerSetup): void {
  const supportedScenarios = verdictScenarios.filter((scenario) => scenario.runners.includes(setup.runner));
  const projectNames = new Set(
    setup.commonProjectOnly ? ["common"] : supportedScenarios.map((scenario) => scenario.project ?? "common"),
  );

  describe.each([...projectNames])(`${setup.name}, project %s`, (projectName) => {
    const scenarios = supportedScenarios.filter((scenario) => (scenario.project ?? "common") === projectName);
    let project: TestProject;
    let run: MutateRunReport;

    beforeAll(async () => {
      project = createEmptyProject();
      await writeScenarioProject(project, scenarios, setup);
      run = await runMutateWithReport(project, scenarios.flatMap(getScenarioTargets));
    });
    afterAll(() => removeProject(project));

    for (const scenario of scenarios) {
      test(`probe mutate matches the cold verdicts of ${scenario.name}`, () => {
        const { error, mutants, notices } = run;
        if (error && scenario.acceptedError) return expect(error.message).toMatch(scenario.acceptedError);
        expect(error).toBeUndefined();
        expect(getScenarioVerdicts(scenario, mutants)).toEqual(readColdVerdicts(scenario, setup.runner));

        const joinNotices = (kind?: string) =>
          notices.flatMap((notice) => (kind === undefined || notice.kind === kind ? notice.message : [])).join("\n");
        const coldMutants = getScenarioMutants(scenario, mutants).filter(({ engine }) => engine === "cold");
        if (scenario.fallbackReason === undefined)
          expect(coldMutants.map(formatMutantLabel), joinNotices()).toEqual([]);
        else if (coldMutants.length > 0)
          expect(joinNotices("fallback"), "the summary reports the fallback").not.toBe("");
        if (scenario.flakyTestName !== undefined) expect(joinNotices("flaky-test")).toContain(scenario.flakyTestName);
      });
    }
  });
}
