import type { RunnerInvocation } from "./runner.ts";

/** Returns `invocation` with `--config file`, replacing any configuration flag from the test script. */
export function withConfigFile(invocation: RunnerInvocation, file: string): RunnerInvocation {
  // In Mocha, -c means --color.
  const configFlags = invocation.name === "mocha" ? ["--config"] : ["--config", "-c"];
  const otherWords = invocation.words.filter(
    (word, index, words) =>
      word !== "--no-config" &&
      !configFlags.includes(word.split("=")[0]!) &&
      !configFlags.includes(words[index - 1] ?? ""),
  );
  return { ...invocation, words: ["--config", file, ...otherWords] };
}
