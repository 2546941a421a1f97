import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { SWITCH_GLOBAL } from "../../../core/mutation/instrument/text-patch.ts";
import { NO_MUTANT } from "../../../core/mutation/model/test-run.ts";
import { probe, setSwitch } from "./switch.ts";

/** Passes the active mutant and the path of the mutant log to the processes and threads that a test starts. */
const TEST_RUN_VARIABLE = "PROBE_TRIAL";

export function setTestRunVariable(mutant: number, logFile: string): void {
  process.env[TEST_RUN_VARIABLE] = `${mutant} ${logFile}`;
}

/** Copies the current test run's variable to `env`, a copy of `process.env` that a test may pass to a child process. */
export function copyTestRunVariable(env: NodeJS.ProcessEnv): void {
  env[TEST_RUN_VARIABLE] = process.env[TEST_RUN_VARIABLE];
}

/** Returns the distinct mutant indexes in `logFile`, and truncates it. */
export function drainMutantLog(logFile: string): number[] {
  const lines = readFileSync(logFile, { encoding: "utf8", flag: "a+" }).split("\n").filter(Boolean);
  if (lines.length > 0) writeFileSync(logFile, "");
  return [...new Set(lines.map(Number))];
}

/**
 * Installs the mutant switch in a process or thread that is not a worker. Without `PROBE_TRIAL` no mutant can be
 * activated, so the mutants that it reaches are logged to `fallbackLogFile`. Generated code calls this function by
 * name.
 */
export function attach(fallbackLogFile: string): typeof probe {
  const [, mutant = NO_MUTANT, logFile = fallbackLogFile] =
    /^(\S+) (.*)$/.exec(process.env[TEST_RUN_VARIABLE] ?? "") ?? [];
  const activeMutant = Number(mutant);
  const loggedMutants = new Set<number>();
  const logMutant = (reachedMutant: number): void => {
    if (loggedMutants.size < loggedMutants.add(reachedMutant).size) appendFileSync(logFile, `${reachedMutant}\n`);
  };
  setSwitch(activeMutant, activeMutant === NO_MUTANT, {
    recordEvaluation: logMutant,
    needsComparison: (candidate) => !loggedMutants.has(candidate),
    recordOriginalValue: () => {},
    recordSample: () => {},
    trackRegex: () => {},
    onMutantReached: () => logMutant(activeMutant),
    onModuleLoad: () => {},
  });
  Object.defineProperty(globalThis, SWITCH_GLOBAL, { value: probe });
  return probe;
}
