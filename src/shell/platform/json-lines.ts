import * as fs from "node:fs";

// Captured at load time, because tests may replace the functions of `node:fs`.
const { closeSync, openSync, readSync, statSync } = fs;

/** Returns a function that reads the complete JSON lines which were appended to `file` since its last call. */
export function tailJsonLines<T>(file: string): () => T[] {
  let offset = 0;
  return () => {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size <= offset) return [];
    const buffer = Buffer.alloc(size - offset);
    const descriptor = openSync(file, "r");
    readSync(descriptor, buffer, 0, buffer.length, offset);
    closeSync(descriptor);
    const length = buffer.lastIndexOf("\n") + 1;
    offset += length;
    const lines = buffer.toString("utf8", 0, length).split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line) as T);
  };
}
