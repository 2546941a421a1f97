import type { Node } from "oxc-parser";
import type { PlannedMutant } from "../model/planned-mutant.ts";
import { getOffsetAfterDirectives } from "./text-patch.ts";
import { createPositionFinder } from "../../text/positions.ts";
import type { Mutant } from "../model/mutant.ts";
import type { ParsedSource } from "../planning/plan.ts";

const CANARY_OPERATOR = "Canary";

/** The part of a canary's replacement that `injectCanaryThrow` replaces. */
const THROW_PLACEHOLDER = "__alarm__";

/**
 * Creates a mutant that only detects whether the start of `node`, a program or a function, is executed. A warm run
 * reads that from its coverage recording, and a cold run injects a throw.
 */
export function createCanary({ file, text }: ParsedSource, node: Node): PlannedMutant {
  const body = node.type === "Program" ? node : (node as { body: Node }).body;
  const offset =
    body.type === "Program" || body.type === "BlockStatement" ? getOffsetAfterDirectives(body, text) : undefined;
  const { start, end } = offset === undefined ? body : { start: offset, end: offset };
  const replacement =
    offset === undefined ? `(${THROW_PLACEHOLDER},${text.slice(start, end)})` : `;${THROW_PLACEHOLDER};`;
  const getPosition = createPositionFinder(text);
  const location = { start: getPosition(start), end: getPosition(end) };
  const id = `${CANARY_OPERATOR} ${file} ${node.type} ${start}`;
  return {
    mutant: { id, file, operator: CANARY_OPERATOR, start, end, replacement, location, symbol: "" },
    node,
    edit: { kind: "canary" },
  };
}

export function isCanary({ operator }: Mutant): boolean {
  return operator === CANARY_OPERATOR;
}

/** Returns `canary` with a throw that first creates the file `markerPath`, because a caller may catch the error. */
export function injectCanaryThrow(canary: Mutant, markerPath: string): Mutant {
  return {
    ...canary,
    replacement: canary.replacement.replace(THROW_PLACEHOLDER, () => `(()=>{${generateCanaryThrow(markerPath)}})()`),
  };
}

export function generateCanaryThrow(markerPath: string): string {
  const writeMarker = `try{globalThis.process.getBuiltinModule("fs").writeFileSync(${JSON.stringify(markerPath)},"")}catch(_){}`;
  return `${writeMarker}if(globalThis)throw new Error("probe: this code is run");`;
}
