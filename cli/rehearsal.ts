import { SettingsError } from "../activities/models/config.ts";
import { serveRehearsal } from "../activities/rehearsal/server.ts";
import { askedToStop } from "./signals.ts";

export async function rehearsal(port: number, delayMs: number): Promise<void> {
  const stop = askedToStop();
  const server = await serveRehearsal({ port, delayMs }).catch((error: unknown) => {
    throw new SettingsError(
      `Cannot serve on port ${port} (${(error as Error).message}). Choose another with --port.`,
    );
  });
  console.log(`The rehearsal model is at ${server.url}. It is a stand-in: no model is consulted.`);
  console.log(`  OPENAI_BASE_URL=${server.url} COUNCIL_MODEL=rehearsal council serve`);
  await stop;
  await server.close();
}
