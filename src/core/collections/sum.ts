/** Returns the sum of `values`, or 0 if there are none. */
export function sumNumbers(values: ReadonlyArray<number>): number {
  return values.reduce((total, value) => total + value, 0);
}
