import * as Result from "effect/Result";
import { type EntryData, Parser } from "tar/core";
import type { ByteString, HarnessEntry } from "../model/template.ts";
import { encodeByteString, toByteArray } from "./stamp.ts";

const BLOCK_SIZE = 512;

/** The first path segment, which is `package/` in most npm archives. A leading `../` or `/` does not match. */
const TOP_DIRECTORY = /^(?:\.\/)?(?!\.\.\/)[^/]+\//;

/**
 * Reads the files and symbolic links of an uncompressed npm `archive`, by path without the top directory. Fails with
 * the reason if the archive is corrupt or contains another type of entry, such as a hard link or a device.
 *
 * Nothing is extracted, and paths are not sanitized: `validateTemplateFiles` rejects an absolute path or a `..`.
 */
export function readPackageArchive(archive: ByteString): Result.Result<Map<string, HarnessEntry>, string> {
  return Result.gen(function* () {
    const files = new Map<string, HarnessEntry>();
    for (const { header, content } of yield* parseArchive(archive)) {
      const path = header.path.replace(TOP_DIRECTORY, "");
      if (header.type === "File" || header.type === "OldFile") {
        files.set(path, { kind: "file", content, executable: ((header.mode ?? 0) & 0o100) !== 0 });
      } else if (header.type === "SymbolicLink") {
        files.set(path, { kind: "link", content: encodeByteString(header.linkpath ?? ""), executable: false });
      } else if (header.type !== "Directory") {
        return yield* Result.fail(`${JSON.stringify(path)} is not a file, a directory or a symbolic link`);
      }
    }
    return files;
  });
}

interface ArchiveMember {
  readonly header: EntryData;
  readonly content: ByteString;
}

function parseArchive(archive: ByteString): Result.Result<ArchiveMember[], string> {
  // The parser ignores an incomplete last header, even with `strict`.
  if (archive.length % BLOCK_SIZE !== 0 && !archive.endsWith("\0".repeat(BLOCK_SIZE))) {
    return Result.fail(`its archive is corrupt (${archive.length} bytes is not a multiple of ${BLOCK_SIZE})`);
  }
  return Result.try({
    try: () => {
      // Without `strict`, the parser skips an invalid entry and accepts a truncated archive.
      const parser = new Parser({ strict: true });
      parser.push(toByteArray(archive));
      parser.end();
      const members: ArchiveMember[] = [];
      for (let event = parser.next(); event !== undefined; event = parser.next()) {
        if (event.type !== "entry") continue;
        // At an `entry` event, `parser.offset` is the start of that entry's content.
        members.push({ header: event.entry, content: archive.slice(parser.offset, parser.offset + event.entry.size) });
      }
      return members;
    },
    catch: (error) => `its archive is corrupt (${Error.isError(error) ? error.message : String(error)})`,
  });
}
