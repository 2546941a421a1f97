/** Identifies the mutants that `guards` produces. Change it whenever they change, to invalidate recorded evidence. */
export const GUARDS_REVISION = "NegateGuard DropThrow FlipComparison ShiftBoundary ShiftConstant 1";
