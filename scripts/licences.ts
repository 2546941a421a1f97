import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Returns the name, version and licence text of every installed package that contains one of `files`. */
export function formatLicenceNotices(files: ReadonlyArray<string>): string {
  const packageDirectoryPattern = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/;
  const directories = new Set(files.flatMap((file) => packageDirectoryPattern.exec(file.replaceAll("\\", "/")) ?? []));
  const notices = [...directories].toSorted((a, b) => a.localeCompare(b)).map(formatNotice);
  return ["This build contains code from the following packages.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`) + "\n";
}

function formatNotice(directory: string): string {
  const { name, version, license }: Record<string, string> = JSON.parse(
    readFileSync(join(directory, "package.json"), "utf8"),
  );
  const texts = readdirSync(directory)
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .map((file) => readFileSync(join(directory, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}
