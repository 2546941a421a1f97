/** Returns a function that calls `compute` once for each key and caches the result, including `undefined`. */
export function memoize<A, K = string>(compute: (key: K) => A): (key: K) => A {
  const cache = new Map<K, A>();
  return (key) => cache.getOrInsertComputed(key, compute);
}
