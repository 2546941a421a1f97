import { configureGlobal } from "fast-check";

/** Every property test takes its seed from `PROBE_TEST_SEED`, so that a run is repeatable. */
configureGlobal({ seed: Number(process.env.PROBE_TEST_SEED ?? 1) });
