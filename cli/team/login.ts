// Signing a terminal in and out, by the device flow.
import type { CouncilClient } from "../../client/client.ts";
import { hasCode, mayPass, sleep } from "../../client/transport.ts";
import type { DeviceCode, DeviceSession } from "../../client/types.ts";
import { Failure } from "../../core/base/failure.ts";
import { clientAt, withConnection } from "../connection.ts";
import { keepSession, keptSession } from "../sessions.ts";
import { plain, tell } from "../terminal/style.ts";

async function sessionFor(client: CouncilClient, code: DeviceCode): Promise<DeviceSession> {
  for (
    let [seconds, end] = [code.interval, Date.now() + code.expires_in * 1000];
    Date.now() < end;
  ) {
    await sleep(seconds * 1000);
    try {
      return await client.deviceSession(code);
    } catch (error) {
      const said = hasCode(error, "unauthenticated") && error.problem.provider_error;
      if (said === "slow_down") seconds += 5;
      else if (said !== "authorization_pending" && !mayPass(error)) throw error;
    }
  }
  throw new Failure("The code expired before it was entered. Run `council login` again.");
}

export const login = (): Promise<void> =>
  withConnection("records", (connection) =>
    connection.use(async (client) => {
      const { settings } = connection;
      const code = await client.deviceCode().catch((error: unknown) => {
        const hasNone =
          hasCode(error, "not_found", "unauthenticated") && !error.problem.provider_error;
        throw hasNone
          ? new Failure("This service has no sign-in. If it needs an API key, set COUNCIL_API_KEY.")
          : error;
      });
      console.error(plain(`Open ${code.url} and confirm the code ${code.user_code}`));
      const { name, token, expires_at } = await sessionFor(client, code);
      keepSession(settings, token);
      const { workspaces } = await clientAt(client.url, settings, {
        apiKey: token,
        workspace: null,
      }).caller();
      const where = workspaces.map((one) => `${one.name} (${one.roles.join(", ")})`).join(", ");
      console.log(plain(`Signed in as ${name} until ${expires_at}, in: ${where}`));
      if (workspaces.length > 1) tell("Choose one with COUNCIL_WORKSPACE.");
      if (settings.apiKey)
        tell("COUNCIL_API_KEY is set, and is used in place of this session.", "yellow");
    }),
  );

export const logout = (): Promise<void> =>
  withConnection("records", async (connection) => {
    const { settings } = connection;
    const apiKey = keptSession(settings);
    if (!apiKey) return tell("This terminal is not signed in.");
    await connection.use(({ url }) => clientAt(url, settings, { apiKey }).signOut());
    keepSession(settings, null);
    console.log("Signed out.");
  });
