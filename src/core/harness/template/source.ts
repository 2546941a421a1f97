import * as Result from "effect/Result";
import { ProbeError } from "../../errors/probe-error.ts";

export interface GitSource {
  readonly kind: "git";
  /** The URL or path as the user wrote it, so it may contain credentials. */
  readonly url: string;
  /** Empty if the source names no ref. */
  readonly ref: string;
  /** Empty for the repository's root. */
  readonly subdirectory: string;
}

export interface NpmSource {
  readonly kind: "npm";
  readonly name: string;
  /** A version, a range or a tag. */
  readonly version: string;
}

export type TemplateSource = { readonly kind: "directory"; readonly path: string } | GitSource | NpmSource;

/** The version to load: the one in the source, the newest one, or the one that an earlier load resolved. */
export type VersionRequest = "as-written" | "newest" | { readonly resolved: string };

const REMOTE_URL = /^(?:[a-z][a-z\d+.-]+:\/\/|[^/\\@]+@[^/\\:]+:)/i;
/** Excludes everything that npm would parse as a path, a URL, a tarball or a flag. */
const NPM_SOURCE = /^npm:((?:@\w[\w.-]*\/)?\w[\w.-]*)(?:@([\w^~<>=*][\w.+^~<>=*| -]*))?(?<!\.(?:tgz|tar|tar\.gz))$/;

/** Parses a TEMPLATE argument. A path that contains `#` is a local git repository. */
export function parseTemplateSource(text: string): Result.Result<TemplateSource, ProbeError> {
  const failWith = (reason: string, next: string) =>
    Result.fail(
      new ProbeError({
        code: "invalid-source",
        message: `Cannot use the template ${stripCredentials(text)}: ${reason}`,
        next,
      }),
    );
  if (text.startsWith("npm:")) {
    const [, name, version = "latest"] = NPM_SOURCE.exec(text) ?? [];
    if (name !== undefined) return Result.succeed({ kind: "npm", name, version });
    return failWith("it is not a registry package", "Write npm:PACKAGE@VERSION, such as npm:@acme/checks@1.2.0.");
  }
  if (!isRemoteUrl(text) && !text.includes("#")) return Result.succeed({ kind: "directory", path: text });
  const [, url = "", ref = "", directory = ""] = /^([^#]*)(?:#([^:]*)(?::(.*))?)?$/s.exec(text)!;
  const segments = directory.split("/").filter((name) => name !== "" && name !== ".");
  if (url === "" || url.startsWith("-") || /^[-+]|[\s~^*?[\\]/.test(ref) || segments.includes("..")) {
    return failWith(
      "it is not URL#ref[:subdirectory]",
      "Name a tag, a branch or a commit, and a directory of the repository.",
    );
  }
  return Result.succeed({
    kind: "git",
    url: url.replace(/^git\+(?=\w+:\/\/)/, ""),
    ref,
    subdirectory: segments.join("/"),
  });
}

/** Returns true if git treats `url` as a URL and not as a path. */
export function isRemoteUrl(url: string): boolean {
  return REMOTE_URL.test(url);
}

/** Formats a git source for storage and display, without credentials. */
export function formatGitSource({ url, ref, subdirectory }: GitSource): string {
  return `${stripCredentials(url)}#${ref}${subdirectory === "" ? "" : `:${subdirectory}`}`;
}

/** Removes the password, token and query from `url`. An SSH user name is kept: it is required, and not secret. */
export function stripCredentials(url: string): string {
  const { scheme, userInfo, rest } = splitUrl(url);
  if (scheme === "") return url;
  const user = userInfo !== "" && /ssh/i.test(scheme) ? `${userInfo.split(":")[0]}@` : "";
  return scheme + user + rest.replace(/\?[^#]*/, "");
}

/** Masks in a program's `output` every part of `url` that `stripCredentials` removes. */
export function redactUrlCredentials(output: string, url: string): string {
  const { scheme, userInfo, rest } = splitUrl(url);
  const [user = "", ...password] = userInfo.split(":");
  const secrets = [password.join(":"), /ssh/i.test(scheme) ? "" : user, /\?([^#]*)/.exec(rest)?.[1] ?? ""];
  return secrets
    .flatMap((secret) => [
      secret,
      ...secret.split(/[/@]/),
      Result.getOrElse(
        Result.try(() => decodeURIComponent(secret)),
        () => "",
      ),
    ])
    .filter((secret) => secret !== "")
    .reduce((text, secret) => text.replaceAll(secret, "***"), output.replaceAll(url, stripCredentials(url)));
}

/** An `@` after a slash belongs to the path, unless the text before that slash is not a valid host and port. */
function splitUrl(url: string): { scheme: string; userInfo: string; rest: string } {
  const [scheme = ""] = /^(?:npm:)?[a-z][a-z\d+.-]+:\/\//i.exec(url) ?? [];
  if (scheme === "" || /^file:/i.test(scheme)) return { scheme: "", userInfo: "", rest: "" };
  const rest = url.slice(scheme.length);
  const authority = /^[^/]*/.exec(rest)![0];
  const endsInHost = /(?:^|@)(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?$/i.test(authority);
  const atSignIndex = (endsInHost ? authority : rest).lastIndexOf("@");
  return { scheme, userInfo: rest.slice(0, Math.max(0, atSignIndex)), rest: rest.slice(atSignIndex + 1) };
}
