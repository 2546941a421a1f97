import * as Result from "effect/Result";
import { planResolve } from "../../../src/core/harness/upgrade/conflicts.ts";
import { planUpgrade } from "../../../src/core/harness/upgrade/plan.ts";
import type {
  HarnessChanges,
  PathState,
  HarnessUpgradePlan,
  ConflictSide,
} from "../../../src/core/harness/upgrade/types.ts";
import type {
  HarnessEntry,
  HarnessManifest,
  HarnessState,
  TokenValues,
} from "../../../src/core/harness/model/template.ts";
import { getParentPaths } from "../../../src/core/project/parent-paths.ts";

export type InMemoryFiles = Readonly<Record<string, string | HarnessEntry>>;

/** A version of a template, and the values that it is stamped with. Files under `qa` are owned. */
export interface TemplateRelease extends Partial<HarnessManifest> {
  readonly files: InMemoryFiles;
  readonly values?: TokenValues;
}

export const createFile = (content: string, executable = false): HarnessEntry => ({
  kind: "file",
  content,
  executable,
});
export const createLink = (content: string): HarnessEntry => ({ kind: "link", content, executable: false });
const toEntry = (content: string | HarnessEntry): HarnessEntry =>
  typeof content === "string" ? createFile(content) : content;

/** An in-memory project. It throws on a step that would fail on a real file system. */
export class InMemoryProject {
  readonly disk = new Map<string, HarnessEntry>();
  readonly readPaths: string[] = [];
  readonly preserved: Array<HarnessChanges["preserved"][number]> = [];
  tracked: HarnessState | undefined;

  static stamp(release: TemplateRelease): InMemoryProject {
    const project = new InMemoryProject();
    project.upgrade(release, "stamp");
    return project;
  }

  readonly listFiles = (directory: string): string[] =>
    [...this.disk.keys()].filter((path) => path.startsWith(`${directory}/`));

  readonly readPath = (path: string): PathState => {
    this.readPaths.push(path);
    if (getParentPaths(path).some((parent) => this.disk.has(parent))) return "blocked";
    return this.disk.get(path) ?? (this.listFiles(path).length > 0 ? "folder" : "absent");
  };

  /** Applies user edits: writes `files`, and deletes those whose value is `undefined`. */
  edit(files: Readonly<Record<string, string | HarnessEntry | undefined>>): this {
    for (const [path, content] of Object.entries(files)) {
      if (content === undefined) this.disk.delete(path);
      else this.disk.set(path, toEntry(content));
    }
    return this;
  }

  /** Returns all entries by path, with each non-executable file as its content. */
  getFiles(): InMemoryFiles {
    return Object.fromEntries(
      Array.from(this.disk, ([path, entry]) => [
        path,
        entry.kind === "file" && !entry.executable ? entry.content : entry,
      ]),
    );
  }

  upgrade(
    { files, values = {}, ...rest }: TemplateRelease,
    mode: HarnessUpgradePlan["mode"] = "upgrade",
  ): HarnessUpgradePlan {
    const manifest = {
      name: "service",
      version: "1.0.0",
      tokens: {},
      owned: ["qa/**"],
      once: [],
      never: [],
      renames: {},
      ...rest,
    };
    const entries = new Map(Object.entries(files).map(([path, content]) => [path, toEntry(content)]));
    const template = { manifest, files: entries, source: "../template", resolved: manifest.version };
    return this.applyChanges(
      planUpgrade({ base: this.tracked, next: { template, values }, mode, look: this.readPath, list: this.listFiles }),
    );
  }

  resolve(path: string, side?: ConflictSide): HarnessChanges {
    return this.applyChanges(planResolve(this.tracked!, [path], side, this.readPath));
  }

  private applyChanges<A extends HarnessChanges>(planned: Result.Result<A, Error>): A {
    const changes = Result.getOrThrow(planned);
    for (const { path, before, after } of changes.steps) {
      if (this.readPath(path) !== (before ?? "absent"))
        throw new Error(`The step for ${path} has a \`before\` that differs from the project's entry.`);
      this.edit({ [path]: after });
    }
    this.preserved.push(...changes.preserved);
    this.tracked = changes.tracked;
    return changes;
  }
}

export function getBucketsByPath({ files }: HarnessUpgradePlan): Record<string, string> {
  return Object.fromEntries(files.map(({ path, bucket }) => [path, bucket]));
}
