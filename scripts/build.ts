// Builds the package into dist/, or into the directory that PROBE_DIST names.
import { chmodSync, copyFileSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build, type RolldownOutput } from "rolldown";
import { writeDeclarations } from "./declarations.ts";
import { formatLicenceNotices } from "./licences.ts";

const root = join(import.meta.dirname, "..");
const dist = resolve(process.env.PROBE_DIST ?? join(root, "dist"));
const workerEntryDirectory = join(root, "src/shell/worker/entries");
const reportViewer = join(root, "node_modules/mutation-testing-elements/dist/mutation-test-elements.js");

/** Bundles the CLI in chunks that load on demand. Asset paths resolve only if every chunk is directly in `dist`. */
function buildCli(): Promise<RolldownOutput> {
  return build({
    cwd: root,
    input: { cli: "src/cli/main.ts" },
    platform: "node",
    external: ["oxc-parser"],
    output: { dir: dist, format: "esm", minify: true, chunkFileNames: "chunk-[name]-[hash].js" },
  });
}

/** Bundles `probe-kit`, which imports the host program's Effect. Its chunks are directly in `dist` too. */
function buildLibrary(): Promise<RolldownOutput> {
  return build({
    cwd: root,
    input: { index: "src/index.ts" },
    platform: "node",
    external: ["oxc-parser", /^effect\//],
    output: { dir: dist, format: "esm", chunkFileNames: "chunk-library-[name]-[hash].js" },
  });
}

/** Bundles `probe-kit/core` as one file with no imports, so that it works with any version of Effect, or none. */
function buildCore(): Promise<RolldownOutput> {
  return build({
    cwd: root,
    input: "src/core/index.ts",
    platform: "browser",
    output: { file: join(dist, "core.js"), format: "esm", minify: true, codeSplitting: false },
  });
}

/** Bundles `entry` as one unminified file, which runs inside the user's test process. */
function buildWorker(entry: string): Promise<RolldownOutput> {
  return build({
    cwd: root,
    input: join(workerEntryDirectory, entry),
    platform: "node",
    output: {
      file: join(dist, "worker", `${basename(entry, ".ts")}.cjs`),
      format: "cjs",
      codeSplitting: false,
      dynamicImportInCjs: true,
    },
  });
}

// Removes only the output of an earlier build, since PROBE_DIST can name any directory.
for (const name of existsSync(dist) ? readdirSync(dist) : []) {
  if (name === "worker" || name === "types" || name.startsWith("chunk-")) rmSync(join(dist, name), { recursive: true });
}
const [bundles] = await Promise.all([
  Promise.all([...readdirSync(workerEntryDirectory).map(buildWorker), buildCli(), buildLibrary(), buildCore()]),
  writeDeclarations(root, join(dist, "types")),
]);
const moduleIds = bundles.flatMap(({ output }) =>
  output.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : [])),
);

chmodSync(join(dist, "cli.js"), 0o755);
copyFileSync(reportViewer, join(dist, "report-viewer.js"));
writeFileSync(join(dist, "package.json"), '{ "type": "module" }\n');
writeFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), formatLicenceNotices([...moduleIds, reportViewer]));
