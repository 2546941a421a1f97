/** Removes a leading byte order mark from `text`. */
export function stripBom(text: string): string {
  return text.replace(/^\uFEFF/, "");
}
