import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

/** The project's Vitest installation. */
export interface VitestPackage {
  readonly major: number;
  /** Returns the file URL of `dist/<entry>.js`. */
  getEntryUrl(entry: string): string;
  load(entry: string): Promise<any>;
}

export function locateVitest(packageDir: string): VitestPackage {
  const { version } = JSON.parse(readFileSync(path.join(packageDir, "package.json"), "utf8"));
  const getEntryUrl = (entry: string): string => pathToFileURL(path.join(packageDir, "dist", `${entry}.js`)).href;
  return { major: Number.parseInt(version), getEntryUrl, load: (entry) => import(getEntryUrl(entry)) };
}

/** The `setup` of a Vitest `WorkerGroup`. */
export interface VitestSetup {
  readonly address: string;
  readonly project: number;
  /** True if the project uses the `threads` pool. The worker is still a process, but sets `isMainThread` to false. */
  readonly usesThreads: boolean;
  readonly environment: { readonly name: string; readonly options: unknown; readonly transformMode?: string };
}
