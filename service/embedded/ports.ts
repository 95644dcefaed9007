import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";

/** Binds the port and lets it go. Port 0 finds a free one. Rejects with the reason if it cannot be bound. */
export async function tryPort(port: number, host = "127.0.0.1"): Promise<number> {
  const server = createServer();
  await once(server.listen(port, host), "listening");
  const bound = (server.address() as AddressInfo).port;
  await once(server.close(), "close");
  return bound;
}

export async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  const connected = await once(socket, "connect").then(
    () => true,
    () => false,
  );
  socket.destroy();
  return connected;
}
