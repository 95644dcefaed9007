// With no service running, a command starts one of its own.
import { afterAll, expect, test } from "vitest";
import { council } from "../support/command.ts";
import { deployment, sharedTemporal } from "../support/deployment.ts";
import { gate, startModelServer } from "../support/model-server.ts";
import { voting } from "../support/scripts.ts";
import { expectSoon } from "../support/soon.ts";

const models = await startModelServer();
afterAll(models.close);

test("Ctrl-C pauses and keeps the replies in flight, and the line that it prints resumes", async () => {
  const { env, command: alone } = deployment(models, sharedTemporal());
  const held = gate();
  const { tag, requests } = models.expect((call) => call.kind === "analysis" && held.opened);
  const asking = council(["ask", `Should we move? ${tag}`, "--size", "3"], env);
  await expectSoon(() => requests).toHaveLength(4);
  asking.child.kill("SIGINT");
  const [, line] = await asking.says(/^ {2}council (resume \w+)\n/m);
  held.open();
  expect((await asking.ended).code).toBe(10);
  expect((await alone("list")).stdout).toMatch(/^\w{8} +Paused /);

  const done = await alone(...line.split(" "));
  expect([done.code, requests.length], done.output).toEqual([0, 8]);
});

test("a second command shares the first one's service, and carries on when that has gone", async () => {
  const { env } = deployment(models, sharedTemporal());
  const [first, second] = [gate(), gate()];
  const ask = async (held) => {
    const { tag, requests } = models.expect(async (call, reply) => {
      await held.opened;
      voting("PRO")(call, reply);
    });
    const asking = council(["ask", `Ship it? ${tag}`, "-p", "vote"], env);
    await expectSoon(() => requests).toHaveLength(3);
    return { ...asking, requests };
  };
  const [one, two] = [await ask(first), await ask(second)];
  first.open();
  await one.says(/Waiting for the replies in flight/);
  second.open();
  expect([(await one.ended).code, (await two.ended).code]).toEqual([0, 0]);
  expect(two.requests).toHaveLength(4);
});
