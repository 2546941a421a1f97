import { readFileSync } from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { isSerial } from "../../../../core/mutation/runners/vitest-config.ts";
import type { WorkerGroup, HostTestSuite, HostTestFile } from "../../protocol/adapter.ts";
import type { VitestSetup } from "./package.ts";

/** Groups the test files in `specs` by the settings with which Vitest's own pools would start them. */
export function describeSuite(vitest: any, specs: any[], address: string, viteMajor: number): HostTestSuite {
  const groups: WorkerGroup[] = [];
  const groupKeys: string[] = [];
  const files = specs.map(({ moduleId, project, pool, testLines }): HostTestFile => {
    const code = readFileSync(moduleId, "utf8");
    const setup: VitestSetup = {
      address,
      project: vitest.projects.indexOf(project),
      usesThreads: pool === "threads",
      environment: resolveEnvironment(project.config, moduleId, code),
    };
    const key = JSON.stringify(setup);
    if (!groupKeys.includes(key)) {
      groupKeys.push(key);
      groups.push({
        nodeArgs: getNodeArgs(project, pool, viteMajor),
        env: getEnvironmentVariables(vitest, project),
        setup,
      });
    }
    const fileTags = [...code.matchAll(/(?:\/\/|\*)\s*@module-tag\s+([\w\-/]+)\b/g)].map((match) => match[1]);
    return {
      path: path.resolve(moduleId),
      groupIndex: groupKeys.indexOf(key),
      spec: { filepath: moduleId, fileTags, testLocations: testLines },
      unsupportedReason: getUnsupportedReason(project.config, pool),
    };
  });
  const configs = [vitest.config, ...specs.map(({ project }) => project.config)];
  const hasGlobalTeardown = configs.some(({ globalSetup }) => globalSetup?.length > 0);
  return {
    files,
    groups,
    serial: configs.some((config) => isSerial(config, vitest.config)),
    hasGlobalTeardown,
  };
}

function getUnsupportedReason(config: any, pool: string): string | undefined {
  if (pool !== "forks" && pool !== "threads") return `warm workers do not support Vitest's ${pool} pool`;
  if (config.runner) return "warm workers do not support a custom Vitest runner";
  return config.experimental?.viteModuleRunner === false
    ? "warm workers do not support Vitest's experimental.viteModuleRunner: false"
    : undefined;
}

function resolveEnvironment(config: any, file: string, code: string): VitestSetup["environment"] {
  const matchesGlobs = (globs: string | string[]): boolean => picomatch.isMatch(file, globs, { cwd: config.root });
  const name: string =
    /@(?:vitest|jest)-environment\s+([\w-]+)\b/.exec(code)?.[1] ??
    config.environmentMatchGlobs?.find(([glob]: [string]) => matchesGlobs(glob))?.[1] ??
    (config.environment || "node");
  const json = /@(?:vitest|jest)-environment-options\s+(.+)/.exec(code)?.[1]?.replace(/\*\/$/, "");
  const options = json === undefined ? null : { [name === "happy-dom" ? "happyDOM" : name]: JSON.parse(json) };
  const transformMode = ["web", "ssr"].find((mode) => matchesGlobs(config.testTransformMode?.[mode] ?? []));
  return { name, options, ...(transformMode && { transformMode }) };
}

function getNodeArgs({ vite, config }: any, pool: string, viteMajor: number): string[] {
  const mode = vite.config.isProduction ? "production" : "development";
  const configuredConditions: string[] =
    viteMajor >= 6 ? (vite.config.ssr.resolve?.conditions ?? []) : [mode, ...vite.config.resolve.conditions];
  const conditions = configuredConditions
    .map((condition) => (condition === "development|production" ? mode : condition))
    .filter((condition) => condition === mode || !/^(development|production)$/.test(condition));
  return [
    ...[...new Set(conditions)].map((condition) => `--conditions=${condition}`),
    ...(config.execArgv ?? config.poolOptions?.[pool]?.execArgv ?? []),
  ];
}

function getEnvironmentVariables(vitest: any, project: any): Record<string, string> {
  const variables = { VITEST_MODE: "RUN", FORCE_TTY: "", ...process.env, ...vitest.config.env, ...project.config.env };
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value as string}`]])),
  );
}
