import { ProbeError } from "../../errors/probe-error.ts";
import { formatDidYouMean, findClosestMatches } from "../../text/suggestions.ts";

/**
 * Creates the error for a `--format` that is not in `formats`. Suggests the closest, or lists them followed by
 * `remarks`.
 */
export function createUnknownFormatError(
  name: string,
  formats: ReadonlyArray<string>,
  ...remarks: string[]
): ProbeError {
  return new ProbeError({
    code: "unknown-format",
    message: `Cannot report as ${JSON.stringify(name)}: there is no such format`,
    next:
      formatDidYouMean(findClosestMatches(name, formats).slice(0, 1)) ??
      [`The formats are ${formats.join(", ")}.`, ...remarks].join(" "),
  });
}
