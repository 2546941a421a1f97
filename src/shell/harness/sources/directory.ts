import * as fs from "node:fs";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { MANIFEST_FILE, parseManifest } from "../../../core/harness/template/manifest.ts";
import { getRoleResolver } from "../../../core/harness/template/stamp.ts";
import type { HarnessEntry, TemplateFileRole, HarnessTemplate } from "../../../core/harness/model/template.ts";
import { runInBatches, tryFileOperation } from "../../platform/file-operations.ts";

const readBuffer = Buffer.allocUnsafe(1 << 18);

/**
 * Reads the template in the absolute `directory`, which errors call `displayName`. It includes git-ignored files, and
 * excludes only the top-level `.git` and the `never` files. Symbolic links are not followed.
 */
export const loadDirectoryTemplate = Effect.fn("loadDirectoryTemplate")(function* (
  directory: string,
  displayName: string,
): Effect.fn.Return<HarnessTemplate, ProbeError> {
  const action = `read the template ${displayName}`;
  const stats = yield* tryFileOperation(action, () => fs.statSync(directory, { throwIfNoEntry: false }));
  if (!stats?.isDirectory()) {
    return yield* new ProbeError({
      code: "template-not-found",
      message: `Cannot ${action}: there is no such directory`,
      next: "Name a directory, URL#ref[:subdirectory] or npm:PACKAGE@VERSION.",
    });
  }
  const manifestEntry = yield* tryFileOperation(action, () => {
    const manifestFile = fs
      .readdirSync(directory, { withFileTypes: true })
      .find((child) => child.name === MANIFEST_FILE);
    return manifestFile?.isFile() ? readFile(`${directory}/${MANIFEST_FILE}`) : undefined;
  });
  const manifest = yield* Effect.fromResult(parseManifest(manifestEntry, displayName));
  const files = new Map<string, HarnessEntry>();
  yield* runInBatches(action, collectFiles(directory, "", getRoleResolver(manifest), files));
  return { manifest, files, source: directory, resolved: manifest.version };
});

function* collectFiles(
  root: string,
  prefix: string,
  getRole: (path: string) => TemplateFileRole,
  files: Map<string, HarnessEntry>,
): Generator<void> {
  for (const child of fs.readdirSync(`${root}/${prefix}`, { withFileTypes: true })) {
    const path = prefix + child.name;
    if (path === ".git" || path === MANIFEST_FILE || getRole(path) === "never") continue;
    if (child.isDirectory()) yield* collectFiles(root, `${path}/`, getRole, files);
    else if (child.isFile()) files.set(path, readFile(`${root}/${path}`));
    else if (child.isSymbolicLink()) files.set(path, readLink(`${root}/${path}`));
    else throw new Error(`${path} is not a file, a directory or a symbolic link`);
    yield;
  }
}

/** Reuses one buffer and calls `fstat` once. `readFileSync` would need another buffer and `stat` for every file. */
function readFile(file: string): HarnessEntry {
  const descriptor = fs.openSync(file, "r");
  try {
    const { mode, size } = fs.fstatSync(descriptor);
    let content = "";
    while (content.length < size) {
      const length = fs.readSync(descriptor, readBuffer, 0, readBuffer.length, null);
      if (length === 0) break;
      content += readBuffer.toString("latin1", 0, length);
    }
    return { kind: "file", content, executable: (mode & 0o100) !== 0 };
  } finally {
    fs.closeSync(descriptor);
  }
}

function readLink(file: string): HarnessEntry {
  const target = fs.readlinkSync(file, "latin1");
  return {
    kind: "link",
    content: process.platform === "win32" ? target.replaceAll("\\", "/") : target,
    executable: false,
  };
}
