import * as Result from "effect/Result";
import { ProbeError } from "../errors/probe-error.ts";
import type { Shard } from "../mutation/model/options.ts";

export const MAX_SHARDS = 10_000;

/** Parses the `I/N` of `--shard`. `I` starts at 1. */
export function parseShard(text: string): Result.Result<Shard, ProbeError> {
  const failWithInvalidShard = (cause: string, next: string) =>
    Result.fail(new ProbeError({ code: "invalid-flag", message: `Cannot read --shard: ${cause}`, next }));
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index === undefined || count === undefined) {
    return failWithInvalidShard(
      `${JSON.stringify(text)} is not of the form I/N`,
      "Write --shard 1/4 for the first of four shards.",
    );
  }
  if (count < 1 || count > MAX_SHARDS) {
    return failWithInvalidShard(`a run cannot have ${count} shards`, `Give an N from 1 to ${MAX_SHARDS}.`);
  }
  if (index < 1 || index > count) {
    return failWithInvalidShard(
      `there is no shard ${text}`,
      `Shards count from 1: give one from 1/${count} to ${count}/${count}.`,
    );
  }
  return Result.succeed({ index, count });
}

/** Formats a shard as `I/N`, such as `2/4`. */
export function formatShard({ index, count }: Shard): string {
  return `${index}/${count}`;
}
