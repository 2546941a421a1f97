// Records the cold verdicts of the verdict scenarios: npm run truth -- [--keep DIR] [--setup NAME] [SCENARIO...]
// --setup uses that runner setup, and records only the verdicts that differ from the default setup's.
// --keep only writes the scenarios into one project in DIR, for running probe on them manually.
import * as path from "node:path";
import { parseArgs } from "node:util";
import { verdictScenarios } from "../fixtures/verdict-scenarios/index.ts";
import type { VerdictScenario } from "../fixtures/verdict-scenarios/scenario.ts";
import { writeScenarioProject, getScenarioTargets } from "./scenario-project.ts";
import { runMutateWithReport } from "./probe.ts";
import { createEmptyProject, removeProject } from "./project.ts";
import { runnerSetups } from "./setups/index.ts";
import { recordColdVerdicts, getScenarioVerdicts } from "./verdicts.ts";

const { values, positionals: names } = parseArgs({
  allowPositionals: true,
  options: { keep: { type: "string" }, setup: { type: "string" } },
});

/** Returns the command-line names that select `scenario`: its own and its project's. */
const getSelectors = (scenario: VerdictScenario) => [scenario.name, scenario.project ?? "common"];

const unknownNames = names.filter((name) => !verdictScenarios.flatMap(getSelectors).includes(name));
if (unknownNames.length > 0) {
  console.error(
    `Cannot find ${unknownNames.join(", ")}. The scenarios are ${verdictScenarios.map(({ name }) => name).join(", ")}.`,
  );
  process.exit(2);
}
const getDefaultSetup = (scenario: VerdictScenario) =>
  runnerSetups.find(({ runner }) => scenario.runners.includes(runner))!;
const requestedSetup = runnerSetups.find(({ name }) => name === values.setup);
if (values.setup !== undefined && requestedSetup === undefined) {
  console.error(`Cannot find ${values.setup}. The setups are ${runnerSetups.map(({ name }) => name).join(", ")}.`);
  process.exit(2);
}
const selectedScenarios = verdictScenarios
  .filter((scenario) => names.length === 0 || getSelectors(scenario).some((name) => names.includes(name)))
  .filter((scenario) => requestedSetup === undefined || scenario.runners.includes(requestedSetup.runner));

if (values.keep === undefined) {
  for (const scenario of selectedScenarios) await recordScenario(scenario);
} else {
  const project = createEmptyProject(path.resolve(values.keep));
  await writeScenarioProject(project, selectedScenarios, requestedSetup ?? getDefaultSetup(selectedScenarios[0]!));
  const targets = selectedScenarios.flatMap(getScenarioTargets).map((target) => JSON.stringify(target));
  console.log(`cd ${JSON.stringify(project.root)} && probe mutate ${targets.join(" ")}`);
}

/** Runs `scenario` alone and stores its verdicts immediately, so that an interrupted run keeps its finished results. */
async function recordScenario(scenario: VerdictScenario): Promise<void> {
  const project = createEmptyProject();
  const setup = requestedSetup ?? getDefaultSetup(scenario);
  try {
    const files = { ...scenario.files, ...scenario.coldOverrides?.files };
    await writeScenarioProject(
      project,
      [{ ...scenario, files, rootFiles: { ...scenario.rootFiles, ...scenario.coldOverrides?.rootFiles } }],
      setup,
    );
    const { error, mutants } = await runMutateWithReport(project, [
      "--cold",
      "--jobs",
      "1",
      ...getScenarioTargets(scenario),
    ]);
    if (error !== undefined) {
      console.error(`${scenario.name}: ${error.message}`);
      process.exitCode = 1;
      return;
    }
    const verdicts = getScenarioVerdicts(scenario, mutants);
    recordColdVerdicts(scenario, setup === getDefaultSetup(scenario) ? undefined : setup.runner, verdicts);
    const outcomes = Object.values(verdicts);
    console.log(
      `${scenario.name}: ${outcomes.filter((verdict) => verdict === "caught").length} of ${outcomes.length} caught`,
    );
  } finally {
    removeProject(project);
  }
}
