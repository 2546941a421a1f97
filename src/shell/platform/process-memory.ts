import * as os from "node:os";
import { sumNumbers } from "../../core/collections/sum.ts";
import { listProcessIds, readProcessFile } from "./process-table.ts";

const BYTES_PER_MB = 2 ** 20;
const POLL_INTERVAL_MS = 500;

/** Leaves headroom for what a process can allocate between two polls. */
const MAX_MEMORY_FRACTION = 0.75;

const callbacksByGroup = new Map<number, (reason: string) => void>();
let timer: NodeJS.Timeout | undefined;

/**
 * Calls `onLimitExceeded` if the watched process groups together exceed the memory limit and `groupId` is the largest.
 * Node limits its heap but not its Buffers, and the OOM killer may choose any process. Only active on Linux, where
 * usage is cheap to read. Returns a function that stops watching.
 */
export function watchMemory(groupId: number, onLimitExceeded: (reason: string) => void): () => void {
  callbacksByGroup.set(groupId, onLimitExceeded);
  if (process.platform === "linux") timer ??= setInterval(checkMemoryUsage, POLL_INTERVAL_MS).unref();
  return () => {
    callbacksByGroup.delete(groupId);
    if (callbacksByGroup.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
}

function checkMemoryUsage(): void {
  const usageMbByGroup = new Map<number, number>();
  for (const pid of listProcessIds()) {
    const groupId = Number(/\) \S \d+ (\d+) [^)]*$/.exec(readProcessFile(pid, "stat"))?.[1]);
    if (!callbacksByGroup.has(groupId)) continue;
    const kilobytes = Number(/^RssAnon:\s*(\d+)/m.exec(readProcessFile(pid, "status"))?.[1] ?? 0);
    usageMbByGroup.set(groupId, (usageMbByGroup.get(groupId) ?? 0) + kilobytes / 1024);
  }
  const limitMb = getMemoryLimitMb();
  if (sumNumbers([...usageMbByGroup.values()]) <= limitMb) return;
  const [largestGroupId] = [...usageMbByGroup].reduce((a, b) => (b[1] > a[1] ? b : a));
  callbacksByGroup.get(largestGroupId)!(`it exceeded the memory limit of ${limitMb} MB, which PROBE_MEMORY_MB sets`);
}

function getMemoryLimitMb(): number {
  const configuredMb = Number(process.env.PROBE_MEMORY_MB);
  return configuredMb > 0
    ? configuredMb
    : Math.floor(
        (MAX_MEMORY_FRACTION * Math.min(os.totalmem(), process.constrainedMemory() || Infinity)) / BYTES_PER_MB,
      );
}
