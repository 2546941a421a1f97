import manifest from "../../../package.json" with { type: "json" };

/** The version of the probe-kit package. */
export const PROBE_VERSION: string = manifest.version;
