import * as path from "node:path";
import * as Effect from "effect/Effect";
import { STARTER_SUITE_FILE } from "../../../core/eval/suite/starter.ts";
import { DEFAULT_SUITE_DIRECTORY } from "../../../core/options/eval-flags.ts";
import { quoteShellArgument } from "../../../core/posix-shell/words.ts";
import { escapeControlCharacters, joinParagraphs } from "../../../core/text/format.ts";
import { writeStarterSuite } from "../../../shell/eval/suite/starter.ts";
import { getRelativePath } from "../../../shell/platform/paths.ts";
import type { CliHandler } from "../../arguments/define-command.ts";

export const handleEvalInit: CliHandler = Effect.fn("handleEvalInit")(function* ({ operands }) {
  const [directory = DEFAULT_SUITE_DIRECTORY] = operands;
  const toDisplayPath = (name: string): string => getRelativePath(process.cwd(), path.resolve(directory, name));
  const files = (yield* writeStarterSuite(directory)).map(toDisplayPath);
  const suite = toDisplayPath(STARTER_SUITE_FILE);
  return {
    exitCode: 0,
    toText: () =>
      joinParagraphs([
        files.map((file) => `Wrote ${escapeControlCharacters(file)}`),
        [`It runs offline as it is: probe eval run ${escapeControlCharacters(quoteShellArgument(suite))}`],
      ]),
    toJson: () => ({ suite, files }),
  };
});
