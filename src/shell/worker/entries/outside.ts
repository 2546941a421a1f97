export { attach } from "../runtime/child-switch.ts";
