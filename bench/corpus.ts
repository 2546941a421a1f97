import * as fs from "node:fs";
import * as path from "node:path";

/** A published package, and the configuration that makes its own tests run. */
export interface CorpusProject {
  readonly name: string;
  /** The npm package and version whose tarball holds the code, or a directory of this repository as `./PATH`. */
  readonly package: string;
  /** Geometric means are computed for each group. A "held-out" project was chosen before probe ran on it. */
  readonly group?: string;
  readonly keep: ReadonlyArray<string>;
  readonly remove?: ReadonlyArray<string>;
  readonly packageJson?: Readonly<Record<string, unknown>>;
  readonly devDependencies: Readonly<Record<string, string>>;
  readonly files: Readonly<Record<string, string>>;
  /** The test script. */
  readonly test: string;
  /** The targets that are measured. */
  readonly slice: ReadonlyArray<string>;
  /** Targets that cover the package, or most of it. */
  readonly whole: ReadonlyArray<string>;
}

export type Runner = "vitest" | "jest" | "node" | "mocha";

export function readCorpus(directory: string): CorpusProject[] {
  return fs
    .readdirSync(directory)
    .toSorted()
    .map((file) => {
      const manifest = JSON.parse(fs.readFileSync(path.join(directory, file), "utf8")) as Omit<CorpusProject, "name">;
      return { name: path.basename(file, ".json"), ...manifest };
    });
}

/** Returns the first word of `project.test`, which is the runner's name in every corpus manifest. */
export function getRunner(project: CorpusProject): Runner {
  return project.test.split(" ")[0] as Runner;
}
