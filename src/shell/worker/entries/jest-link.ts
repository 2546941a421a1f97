import { runRpcRelay } from "../protocol/rpc.ts";

runRpcRelay();
