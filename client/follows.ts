import type { CouncilClient } from "./client.ts";
import type { CreateRequest } from "./types.ts";

/** People and agents know a council by its id, and the API by the manifest_id of its head. */
export async function withFollowed(
  client: CouncilClient,
  request: CreateRequest,
): Promise<CreateRequest> {
  const { follows } = request;
  if (typeof follows !== "string" || !/^[\da-f-]{1,36}$/i.test(follows)) return request;
  return { ...request, follows: (await client.get(await client.resolve(follows))).manifest_id };
}
