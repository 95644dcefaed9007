// Finds and reaches the Temporal server that the settings name, or the embedded one.
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import type { NativeConnection, ProxyConfig } from "@temporalio/worker";
import type { Logger } from "pino";
import { SettingsError } from "../activities/models/config.ts";
import { proxyFor } from "../activities/proxy.ts";
import { isListening } from "./embedded/ports.ts";
import { readNote } from "./embedded/temporal.ts";
import type { TemporalSettings } from "./production.ts";

/** The embedded server that another process runs for this data folder, if one does. */
export async function runningEmbedded(dataDir: string): Promise<string | null> {
  const note = readNote(dataDir);
  return note && (await isListening(note.port)) ? `127.0.0.1:${note.port}` : null;
}

/** A server with no TLS is on the same network, and is reached direct. */
const proxyOf = (address: string, { tls }: TemporalSettings["credentials"]): URL | null =>
  tls ? proxyFor(`https://${address}`) : null;

const tunnelThrough = ({ hostname, port, username, password }: URL): ProxyConfig => ({
  type: "http-connect",
  targetHost: `${hostname}:${port || 80}`,
  ...(username && {
    basicAuth: { username: decodeURIComponent(username), password: decodeURIComponent(password) },
  }),
});

/** For a process with no worker. It connects when it is first used, so it can be made while Temporal is down. */
export function lazyClient(address: string, { namespace, credentials }: TemporalSettings): Client {
  const proxy = proxyOf(address, credentials);
  // This is the only way to name a proxy to gRPC's client.
  if (proxy) process.env.grpc_proxy = proxy.href;
  // By default it would wait up to two minutes before it tried a lost server again.
  const channelArgs = {
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.enable_http_proxy": proxy ? 1 : 0,
  };
  const metadata = { "temporal-namespace": namespace };
  return new Client({
    connection: Connection.lazy({ address, ...credentials, metadata, channelArgs }),
    namespace,
  });
}

function whyNot(error: unknown, { namespace, credentials }: TemporalSettings): string {
  const { code, message } = error as { code?: number; message: string };
  if (code === 7 || code === 16 || /Unauthenticated|PermissionDenied|authentication/i.test(message))
    return "refuses these credentials. Check TEMPORAL_API_KEY, or the client certificate";
  if (code === 5) return `has no namespace "${namespace}". Create it, or set TEMPORAL_NAMESPACE`;
  return credentials.tls
    ? `does not answer over TLS (${/InvalidCertificate\([\w ]+|AlertReceived\(\w+/.exec(message)?.[0].replace("(", ": ") ?? "no connection"}). Check that it is up, and the TEMPORAL_TLS settings`
    : "does not answer. Start it, or unset TEMPORAL_ADDRESS to use the embedded server";
}

/** For a worker. A server that has just started listens a moment before it knows its namespace. */
export async function reachTemporal(
  address: string,
  settings: TemporalSettings,
  log: Logger,
  timeoutMs: number,
): Promise<NativeConnection> {
  const { connectTemporal } = await import("../worker/worker.ts");
  const { namespace, credentials } = settings;
  const through = proxyOf(address, credentials);
  const proxy = through ? tunnelThrough(through) : undefined;
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let connection: NativeConnection | undefined;
    try {
      connection = await connectTemporal(
        { address, ...credentials, proxy, metadata: { "temporal-namespace": namespace } },
        log,
      );
      await connection.workflowService.describeNamespace({ namespace });
      return connection;
    } catch (error) {
      await connection?.close();
      if (Date.now() > deadline)
        throw new SettingsError(`Temporal at ${address} ${whyNot(error, settings)}.`, {
          cause: error,
        });
      await sleep(100);
    }
  }
}
