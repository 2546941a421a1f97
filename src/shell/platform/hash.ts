import { createHash } from "node:crypto";

/** Returns the hexadecimal SHA-256 of `data`. A string is encoded as UTF-8. */
export function computeSha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}
