import type { GuardEvent } from "./protocol.ts";

/** How the installed packages get into a copy. */
export interface PackageLayout {
  /** `mount` overlays each `node_modules`, `link` makes a symbolic link for each package, and `copy` copies them all. */
  readonly mode: "mount" | "link" | "copy";
  /** Real paths of packages that are copied where they would be links, together with the packages that depend on them. */
  readonly copiedPackages: ReadonlyArray<string>;
}

/** Returns the directory of the innermost installed package that contains `file`. */
export function findPackageDirectory(file: string): string | undefined {
  return /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+(?=[\\/])/.exec(file)?.[0];
}

/** Returns true if `event` shows that unmutated tests have reached the original project or its packages. */
export function isEscapeEvent({ type }: GuardEvent): boolean {
  return type === "blocked-write" || type === "original-read";
}

export function isBlockedPackageWrite({ type, path }: GuardEvent): boolean {
  return type === "blocked-write" && findPackageDirectory(path) !== undefined;
}

/**
 * Returns the layout with which to repeat a completed run, or `undefined` if its verdicts are valid. They are invalid
 * if a linked package may have led the tests to the original's data, or if a mutant could not write inside a package.
 */
export function correctPackageLayout(
  layout: PackageLayout,
  events: ReadonlyArray<GuardEvent>,
): PackageLayout | undefined {
  const readOriginal = events.some(({ type }) => type === "original-data-read");
  const causes = events.filter(
    (event) => isBlockedPackageWrite(event) || (readOriginal && event.type === "self-locating-file"),
  );
  const widened = widenPackageLayout(layout, causes);
  return widened?.mode === layout.mode ? widened : undefined;
}

/**
 * Returns the layout to try after unmutated tests failed under `layout` with these `events`, or `undefined` if no other
 * would help. It first copies the packages that the events name, and all packages only if that was not enough.
 */
export function widenPackageLayout(
  layout: PackageLayout,
  events: ReadonlyArray<GuardEvent>,
): PackageLayout | undefined {
  if (layout.mode === "copy") return undefined;
  const reportedPackages = events.flatMap(({ type, path }) =>
    type === "blocked-write" || type === "self-locating-file" ? (findPackageDirectory(path) ?? []) : [],
  );
  const copiedPackages = [...new Set([...layout.copiedPackages, ...reportedPackages])];
  if (copiedPackages.length > layout.copiedPackages.length) return { ...layout, copiedPackages };
  return layout.mode === "link" && events.some(isEscapeEvent) ? { ...layout, mode: "copy" } : undefined;
}
