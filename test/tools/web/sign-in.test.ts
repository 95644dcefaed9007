// Signing in at a real provider, with the service under a path behind a proxy.
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import {
  Client,
  discoverOAuthProtectedResourceMetadata,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { UnsecuredJWT } from "jose";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { hashOfKey } from "../../../ledger/api-keys.ts";
import { badge, beside, button, heading, link, look, useBrowser } from "../../support/browser.ts";
import { clientOf } from "../../support/client.ts";
import { council as command } from "../../support/command.ts";
import { scratchFolder } from "../../support/files.ts";
import { GROUPS, SECRET, useProvider } from "../../support/oidc.ts";
import { useService } from "../../support/service.ts";

let takesPathOff = true;
const proxy = createServer((request, response) => {
  if (!request.url.startsWith("/tools/council")) return void response.writeHead(404).end();
  const path = takesPathOff ? request.url.slice("/tools/council".length) || "/" : request.url;
  const { method, headers } = request;
  const onward = forward(service.url + path, { method, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  response.on("close", () => onward.destroy());
  request.pipe(onward.on("error", () => response.destroy()));
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
afterAll(() => proxy.close().closeAllConnections());
const site = `http://127.0.0.1:${proxy.address().port}/tools/council`;

const provider = await useProvider(site);
const { issuer } = provider;
const open = await useBrowser();
const service = await useService({
  env: { COUNCIL_PUBLIC_URL: site, OIDC_SECRET: SECRET, COUNCIL_FORBID_SELF_APPROVAL: "true" },
  config: {
    oidc: { issuer, client_id: "council", client_secret_env: "OIDC_SECRET", groups: GROUPS },
    api_keys: [{ name: "ci", roles: ["run"], workspace: "legal", sha256: hashOfKey("key") }],
    workspaces: { legal: { monthly_limit_usd: 50 } },
  },
});
const as = (secret) => clientOf(() => site, service.models, secret);
const callerWith = (secret) => as(secret).send("GET", "/v1/caller");

async function atProvider(page, who) {
  await page.getByLabel("Who").fill(who);
  await button(page, "Go on").click();
}

async function signedIn(who, path = "/") {
  const page = await open(site + path, issuer);
  await link(page, "Sign in with your company account").click();
  await atProvider(page, who);
  return page;
}

const sessionIn = async (page) =>
  (await page.context().cookies()).find(({ name }) => name === "council_session");

test("a person follows a link, signs in, approves under their own identity, and signs out of every tab", async () => {
  const council = await as("key").convene({ require_approval: ["ruling"] });
  const { web_url } = await council.rest();
  const page = await open(web_url, issuer);
  await heading(page, "Sign in").waitFor();
  await look(page, "sign-in-provider");
  await link(page, "Sign in with your company account").click();
  await atProvider(page, "u-1");
  await button(page, "Approve").click();
  await badge(page, "Complete");
  await look(page, "workspaces");
  expect([page.url(), await page.getByLabel("Workspace").inputValue()]).toEqual([web_url, "legal"]);
  expect((await council.get()).approvals).toMatchObject([
    { decided_by: "Dana Lee (dana@example.com)", identity: { issuer, subject: "u-1" } },
  ]);

  const cookie = await sessionIn(page);
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: "Lax", path: "/tools/council" });
  for (const origin of [issuer, undefined]) {
    const headers = { cookie: `${cookie.name}=${cookie.value}`, ...(origin && { origin }) };
    const { body } = await as().send(
      "POST",
      `/v1/councils/${council.id}/annex`,
      { kind: "note", note: "Forged." },
      headers,
    );
    expect(body).toMatchObject({ status: 403, detail: expect.stringContaining("another Origin") });
  }

  const asAgent = { cookie: `${cookie.name}=${cookie.value}`, origin: new URL(site).origin };
  expect((await as().send("POST", "/mcp", {}, asAgent)).body).toMatchObject({
    status: 401,
    detail: expect.stringContaining("not a session"),
  });

  await link(page, "Council").click();
  await link(page, "What they cost").click();
  await page.getByText("Started by: ci").waitFor();
  await look(page, "spend");
  await page.getByLabel("Workspace").selectOption("default");
  await page.getByText("Nothing has been spent yet.").waitFor();

  const other = await beside(page);
  await heading(other, "Spend").waitFor();
  await button(page, "Sign out").click();
  for (const tab of [page, other]) await heading(tab, "Sign in").waitFor();
  expect((await callerWith(cookie.value)).body.detail).toContain("session has ended");
});

test("the app also works where the proxy passes its path on", async () => {
  takesPathOff = false;
  onTestFinished(() => void (takesPathOff = true));
  const page = await signedIn("u-2", "/new");
  await page
    .getByLabel("Question", { exact: true })
    .fill(`Sign the lease? ${service.models.expect().tag}`);
  await button(page, "Convene the council").click();
  await badge(page, "Complete");
  await link(page, "Record").click();
  await page.reload();
  await badge(page, "Complete");
  expect(page.url()).toMatch(new RegExp(`^${site}/councils/[\\w-]+/record$`));
});

test("under that path, the app learns when the service is back", async () => {
  const page = await signedIn("u-2", "/new");
  await page.getByLabel("Question", { exact: true }).fill("Sign the lease?");
  await page.route(/v1|healthz/, (route) => route.abort());
  await button(page, "Convene the council").click();
  await page.getByText("The service does not answer").first().waitFor();
  await page.unrouteAll();
  await page.getByText("The service is back").waitFor();
  expect(await page.getByText("does not answer").count()).toBe(0);
});

test("a code that is replayed is refused with the cause, with or without the cookie that began it", async () => {
  const page = await open(site, issuer);
  await link(page, "Sign in with your company account").click();
  await page.getByLabel("Who").waitFor();
  const begun = (await page.context().cookies()).find(({ name }) =>
    name.startsWith("council_sign_in"),
  );
  const [back] = await Promise.all([
    page.waitForRequest(/auth\/callback/),
    atProvider(page, "u-2"),
  ]);
  await button(page, "Sign out").waitFor();
  for (const [headers, cause] of [
    [{}, "began in another browser"],
    [{ cookie: `${begun.name}=${begun.value}` }, "The provider refused the code"],
  ]) {
    const answer = await fetch(back.url(), { headers, redirect: "manual" });
    expect([answer.status, await answer.text()]).toEqual([401, expect.stringContaining(cause)]);
    expect(answer.headers.getSetCookie().join()).not.toContain("council_session");
  }
});

test("a person in no workspace is told so, and gets no session", async () => {
  const page = await signedIn("u-3");
  await page.getByText("is in no workspace. The provider names the groups visitors").waitFor();
  expect(await sessionIn(page)).toBeUndefined();
});

test("council login signs a terminal in by the device flow, and logout ends that", async () => {
  const env = { COUNCIL_URL: site, COUNCIL_DATA_DIR: scratchFolder() };
  expect((await command(["list"], env).ended).output).toContain("council login");
  const login = command(["login"], env);
  const page = await open((await login.says(/Open (\S+) and/))[1]);
  await button(page, "Confirm").click();
  await atProvider(page, "u-2");
  expect(await login.ended).toMatchObject({
    code: 0,
    output: expect.stringMatching(/Signed in as Dana Lee.*legal \(run, approve\)/),
  });
  expect((await command(["spend"], env).ended).output).toContain("legal has a limit of $50");
  await command(["logout"], env).ended;
  expect((await command(["spend"], env).ended).code).toBe(2);
});

describe("an access token", () => {
  test("of the provider's works for the API, and for an agent that finds the provider from /mcp", async () => {
    const { headers } = await as().send("POST", "/mcp", {});
    const resourceMetadataUrl = /resource_metadata="(.*?)"/.exec(
      headers.get("www-authenticate"),
    )[1];
    const metadata = await discoverOAuthProtectedResourceMetadata(`${site}/mcp`, {
      resourceMetadataUrl,
    });
    expect(metadata).toMatchObject({ resource: `${site}/mcp`, authorization_servers: [issuer] });
    const token = await provider.accessToken(metadata.resource);
    expect((await callerWith(token)).body).toMatchObject({
      workspace: "legal",
      identity: { issuer, subject: "council" },
    });
    const agent = new Client({ name: "test", version: "1" });
    onTestFinished(() => agent.close());
    await agent.connect(
      new StreamableHTTPClientTransport(new URL(metadata.resource), {
        authProvider: { token: async () => token },
      }),
    );
    expect((await agent.callTool({ name: "get_spend" })).content[0].text).toContain(
      '"workspace":"legal"',
    );
  });

  test.each([
    ["has expired", () => provider.signed("u-1", { exp: Date.now() / 1000 - 60 })],
    ["missing exp", () => provider.signed("u-1", { exp: undefined })],
    [
      "is unsigned",
      () =>
        new UnsecuredJWT({ iss: issuer, aud: site, sub: "u-1", groups: ["lawyers"] })
          .setExpirationTime("1h")
          .encode(),
    ],
    ["another issuer", () => provider.signed("u-1", { iss: "https://elsewhere.example" })],
    ["another audience", () => provider.accessToken("https://elsewhere.example")],
    ["another audience", () => provider.signed("u-1", { aud: "council" })],
    [
      "not signed by",
      async () =>
        (await provider.signed("u-3")).replace(
          /\..*\./,
          /\..*\./.exec(await provider.signed("u-1"))[0],
        ),
    ],
  ])("is refused with the cause: %s", async (cause, make) => {
    expect((await callerWith(await make())).body).toMatchObject({
      status: 401,
      detail: expect.stringContaining(cause),
    });
  });

  test("carries an identity, by which nobody approves their own, whatever the names", async () => {
    const council = await as(await provider.signed("u-2")).convene({
      require_approval: ["ruling"],
    });
    await council.rest();
    const approve = async (token) =>
      (
        await as(await token)
          .handle(council.id)
          .post("/approvals/A1", { decision: "approve" })
      ).status;
    expect(await approve(provider.signed("u-2", { name: "Someone Else" }))).toBe(403);
    expect(await approve(provider.signed("u-1"))).toBe(200);
    await council.rest();
    const { body } = await council.post("/annex", { kind: "outcome", result: "right" });
    expect(body.items).toMatchObject([{ identity: { issuer, subject: "u-2" } }]);
  });
});

test("neither an outage nor new keys lock out a session, and neither lets anyone in", async () => {
  const page = await signedIn("u-2");
  await button(page, "Sign out").waitFor();
  const [session, old] = [(await sessionIn(page)).value, await provider.signed("u-2")];
  const statuses = (...secrets) =>
    Promise.all(secrets.map(async (one) => (await callerWith(one)).status));

  provider.setDown(true);
  onTestFinished(() => provider.setDown(false));
  await provider.rotate();
  const fresh = await provider.signed("u-2");
  expect(await statuses(session, "key", old, fresh)).toEqual([200, 200, 200, 503]);
  expect((await as().send("POST", "/auth/device")).body.detail).toContain(
    "provider does not answer",
  );

  provider.setDown(false);
  expect(await statuses(session, fresh)).toEqual([200, 200]);
  expect(await statuses(old)).toEqual([401]);
  await button(await signedIn("u-1"), "Sign out").waitFor();
});
