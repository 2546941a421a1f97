import type { FlagDeclarations } from "./flag.ts";

/** The flags of `probe harness stamp`. */
export const stampFlags = {
  set: { kind: "list", placeholder: "NAME=VALUE", description: "Set the value of a token" },
} as const satisfies FlagDeclarations;

/** The flags of `probe harness adopt`. */
export const adoptFlags = {
  ...stampFlags,
  dryRun: { kind: "boolean", description: "Show what would change, and write nothing" },
} as const satisfies FlagDeclarations;

/** The flags of `probe harness check`. */
export const checkFlags = {
  against: { kind: "string", placeholder: "TEMPLATE", description: "Also compare with the published template" },
} as const satisfies FlagDeclarations;

/** The flags of `probe harness upgrade`. */
export const upgradeFlags = {
  ...adoptFlags,
  diff: { kind: "boolean", description: "Show the change to each file" },
} as const satisfies FlagDeclarations;

/** The flags of `probe harness resolve`. */
export const resolveFlags = {
  ours: { kind: "boolean", description: "Keep the project's file" },
  theirs: { kind: "boolean", description: "Take the template's file" },
} as const satisfies FlagDeclarations;
