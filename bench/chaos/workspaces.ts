// Two workspaces side by side. One has a monthly limit that its councils together would pass.
import type { Listed, Manifest, Page, Spending } from "../../client/types.ts";
import type { Caller } from "./caller.ts";
import type { Received } from "./checks.ts";

export const WORKSPACES = ["default", "thrifty"] as const;

/** So that each gets every protocol. */
export const workspaceOf = (council: number): number => (council % 3 === 2 ? 1 : 0);

/** About two thirds of what its councils would cost. */
export const monthlyLimit = (councils: number): number => Math.ceil(councils * 0.35) / 100;

async function leaksTo(
  outsider: Caller,
  { council_id: id, manifest_id, evidence_pack_id }: Manifest,
): Promise<string[]> {
  const paths = [
    `/v1/councils/${id}`,
    `/v1/councils/${id}/events`,
    `/v1/blocks/${manifest_id}`,
    `/v1/blocks/${evidence_pack_id}`,
  ];
  const statuses = await Promise.all(
    paths.map(async (path) => (await outsider.ask("GET", path, null)).status),
  );
  const { items } = await outsider.send<Page<Listed>>("GET", `/v1/councils?q=${id}`, null);
  return items.length > 0 || statuses.some((status) => status !== 404)
    ? [`Council ${id}: another workspace can see it.`]
    : [];
}

/** `callers` are in the order of `WORKSPACES`, and the model charges 1 and 2 USD a million tokens. */
export async function workspaceFaults(
  callers: Caller[],
  heads: Manifest[],
  received: Received[],
): Promise<string[]> {
  const faults: string[] = [];
  for (const [at, caller] of callers.entries()) {
    const [name, own] = [WORKSPACES[at], heads.filter((_, number) => workspaceOf(number) === at)];
    for (const head of heads.filter((one) => !own.includes(one)))
      faults.push(...(await leaksTo(caller, head)));
    const { months, monthly_limit_usd: limit } = await caller.send<Spending>(
      "GET",
      "/v1/spend",
      null,
    );
    const micros = (amounts: number[]): number =>
      amounts.reduce((sum, usd) => sum + Math.round(usd * 1e6), 0);
    const counted = micros(months.map(({ cost_usd }) => cost_usd));
    const billed = received
      .filter(({ council }) => workspaceOf(council) === at)
      .reduce((sum, one) => sum + one.micros, 0);
    const stopped = own.filter(({ status }) => status !== "complete").length;
    console.log(
      `${name}: billed ${billed / 1e6} USD and counted ${counted / 1e6}, of a limit of ${limit ?? "none"}; ${stopped} of ${own.length} councils stopped at it`,
    );
    const checks = {
      "one of its councils is in another": own.some(({ workspace }) => workspace !== name),
      "it passed its monthly limit": months.some(({ cost_usd }) => cost_usd > (limit ?? Infinity)),
      "it was billed more than it counted": billed > counted,
      "its spend is not that of its councils":
        counted !== micros(own.map(({ spend }) => spend.cost_usd ?? 0)),
      "it has no limit, and a council stopped at one": limit === null && stopped > 0,
      "it never reached its limit, so the run shows little":
        limit !== null && own.length >= 10 && stopped === 0,
    };
    faults.push(
      ...Object.entries(checks).flatMap(([fault, fails]) =>
        fails ? `Workspace ${name}: ${fault}.` : [],
      ),
    );
  }
  return faults;
}
