/** A string with one character per byte (latin1), so that comparing, merging and patching preserve any encoding. */
export type ByteString = string;

/** A file or a symbolic link. A link's content is its target. */
export interface HarnessEntry {
  readonly kind: "file" | "link";
  readonly content: ByteString;
  readonly executable: boolean;
}

/** `probe.template.json`, with its defaults filled in. */
export interface HarnessManifest {
  readonly name: string;
  readonly version: string;
  readonly tokens: Readonly<Record<string, { readonly default?: string; readonly secret?: boolean }>>;
  /** Globs of the files that the template owns (the region). */
  readonly owned: ReadonlyArray<string>;
  /** Globs of the files that are written once and never upgraded. */
  readonly once: ReadonlyArray<string>;
  /** Globs of the files that are never read or written. */
  readonly never: ReadonlyArray<string>;
  /** Maps an old template path to its new path. */
  readonly renames: Readonly<Record<string, string>>;
}

/** The ownership of a template file. A `shared` file is three-way merged. */
export type TemplateFileRole = "owned" | "shared" | "once" | "never";

/** Token values by name. */
export type TokenValues = Readonly<Record<string, string>>;

export interface HarnessTemplate {
  readonly manifest: HarnessManifest;
  /** Unstamped entries by `/`-separated template path. Excludes the manifest and `never` files. */
  readonly files: ReadonlyMap<string, HarnessEntry>;
  /** The source without credentials. A directory path is absolute. */
  readonly source: string;
  /** The commit or npm version that `source` resolved to. For a directory, the version in the manifest. */
  readonly resolved: string;
}

/** The merge base of one project file: the version that the template last provided. */
export interface BaseFile {
  /** The template path, before token replacement. */
  readonly from: string;
  readonly role: Exclude<TemplateFileRole, "never">;
  /** The content before token replacement. */
  readonly entry: HarnessEntry;
  /** The token values that it was stamped with, if they differ from the project's because the base did not advance. */
  readonly values?: TokenValues;
}

/** The project's record of its template. It is committed, so it contains no secrets. */
export interface HarnessState {
  readonly manifest: HarnessManifest;
  /** The template source. A directory path is relative to the project root. */
  readonly source: string;
  readonly resolved: string;
  readonly values: TokenValues;
  /** The merge bases by project path. */
  readonly bases: ReadonlyMap<string, BaseFile>;
  /** For each unresolved conflict, by project path, the base that `probe harness resolve` will record. */
  readonly conflicts: ReadonlyMap<string, BaseFile>;
}
