// The web app's main paths, in real Chromium.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hashOfKey } from "../../../ledger/api-keys.ts";
import { run } from "../../../ledger/sql/store.ts";
import {
  badge,
  button,
  download,
  drop,
  file,
  heading,
  link,
  look,
  useBrowser,
} from "../../support/browser.ts";
import { clientOf } from "../../support/client.ts";
import { council as command } from "../../support/command.ts";
import { haystack } from "../../support/haystack.ts";
import { gate } from "../../support/model-server.ts";
import { EVIDENCE, OPTIONS } from "../../support/requests.ts";
import {
  claiming,
  deadlocking,
  INVENTED,
  wantingAnAnswer,
  wantingEvidence,
} from "../../support/scripts.ts";
import { useService } from "../../support/service.ts";
import { expectSoon } from "../../support/soon.ts";

const ROLES = { ada: ["run", "approve"], guest: ["read"] };

const open = await useBrowser();
const service = await useService({ temporal: true });
const locked = await useService({
  config: {
    api_keys: Object.entries(ROLES).map(([name, roles]) => ({
      name,
      roles,
      sha256: hashOfKey(`key-of-${name}`),
    })),
  },
});

const capped = await useService({ config: { budget_ceiling: { max_model_calls: 7 } } });

const MARKUP = `<img src=x onerror="window.ran=1"><script>window.ran=1</script> [a](javascript:1)`;

const pageOf = ({ id }) => open(`${service.url}/councils/${id}`);
async function expectOnlyText(page) {
  expect(await page.locator("main").textContent()).toContain(MARKUP);
  expect(await page.locator("main :is(img, script, a[href^=javascript])").count()).toBe(0);
  expect(await page.evaluate("window.ran")).toBeUndefined();
}

test("a person convenes a council, raises its budget, approves its ruling, and takes its record away", async () => {
  const held = gate();
  const { tag, requests } = service.models.expect(async (call, reply) => {
    if (call.kind === "analysis" && call.all.length === 3) await held.opened;
    if (call.kind === "critique")
      reply.answer({
        strongest_opposing_point: `Waiting another winter may well prove cheaper, given falling hardware prices. ${MARKUP}`,
      });
    if (call.kind !== "synthesis") return;
    const grounds = [{ claim: EVIDENCE[0].text.split("\n")[0], citation: "E1.1" }];
    reply.answer({ grounds, ruling: { ...reply.valid().ruling, decision: `Move. ${MARKUP}` } });
  });
  const page = await open(service.url);
  await heading(page, "No councils yet").waitFor();
  await look(page, "list-empty");

  await link(page, "New council").click();
  await page.getByLabel("Question", { exact: true }).waitFor();
  await look(page, "form-empty");
  await page.getByLabel("Question", { exact: true }).fill(`Should we move? ${MARKUP} ${tag}`);
  await page.getByLabel("Options").fill(OPTIONS.join("\n"));
  await drop(page, { "load-test.md": `${MARKUP} ${EVIDENCE[0].text}`, ".env": "KEY=1" });
  await page.getByText(".env may hold secrets").waitFor();
  await page.getByLabel("Label of load-test.md").selectOption("fact");
  await page.getByLabel("Panel size").selectOption("3");
  await page.getByLabel("Calls").fill("4");
  await page.getByLabel("The ruling, before it stands").check();
  await button(page, "Allow 8 calls").waitFor();
  await look(page, "form-filled");
  expect(requests).toEqual([]);

  await button(page, "Convene the council").click();
  await page.getByText("2 of 3 answered").waitFor();
  await look(page, "in-progress");
  held.open();

  await heading(page, "The budget has run out").waitFor();
  await look(page, "exhausted");
  expect(requests).toHaveLength(4);
  await button(page, "Raise and resume").click();

  await heading(page, "Approve this ruling?").waitFor();
  await look(page, "ruling-proposed");
  await expectOnlyText(page);
  await page.getByLabel("Note for the record").fill(MARKUP);
  await button(page, "Approve").click();

  await heading(page, "Ruling").waitFor();
  await look(page, "complete");
  await expectOnlyText(page);
  expect(requests).toHaveLength(8);
  expect(await page.locator("main h2").first().textContent()).toBe("Ruling");

  const id = new URL(page.url()).pathname.split("/")[2];
  const council = service.handle(id);
  const head = await council.get();
  await button(page, "E1.1").first().click();
  const { passages } = await council.get("/evidence/E1.1");
  expect(await page.getByRole("dialog").locator("blockquote").textContent()).toBe(passages[0].text);
  await look(page, "passage");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await link(page, "Report").click();
  await page.getByLabel("With each seat's turns").check();
  await page.getByRole("article").getByRole("heading", { name: "Round 2" }).waitFor();
  await look(page, "report");
  await expectOnlyText(page);

  await link(page, "Evidence").click();
  await page.getByText("load-test.md").waitFor();
  await look(page, "evidence");

  await link(page, "Record").click();
  await page.getByText("Sound", { exact: true }).waitFor();
  await page.getByText("Resumed", { exact: true }).click();
  await page.locator("ins", { hasText: /^to 8$/ }).waitFor();
  expect(await page.locator(".chain > li").count()).toBe(head.revision);
  await look(page, "record");

  const bundle = await download(page, "Bundle, the whole record");
  const [{ did }] = (await service.send("GET", "/v1/keys")).body.items;
  const verified = await command(["verify", bundle, "--key", did, "--head", head.manifest_id])
    .ended;
  expect(verified.code, verified.output).toBe(0);
  const report = await download(page, "Report in Markdown");
  expect(readFileSync(report, "utf8")).toBe(await council.get("/report"));

  await link(page, "Follow up").click();
  await button(page, "Bring its evidence").click();
  await page.getByLabel("Label of load-test.md").waitFor();
  await page.getByLabel("Question", { exact: true }).fill("And the cache?");
  await look(page, "follow-up");
  await button(page, "Convene the council").click();
  await page.waitForURL(/\/councils\//);
  const later = await service.handle(new URL(page.url()).pathname.split("/")[2]).rest();
  expect(later).toMatchObject({
    follows: head.manifest_id,
    evidence_pack_id: head.evidence_pack_id,
  });
});

describe("each stop has its way on", () => {
  test("a panel is denied, and the next approved, by keyboard alone", async () => {
    const council = await service.convene({ panel: { size: 3 }, require_approval: ["panel"] });
    const page = await pageOf(council);
    const tabTo = async (target) => {
      await target.waitFor();
      for (let presses = 0; presses < 40; presses++) {
        if (await target.evaluate((element) => element === document.activeElement)) return;
        await page.keyboard.press("Tab");
      }
      expect.unreachable("Tab does not reach it");
    };
    await tabTo(page.getByLabel("Note for the record"));
    await look(page, "panel-proposed");
    await page.keyboard.type("Nobody speaks for support");
    await tabTo(button(page, "Deny"));
    await page.keyboard.press("Enter");
    await tabTo(page.getByLabel("What should the council do instead?"));
    await look(page, "denied");
    await page.keyboard.type("Seat support");
    await tabTo(button(page, "Answer and resume"));
    await page.keyboard.press("Enter");
    await tabTo(button(page, "Approve"));
    await page.keyboard.press("Space");
    await badge(page, "Complete");
    expect((await council.get()).approvals).toMatchObject([
      { status: "denied", note: "Nobody speaks for support" },
      { status: "approved" },
    ]);
  });

  test("a question is answered", async () => {
    const council = await service.convene({ protocol: "four-voice" }, wantingAnAnswer);
    const page = await pageOf(council);
    await page.getByLabel("Your answer").fill("The orders database");
    await look(page, "clarification");
    for (const tab of ["Evidence", "Overview"]) await link(page, tab).click();
    await button(page, "Answer and resume").click();
    await badge(page, "Complete");
    await look(page, "complete-four-voice");
    expect(council.requests.at(-1).text).toContain("The orders database");
  });

  test("a file is replaced by its name, and one that is not UTF-8 takes an encoding", async () => {
    const council = await service.convene({
      evidence: [],
      files: { "plan.txt": "Old." },
      start: false,
    });
    const page = await pageOf(council);
    await link(page, "Evidence").click();
    await page
      .locator("input[type=file]")
      .setInputFiles(file("plan.txt", Buffer.from("a3f3649f206973206f70656e2e", "hex")));
    await page.getByLabel("Encoding of plan.txt").fill("windows-1250");
    expect(await page.getByLabel("Replace the earlier plan.txt").isChecked()).toBe(true);
    await look(page, "replacing");
    await button(page, "Add evidence").click();
    await expectSoon(async () => (await council.get("/evidence")).evidence).toMatchObject([
      { id: "E1", text: "Łódź is open." },
    ]);
  });

  test("the estimate offers to read a pack that does not fit, and the council then does", async () => {
    const page = await open(`${service.url}/new`);
    await page.getByLabel("Question", { exact: true }).fill("Should we move the database?");
    await drop(page, { "notes.txt": haystack(900_000, "It is leased.").text });
    await button(page, "Have every passage read").click();
    await button(page, "Use the index alone").waitFor();
    await look(page, "whole");
    await button(page, "Convene the council").click();
    await badge(page, "Complete");
    await link(page, "Report").click();
    await page.getByText(/Readers went through/).waitFor();
    expect(await page.locator("main").textContent()).toMatch(/of them \(100%\)/);
  });

  test("missing evidence is added, and a file that cannot be read loses nothing", async () => {
    const council = await service.convene({}, wantingEvidence);
    const page = await pageOf(council);
    const chooser = page.getByLabel("Choose files");
    await chooser.setInputFiles([file("audit.md", "It was audited."), file("scan.pdf", "%PDF-1")]);
    await button(page, "Remove scan.pdf").waitFor();
    await chooser.setInputFiles(file("deploy.txt", `-----BEGIN ${"PRIVATE"} KEY-----`));
    await page.getByText("deploy.txt seems to hold a private key").waitFor();
    await button(page, "Add and resume").click();
    await page.getByRole("alert").getByText("scan.pdf").waitFor();
    await look(page, "missing-evidence");
    await button(page, "Remove scan.pdf").click();
    await button(page, "Add and resume").click();
    await badge(page, "Complete");
    expect(council.requests.at(-1).text).toContain("It was audited.");
  });

  test("a deadlock is accepted", async () => {
    const council = await service.convene({ protocol: "vote", options: [] }, deadlocking());
    const page = await pageOf(council);
    await page.getByText("Or end with no consensus").click();
    await page.getByLabel("Why, for the record").fill("The board decides");
    await look(page, "deadlock");
    await button(page, "Accept the deadlock").click();
    await badge(page, "Complete");
    await page.getByText("No consensus", { exact: true }).waitFor();
    await look(page, "complete-vote");
    expect((await council.get()).ruling.accepted_risk.note).toBe("The board decides");
  });

  test("a model that fails is changed", async () => {
    const council = await service.convene({ protocol: "panel" }, (call, reply) => {
      if (call.model === "a") reply.send(401, { error: { message: MARKUP } });
    });
    const page = await pageOf(council);
    await page.getByLabel("Another model").fill("mock:b");
    await page.getByText("Seats aristotle, ada, feynman have no usable reply").waitFor();
    await look(page, "provider");
    await expectOnlyText(page);
    await button(page, "Try again").click();
    await badge(page, "Complete");
    await look(page, "complete-panel");
  });

  test("a draft is started, paused and archived", async () => {
    const held = gate();
    const council = await service.convene({ start: false }, () => held.opened);
    const page = await pageOf(council);
    await heading(page, "A draft").waitFor();
    await look(page, "draft");
    await button(page, "Start").click();
    await button(page, "Pause").click();
    await button(page, "Resume").waitFor();
    await look(page, "paused");
    held.open();
    page.once("dialog", (dialog) => dialog.accept());
    await button(page, "Archive").click();
    await badge(page, "Archived");
    await look(page, "archived");
    expect((await council.get()).archived).toBe(true);
  });
});

test("the list puts what needs a person first, searches, and marks a rehearsal", async () => {
  const question = "Should we rename the walrus?";
  const waiting = await service.convene({ question, require_approval: ["ruling"] });
  const newer = await service.convene({ question, models: { default: "rehearsal" } });
  await Promise.all([waiting.rest(), newer.rest()]);
  const page = await open(service.url);
  await heading(page, "Waiting for a person").waitFor();
  await look(page, "list");
  await page.getByRole("searchbox").fill("walrus");
  await expectSoon(() => page.locator(".councils a").allTextContents()).toEqual([
    waiting.question,
    newer.question,
  ]);
  await link(page, newer.question).click();
  await page.getByText("no model was consulted").waitFor();
  await page.goBack();
  await page.getByRole("searchbox").fill("zebra");
  await heading(page, "No council matches").waitFor();
  await look(page, "list-no-match");
});

test("a page says that it is loading, that it failed and that it is behind, and then catches up", async () => {
  const council = await service.convene({ start: false });
  const page = await open(`${service.url}/councils/ffffffff`);
  await page.getByRole("heading", { name: "no such council" }).waitFor();
  await look(page, "not-found");

  const slow = gate();
  await page.route("**/v1/councils/**", (route) => slow.opened.then(() => route.abort()));
  await page.goto(`${service.url}/councils/${council.id}`);
  await page.getByText("Loading").waitFor({ state: "attached" });
  await look(page, "loading");
  slow.open();
  await heading(page, "The council cannot be shown").waitFor();
  await look(page, "failed");

  await page.route("**/events*", (route) => route.abort());
  await page.unroute("**/v1/councils/**");
  await page.getByText("this page may be behind").waitFor();
  await look(page, "behind");
  await council.command("/start");
  await page.unrouteAll();
  await badge(page, "Complete");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("where keys are on, a person signs in, and acts under their key's name and roles", async () => {
  const ada = clientOf(() => locked.url, locked.models, "key-of-ada");
  const council = await ada.convene({ require_approval: ["ruling"] });
  const page = await open(council.created.web_url);
  const signIn = async (key) => {
    await page.getByLabel("API key").fill(key);
    await page.keyboard.press("Enter");
  };
  await signIn("a-guess");
  await page.getByText("That key is unknown or revoked.").waitFor();
  await look(page, "sign-in");

  await signIn("key-of-guest");
  await page.getByText("the key guest lacks it").waitFor();
  expect(await button(page, "Approve").count()).toBe(0);
  await button(page, "Sign out").click();
  expect(await page.evaluate("sessionStorage.length + localStorage.length")).toBe(0);

  await signIn("key-of-ada");
  await button(page, "Approve").waitFor();
  await page.reload();
  await button(page, "Approve").click();
  await badge(page, "Complete");
  await look(page, "signed-in");
  expect((await council.get()).approvals[0].decided_by).toBe("ada");
});

test("the policy bars markup from strings, and any other origin", async () => {
  const page = await open(service.url);
  page.removeAllListeners("console");
  page.removeAllListeners("request");
  await expect(page.evaluate("document.body.innerHTML = '<b>'")).rejects.toThrow("TrustedHTML");
  const asking = page.evaluate(`fetch("${locked.url}/healthz", { mode: "no-cors" })`);
  await expect(asking).rejects.toThrow("Failed to fetch");
});

describe("when the service itself is in the way", () => {
  const { db } = capped.ledger.engine;
  const refuse = (table, why, on = db) =>
    run(
      on,
      `create trigger refuse before insert on ${table} begin select raise(abort, '${why}'); end`,
    );

  test("a stall shows while it lasts, and a fault is resumed from its card", async () => {
    const held = gate();
    const council = await capped.convene({}, () => held.opened);
    const page = await open(`${capped.url}/councils/${council.id}`);
    await expectSoon(() => council.requests.length).toBe(3);
    await refuse("revisions", "the table is frozen");
    held.open();
    await badge(page, "Stalled");
    await page.getByText(/cannot go on: the table is frozen/).waitFor();
    await look(page, "stalled");

    await capped.ledger.transact(council.id, async (transaction) => {
      await run(transaction.db, "drop trigger refuse");
      await refuse("calls", "no room", transaction.db);
    });
    await heading(page, "The service failed").waitFor();
    expect(await page.getByText(/the table is frozen/).count()).toBe(0);
    await look(page, "fault");
    await run(db, "drop trigger refuse");
    await button(page, "Try again").click();
    await badge(page, "Complete");
  });

  test("a wait for the provider shows, and can be cut short", async () => {
    const council = await service.convene(
      { panel: { size: 3 }, models: { default: "mock:limited" } },
      (call, reply) => call.all.length === 1 && reply.send(429, {}, { "retry-after": "3600" }),
    );
    const page = await pageOf(council);
    await badge(page, "Waiting");
    await page.getByText(/^Waiting until .* UTC/).waitFor();
    await look(page, "waiting");
    await button(page, "Try now").click();
    await badge(page, "Complete");
    expect(await page.getByText(/Waiting/).count()).toBe(0);
  });

  test("a stop at the ceiling says who can lift it", async () => {
    const council = await capped.convene({ panel: undefined });
    await council.rest();
    const page = await open(`${capped.url}/councils/${council.id}`);
    expect(await page.locator(".action").textContent()).toContain(
      "raise budget_ceiling.max_model_calls",
    );
  });
});

test("an approver sees each ground's mark, and an unsupported one beside its passage", async () => {
  const council = await service.convene(
    { use_checker: true, require_approval: ["unsupported"] },
    (call, reply) => {
      if (call.kind === "synthesis")
        claiming(reply, { ...INVENTED, claim: `${INVENTED.claim} <b>So</b>` });
    },
  );
  await council.rest();
  const page = await pageOf(council);
  const caveats = page.locator(".caveats");
  await caveats.getByText("97% and 4,200 are not in E1.2").waitFor();
  expect(await caveats.locator("blockquote").textContent()).toContain("refused 14 of our 212");
  expect((await page.locator(".verdict .support").allTextContents()).slice(0, 2)).toEqual([
    "Unsupported",
    "Supported",
  ]);
  expect(await caveats.textContent()).toContain("<b>So</b>");
  await button(page, "Approve").waitFor();
  await look(page, "approval-unsupported");
});
