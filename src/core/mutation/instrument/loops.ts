import type { Node } from "oxc-parser";
import type { LoopShape } from "../model/loop-detection.ts";
import { generateSafeRead } from "./safe-read-code.ts";
import type { NodePath } from "./node-paths.ts";
import {
  generateExitDistances,
  hasSingleExit,
  type LoopStatement,
  dependsOnlyOnBody,
  analyzeLoopControl,
} from "./loop-analysis.ts";
import { WrapLayer, type TextPatch, SWITCH_GLOBAL } from "./text-patch.ts";

/**
 * Makes `loop` count its iterations. After many iterations it also reports its exit distances and control variables,
 * which distinguish an infinite loop from a long one. `emptyBodyMutant` is the index of the mutant that empties the
 * body, if there is one.
 */
export function instrumentLoop(
  patch: TextPatch,
  loop: LoopStatement,
  ancestors: NodePath,
  loopId: string,
  emptyBodyMutant: number | undefined,
): void {
  if (!("test" in loop)) return patch.wrap(loop.body, WrapLayer.body, `{${SWITCH_GLOBAL}.tick();`, "}");
  const distances = loop.test === null ? [undefined] : generateExitDistances(loop.test);
  const { variableNames, isComplete: whole } = analyzeLoopControl(loop);
  const shape: LoopShape = {
    closed: hasSingleExit(loop) && !distances.includes(undefined),
    counted: loop.type === "ForStatement" && loop.update !== null,
    whole,
  };
  const turnArguments = [
    `"${loopId}"`,
    JSON.stringify(shape),
    `()=>[${distances.filter(Boolean).join()}]`,
    `()=>[${variableNames.join()}]`,
  ];
  if (emptyBodyMutant !== undefined && dependsOnlyOnBody(loop))
    turnArguments.push(`${emptyBodyMutant}`, `()=>${generateSafeRead(loop.test!)}`);
  else if (emptyBodyMutant !== undefined && !shape.counted && hasSingleExit(loop))
    turnArguments.push(`${emptyBodyMutant}`);
  patch.wrap(
    loop.body,
    WrapLayer.body,
    `{${SWITCH_GLOBAL}.tick()&&${SWITCH_GLOBAL}.turn(${turnArguments.join()});`,
    "}",
  );

  let outermostLabel: Node = loop;
  for (let i = ancestors.length - 1; ancestors[i]!.type === "LabeledStatement"; i--) outermostLabel = ancestors[i]!;
  patch.wrap(outermostLabel, WrapLayer.statement, `{${SWITCH_GLOBAL}.enter("${loopId}");`, "}");
}
