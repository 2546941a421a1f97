import { execFile } from "node:child_process";
import { mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const ENTRY_FILES = ["index.d.ts", join("core", "index.d.ts")];
const RELATIVE_IMPORT = /(?<=from |import\()"(\.[^"]*)\.ts"/g;

/** Writes to `outputDirectory` the declaration files that are reachable from the library's entry points. */
export async function writeDeclarations(root: string, outputDirectory: string): Promise<void> {
  const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
  using emitDirectory = mkdtempDisposableSync(join(tmpdir(), "probe-types-"));
  const tscArgs = ["-p", join(root, "tsconfig.build.json"), "--outDir", emitDirectory.path];
  await promisify(execFile)(process.execPath, [tsc, ...tscArgs]);
  const reachableFiles = new Set(ENTRY_FILES);
  for (const file of reachableFiles) {
    const text = readFileSync(join(emitDirectory.path, file), "utf8");
    for (const [, module] of text.matchAll(RELATIVE_IMPORT)) reachableFiles.add(join(dirname(file), `${module}.d.ts`));
    mkdirSync(dirname(join(outputDirectory, file)), { recursive: true });
    writeFileSync(join(outputDirectory, file), text.replaceAll(RELATIVE_IMPORT, '"$1.js"'));
  }
}
