/** Node flags whose value may be the next argument. */
const FLAG_WITH_VALUE =
  /^(-r|-C|--(require|import|(experimental-)?loader|conditions|env-file(-if-exists)?|disable-warning|unhandled-rejections|input-type|(experimental-)?test-isolation|test-(name-pattern|skip-pattern|concurrency|timeout|shard|global-setup)))$/;

/** Splits the arguments of `node --test` into flags, normalized to `--name` or `--name=value`, and test files. */
export function splitNodeArgs(args: ReadonlyArray<string>): { flags: string[]; files: string[] } {
  const flags: string[] = [];
  let index = 0;
  for (; args[index]?.startsWith("-"); index++) {
    const flag = args[index]!;
    const longFlag = flag === "-r" ? "--require" : flag === "-C" ? "--conditions" : flag;
    flags.push(FLAG_WITH_VALUE.test(flag) ? `${longFlag}=${args[++index] ?? ""}` : flag);
  }
  return { flags, files: args.slice(index) };
}

/** Returns the values of the `flags` (from `splitNodeArgs`) whose name matches the regular expression `namePattern`. */
export function getFlagValues(flags: ReadonlyArray<string>, namePattern: string): string[] {
  const prefix = new RegExp(`^--(?:${namePattern})=`);
  return flags.filter((flag) => prefix.test(flag)).map((flag) => flag.replace(prefix, ""));
}

/** Returns true if `flags` make all test files run in one process. */
export function isSingleProcess(flags: ReadonlyArray<string>): boolean {
  return getFlagValues(flags, "(experimental-)?test-isolation").at(-1) === "none";
}

/** Returns true if `flags` make test files run one at a time. */
export function hasSerialFlags(flags: ReadonlyArray<string>): boolean {
  return isSingleProcess(flags) || getFlagValues(flags, "test-concurrency").at(-1) === "1";
}
