import { expect, onTestFinished, test } from "vitest";
import { PROTOCOLS } from "../../core/protocols/index.ts";
import { poll } from "../../examples/poll.ts";
import { useLedger } from "../support/ledger.ts";

const { begin } = await useLedger();

test("the protocol in the docs runs once it is listed, with no other change", async () => {
  PROTOCOLS.push(poll);
  onTestFinished(() => void PROTOCOLS.pop());
  const { finish, requests } = await begin({ protocol: "poll" }, (_, reply) =>
    reply.answer({ option: "Stay" }),
  );
  expect((await finish()).council).toMatchObject({
    status: "complete",
    ruling: { option: "Stay" },
    dissent: [],
  });
  expect(requests).toHaveLength(4);
});
