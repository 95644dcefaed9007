import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { CouncilClient, CouncilError } from "../../client/index.ts";
import { resolvePrefix } from "../../client/prefix.ts";
import { unusedPort } from "../support/ports.ts";
import { smallRequest } from "../support/requests.ts";
import { useService } from "../support/service.ts";

const { url } = await useService();
const client = new CouncilClient({ url });

/** A client whose connection is cut after each chunk that `isCut` picks, or in place of it. */
async function through(isCut, { passesIt }) {
  const proxy = createServer((asked, answer) => {
    const { method, headers } = asked;
    const onward = request(url + asked.url, { method, headers }, (got) => {
      answer.writeHead(got.statusCode, got.headers);
      got.on("end", () => answer.end());
      got.on("data", (chunk) => {
        if (!isCut(chunk)) return void answer.write(chunk);
        got.destroy();
        answer.write(passesIt ? chunk : "", () => answer.destroy());
      });
    });
    asked.pipe(onward);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return new CouncilClient({ url: `http://127.0.0.1:${proxy.address().port}` });
}

test("a command whose answer is lost is sent again, and acts once", async () => {
  let answers = 0;
  const lossy = await through(() => ++answers === 1, { passesIt: false });
  const files = [{ name: "a.md", content: new Blob(["One\r\nTwo"]) }];
  const { council_id } = await lossy.create(smallRequest({ reference: "once" }), { files });
  expect(answers).toBeGreaterThan(1);
  expect((await client.list({ reference: "once" })).items).toMatchObject([{ council_id }]);
  expect(await (await client.original(council_id, "E3")).text()).toBe("One\r\nTwo");
});

test("events that are cut off go on, with each revision once and in order", async () => {
  let cuts = 0;
  const lossy = await through((chunk) => chunk.includes("event: revision") && ++cuts <= 2, {
    passesIt: true,
  });
  const { council_id: id } = await client.create(smallRequest({ start: false }));
  const revisions = [];
  for await (const { type, data } of lossy.events(id)) {
    if (type === "revision" && revisions.push(data.revision) === 1) await client.start(id);
  }
  const { items } = await client.revisions(id);
  expect(items.at(-1).status).toBe("complete");
  expect(revisions).toEqual(items.map(({ revision }) => revision));
});

test("a refusal is a CouncilError with its problem, and so is no answer", async () => {
  const refused = await client.create({ question: "" }).catch((error) => error);
  expect(refused).toBeInstanceOf(CouncilError);
  expect(refused).toMatchObject({
    code: "invalid",
    problem: { errors: [{ pointer: "/question" }] },
  });
  const absent = new CouncilClient({ url: `http://127.0.0.1:${await unusedPort()}`, retries: 0 });
  await expect(absent.list()).rejects.toMatchObject({ status: 0, code: "unreachable" });
});

test.each(["..", "../keys", "?status=draft", ""])("the id %j stays an id", async (id) => {
  await expect(client.get(id)).rejects.toMatchObject({ status: 404 });
});

test("a client that gives up a role is refused its acts", async () => {
  const { council_id } = await client.create(smallRequest({ require_approval: ["panel"] }));
  await client.wait(council_id);
  const limited = new CouncilClient({ url, roles: ["read", "run"] });
  await expect(limited.approve(council_id, "A1")).rejects.toMatchObject({ status: 403 });
  expect((await client.approve(council_id, "A1")).status).toBe("in_progress");
});

test("a prefix finds an archived council too, and is refused if two share it", async () => {
  const { council_id } = await client.create(smallRequest({ start: false }));
  await client.archive(council_id);
  expect(await client.resolve(council_id.slice(0, 10).toUpperCase())).toBe(council_id);
  await expect(resolvePrefix("ab", async () => ["ab1", "ab2"])).rejects.toThrow("such as ab1, ab2");
});
