import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { ProbeError } from "../../../core/errors/probe-error.ts";
import { createStarterFiles } from "../../../core/eval/suite/starter.ts";
import { tryFileOperation } from "../../platform/file-operations.ts";
import { listAncestors, getRelativePath } from "../../platform/paths.ts";

/**
 * Writes the starter suite to `directory` and returns the relative file paths. Writes nothing if any of them exists.
 */
export function writeStarterSuite(directory: string): Effect.Effect<ReadonlyArray<string>, ProbeError> {
  return Effect.gen(function* () {
    const action = `write a suite in ${directory}`;
    const files = createStarterFiles(findInstalledSchema(path.resolve(directory)));
    const names = Object.keys(files);
    const existingNames = yield* tryFileOperation(action, () =>
      names.filter((name) => fs.lstatSync(path.join(directory, name), { throwIfNoEntry: false })),
    );
    if (existingNames.length > 0) {
      const message = `Cannot ${action}: it already contains ${existingNames.join(", ")}`;
      return yield* new ProbeError({
        code: "suite-exists",
        message,
        next: "Choose another directory: probe eval init DIR.",
      });
    }
    yield* tryFileOperation(action, () => {
      for (const name of names) fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
      for (const name of names) fs.writeFileSync(path.join(directory, name), files[name]!, { flag: "wx" });
    });
    return names;
  });
}

/** Returns the path, relative to `directory`, of the JSON Schema of the nearest installed probe-kit, if any. */
function findInstalledSchema(directory: string): string | undefined {
  const schema = listAncestors(directory)
    .map((ancestor) => path.join(ancestor, "node_modules/probe-kit/eval.schema.json"))
    .find((file) => fs.existsSync(file));
  return schema && getRelativePath(directory, schema);
}
