// Nothing that is typed or dropped is lost, and the page says what is going on in its own words.
import { utimesSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hashOfKey } from "../../../ledger/api-keys.ts";
import { badge, button, drop, heading, link, look, useBrowser } from "../../support/browser.ts";
import { folderWith } from "../../support/files.ts";
import { gate } from "../../support/model-server.ts";
import { KEY, useService } from "../../support/service.ts";
import { expectSoon } from "../../support/soon.ts";

const open = await useBrowser();
const service = await useService({
  providers: (base_url) => ({ unpriced: { base_url, api_key: KEY } }),
});
const limited = await useService({
  env: { COUNCIL_RATE_LIMIT: "2" },
  config: { api_keys: [{ name: "ada", roles: ["run"], sha256: hashOfKey("key-of-ada") }] },
});

const pageOf = ({ id }, tab = "") => open(`${service.url}/councils/${id}${tab}`);
const question = (page) => page.getByLabel("Question", { exact: true });
const alert = (page, text) => page.getByRole("alert").getByText(text).waitFor();

async function form() {
  const page = await open(`${service.url}/new`);
  await question(page).fill("Should we move?");
  return page;
}

async function convened(page) {
  await button(page, "Convene the council").click();
  await page.waitForURL(/councils/);
  return service.handle(new URL(page.url()).pathname.split("/")[2]);
}

describe("input is kept", () => {
  test("a form's files, labels and dates outlast a reload and Back", async () => {
    const page = await form();
    await drop(page, { "plan.md": "Move in May." });
    await page.getByLabel("Label of plan.md").selectOption("assumption");
    await page.getByLabel("Date of plan.md").fill("30 September 2026");
    await page.reload();
    await link(page, "Council").click();
    await heading(page, "Councils").waitFor();
    await page.goBack();
    await page.getByLabel("Label of plan.md").waitFor();
    await look(page, "form-kept");
    expect((await (await convened(page)).get("/evidence")).evidence).toMatchObject([
      { file: "plan.md", text: "Move in May.", label: "assumption", as_of: "2026-09-30" },
    ]);
  });

  test("a file that the browser did not keep is asked for, and nothing runs without it", async () => {
    const page = await form();
    await drop(page, { "plan.md": "Move in May." });
    await page.getByLabel("Label of plan.md").waitFor();
    await page.addInitScript("delete window.indexedDB");
    await page.reload();
    await button(page, "Convene the council").click();
    await alert(page, "plan.md was not kept by the browser");
    expect(page.url()).toMatch(/new$/);
  });

  test("a file that is saved again is named, and keeps its label when it is added again", async () => {
    const path = `${folderWith({ "plan.md": "Move in May." })}/plan.md`;
    const page = await form();
    await page.getByLabel("Choose files").setInputFiles(path);
    await page.getByLabel("Label of plan.md").selectOption("fact");
    writeFileSync(path, "Move in June.");
    utimesSync(path, 1e9, 1e9);
    await button(page, "Convene the council").click();
    await alert(page, "plan.md has been saved again");
    await look(page, "file-changed");
    await page.getByLabel("Choose files").setInputFiles(path);
    await page.getByText("13 B").waitFor();
    expect((await (await convened(page)).get("/evidence")).evidence).toMatchObject([
      { text: "Move in June.", label: "fact" },
    ]);
  });

  test("a note outlasts a change of tab and a reload, and is shown if the council ends without it", async () => {
    const council = await service.convene({ start: false });
    const page = await pageOf(council, "/evidence");
    await button(page, "Write a note").click();
    await page.getByLabel("Text of note 1").fill("The audit is due.");
    for (const tab of ["Record", "Evidence"]) await link(page, tab).click();
    await page.reload();
    expect(await page.getByLabel("Text of note 1").inputValue()).toBe("The audit is due.");
    await council.command("/start");
    await alert(page, "The audit is due.");
  });

  test("a follow-up keeps its panel's size, and its evidence is brought once", async () => {
    const council = await service.convene({ files: { "plan.md": "Move in May." } });
    const head = await council.rest();
    const page = await open(`${service.url}/new?follows=${council.id}`);
    for (let times = 0; times < 2; times++) {
      await page.reload();
      await button(page, "Bring its evidence").click();
      await page.getByText("Its evidence is below.").waitFor();
    }
    expect(await page.getByLabel("Panel size").inputValue()).toBe("3");
    await question(page).fill("And the cache?");
    expect((await (await convened(page)).get()).evidence_pack_id).toBe(head.evidence_pack_id);

    await link(page, council.question).click();
    await page.getByText("Followed by").waitFor();
    await look(page, "followed");
    await link(page, "And the cache?").click();
    await heading(page, "And the cache?").waitFor();
  });
});

describe("the page says what is going on", () => {
  test("the estimate has no price while the next is made, and says when that takes long", async () => {
    const page = await form();
    await page.getByText(/^\$/).first().waitFor();
    const slow = gate();
    await page.route("**/estimates", (route) => slow.opened.then(() => route.continue()));
    await drop(page, { "plan.md": "Move in May." });
    await page.getByText("Still waiting for the service").waitFor();
    expect(await page.locator(".estimate").textContent()).toMatch(/^Estimating…[^$]*$/);
    await look(page, "estimating");
    slow.open();
    await page.getByText("Still waiting for the service").waitFor({ state: "detached" });
  });

  test("that the service does not answer is said only while it does not", async () => {
    const page = await form();
    await page.route(/v1|healthz/, (route) => route.abort());
    await page.getByLabel("Options").fill("Move\nStay");
    await alert(page, "The service does not answer");
    await page.unrouteAll();
    await page.getByRole("alert").waitFor({ state: "detached" });

    await page.route(/v1|healthz/, (route) => route.abort());
    await button(page, "Convene the council").click();
    await alert(page, "The service does not answer");
    await page.unrouteAll();
    await alert(page, "The service is back");
    expect(await page.getByText("does not answer").count()).toBe(0);
  });

  test("a sign-in that is over the rate limit says so, and does not wait it out", async () => {
    const page = await open(limited.url);
    await page.getByLabel("API key").fill("a-guess");
    await limited.send("GET", "/v1/caller");
    const asked = [];
    page.on("request", (request) => asked.push(request.url()));
    await button(page, "Sign in").click();
    await alert(page, /Try again in \d+ s/);
    expect(asked).toHaveLength(1);
  });

  test("a call that will be tried again is no failure", async () => {
    const council = await service.convene(
      { protocol: "vote", options: [], models: { default: "mock:down" } },
      (_, reply) => reply.send(503, {}, { "retry-after": "3600" }),
    );
    const page = await pageOf(council);
    await page
      .locator(".seat")
      .getByText(/^Trying again: /)
      .first()
      .waitFor();
    expect(await page.locator(".failed").count()).toBe(0);
    await look(page, "retrying");
    await button(page, "Pause").click();
    await page
      .getByText(/^Trying again: /)
      .first()
      .waitFor({ state: "detached" });
  });

  test("a field that is wrong is marked, in the form's own words", async () => {
    const page = await form();
    await page.getByLabel("Options").fill("Stay\nMove\nstay");
    await drop(page, { "plan.md": "Move in May." });
    await page.getByLabel("Date of plan.md").fill("3/4/2026");
    await alert(page, "Options: “stay” is there twice.");
    await alert(page, "Date of plan.md: 3/4/2026 is ambiguous");
    expect(await page.locator("[aria-invalid]").count()).toBe(2);
    await look(page, "mistakes");
  });

  test("a model with no price has a way on, in the form and at a stop", async () => {
    const page = await form();
    await page.getByLabel("Cost in USD").fill("2");
    await page.getByText("Other limits, and the model").click();
    await page.getByLabel("Model", { exact: true }).fill("unpriced:a");
    await alert(page, "Cost in USD: No price is known for unpriced:a");
    await button(page, "Set no limit on cost").click();
    expect((await (await convened(page)).get()).budget.max_cost_usd).toBeNull();

    const council = await service.convene(
      {},
      (call, reply) => call.model === "a" && reply.send(401, {}),
    );
    const stop = await pageOf(council);
    await stop.getByLabel("Another model").fill("unpriced:b");
    await button(stop, "Try again").click();
    await button(stop, "Set no limit on cost").click();
    await look(stop, "no-price");
    await button(stop, "Try again").click();
    await badge(stop, "Complete");
  });

  test("a vote takes its attempts, and warns that it does not choose among options", async () => {
    const page = await form();
    await page.getByRole("radio", { name: /^Vote/ }).check();
    await page.getByLabel("Attempts").fill("2");
    await page.getByLabel("Options").fill("Move\nStay");
    await page.getByText("A vote answers only yes or no").waitFor();
    await look(page, "form-vote");
    expect((await (await convened(page)).get()).budget.max_attempts).toBe(2);
  });

  test("a hidden tab's title keeps up", async () => {
    const council = await service.convene({ start: false });
    const page = await pageOf(council);
    await heading(page, "A draft").waitFor();
    await page.evaluate(() => {
      Object.defineProperty(document, "hidden", { value: true });
      document.dispatchEvent(new Event("visibilitychange"));
    });
    await council.command("/start");
    await expectSoon(() => page.title()).toMatch(/^Complete: /);
  });
});

describe("the list", () => {
  test("a search is read as it is typed, and says when only archived councils match", async () => {
    const council = await service.convene({
      question: "Close the customer’s Zürich office, or not?",
      start: false,
    });
    const page = await open(service.url);
    for (const typed of [
      "zurich",
      "customer's",
      '"zurich office"',
      "Zürich,",
      council.id.slice(0, 8),
    ]) {
      await page.getByRole("searchbox").fill("nothing-has-this");
      await heading(page, "No council matches").waitFor();
      await page.getByRole("searchbox").fill(typed);
      await link(page, council.question).waitFor();
    }
    expect(await page.locator("main h2").allTextContents()).toEqual(["Waiting for a person"]);
    await council.post("/archive");
    await page.getByRole("searchbox").fill("zurich");
    await heading(page, "Only archived councils match").waitFor();
    await look(page, "list-archived-match");
    await link(page, "Show them").click();
    await link(page, council.question).waitFor();
  });

  test("the last Show more hands on the focus, and Back finds the place", async () => {
    for (let count = 0; count < 27; count++)
      await service.convene({ question: "Paint the shed?", start: false });
    const page = await open(`${service.url}/?q=shed`);
    const rows = page.locator(".councils a");
    const focused = () => rows.evaluateAll((all) => all.indexOf(document.activeElement));
    await button(page, "Show more").press("Enter");
    await expectSoon(focused).toBe(25);
    await rows.last().scrollIntoViewIfNeeded();
    const top = await page.evaluate("scrollY");
    await rows.last().press("Enter");
    await heading(page, "A draft").waitFor();
    await page.goBack();
    await expectSoon(async () => [await focused(), await page.evaluate("scrollY")]).toEqual([
      26,
      top,
    ]);
  });
});
