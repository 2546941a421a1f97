/** Masking shorter values, such as `1` or `dev`, would corrupt ordinary text and protect nothing. */
const MIN_SECRET_LENGTH = 4;

/**
 * Replaces each occurrence of `secrets` in `text` with `***`, including overlapping ones. Also matches JSON-escaped
 * forms and single lines of a secret, because messages are often truncated to their first line.
 */
export function maskSecrets(text: string, secrets: ReadonlyArray<string>): string {
  return maskRange(text, getSecretForms(secrets), 0, text.length);
}

/** Returns the forms that `secrets` can take in output: whole or single lines, JSON-escaped up to two times. */
export function getSecretForms(secrets: ReadonlyArray<string>): string[] {
  const forms = secrets
    .flatMap((secret) => [secret, ...secret.split(/\r?\n/)])
    .filter((form) => form.length >= MIN_SECRET_LENGTH && form !== "true" && form !== "false");
  const escaped = forms.flatMap(getJsonEscapedForms);
  return [...new Set([...forms, ...escaped, ...escaped.flatMap(getJsonEscapedForms)])];
}

/** Returns `text` escaped as the JSON encoders of JavaScript, Python, Go and PHP escape it. */
function getJsonEscapedForms(text: string): string[] {
  const plain = JSON.stringify(text).slice(1, -1);
  const escapeCodeUnit = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const ascii = plain.replace(/[^ -~]/g, escapeCodeUnit);
  return [plain, ascii, plain.replace(/[<>&]/g, escapeCodeUnit), ascii.replaceAll("/", "\\/")];
}

/**
 * Returns the masked text between the offsets `from` and `to`. Adjacent ranges concatenate to the masked whole,
 * provided that `text` extends beyond each range by the length of the longest of `forms`.
 */
export function maskRange(text: string, forms: ReadonlyArray<string>, from: number, to: number): string {
  const ranges: Array<{ start: number; end: number }> = [];
  for (const form of forms) {
    for (let index = text.indexOf(form); index !== -1 && index < to; index = text.indexOf(form, index + 1)) {
      if (index + form.length > from) ranges.push({ start: index, end: index + form.length });
    }
  }
  let masked = "";
  let copiedUpTo = from;
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    if (start >= copiedUpTo) masked += `${text.slice(copiedUpTo, start)}***`;
    copiedUpTo = Math.max(copiedUpTo, end);
  }
  return masked + text.slice(copiedUpTo, to);
}

/** Returns the values in the `.env` file `text`, without quotes and comments. */
export function parseDotenvValues(text: string): string[] {
  const assignment = /^\s*(?:export\s+)?[\w.-]+[ \t]*=[ \t]*(?:(["'`])((?:\\\1|(?!\1)[^])*)\1|([^#\r\n]*))/gm;
  return [...text.matchAll(assignment)]
    .flatMap(([, , quoted, unquoted]) =>
      quoted === undefined ? [unquoted!.trim()] : [...new Set([quoted, quoted.replaceAll("\\n", "\n")])],
    )
    .filter((value) => value !== "");
}
