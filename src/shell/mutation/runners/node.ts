import { pathToFileURL } from "node:url";
import { hasSerialFlags, isSingleProcess, splitNodeArgs } from "../../../core/mutation/runners/node-args.ts";
import type { ColdRunner } from "../../worker/protocol/cold-report.ts";

/** `node --test`. */
export const NODE_COLD_LAUNCHER: ColdRunner = {
  reporterName: "reporter.mjs",
  launch({ args }, request) {
    const { flags, files } = splitNodeArgs(args);
    const selectedFiles = isSingleProcess(flags) ? files : (request.only?.map(escapeGlob) ?? files);
    return {
      args: [...flags, "--test", `--test-reporter=${pathToFileURL(request.reporterFile).href}`, ...selectedFiles],
      reporter: `const request = ${JSON.stringify({ ...request, serial: hasSerialFlags(flags) })};\n${REPORTER_SOURCE}`,
    };
  },
};

/** Node reads each file name as a glob. */
function escapeGlob(file: string): string {
  return file.replace(/[*?[(]/g, "[$&]");
}

/** A file's own events carry its path as their name. To stop early it ends Node, and with that the process group. */
const REPORTER_SOURCE = `
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";

export default async function* (events) {
  const report = { files: [], failures: [], ran: 0, skipped: 0, serial: request.serial };
  const write = () => writeFileSync(request.reportFile, JSON.stringify(report));
  const isFile = ({ nesting, name, file }) => nesting === 0 && resolve(name) === (file ?? resolve(name));
  let path = [];
  let printed = "";
  for await (const { type, data } of events) {
    if (type === "test:enqueue" && isFile(data)) report.files.push(resolve(data.name));
    if (type === "test:stderr" && /^\\w*Error\\b/.test(data.message)) printed = data.message;
    if (type === "test:start") path = [...path.slice(0, data.nesting), data.name];
    if (type !== "test:pass" && type !== "test:fail") continue;
    if (data.details?.type !== "suite" && !data.todo) report[data.skip ? "skipped" : "ran"]++;
    if (type === "test:pass" || data.todo) continue;
    const { error } = data.details;
    const whole = isFile(data) || data.details.type === "suite";
    if (whole && error?.failureType === "subtestsFailed") continue;
    const signalled = error?.signal ? "The test file's process ended with " + error.signal : "";
    const message = (isFile(data) && (printed || signalled)) || String(error?.cause?.message ?? error?.message);
    report.failures.push({ file: data.file ?? "", name: whole ? "" : path.slice(0, data.nesting + 1).join(" > "), message });
    if (!request.bail) continue;
    write();
    process.exit(1);
  }
  write();
}
`;
