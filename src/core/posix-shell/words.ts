/**
 * A shell word with its quotes removed. A quoted character that would otherwise be expanded is escaped with a
 * backslash. `unescapeWord` returns the plain text.
 */
export type ShellWord = string;

/** A command, including its pipeline and `||` alternatives. A parenthesis is a separate command. */
export interface ShellCommand {
  /** The words of the first program, without redirections. */
  readonly words: ReadonlyArray<ShellWord>;
  /** The source text of the whole command. */
  readonly source: string;
  /** True if the script continues when this command fails, as it does before `;`. */
  readonly mayFail: boolean;
}

const TOKEN =
  /(\d*[<>]+&?|&>+)|(\|\|?)|(&&|[;&()\n])|([ \t\r]+)|'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\([^])|(\$\{[^}]*\}|\$\([^)]*\)|`[^`]*`|[^])/g;

/** Splits `script` into commands. Drops comments and performs no expansion. */
export function splitCommands(script: string): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let words: ShellWord[] = [];
  let word: ShellWord | undefined;
  let source = "";
  let isRedirectTarget = false;
  let isAfterPipe = false;
  const endWord = () => {
    if (word === undefined) return;
    if (!isRedirectTarget && !isAfterPipe) words.push(word);
    isRedirectTarget = false;
    word = undefined;
  };
  const endCommand = (mayFail: boolean) => {
    endWord();
    if (words.length > 0) commands.push({ words, source: source.trim(), mayFail });
    [words, source, isAfterPipe] = [[], "", false];
  };
  for (const [
    token,
    redirection,
    pipe,
    separator,
    space,
    singleQuoted,
    doubleQuoted,
    escaped,
    unquoted,
  ] of script.matchAll(TOKEN)) {
    if (unquoted === "#" && word === undefined) break;
    const quoted = singleQuoted ?? escaped;
    const text =
      quoted === undefined ? (unquoted ?? (doubleQuoted && parseDoubleQuoted(doubleQuoted))) : escapeWord(quoted);
    if (text !== undefined) word = (word ?? "") + text;
    if (redirection ?? pipe ?? space) endWord();
    if (redirection) isRedirectTarget = true;
    if (pipe) isAfterPipe = true;
    if (separator === undefined) source += token;
    else endCommand(separator === ";" || separator === "\n");
    if (separator === "(" || separator === ")")
      commands.push({ words: [separator], source: separator, mayFail: false });
  }
  endCommand(false);
  return commands;
}

/** Escapes the characters of `text` that would be expanded. */
function escapeWord(text: string): ShellWord {
  return text.replace(/[\\*?[$`]/g, "\\$&");
}

function parseDoubleQuoted(text: string): ShellWord {
  return text.replace(/\\(["\\$`])|[\\*?[]/g, (special, escaped?: string) => escapeWord(escaped ?? special));
}

/** Returns the text of `word` without escapes, and performs no expansion. */
export function unescapeWord(word: ShellWord): string {
  return word.replace(/\\([^])/g, "$1");
}

/** Returns true if `word` contains a command substitution such as `$(find test)`. */
export function hasCommandSubstitution(word: ShellWord): boolean {
  return /`|\$\(/.test(word.replace(/\\[^]/g, ""));
}

/** Expands `$NAME`, `${NAME}` and `${NAME:-default}` in `word`. An unset variable expands to the empty string. */
export function expandVariables(word: ShellWord, variables: Readonly<Record<string, string>>): ShellWord {
  return word.replace(
    /\\[^]|\$(?:([A-Za-z_]\w*)|\{(\w+)(?::?-([^}]*))?\})/g,
    (escaped, unbraced?: string, braced?: string, fallback?: string) => {
      const name = unbraced ?? braced;
      if (name === undefined) return escaped;
      return (Object.hasOwn(variables, name) && escapeWord(variables[name]!)) || (fallback ?? "");
    },
  );
}

/** Quotes `text` as one argument for `sh`. */
export function quoteShellArgument(text: string): string {
  if (/^[\w@%+=:,./-]+$/.test(text)) return text;
  return /["\\$`!]/.test(text) ? `'${text.replaceAll("'", `'\\''`)}'` : `"${text}"`;
}
