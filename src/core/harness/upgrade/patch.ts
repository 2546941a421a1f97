import { keepLineEndings } from "../diff/merge.ts";
import type { PreservedFile } from "./types.ts";
import type { ByteString, HarnessEntry } from "../model/template.ts";
import { type DiffHunk, computeHunks, splitLines } from "../diff/hunks.ts";

const CONTEXT_LINE_COUNT = 3;

/** Returns the user's file `ours` with a patch from `base` that contains their edits but no line-ending changes. */
export function createPreservedFile(path: string, base: HarnessEntry, ours: HarnessEntry): PreservedFile {
  return { path, entry: ours, patch: createPatch(path, base, keepLineEndings(base, ours)) };
}

/** Returns a git patch that turns `before` into `after` byte for byte. Binary files are also patched by line. */
export function createPatch(
  path: string,
  before: HarnessEntry | undefined,
  after: HarnessEntry | undefined,
): ByteString {
  if (before !== undefined && after !== undefined && before.kind !== after.kind) {
    return createPatch(path, before, undefined) + createPatch(path, undefined, after);
  }
  const [oldName, newName] = [quotePath(`a/${path}`), quotePath(`b/${path}`)];
  const body = formatPatchBody(splitLines(before?.content ?? ""), splitLines(after?.content ?? ""));
  const fileHeader = `--- ${before ? oldName : "/dev/null"}\n+++ ${after ? newName : "/dev/null"}\n`;
  return `diff --git ${oldName} ${newName}\n${formatModeLines(before, after)}${body === "" ? "" : fileHeader + body}`;
}

function formatModeLines(before: HarnessEntry | undefined, after: HarnessEntry | undefined): ByteString {
  const [oldMode, newMode] = [before && getGitMode(before), after && getGitMode(after)];
  if (oldMode === newMode) return "";
  if (oldMode === undefined) return `new file mode ${newMode}\n`;
  return newMode === undefined ? `deleted file mode ${oldMode}\n` : `old mode ${oldMode}\nnew mode ${newMode}\n`;
}

function getGitMode({ kind, executable }: HarnessEntry): string {
  if (kind === "link") return "120000";
  return executable ? "100755" : "100644";
}

function quotePath(name: string): ByteString {
  const escaped = name.replaceAll(/[^ !#-[\]-~]+/g, (characters) =>
    Array.from(new TextEncoder().encode(characters), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  );
  return escaped === name && !name.includes(" ") ? name : `"${escaped}"`;
}

function formatPatchBody(oldLines: ReadonlyArray<ByteString>, newLines: ReadonlyArray<ByteString>): ByteString {
  const hunks = computeHunks(oldLines, newLines) ?? [
    { start: 0, end: oldLines.length, newStart: 0, newEnd: newLines.length },
  ];
  const groups: DiffHunk[][] = [];
  for (const hunk of hunks) {
    const group = groups.at(-1);
    if (group !== undefined && hunk.start - group.at(-1)!.end <= 2 * CONTEXT_LINE_COUNT) group.push(hunk);
    else groups.push([hunk]);
  }
  return groups.map((group) => formatHunkGroup(group, oldLines, newLines)).join("");
}

function formatHunkGroup(
  hunks: ReadonlyArray<DiffHunk>,
  oldLines: ReadonlyArray<ByteString>,
  newLines: ReadonlyArray<ByteString>,
): ByteString {
  const [first, last] = [hunks[0]!, hunks.at(-1)!];
  const [leadingContext, trailingContext] = [
    Math.min(CONTEXT_LINE_COUNT, first.start),
    Math.min(CONTEXT_LINE_COUNT, oldLines.length - last.end),
  ];
  const formatRange = (start: number, end: number): string => {
    const count = end - start + leadingContext + trailingContext;
    return `${count === 0 ? 0 : start - leadingContext + 1},${count}`;
  };
  const changes = hunks.map(
    ({ start, end, newStart, newEnd }, index) =>
      prefixLines("-", oldLines.slice(start, end)) +
      prefixLines("+", newLines.slice(newStart, newEnd)) +
      prefixLines(" ", oldLines.slice(end, hunks[index + 1]?.start ?? end + trailingContext)),
  );
  const header = `@@ -${formatRange(first.start, last.end)} +${formatRange(first.newStart, last.newEnd)} @@\n`;
  return header + prefixLines(" ", oldLines.slice(first.start - leadingContext, first.start)) + changes.join("");
}

function prefixLines(prefix: string, lines: ReadonlyArray<ByteString>): ByteString {
  return lines.map((line) => prefix + line + (line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n")).join("");
}
