import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { WorkerGroup, HostTestSuite, HostTestFile } from "../../protocol/adapter.ts";
import type { JestSettings } from "./launch.ts";
import type { JestTestFileSpec, JestPackage, JestSetup } from "./package.ts";

interface JestHostSettings extends JestSettings {
  readonly address: string;
  /** The project configurations that specify a custom `runner`. */
  readonly customRunners: ReadonlySet<unknown>;
}

/**
 * Groups `tests` by project and environment. Call it after the global setup, whose environment variables tests inherit.
 */
export function describeSuite(jest: JestPackage, settings: JestHostSettings, tests: any[]): HostTestSuite {
  const { address, globalConfig, configs, customRunners, serial } = settings;
  const docblock = jest.load("jest-docblock");
  const circusPath = jest.resolve("jest-circus/runner");
  const groups: WorkerGroup[] = [];
  const groupKeys: string[] = [];
  const files = tests.map(({ path, context: { config, moduleMap } }): HostTestFile => {
    const pragmas = docblock.parse(docblock.extract(readFileSync(path, "utf8")));
    const groupIdentity = { project: configs.indexOf(config), ...resolveEnvironment(jest, config, pragmas) };
    const key = JSON.stringify(groupIdentity);
    if (!groupKeys.includes(key)) {
      groupKeys.push(key);
      const setup: JestSetup = { ...groupIdentity, address, globalConfig, config, moduleMap: moduleMap.toJSON() };
      groups.push({ nodeArgs: [], env: { ...process.env } as WorkerGroup["env"], setup });
    }
    const spec: JestTestFileSpec = { path, pragmas };
    const hasCustomRunner =
      customRunners.has(config) ||
      config.testRunner !== circusPath ||
      config.runtime ||
      process.env.JEST_JASMINE === "1";
    const unsupported = hasCustomRunner
      ? "warm workers do not support a custom Jest runner"
      : config.detectLeaks
        ? "warm workers do not support Jest's detectLeaks option"
        : undefined;
    return { path, groupIndex: groupKeys.indexOf(key), spec, unsupportedReason: unsupported };
  });
  return {
    files,
    groups,
    serial,
    hasGlobalTeardown: [globalConfig, ...configs].some((config) => config.globalTeardown),
  };
}

function resolveEnvironment(
  jest: JestPackage,
  config: any,
  pragmas: any,
): Pick<JestSetup, "environment" | "environmentOptions"> {
  const { "jest-environment": name, "jest-environment-options": options } = pragmas;
  const requireResolveFunction = (module: string): string => createRequire(jest.resolve("jest-runner")).resolve(module);
  return {
    environment: name
      ? jest.load("jest-resolve").resolveTestEnvironment({ ...config, requireResolveFunction, testEnvironment: name })
      : config.testEnvironment,
    environmentOptions: { ...config.testEnvironmentOptions, ...(typeof options === "string" && JSON.parse(options)) },
  };
}
