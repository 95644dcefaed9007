// Everything in a record can be read from its page.
import { describe, expect, test } from "vitest";
import { badge, button, file, heading, link, look, useBrowser } from "../../support/browser.ts";
import { gate } from "../../support/model-server.ts";
import { deadlocking, voting, wantingEvidence } from "../../support/scripts.ts";
import { useService } from "../../support/service.ts";
import { expectSoon } from "../../support/soon.ts";

const open = await useBrowser();
const service = await useService();

const pageOf = ({ id }, tab = "") => open(`${service.url}/councils/${id}${tab}`);
const opened = (page) => page.getByRole("dialog").locator("blockquote").textContent();

const terms = (price) =>
  `${"The parties agree to the usual terms. ".repeat(20)}The fee is ${price} a year.`;

test("every revision and pack can be read, and an edit deep in an item is shown", async () => {
  const council = await service.convene({
    evidence: [{ text: terms("$10,000") }],
    require_approval: ["ruling"],
  });
  await council.rest();
  await council.send("PUT", "/evidence", { evidence: [{ id: "E1", text: terms("$900,000") }] });
  await council.command("/resume", { budget: { max_model_calls: 99 } });
  const page = await pageOf(council, "/record");
  for (const cause of ["Created", "Evidence changed", "Resumed"])
    await page.locator("summary").getByText(cause, { exact: true }).click();
  await page.locator(".chain > li").first().getByText(council.question).waitFor();
  const edits = page.locator(".edits");
  expect([
    await edits.locator("del").textContent(),
    await edits.locator("ins").textContent(),
  ]).toEqual(["$10,000", "$900,000"]);
  await page.getByText("Limit on calls").waitFor();
  expect(await page.locator(".chain").textContent()).not.toMatch(/max.model|in_progress|blocked/);
  expect(await page.locator(".chain time").first().textContent()).toMatch(/ [A-Z]{3}/);
  await look(page, "record-changes");

  await link(page, "Evidence").click();
  await link(page, "The pack, from revision 1").click();
  await page.getByText(/^This is revision 1 of/).waitFor();
  await look(page, "earlier-pack");
  await page.locator(".item").click();
  expect(await opened(page)).toBe(terms("$10,000"));
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await link(page, "Report").click();
  await page.getByLabel("With each seat's turns").check();
  for (const [title, price] of [
    ["Round 1: analysis (superseded)", "$10,000"],
    ["Round 1: analysis", "$900,000"],
  ]) {
    await heading(page, title).locator("+ ul").getByRole("button", { name: "E1" }).first().click();
    expect(await opened(page)).toContain(price);
    await button(page, "Close").click();
  }
  expect(await page.locator(".report").textContent()).not.toMatch(/POST|blocked/);
});

test("items are removed, replaced and relabelled in one change, and a long one is read to its end", async () => {
  const council = await service.convene({
    evidence: [
      { text: "A note." },
      { text: `${"Routine words. ".repeat(4000)}The end.` },
      { text: "Stale." },
    ],
    files: { "plan.md": "Move in May." },
    start: false,
  });
  const page = await pageOf(council, "/evidence");
  await button(page, "E2").click();
  await page.getByText("The first 50,000 of 60,008 characters are shown.").waitFor();
  await button(page, "Show more").click();
  await expectSoon(() => opened(page)).toMatch(/The end\.$/);
  await button(page, "Close").click();

  for (const name of ["Edit E1", "Remove E3", "Edit E4"]) await button(page, name).click();
  await page.getByLabel("Label of E1").selectOption("disputed");
  await page.getByLabel("Replace E4").setInputFiles(file("plan-2.md", "Move in June."));
  await page.getByText("plan-2.md").waitFor();
  await look(page, "evidence-editing");
  await button(page, "Save the changes").click();
  await button(page, "Edit E1").waitFor();
  expect((await council.get("/evidence")).evidence).toMatchObject([
    { id: "E1", label: "disputed", text: "A note." },
    { id: "E2" },
    { id: "E4", file: "plan-2.md", text: "Move in June." },
  ]);
  expect((await council.get()).revision).toBe(2);
});

describe("the Overview", () => {
  test.each([
    ["ruling", ({ ruling }) => ruling.decision],
    ["panel", ({ personas }) => personas[0].lens],
  ])("shows a denied %s to whoever must answer it", async (subject, wordsOf) => {
    const council = await service.convene({ panel: { size: 3 }, require_approval: [subject] });
    await council.rest();
    const { approvals } = await council.command("/approvals/A1", { decision: "deny" });
    const page = await pageOf(council);
    await heading(page, `The ${subject} was denied`).waitFor();
    expect((await page.locator(".verdict, .action").allTextContents()).join()).toContain(
      wordsOf(approvals[0].proposal),
    );
    await look(page, `denied-${subject}`);
  });

  test("says who raised the budget, and on which fact a risk was accepted", async () => {
    const council = await service.convene({ budget: { max_model_calls: 2 } }, wantingEvidence);
    await council.rest();
    await council.command(
      "/resume",
      { budget: { max_model_calls: 40 } },
      { "council-actor": "ada" },
    );
    await council.command("/resume", { accept_risk: true }, { "council-actor": "ben" });
    expect(await (await pageOf(council)).locator(".acts").textContent()).toMatch(
      /Budget raisedCalls, from 2 to 40unverified:ada.*Risk accepted.*Is the new service audited\?.*unverified:ben/,
    );
  });

  test("gives a vote's strength and action, and who granted an attempt", async () => {
    const council = await service.convene(
      { protocol: "vote", options: [], budget: { max_attempts: 1 } },
      deadlocking(),
    );
    await council.rest();
    const granted = {
      budget: { max_attempts: 2 },
      question: `Move in May? ${council.tag}`,
      note: "New figures",
    };
    await council.command("/resume", granted, { "council-actor": "ada" });
    const page = await pageOf(council);
    await page.getByText("Strong accept: 3 PRO, 0 CON, 0 ABSTAIN. Proceed.").waitFor();
    expect(await page.locator(".acts").textContent()).toContain(
      "Attempt grantedAttempts, from 1 to 2New figuresunverified:ada",
    );
  });

  test("leaves a round open when the next begins, and draws no line over a label", async () => {
    const options = ["at once", "next year"].map(
      (when) => `Move the orders database to the new managed service ${when}`,
    );
    const held = gate();
    const council = await service.convene({ options }, async (call, reply) => {
      if (call.kind === "analysis") await held.opened;
      const isAlone = call.kind === "analysis" && call.seat === call.all[0].seat;
      if (call.kind !== "synthesis")
        reply.answer({ option: options[Number(isAlone)], changed: true });
    });
    const page = await pageOf(council);
    await page.locator(".round[open]").waitFor();
    held.open();
    await badge(page, "Complete");
    expect(await page.locator(".round[open]").count()).toBe(2);
    await look(page, "positions");
    await page.setViewportSize({ width: 360, height: 740 });
    const [plot, label] = [
      await page.locator(".plot").boundingBox(),
      await page.locator(".label").last().boundingBox(),
    ];
    expect(label.x + label.width).toBeLessThanOrEqual(plot.x + 0.5);
    expect(await page.locator(".key.options li").allInnerTexts()).toEqual([
      `A ${options[0]}`,
      `B ${options[1]}`,
    ]);
  });
});

describe("the Record", () => {
  async function complete(fields) {
    const council = await service.convene(
      { protocol: "vote", options: [], ...fields },
      voting("PRO"),
    );
    const head = await council.rest();
    const page = await pageOf(council, "/record");
    await page.getByText("Sound", { exact: true }).waitFor();
    return { council, head, page };
  }

  test("names the item that is damaged, also for its bundle", async () => {
    const { page } = await complete({ files: { "lease.md": "The lease ends in 2031." } });
    const { db } = service.ledger.engine;
    const bytes = Buffer.from("The lease ends in 2031.");
    const { cid } = await db
      .selectFrom("blocks")
      .select("cid")
      .where("bytes", "=", bytes)
      .where("cid", "like", "b%")
      .executeTakeFirstOrThrow();
    const store = (to) =>
      db.updateTable("blocks").set({ bytes: to }).where("cid", "=", cid).execute();
    await store(Buffer.from("The lease ends in 2099."));
    try {
      await button(page, "Verify again").click();
      await page.getByText("Faulty", { exact: true }).waitFor();
      await button(page, "Bundle, the whole record").click();
      expect(await page.getByRole("alert").textContent()).toMatch(
        /the record is damaged.*the item E\d \(lease\.md\)/,
      );
      await look(page, "record-damaged");
    } finally {
      await store(bytes);
    }
  });

  test("gives the whole command to verify, and no verdict after a verification that failed", async () => {
    const { page, head } = await complete();
    const [{ did }] = (await service.send("GET", "/v1/keys")).body.items;
    await page.getByText(`.car --key ${did} --head ${head.manifest_id}`).waitFor();
    await page.route("**/verify", (route) => route.abort());
    await button(page, "Verify again").click();
    await page.getByRole("alert").waitFor();
    expect(await page.getByText("Sound", { exact: true }).count()).toBe(0);
  });

  test("makes one download while another runs", async () => {
    const { page } = await complete();
    const [slow, names] = [gate(), []];
    page.on("download", (got) => names.push(got.suggestedFilename().slice(-4)));
    await page.route("**/bundle", (route) => slow.opened.then(() => route.continue()));
    await button(page, "Bundle, the whole record").click();
    await button(page, "Report as a page").click();
    await expectSoon(() => names).toEqual(["html"]);
    slow.open();
    await expectSoon(() => names).toEqual(["html", ".car"]);
  });
});
