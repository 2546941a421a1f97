import net from "node:net";
import v8 from "node:v8";
import { MessageChannel, receiveMessageOnPort, Worker, workerData } from "node:worker_threads";

// RPC from workers to the runner's host over a local socket. Each message is a 32-bit length and a V8-serialized body.

// Captured before `interceptSerializers` wraps them.
const { deserialize, serialize } = v8;

function writeMessage(socket: net.Socket, message: unknown): void {
  const body = serialize(message);
  const header = Buffer.alloc(4);
  header.writeUInt32BE(body.length);
  socket.write(Buffer.concat([header, body]));
}

function readMessages(socket: net.Socket, onMessage: (message: any) => void): void {
  let buffered: Buffer = Buffer.alloc(0);
  socket.on("data", (chunk: Buffer) => {
    buffered = Buffer.concat([buffered, chunk]);
    while (buffered.length >= 4 && buffered.length >= 4 + buffered.readUInt32BE()) {
      const end = 4 + buffered.readUInt32BE();
      onMessage(deserialize(buffered.subarray(4, end)));
      buffered = buffered.subarray(end);
    }
  });
}

export function startRpcServer(address: string, handleCall: (...args: any[]) => Promise<unknown>): Promise<void> {
  const server = net.createServer((socket) => {
    socket.on("error", () => {});
    readMessages(socket, ({ id, args }) => {
      handleCall(...args)
        .then((value) => writeMessage(socket, { id, value }))
        .catch((error) =>
          writeMessage(socket, { id, error: { message: String(error?.message ?? error), code: error?.code } }),
        );
    });
  });
  return new Promise((resolve, reject) => server.on("error", reject).listen(address, resolve));
}

/**
 * Returns a function that calls the host at `address`. The socket is referenced only while a call is pending, so that
 * the event loop of an idle worker can drain.
 */
export function createRpcClient(address: string): (...args: unknown[]) => Promise<any> {
  const socket = net.connect(address).unref();
  const pendingCalls = new Map<number, (response: any) => void>();
  let nextId = 0;
  readMessages(socket, (response) => {
    pendingCalls.get(response.id)!(response);
    pendingCalls.delete(response.id);
    if (pendingCalls.size === 0) socket.unref();
  });
  return (...args) =>
    new Promise((resolve, reject) => {
      pendingCalls.set(nextId, ({ value, error }) =>
        error ? reject(Object.assign(new Error(error.message), error)) : resolve(value),
      );
      writeMessage(socket.ref(), { id: nextId++, args });
    });
}

/**
 * Returns a function that calls the host and blocks until it responds. Calls go through a worker thread that runs
 * `relayScript`, which must call `runRpcRelay`.
 */
export function createSyncRpcClient(relayScript: string): (address: string, ...args: unknown[]) => any {
  const { port1: port, port2: relayPort } = new MessageChannel();
  const responseFlag = new Int32Array(new SharedArrayBuffer(4));
  new Worker(relayScript, {
    workerData: { port: relayPort, responseFlag },
    transferList: [relayPort],
    execArgv: [],
    env: {},
  }).unref();
  const send = port.postMessage.bind(port);
  return (address, ...args) => {
    Atomics.store(responseFlag, 0, 0);
    send({ address, args });
    while (Atomics.load(responseFlag, 0) === 0) Atomics.wait(responseFlag, 0, 0);
    const { value, error } = receiveMessageOnPort(port)!.message;
    if (error !== undefined) throw error;
    return value;
  };
}

export function runRpcRelay(): void {
  const { port, responseFlag } = workerData;
  let call: ReturnType<typeof createRpcClient> | undefined;
  const sendResponse = (message: object): void => {
    port.postMessage(message);
    Atomics.store(responseFlag, 0, 1);
    Atomics.notify(responseFlag, 0);
  };
  process.on("uncaughtException", (error) => sendResponse({ error }));
  port.on("message", ({ address, args }: { address: string; args: unknown[] }) => {
    (call ??= createRpcClient(address))(...args).then(
      (value) => sendResponse({ value }),
      (error) => sendResponse({ error }),
    );
  });
}
