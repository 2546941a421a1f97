import { supervise } from "../sandbox/supervisor.ts";

supervise(process.argv.slice(2));
