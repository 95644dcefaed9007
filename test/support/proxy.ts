// A proxy that notes where it is asked to go, and takes every name to be this machine.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

export async function startProxy() {
  const asked = [];
  const note = (to, { headers }) =>
    asked.push({ to, as: atob(headers["proxy-authorization"]?.slice(6) ?? "") });
  const server = createServer((incoming, response) => {
    const { host, port, pathname, search } = new URL(incoming.url);
    note(host, incoming);
    const { method, headers } = incoming;
    const onward = request(
      {
        host: "127.0.0.1",
        port,
        path: pathname + search,
        method,
        headers: { ...headers, host: `127.0.0.1:${port}` },
      },
      (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => response.destroy()));
  });
  const sockets = [];
  server.on("connect", (incoming, socket) => {
    note(incoming.url, incoming);
    sockets.push(socket);
    const port = Number(incoming.url.split(":")[1]);
    if (port === 443) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const onward = connect(port, "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(onward).pipe(socket);
    });
    for (const end of [socket, onward])
      end.on("error", () => [socket, onward].forEach((one) => one.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close().closeAllConnections();
  });
  const address = `127.0.0.1:${server.address().port}`;
  return { address, url: `http://ada:p%40ss@${address}`, asked };
}
