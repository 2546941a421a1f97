import type { ColdRunner } from "../../worker/protocol/cold-report.ts";

/** Mocha loads all its files into one process, where one can rely on another. So the suite counts as one file. */
export const MOCHA_COLD_LAUNCHER: ColdRunner = {
  reporterName: "reporter.cjs",
  launch: ({ entry, args, packageDir }, request) => ({
    args: [
      entry,
      `--require=${request.reporterFile}`,
      ...args,
      `--reporter=${request.reporterFile}`,
      "--no-watch",
      request.bail ? "--bail" : "--no-bail",
    ],
    reporter: `const request = ${JSON.stringify({ ...request, packageDir })};\n${REPORTER_SOURCE}`,
  }),
};

/** Mocha requires it before any project code, so it also reports a run that ends while that loads. */
const REPORTER_SOURCE = `
const { writeFileSync } = require("node:fs");
const { stringify } = JSON;
const report = { files: [""], failures: [], ran: 0, skipped: 0, serial: false };
process.on("exit", () => writeFileSync(request.reportFile, stringify(report)));

const exported = require(request.packageDir);
const { prototype } = exported.default ?? exported;
const { loadFilesAsync } = prototype;
prototype.loadFilesAsync = function (...args) {
  this.files = this.files.filter((file) => request.only?.includes(file.replaceAll("\\\\", "/")) ?? true);
  report.specs = this.files;
  return loadFilesAsync.apply(this, args);
};

module.exports = function (runner) {
  runner.on("pass", () => report.ran++);
  runner.on("pending", () => report.skipped++);
  runner.on("fail", (failed, error) => {
    const test = failed.type === "test" ? failed : undefined;
    if (test) report.ran++;
    const name = test?.titlePath().join(" > ") ?? "";
    report.failures.push({ file: failed.file ?? "", name, message: String(error?.message || error) });
  });
};
`;
