import { execFileSync } from "node:child_process";
import * as path from "node:path";
import type { WorkspaceRange } from "../fixtures/monorepo.ts";
import type { FileContents } from "../fixtures/verdict-scenarios/scenario.ts";
import { type TestProject, writeFiles } from "./project.ts";
import { installRunner } from "./runners.ts";

/** How a package manager installs a workspace whose packages depend only on each other. */
export interface PackageManagerSetup {
  readonly range: WorkspaceRange;
  /** Its configuration files. */
  readonly files: FileContents;
  /** Its program in `test/runners/package-managers`. None for npm, which comes with Node. */
  readonly program?: string;
  readonly args: ReadonlyArray<string>;
}

const createPnpmSetup = (settings: string): PackageManagerSetup => ({
  range: "workspace:*",
  files: { "pnpm-workspace.yaml": `packages:\n  - "packages/*" # all of them\nupdateNotifier: false\n${settings}` },
  program: "pnpm/bin/pnpm.cjs",
  args: ["install", "--offline"],
});

const createYarnBerrySetup = (linker: string): PackageManagerSetup => ({
  range: "workspace:*",
  files: { ".yarnrc.yml": `nodeLinker: ${linker}\nenableNetwork: false\nenableTelemetry: false\n`, "yarn.lock": "" },
  program: "@yarnpkg/cli-dist/bin/yarn.js",
  args: ["install"],
});

export const PACKAGE_MANAGERS = {
  npm: { range: "*", files: {}, args: ["install", "--offline", "--no-audit", "--no-fund", "--no-update-notifier"] },
  pnpm: createPnpmSetup(""),
  "pnpm, injected": createPnpmSetup("injectWorkspacePackages: true\ndedupeInjectedDeps: false\n"),
  "yarn classic": { range: "*", files: {}, program: "yarn/bin/yarn.js", args: ["install", "--offline"] },
  "yarn berry": createYarnBerrySetup("node-modules"),
} satisfies Record<string, PackageManagerSetup>;

export const YARN_PLUG_AND_PLAY = createYarnBerrySetup("pnp");

/** Installs the project, with none of the machine's settings. */
export function installWorkspace(project: TestProject, { files, program, args }: PackageManagerSetup): void {
  writeFiles(project.root, files);
  const env = { PATH: process.env.PATH, HOME: project.scratch, TMPDIR: project.scratch };
  const options = { cwd: project.root, env, stdio: "pipe" } as const;
  if (program === undefined) execFileSync("npm", args, options);
  else execFileSync(process.execPath, [path.join(installRunner("package-managers"), program), ...args], options);
}
