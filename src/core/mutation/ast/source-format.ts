import type { ParserOptions } from "oxc-parser";
import { isScript } from "../../project/source-files.ts";
import type { Span } from "../../text/spans.ts";

/** A kind of file that contains JavaScript or TypeScript. To support another kind, add it to `SOURCE_FORMATS`. */
export interface SourceFormat {
  /** Returns true if the path `file` has this format. */
  readonly matchesFile: (file: string) => boolean;
  /** Returns the spans of `text` that contain script code, in source order and without overlap. */
  readonly findScriptRegions: (text: string) => ReadonlyArray<Span>;
  /** Returns the parser options to try for the script code of `file`, most likely first. */
  readonly getParserOptions: (file: string, text: string) => ReadonlyArray<ParserOptions>;
}

/** JavaScript and TypeScript. Any JavaScript file may contain JSX. */
const SCRIPT_FORMAT: SourceFormat = {
  matchesFile: isScript,
  findScriptRegions: (text) => [{ start: 0, end: text.length }],
  getParserOptions(file) {
    const lang = file.endsWith(".tsx") ? "tsx" : /\.[cm]?ts$/.test(file) ? "ts" : "jsx";
    if (/\.m[jt]s$/.test(file)) return [{ lang, sourceType: "module" }];
    if (file.endsWith(".cjs")) return [{ lang, sourceType: "commonjs" }];
    // The other extensions do not distinguish an ES module from CommonJS.
    return [
      { lang, sourceType: "unambiguous" },
      { lang, sourceType: "commonjs" },
    ];
  },
};

const SOURCE_FORMATS: ReadonlyArray<SourceFormat> = [SCRIPT_FORMAT];

/** Returns true if a source format handles `file`, so that probe can mutate it. */
export function hasSourceFormat(file: string): boolean {
  return SOURCE_FORMATS.some((format) => format.matchesFile(file));
}

/** Returns the format of `file`. The public `parse` accepts any path, so an unknown extension is read as a script. */
export function getSourceFormat(file: string): SourceFormat {
  return SOURCE_FORMATS.find((format) => format.matchesFile(file)) ?? SCRIPT_FORMAT;
}

/**
 * Returns the `regions` of `text` as one script. The text before each region is replaced by line breaks of the same
 * length, so the offsets in the script's syntax tree are also offsets in `text`.
 */
export function extractScript(text: string, regions: ReadonlyArray<Span>): string {
  return regions.reduce((script, { start, end }) => script.padEnd(start, "\n") + text.slice(start, end), "");
}
