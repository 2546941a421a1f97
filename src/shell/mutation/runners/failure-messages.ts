import * as path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import type { Workspace } from "../../workspace/copy.ts";

const MAX_MESSAGE_LENGTH = 300;

/** Returns the first line of what a test printed or threw, without secrets, colour codes or the path of the copy. */
export function sanitizeFailureMessage(workspace: Workspace, text: string): string {
  const sanitized = maskSecrets(stripVTControlCharacters(text), workspace.secrets).replaceAll(
    workspace.cwd + path.sep,
    "",
  );
  return sanitized.trim().split(/\r?\n/)[0]!.slice(0, MAX_MESSAGE_LENGTH);
}
