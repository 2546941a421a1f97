import * as Result from "effect/Result";
import { Header, type HeaderData } from "tar/core";
import { describe, expect, it } from "vitest";
import { validateTemplateFiles, parseManifest } from "../../../../src/core/harness/template/manifest.ts";
import { readPackageArchive } from "../../../../src/core/harness/template/package-archive.ts";
import { createFile, createLink } from "../in-memory-project.ts";

function encodeMember(fields: HeaderData, content = ""): string {
  const block = Buffer.alloc(512);
  new Header({ type: "File", mode: 0o644, size: content.length, ...fields }).encode(block);
  return block.toString("latin1") + content.padEnd(Math.ceil(content.length / 512) * 512, "\0");
}

describe("readPackageArchive", () => {
  const validMember = encodeMember({ path: "package/run", mode: 0o755 }, "\xff\r\n");

  it("reads files and links without the top directory", () => {
    const directory = encodeMember({ path: "package/lib/", type: "Directory" });
    const symlink = encodeMember({ path: "package/lib/l", type: "SymbolicLink", linkpath: "é" });
    expect(Object.fromEntries(Result.getOrThrow(readPackageArchive(validMember + directory + symlink)))).toEqual({
      run: createFile("\xff\r\n", true),
      "lib/l": createLink("\xc3\xa9"),
    });
  });

  it.each(["Link", "FIFO", "CharacterDevice", "BlockDevice", "ContiguousFile"] as const)("rejects a %s", (type) => {
    const archive = validMember + encodeMember({ path: "package/x", type, linkpath: "package/run" });
    expect(readPackageArchive(archive)).toEqual(Result.fail('"x" is not a file, a directory or a symbolic link'));
  });

  it.each([
    ["truncated content", validMember.slice(0, 513)],
    ["a truncated header", validMember + validMember.slice(0, 200)],
    ["a wrong checksum", validMember + validMember.replace("run", "ran")],
  ])("rejects an archive with %s", (_, archive) => {
    expect(Result.getOrThrow(Result.flip(readPackageArchive(archive)))).toContain("its archive is corrupt");
  });

  it.each(["/etc/x", "../x", "package/../x"])("leaves the path %s for validateTemplateFiles to reject", (path) => {
    const manifest = Result.getOrThrow(parseManifest(createFile('{ "name": "t", "version": "1" }'), "t"));
    const files = Result.getOrThrow(readPackageArchive(encodeMember({ path })));
    expect(Result.getOrThrow(Result.flip(validateTemplateFiles(manifest, files, "t"))).message).toContain(
      "leaves the project",
    );
  });
});
