/** Returns the ancestor directories of a relative `path`, outermost first: `a` and `a/b` for `a/b/c`. */
export function getParentPaths(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1)) parents.push(path.slice(0, end));
  return parents;
}
