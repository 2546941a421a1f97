/** Returns a value of `NODE_OPTIONS` that loads `preloadFile` before anything in `nodeOptions`. */
export function addPreload(nodeOptions: string | undefined, preloadFile: string): string {
  const option = `--require "${preloadFile.replace(/["\\]/g, "\\$&")}"`;
  return nodeOptions?.includes(option) ? nodeOptions : `${option} ${nodeOptions ?? ""}`.trim();
}
