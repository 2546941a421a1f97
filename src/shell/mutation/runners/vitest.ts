import { isSerial } from "../../../core/mutation/runners/vitest-config.ts";
import type { ColdRunner } from "../../worker/protocol/cold-report.ts";

/** What Vitest 3 prints, in place of a report, when the process of a test file dies. */
export const WORKER_DEATH_OUTPUT = /ERR_IPC_CHANNEL_CLOSED/;

export const VITEST_COLD_LAUNCHER: ColdRunner = {
  reporterName: "reporter.mjs",
  launch: ({ entry, args }, request) => ({
    args: [
      entry,
      "run",
      ...args,
      `--reporter=${request.reporterFile}`,
      `--bail=${request.bail ? 1 : 0}`,
      "--coverage.enabled=false",
      "--typecheck.enabled=false",
    ],
    reporter: `const request = ${JSON.stringify(request)};\n${REPORTER_SOURCE}`,
  }),
};

/** The reporter selects the files itself, since a filter on the command line matches every path that contains it. */
const REPORTER_SOURCE = `
import { writeFileSync } from "node:fs";

const message = (error) => String(error?.message || error?.name || error);

const isSerial = ${String(isSerial)};

export default class {
  files = new Set();

  onInit(vitest) {
    vitest.config.snapshotOptions.updateSnapshot = "none";
    this.serial = [vitest, ...vitest.projects].some(({ config }) => isSerial(config, vitest.config));
    for (const project of vitest.projects) {
      const glob = project.globTestFiles.bind(project);
      project.globTestFiles = async (filters) => {
        // Before Vitest 2.1, the result is an array.
        const found = await glob(filters);
        const testFiles = (found.testFiles ?? found).filter((file) => request.only?.includes(file) ?? true);
        for (const file of testFiles) this.files.add(file);
        return Array.isArray(found) ? testFiles : { testFiles, typecheckTestFiles: [] };
      };
    }
  }

  onTestRunEnd(modules, unhandled) {
    this.writeReport(unhandled, (addError, addTest) => {
      for (const module of modules) {
        for (const suite of [module, ...module.children.allSuites()]) {
          for (const error of suite.errors()) addError(module.moduleId, "", error);
        }
        for (const test of module.children.allTests()) {
          addTest(module.moduleId, test.fullName, test.options.mode, test.result());
        }
      }
    });
  }

  // Vitest 1 and 2 call only this hook. Vitest 3 calls it after onTestRunEnd.
  onFinished(files, unhandled) {
    if (this.hasWrittenReport) return;
    this.writeReport(unhandled, (addError, addTest) => {
      const visitTask = (file, task, names) => {
        if (task.tasks === undefined) return addTest(file, names.join(" > "), task.mode, task.result ?? {});
        for (const error of task.result?.errors ?? []) addError(file, "", error);
        for (const child of task.tasks) visitTask(file, child, [...names, child.name]);
      };
      for (const file of files) visitTask(file.filepath, file, []);
    });
  }

  writeReport(unhandled, collectResults) {
    const report = { files: [...this.files], failures: [], ran: 0, skipped: 0, serial: this.serial };
    const addError = (file, name, error) => report.failures.push({ file, name, message: message(error) });
    collectResults(addError, (file, name, mode, { state = "", errors }) => {
      if (/^(pass|fail)/.test(state)) report.ran++;
      else if (mode !== "todo") report.skipped++;
      if (state.startsWith("fail")) addError(file, name, errors?.[0] ?? "The test failed");
    });
    for (const error of unhandled) addError(error?.VITEST_TEST_PATH ?? "", "", error);
    writeFileSync(request.reportFile, JSON.stringify(report));
    this.hasWrittenReport = true;
  }
}
`;
