import type { Notice, TestName, Verdict } from "../model/result.ts";

/** A digest for each file that tests can read, by path relative to `cwd`. */
export type ProjectSnapshot = ReadonlyMap<string, string>;

/** The digest of a file that changed during a run. It equals no other, not even itself. */
export const UNSTABLE_DIGEST = "";

/** The results of one test file. Mutants are named by their ids. */
export interface TestFileRecord {
  /** Every file of the project that any of its runs loaded or read. */
  readonly files: ReadonlyArray<string>;
  /**
   * The sources that were instrumented while all its tests ran and passed. A package can load any other source unobserved,
   * so `files` proves that a source is unused only if it is in this list. Records share these lists.
   */
  readonly watched: ReadonlyArray<string>;
  readonly passed: ReadonlyArray<string>;
  readonly caught: ReadonlyArray<readonly [string, Verdict]>;
}

/** The content of a cache file. */
export interface CacheContents {
  readonly snapshot: ProjectSnapshot;
  /** The installed packages that tests load. The snapshot has a digest of each. */
  readonly packages: ReadonlyArray<string>;
  /** Whether `tests` lists every file that the suites behind `verdicts` use. */
  readonly hasCompleteDependencies: boolean;
  readonly tests: ReadonlyMap<string, TestFileRecord>;
  /** Final verdicts by id, and those of single cold runs by a key of their own. They depend on the whole snapshot. */
  readonly verdicts: ReadonlyMap<string, Verdict>;
  readonly notices: ReadonlyArray<Notice>;
  readonly runner: string;
}

export const EMPTY_CACHE: CacheContents = {
  snapshot: new Map(),
  packages: [],
  hasCompleteDependencies: true,
  tests: new Map(),
  verdicts: new Map(),
  notices: [],
  runner: "",
};

type TestLists<Name> = Partial<Readonly<Record<"coveredBy" | "changedIn", ReadonlyArray<Name>>>>;

/** `CacheContents` as JSON. Thousands of survivors can name the same tests, so those are stored as indexes, as are the `watched` lists. */
interface SerializedCache extends Omit<CacheContents, "snapshot" | "tests" | "verdicts"> {
  readonly snapshot: ReadonlyArray<readonly [string, string]>;
  readonly tests: ReadonlyArray<readonly [string, Omit<TestFileRecord, "watched">, watched: number]>;
  readonly verdicts: ReadonlyArray<readonly [string, Omit<Verdict, keyof TestLists<never>> & TestLists<number>]>;
  readonly names: ReadonlyArray<string>;
  readonly lists: ReadonlyArray<TestFileRecord["watched"]>;
}

export function serializeCache(stored: CacheContents): string {
  const [names, lists] = [new Map<string, number>(), new Map<TestFileRecord["watched"], number>()];
  const getNameIndex = ({ file, name }: TestName): number => getOrAssignIndex(names, `${file}\0${name}`);
  return JSON.stringify({
    ...stored,
    snapshot: [...stored.snapshot],
    tests: [...stored.tests].map(([key, { watched, ...record }]) => [key, record, getOrAssignIndex(lists, watched)]),
    verdicts: [...stored.verdicts].map(([key, verdict]) => [key, mapTestLists(verdict, getNameIndex)]),
    names: [...names.keys()],
    lists: [...lists.keys()],
  } satisfies SerializedCache);
}

/** Parses the output of `serializeCache`. The caller has verified its checksum. */
export function parseCache(text: string): CacheContents {
  const { snapshot, tests, verdicts, names, lists, ...rest } = JSON.parse(text) as SerializedCache;
  const testNames = names.map((key): TestName => {
    const separator = key.indexOf("\0");
    return { file: key.slice(0, separator), name: key.slice(separator + 1) };
  });
  return {
    ...rest,
    snapshot: new Map(snapshot),
    tests: new Map(tests.map(([key, record, list]) => [key, { ...record, watched: lists[list]! }])),
    verdicts: new Map(
      verdicts.map(([key, verdict]) => [key, mapTestLists(verdict, (index: number) => testNames[index]!)]),
    ),
  };
}

function getOrAssignIndex<Key>(indexes: Map<Key, number>, key: Key): number {
  return indexes.getOrInsert(key, indexes.size);
}

function mapTestLists<From, To, V extends TestLists<From>>(
  { coveredBy, changedIn, ...rest }: V,
  transform: (name: From) => To,
) {
  return {
    ...rest,
    ...(coveredBy && { coveredBy: coveredBy.map(transform) }),
    ...(changedIn && { changedIn: changedIn.map(transform) }),
  };
}
