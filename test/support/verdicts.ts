import * as fs from "node:fs";
import * as path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { verdictScenarios } from "../fixtures/verdict-scenarios/index.ts";
import type { RunnerName, VerdictScenario } from "../fixtures/verdict-scenarios/scenario.ts";
import type { MutantWithVerdict } from "./probe.ts";
import { REPOSITORY_ROOT } from "./repository.ts";

/** `caught`, `not caught` or another status, keyed by `formatMutantLabel`. */
export type ScenarioVerdicts = Record<string, string>;

const OUTCOME_BY_STATUS: Record<string, string> = {
  Killed: "caught",
  Timeout: "caught",
  Survived: "not caught",
  NoCoverage: "not caught",
};

export function getScenarioMutants(
  scenario: VerdictScenario,
  mutants: ReadonlyArray<MutantWithVerdict>,
): MutantWithVerdict[] {
  return mutants.filter(({ file }) => file.startsWith(`${scenario.name}/`));
}

/** Returns a label such as `src/add.js:1:30-1:35 a - b`. The path is relative to the scenario's directory. */
export function formatMutantLabel({ file, location: { start, end }, replacement }: MutantWithVerdict): string {
  return `${file.slice(file.indexOf("/") + 1)}:${start.line}:${start.column}-${end.line}:${end.column} ${replacement}`;
}

export function getScenarioVerdicts(
  scenario: VerdictScenario,
  mutants: ReadonlyArray<MutantWithVerdict>,
): ScenarioVerdicts {
  const rows = getScenarioMutants(scenario, mutants).map((mutant) => [
    formatMutantLabel(mutant),
    OUTCOME_BY_STATUS[mutant.status] ?? mutant.status,
  ]);
  return Object.fromEntries(rows.toSorted(([a], [b]) => a!.localeCompare(b!, "en", { numeric: true })));
}

function getVerdictFile(runner: RunnerName | undefined): string {
  return path.join(REPOSITORY_ROOT, "test/fixtures/verdict-scenarios/cold-verdicts", `${runner ?? "usual"}.json`);
}

function readVerdictFile(runner: RunnerName | undefined): Record<string, ScenarioVerdicts | undefined> {
  return fs.existsSync(getVerdictFile(runner)) ? JSON.parse(fs.readFileSync(getVerdictFile(runner), "utf8")) : {};
}

/** Returns the recorded cold verdicts of `scenario` for `runner`, falling back to the default ones. */
export function readColdVerdicts(scenario: VerdictScenario, runner: RunnerName): ScenarioVerdicts | undefined {
  return readVerdictFile(runner)[scenario.name] ?? readVerdictFile(undefined)[scenario.name];
}

/**
 * Stores `verdicts` as the default or, if `runner` is given, as that runner's own when they differ from the default.
 */
export function recordColdVerdicts(
  scenario: VerdictScenario,
  runner: RunnerName | undefined,
  verdicts: ScenarioVerdicts,
): void {
  const matchesDefault = runner !== undefined && isDeepStrictEqual(verdicts, readVerdictFile(undefined)[scenario.name]);
  const verdictsByScenario = { ...readVerdictFile(runner), [scenario.name]: matchesDefault ? undefined : verdicts };
  const ordered = Object.fromEntries(verdictScenarios.map(({ name }) => [name, verdictsByScenario[name]]));
  fs.writeFileSync(getVerdictFile(runner), `${JSON.stringify(ordered, null, 2)}\n`);
}
