/**
 * Returns up to three `candidates` of which `word` is most likely a misspelling, best first. Ignores case. A candidate
 * matches if its edit distance from `word` is small, or if it contains `word`.
 */
export function findClosestMatches(word: string, candidates: Iterable<string>): string[] {
  const lowerWord = word.toLowerCase();
  const maxDistance = Math.min(3, Math.max(1, Math.floor(lowerWord.length / 3)));
  const scored = [...new Set(candidates)].map((candidate) => {
    const lowerCandidate = candidate.toLowerCase();
    const editDistance =
      Math.abs(lowerCandidate.length - lowerWord.length) > maxDistance
        ? Infinity
        : computeEditDistance(lowerWord, lowerCandidate);
    const containsWord = lowerWord.length >= 3 && lowerCandidate.includes(lowerWord);
    return { candidate, score: editDistance <= maxDistance ? editDistance : containsWord ? maxDistance + 1 : Infinity };
  });
  const bestScore = scored.reduce((minScore, { score }) => Math.min(minScore, score), maxDistance + 1);
  return scored
    .filter(({ score }) => score === bestScore)
    .map(({ candidate }) => candidate)
    .toSorted((a, b) => a.length - b.length)
    .slice(0, 3);
}

/** Returns `Did you mean a or b?` for `names`, or `undefined` if `names` is empty. */
export function formatDidYouMean(names: ReadonlyArray<string>): string | undefined {
  return names.length === 0 ? undefined : `Did you mean ${names.join(" or ")}?`;
}

/** Counts the insertions, deletions, substitutions and adjacent transpositions that turn `a` into `b`. */
function computeEditDistance(a: string, b: string): number {
  let secondPreviousRow: number[] = [];
  let previousRow = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const isTransposition = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        previousRow[j]! + 1,
        row[j - 1]! + 1,
        previousRow[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1),
        isTransposition ? secondPreviousRow[j - 2]! + 1 : Infinity,
      );
    }
    [secondPreviousRow, previousRow] = [previousRow, row];
  }
  return previousRow[b.length]!;
}
