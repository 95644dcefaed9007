import { shortId } from "../../client/shown/words.ts";
import { run } from "../councils/follow.ts";
import { withFlags, type AskFlags } from "../councils/request.ts";
import { gather } from "../councils/sources.ts";
import { submit } from "../councils/submit.ts";

export async function reopen(
  prefix: string,
  flags: AskFlags & { question?: string },
): Promise<void> {
  const [draft, collector] = [withFlags({ question: flags.question }, flags), await gather(flags)];
  return run(flags, "pause", async (connection) => {
    const { council_id, brief, protocol, require_approval, models, template } =
      await connection.use(async (client) => client.get(await client.resolve(prefix)));
    const earlier = {
      name: `council ${shortId(council_id)}`,
      request: { ...brief, protocol, require_approval, models: { default: models.default } },
      locked: template?.locked,
    };
    return submit(connection, { draft, collector, flags, earlier }, (client, request, options) =>
      client.reopen(council_id, request, options),
    );
  });
}
