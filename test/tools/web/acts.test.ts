// No press does what its person did not mean.
import { describe, expect, test } from "vitest";
import { hashOfKey } from "../../../ledger/api-keys.ts";
import {
  badge,
  beside,
  button,
  deafened,
  drop,
  heading,
  link,
  look,
  useBrowser,
} from "../../support/browser.ts";
import { clientOf } from "../../support/client.ts";
import { gate } from "../../support/model-server.ts";
import { useService } from "../../support/service.ts";
import { expectSoon } from "../../support/soon.ts";

const open = await useBrowser();
const service = await useService();
const locked = await useService({
  env: { COUNCIL_FORBID_SELF_APPROVAL: "true" },
  config: {
    api_keys: ["ada", "ben"].map((name) => ({
      name,
      roles: ["run", "approve"],
      sha256: hashOfKey(`key-of-${name}`),
    })),
  },
});

const pageOf = ({ id }) => open(`${service.url}/councils/${id}`);
const question = (page) => page.getByLabel("Question", { exact: true });
const listed = async (tag) => (await service.send("GET", `/v1/councils?q="${tag}"`)).body.items;

async function atRest(...request) {
  const council = await service.convene(...request);
  await council.rest();
  return council;
}

async function signedIn(url, name) {
  const page = await open(url);
  await page.getByLabel("API key").fill(`key-of-${name}`);
  await page.getByLabel("Stay signed in").check();
  await button(page, "Sign in").click();
  await button(page, "Sign out").waitFor();
  return page;
}

describe("a command for a council that has moved on is refused, with what happened and what was typed", () => {
  test("a raise does not undo another's raise and pause", async () => {
    const held = gate();
    const council = await atRest(
      { budget: { max_model_calls: 2 } },
      (call) => call.all.length > 2 && held.opened,
    );
    const page = await deafened(await pageOf(council));
    await page.getByLabel("Calls", { exact: true }).and(page.locator("input")).fill("9");
    await council.post("/resume", { budget: { max_model_calls: 100 } }, { "council-actor": "ada" });
    await council.post("/pause");
    await button(page, "Raise and resume").click();
    await page.getByText("“Raise and resume” was not done").waitFor();
    expect(await page.getByRole("alert").first().textContent()).toMatch(
      /It is now: Paused.*Budget raisedCalls, from 2 to 100unverified:ada.*Paused.*Not sent: Calls9/,
    );
    await look(page, "overtaken");
    expect(await council.get()).toMatchObject({
      blocker: { kind: "paused" },
      budget: { max_model_calls: 100 },
    });
    held.open();
  });

  test.each([
    ["that missed it", deafened],
    ["that kept up", (page) => page],
    ["that was reloaded", (page) => page],
  ])("an answer does not land on a later denial, in a tab %s", async (tab, prepare) => {
    const council = await atRest({ require_approval: ["ruling"] });
    await council.command("/approvals/A1", { decision: "deny", note: "Too dear" });
    const page = await prepare(await pageOf(council));
    const answer = page.getByLabel("What should the council do instead?");
    await answer.fill("Make it cheaper");
    await council.command("/resume", { answer: "Try again" });
    const { revision } = await council.command("/approvals/A2", {
      decision: "deny",
      note: "Too slow",
    });
    if (prepare !== deafened) await page.getByText("Denied by anonymous: Too slow").waitFor();
    if (tab === "that was reloaded") await page.reload();
    await button(page, "Answer and resume").click();
    await page.getByRole("alert").getByText("Too slow").waitFor();
    expect([await answer.inputValue(), (await council.get()).revision]).toEqual([
      "Make it cheaper",
      revision,
    ]);

    await button(page, "Answer and resume").click();
    await heading(page, "The ruling was denied").waitFor({ state: "detached" });
    expect((await council.get()).answers.at(-1).answer).toBe("Make it cheaper");
  });

  test("a confirm box that was left open archives nothing", async () => {
    const council = await atRest({ budget: { max_model_calls: 2 }, require_approval: ["ruling"] });
    const page = await pageOf(council);
    page.once("dialog", async (dialog) => {
      await council.command("/resume", { budget: { max_model_calls: 99 } });
      await dialog.accept();
    });
    await button(page, "Archive").click();
    await page.getByText("“Archive” was not done").waitFor();
    expect(await council.get()).toMatchObject({ archived: false, blocker: { kind: "approval" } });
  });

  test("a Deny that loses to an Approve outlasts its card", async () => {
    const council = await atRest({ require_approval: ["ruling"] });
    const page = await deafened(await pageOf(council));
    await page.getByLabel("Note for the record").fill("Not before the audit");
    await council.command("/approvals/A1", { decision: "approve" });
    await button(page, "Deny").click();
    await badge(page, "Complete");
    await page.getByText("“Deny” was not done").waitFor();
    expect(await page.locator(".not-done").textContent()).toMatch(
      /Ruling approved.*Not before the audit/,
    );
    await button(page, "Discard").click();
    await page.locator(".not-done").waitFor({ state: "detached" });
  });

  test("a Deny that was pressed offline is told of, once the page is back", async () => {
    const council = await atRest({ require_approval: ["ruling"] });
    const page = await pageOf(council);
    await button(page, "Deny").waitFor();
    await page.context().setOffline(true);
    // A stream that is open stays so, until the page itself drops it.
    await page.getByText("this page may be behind").waitFor();
    await council.command("/approvals/A1", { decision: "approve" });
    await button(page, "Deny").click();
    await page.getByText("Nothing is lost").first().waitFor();
    await page.context().setOffline(false);
    await page.getByText("“Deny” got no answer").waitFor();
    expect(await page.locator(".not-done").textContent()).toContain("Ruling approved");
  });

  test("a change to one field of an item undoes nobody's change to another", async () => {
    const council = await service.convene({
      evidence: [{ text: "Fee: 10" }, { text: "Old." }],
      start: false,
    });
    const page = await open(`${service.url}/councils/${council.id}/evidence`);
    for (const name of ["Edit E1", "Edit E2"]) await button(page, name).click();
    await page.getByLabel("Label of E1").selectOption("fact");
    await page.getByLabel("Text of E2").fill("Rewritten.");
    await council.send("PUT", "/evidence", { evidence: [{ id: "E1", text: "Fee: 900" }] });
    await page
      .getByText("E2 has been removed, so your change to it was not sent. Rewritten.")
      .waitFor();
    await button(page, "Save the changes").click();
    await page.getByText("“Save the changes” was not done").waitFor();
    await button(page, "Save the changes").click();
    await expectSoon(async () => (await council.get("/evidence")).evidence).toMatchObject([
      { text: "Fee: 900", label: "fact" },
    ]);
  });

  test("but words that were sent are not called unsent, though their answer is lost", async () => {
    const council = await atRest({ require_approval: ["ruling"] });
    const page = await pageOf(council);
    await page.getByLabel("Note for the record").fill("Fine by me");
    await page.route("**/approvals/*", (route) => route.fetch());
    await button(page, "Approve").click();
    await badge(page, "Complete");
    await page.reload();
    await page.locator(".acts").getByText("Fine by me").waitFor();
    expect(await page.locator(".not-done").count()).toBe(0);
  });

  test("but a Pause goes through, though a round has ended unseen", async () => {
    const [first, last] = [gate(), gate()];
    const council = await service.convene(
      {},
      ({ kind }) => (kind === "synthesis" ? last : first).opened,
    );
    const page = await deafened(await pageOf(council));
    await button(page, "Pause").waitFor();
    first.open();
    await expectSoon(() => council.of("synthesis").length).toBe(1);
    await button(page, "Pause").click();
    await badge(page, "Paused");
    last.open();
    expect(await page.locator(".not-done").count()).toBe(0);
  });
});

test("a page whose stream has gone silent says so, and then catches up", async () => {
  const council = await service.convene({ start: false });
  const page = await pageOf(council);
  await page.clock.install();
  await page.route("**/events*", () => undefined);
  await Promise.all([page.waitForRequest("**/events*"), page.reload()]);
  await page.clock.fastForward(21_000);
  await page.getByText("this page may be behind").waitFor();
  await council.command("/start");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await expectSoon(
    async () => {
      await page.clock.fastForward(21_000);
      return page.getByText("Complete", { exact: true }).count();
    },
    { interval: 1000 },
  ).toBe(1);
  expect(await page.getByText("this page may be behind").count()).toBe(0);
});

test("signing out in one tab signs out the others, and drops what was typed", async () => {
  const first = await signedIn(`${locked.url}/new`, "ada");
  const second = await beside(first);
  await question(second).fill("Should we sell?");
  await button(first, "Sign out").click();
  await heading(second, "Sign in").waitFor();
  expect(await second.evaluate("sessionStorage.length + localStorage.length")).toBe(0);
});

test("an author is offered no Approve where that would be refused, and another approver is", async () => {
  const council = await clientOf(() => locked.url, locked.models, "key-of-ada").convene({
    require_approval: ["ruling"],
  });
  const own = await signedIn(council.created.web_url, "ada");
  await button(own, "Deny").waitFor();
  await own.getByText("Another approver must").waitFor();
  expect(await button(own, "Approve").count()).toBe(0);
  await look(own, "own-council");
  await button(await signedIn(council.created.web_url, "ben"), "Approve").click();
  await badge(own, "Complete");
});

describe("a form makes one council", () => {
  /** It is sent, and the page is reloaded before the answer comes. */
  async function sentAndReloaded() {
    const { tag } = service.models.expect();
    const page = await open(`${service.url}/new`);
    await question(page).fill(`Should we move? ${tag}`);
    await drop(page, { "plan.md": "Move in May." });
    await page.getByLabel("Label of plan.md").selectOption("fact");
    await page.evaluate(() => {
      const real = fetch;
      window.fetch = (url, init) =>
        real(url, init).then((answer) =>
          url.endsWith("/councils") ? new Promise(() => undefined) : answer,
        );
    });
    await button(page, "Convene the council").click();
    await expectSoon(() => listed(tag)).toHaveLength(1);
    expect(await page.getByLabel("The ruling, before it stands").isDisabled()).toBe(true);
    await page.reload();
    return { page, tag };
  }

  test("when it is sent again after a reload, and takes no edit while it is sent", async () => {
    const { page, tag } = await sentAndReloaded();
    await button(page, "Convene the council").click();
    await page.waitForURL(/councils/);
    expect((await listed(tag)).map(({ web_url }) => web_url)).toEqual([page.url()]);
    await page.goBack();
    expect(await question(page).inputValue()).toBe("");
  });

  test("when it is edited in between, unless another is asked for", async () => {
    const { page, tag } = await sentAndReloaded();
    await page.getByLabel("The ruling, before it stands").check();
    await button(page, "Convene the council").click();
    const href = await link(page, "that made a council").getAttribute("href");
    expect((await listed(tag)).map(({ council_id }) => `/councils/${council_id}`)).toEqual([href]);
    await look(page, "already-convened");
    await button(page, "Use it for another council").click();
    await button(page, "Convene the council").click();
    await page.waitForURL(/councils/);
    expect(await listed(tag)).toHaveLength(2);
  });
});

test("a cost with a decimal comma is read so, and one that could be two amounts is asked about", async () => {
  const { tag } = service.models.expect();
  const page = await open(`${service.url}/new`);
  await question(page).fill(`Should we move? ${tag}`);
  await page.getByLabel("Cost in USD").fill("1,500");
  await page.getByRole("alert").getByText("Cost in USD: That could be 1.5 or 1500").waitFor();
  await page.getByLabel("Cost in USD").clear();
  await page.getByLabel("Cost in USD").pressSequentially("0,50");
  await button(page, "Convene the council").click();
  await page.waitForURL(/councils/);
  expect((await listed(tag))[0].budget.max_cost_usd).toBe(0.5);
});

test("a second click where Pause was does nothing", async () => {
  const held = gate();
  const council = await service.convene({}, () => held.opened);
  const page = await pageOf(council);
  const { x, y, width, height } = await button(page, "Pause").boundingBox();
  const asked = [];
  page.on("dialog", (dialog) => dialog.accept(String(asked.push(dialog.message()))));
  await page.mouse.click(x + width / 2, y + height / 2);
  await button(page, "Archive").waitFor();
  await page.mouse.click(x + width / 2, y + height / 2);
  held.open();
  expect([asked, (await council.get()).archived]).toEqual([[], false]);
});
