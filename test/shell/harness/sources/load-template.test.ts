import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as http from "node:http";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { afterEach, describe, expect, it, onTestFinished, vi } from "@effect/vitest";
import type { VersionRequest } from "../../../../src/core/harness/template/source.ts";
import { loadTemplate, formatStoredSource } from "../../../../src/shell/harness/sources/load-template.ts";
import { addFiles, addLink, commitAll, createTempDirectory, runGitSync } from "../../../support/temp-directories.ts";

const loadSource = (source: string, cwd: string, requested: VersionRequest = "as-written") =>
  loadTemplate(source, cwd, requested);
const getLoadError = (source: string, cwd: string) => Effect.flip(loadSource(source, cwd));
const createManifestText = (version: string) => JSON.stringify({ name: "t", version, never: [".env", "package.json"] });

const LONG_PATH = `${"long/".repeat(25)}é.txt`;
const everyByte = String.fromCharCode(...Array(256).keys()).repeat(1100);
const expectedFiles = {
  "run.sh": { kind: "file", content: "a\r\nb\n", executable: true },
  "a.bin": { kind: "file", content: everyByte, executable: false },
  "in/link": { kind: "link", content: "../run.sh", executable: false },
  [LONG_PATH]: { kind: "file", content: "", executable: false },
};

/** Writes a template to `directory` that loads as `expectedFiles`. */
function writeTemplate(directory: string, version = "1.0.0"): string {
  addFiles(directory, {
    "probe.template.json": createManifestText(version),
    "run.sh": "a\r\nb\n",
    ".env": "s3cret",
    [LONG_PATH]: "",
  });
  fs.writeFileSync(path.join(directory, "a.bin"), everyByte, "latin1");
  fs.chmodSync(path.join(directory, "run.sh"), 0o755);
  addLink(directory, "in/link", "../run.sh");
  return directory;
}

/** Serves `listener` on loopback until the test ends. Returns `HOST:PORT`. */
const startServer = Effect.fn("startServer")(function* (listener: http.RequestListener) {
  const server = http.createServer(listener);
  yield* Effect.promise(() => once(server.listen(0, "127.0.0.1"), "listening"));
  onTestFinished(() => server.close().closeAllConnections());
  vi.stubEnv("no_proxy", "127.0.0.1");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
});

afterEach(() => void vi.unstubAllEnvs());

describe("loadTemplate from a directory", () => {
  it.live("reads bytes, modes and links without git, and stores the source relative to the project", () =>
    Effect.gen(function* () {
      const home = createTempDirectory({ "c#/.git/HEAD": "" });
      writeTemplate(path.join(home, "c#"));
      vi.stubEnv("PATH", "");
      const template = yield* loadSource("c#", home);
      expect(Object.fromEntries(template.files)).toEqual(expectedFiles);
      expect([template.resolved, formatStoredSource(template, path.join(home, "app"))]).toEqual(["1.0.0", "../c#"]);
    }),
  );

  it.live("rejects a missing directory, a missing manifest, a link to the outside and a pipe that is not `never`", () =>
    Effect.gen(function* () {
      const home = createTempDirectory();
      expect((yield* getLoadError("gone", home)).message).toContain("no such directory");
      expect((yield* getLoadError(".", home)).message).toContain("no file probe.template.json");
      addFiles(home, { "probe.template.json": createManifestText("1") });
      execFileSync("mkfifo", [path.join(home, ".env")]);
      addLink(home, "out", "../x");
      expect((yield* getLoadError(".", home)).message).toContain('"out" is a link whose target leaves the project');
      execFileSync("mkfifo", [path.join(home, "pipe")]);
      expect((yield* getLoadError(".", home)).message).toContain("pipe is not a file");
    }),
  );
});

describe("loadTemplate from a git repository", () => {
  /** Creates a repository with the tags v1.0.0 and v1.1.0, and a template in `sub`. */
  function createRepository(): { repo: string; firstCommit: string } {
    const repo = createTempDirectory();
    writeTemplate(path.join(repo, "sub"));
    const firstCommit = runGitSync(commitAll(repo), "rev-parse", "HEAD");
    runGitSync(repo, "tag", "--annotate", "--message", "One", "v1.0.0");
    addFiles(repo, { "sub/probe.template.json": createManifestText("1.1.0") });
    runGitSync(repo, "commit", "--all", "--message", "Next");
    runGitSync(repo, "tag", "v1.1.0");
    return { repo, firstCommit };
  }

  it.live("reads the commit's bytes, ignoring the user's hooks, filters and line-ending settings", () =>
    Effect.gen(function* () {
      const { repo, firstCommit } = createRepository();
      const home = createTempDirectory({ attributes: "* text eol=crlf filter=x\n" });
      addFiles(home, {
        "hooks/reference-transaction": `#!/bin/sh\ntouch "${home}/ran"\n`,
        config: `[core]\nautocrlf=true\nhooksPath=${home}/hooks\nattributesFile=${home}/attributes\n[filter "x"]\nsmudge=rev\n`,
      });
      fs.chmodSync(path.join(home, "hooks/reference-transaction"), 0o755);
      vi.stubEnv("GIT_CONFIG_GLOBAL", path.join(home, "config"));
      const template = yield* loadSource(`${repo}#${firstCommit.slice(0, 8)}:sub`, home);
      expect(Object.fromEntries(template.files)).toEqual(expectedFiles);
      expect([template.resolved, fs.existsSync(path.join(home, "ran"))]).toEqual([firstCommit, false]);
    }),
  );

  it.live("loads the named tag, the newest tag, or a previously resolved commit", () =>
    Effect.gen(function* () {
      const { repo, firstCommit } = createRepository();
      expect((yield* loadSource(".#v1.0.0:sub", repo)).resolved).toBe(firstCommit);
      const newest = yield* loadSource(".#v1.0.0:sub", repo, "newest");
      expect([newest.manifest.version, formatStoredSource(newest, path.join(repo, "app"))]).toEqual([
        "1.1.0",
        "..#v1.1.0:sub",
      ]);
      expect((yield* loadSource(newest.source, repo, { resolved: firstCommit })).manifest.version).toBe("1.0.0");
      expect((yield* getLoadError(".#v1.1.1:sub", repo)).next).toBe("Did you mean v1.1.0?");
    }),
  );

  it.live("uses the credentials in a URL, and neither stores nor prints them", () =>
    Effect.gen(function* () {
      const { repo, firstCommit } = createRepository();
      runGitSync(repo, "update-server-info");
      vi.stubEnv("GIT_CONFIG_GLOBAL", path.join(repo, "none"));
      vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
      const host = yield* startServer(({ headers, url = "" }, response) => {
        const file = path.join(repo, url.split("?")[0]!);
        if (headers.authorization === `Basic ${btoa("me:s3cret")}`) {
          fs.readFile(file, (error, data) => response.writeHead(error ? 404 : 200).end(data));
        } else response.writeHead(401, { "www-authenticate": "Basic" }).end();
      });
      const template = yield* loadSource(`http://me:s3cret@${host}/.git#v1.0.0:sub`, repo);
      expect([template.source, template.resolved]).toEqual([`http://${host}/.git#v1.0.0:sub`, firstCommit]);
      const { message } = yield* getLoadError(`http://me:s3cret2@${host}/.git#v1.0.0`, repo);
      expect(message).toMatch(/^(?!.*s3cret).*Authentication failed/);
    }),
  );
});

describe("loadTemplate from an npm package", () => {
  function createArchive(version: string, ...flags: string[]): Buffer {
    const home = createTempDirectory();
    const scripts = { prepack: "exit 1", prepare: "exit 1" };
    addFiles(writeTemplate(path.join(home, "package"), version), {
      "package.json": JSON.stringify({ name: "t", version, scripts }),
    });
    return execFileSync("tar", ["-czf", "-", ...flags, "package"], { cwd: home });
  }

  it.live("fetches with npm from the project's registry", () =>
    Effect.gen(function* () {
      const tarball = createArchive("1.1.0", "--format=pax");
      const host: string = yield* startServer(({ url }, response) => {
        const version = { name: "t", version: "1.1.0", dist: { tarball: `http://${host}/t.tgz` } };
        const packument = { name: "t", "dist-tags": { latest: "1.1.0" }, versions: { "1.1.0": version } };
        response.end(url === "/t.tgz" ? tarball : JSON.stringify(packument));
      });
      const project = createTempDirectory({ "package.json": "{}" });
      addFiles(project, { ".npmrc": `registry=http://${host}/\ncache=${project}/cache\nupdate-notifier=false\n` });
      for (const name of Object.keys(process.env)) if (/^npm_/i.test(name)) vi.stubEnv(name, undefined);
      const template = yield* loadSource("npm:t@1.0.0", project, "newest");
      expect(Object.fromEntries(template.files)).toEqual(expectedFiles);
      expect([template.source, template.resolved]).toEqual(["npm:t@1.1.0", "1.1.0"]);
    }),
  );

  /** Prepends to PATH a stub npm that returns `archives` by package spec, and requires `--ignore-scripts`. */
  function stubNpm(archives: Record<string, Buffer>): string {
    const bin = createTempDirectory({
      npm: `#!/bin/sh
        for last; do :; done
        [ "$3" = --ignore-scripts ] && cp "$2" "$last/t.tgz" && exit
        printf 'npm error code E404\\nnpm error 404 Not Found - GET http://me:s3cret@h.invalid/t\\n' >&2; exit 1`,
    });
    fs.chmodSync(path.join(bin, "npm"), 0o755);
    for (const [spec, data] of Object.entries(archives)) fs.writeFileSync(path.join(bin, spec), data);
    vi.stubEnv("PATH", `${bin}${path.delimiter}${process.env.PATH}`);
    return bin;
  }

  it.live("does not downgrade to an older `latest`, and loads a previously resolved version", () =>
    Effect.gen(function* () {
      const oldArchive = createArchive("1.0.0", "--format=ustar");
      const cwd = stubNpm({ "t@latest": oldArchive, "t@1.0.0": oldArchive, "t@2.0.0": createArchive("2.0.0") });
      const newest = yield* loadSource("npm:t@2.0.0", cwd, "newest");
      const locked = yield* loadSource("npm:t@2.0.0", cwd, { resolved: "1.0.0" });
      expect([newest.resolved, locked.resolved]).toEqual(["2.0.0", "1.0.0"]);
      expect([newest, locked].map(({ files }) => Object.fromEntries(files))).toEqual([expectedFiles, expectedFiles]);
    }),
  );

  it.live("fails with npm's error message, or if the archive is truncated", () =>
    Effect.gen(function* () {
      const cwd = stubNpm({ "t@1.0.0": createArchive("1.0.0").subarray(0, 200) });
      expect((yield* getLoadError("npm:t@3.0.0", cwd)).message).toMatch(/404 Not Found - GET http:\/\/h\.invalid\/t$/);
      expect((yield* getLoadError("npm:t@1.0.0", cwd)).message).toContain("unexpected end of file");
    }),
  );
});
