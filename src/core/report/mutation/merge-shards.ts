import * as Result from "effect/Result";
import { ProbeError, type ProbeErrorCode } from "../../errors/probe-error.ts";
import type { MutationResult, Notice } from "../../mutation/model/result.ts";
import { formatShard } from "../../options/shard.ts";
import type { StoredMutationRun } from "./parse-report.ts";
import { truncateList } from "../../text/format.ts";

type ShardRun = StoredMutationRun & { readonly shard: NonNullable<MutationResult["shard"]> };

/** The notice kinds whose counts apply to a single shard. */
const PER_SHARD_NOTICE_KINDS = new Set<Notice["kind"]>(["cached", "verified"]);

const SAME_INPUTS_HINT = "Run every shard on one commit, with the same probe, targets and flags.";

/**
 * Merges `runs`, which must be all shards of one run, in any order. The duration is that of the slowest shard. A single
 * unsharded run is returned unchanged.
 */
export function mergeShards(runs: ReadonlyArray<StoredMutationRun>): Result.Result<MutationResult, ProbeError> {
  const unshardedRun = runs.find(({ result }) => result.shard === undefined);
  if (unshardedRun !== undefined && runs.length === 1) return Result.succeed(unshardedRun.result);
  if (unshardedRun !== undefined) {
    const next = "Omit it, or run it with --shard I/N.";
    return Result.fail(createMergeError("foreign-shard", `${unshardedRun.path} is a whole run, not a shard`, next));
  }
  const shardRuns = runs
    .map((run) => ({ ...run, shard: run.result.shard! }))
    .toSorted((a, b) => a.shard.index - b.shard.index);
  const error =
    findMismatchError(shardRuns) ??
    findDuplicateShardError(shardRuns) ??
    findMissingShardError(shardRuns) ??
    findOverlapError(shardRuns);
  if (error !== undefined) return Result.fail(error);
  const results = shardRuns.map(({ result }) => result);
  const resultsWithTestedMutants = results.filter(({ mutants }) => mutants.some(({ status }) => status !== "Ignored"));
  const runners = (resultsWithTestedMutants.length > 0 ? resultsWithTestedMutants : results).flatMap(({ runner }) =>
    runner.split(", "),
  );
  return Result.succeed({
    sources: new Map(results.flatMap(({ sources }) => [...sources])),
    mutants: results.flatMap(({ mutants }) => mutants),
    notices: Array.from(
      Map.groupBy(shardRuns.flatMap(getShardNotices), ({ message }) => message).values(),
      ([notice]) => notice!,
    ),
    runner: [...new Set(runners)].filter(Boolean).join(", "),
    durationMs: Math.max(...results.map(({ durationMs }) => durationMs)),
  });
}

function getShardNotices({ result, shard }: ShardRun): Notice[] {
  return result.notices.map(({ kind, message }) => ({
    kind,
    message: PER_SHARD_NOTICE_KINDS.has(kind) ? `Shard ${formatShard(shard)}: ${message}` : message,
  }));
}

function findMismatchError(shardRuns: ReadonlyArray<ShardRun>): ProbeError | undefined {
  const first = shardRuns[0]!;
  const describeMismatch = ({ shard, version }: ShardRun): string | undefined => {
    if (version !== first.version) return `come from probe ${first.version} and ${version}`;
    if (shard.count !== first.shard.count) return `are shards ${formatShard(first.shard)} and ${formatShard(shard)}`;
    return shard.plan === first.shard.plan ? undefined : "come from different sources, targets or operators";
  };
  const mismatched = shardRuns.find(describeMismatch);
  return (
    mismatched &&
    createMergeError(
      "foreign-shard",
      `${first.path} and ${mismatched.path} ${describeMismatch(mismatched)}`,
      SAME_INPUTS_HINT,
    )
  );
}

function findDuplicateShardError(shardRuns: ReadonlyArray<ShardRun>): ProbeError | undefined {
  const [a, b] =
    Map.groupBy(shardRuns, ({ shard }) => formatShard(shard))
      .values()
      .find(({ length }) => length > 1) ?? [];
  if (a === undefined || b === undefined) return undefined;
  return createMergeError(
    "repeated-shard",
    `${a.path} and ${b.path} are both shard ${formatShard(a.shard)}`,
    "Pass each shard once.",
  );
}

function findMissingShardError(shardRuns: ReadonlyArray<ShardRun>): ProbeError | undefined {
  const { count } = shardRuns[0]!.shard;
  const presentIndexes = new Set(shardRuns.map(({ shard }) => shard.index));
  const missingIndexes = Array.from({ length: count }, (_, offset) => offset + 1).filter(
    (index) => !presentIndexes.has(index),
  );
  if (missingIndexes.length === 0) return undefined;
  const names = missingIndexes.map((index) => formatShard({ index, count }));
  const cause =
    missingIndexes.length === 1
      ? `shard ${names[0]} is missing`
      : `shards ${truncateList(names, 8).join(", ")} are missing`;
  return createMergeError(
    "missing-shard",
    cause,
    `Pass the reports of all ${count} shards. If one failed, run it again.`,
  );
}

function findOverlapError(shardRuns: ReadonlyArray<ShardRun>): ProbeError | undefined {
  const mutantLocations = shardRuns.flatMap(({ path, result }) => result.mutants.map(({ id }) => ({ id, path })));
  const [a, b] =
    Map.groupBy(mutantLocations, ({ id }) => id)
      .values()
      .find(({ length }) => length > 1) ?? [];
  return (
    a &&
    b &&
    createMergeError("foreign-shard", `${a.path} and ${b.path} both contain the mutant ${a.id}`, SAME_INPUTS_HINT)
  );
}

function createMergeError(code: ProbeErrorCode, cause: string, next: string): ProbeError {
  return new ProbeError({ code, message: `Cannot merge the reports: ${cause}`, next });
}
