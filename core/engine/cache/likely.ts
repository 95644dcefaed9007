import type { State } from "../../record/council.ts";
import { costOf, total, type Amount } from "../../record/models.ts";
import { simulateCalls, USUAL } from "../simulate.ts";
import { likelyInput, replyTokens } from "../turn/request.ts";
import { isWorthWriting } from "./sharing.ts";
import { startOf } from "./start.ts";

/** What a draft's turns will likely use, if each provider's cache works as its rules say. */
export function likelyAmount(draft: State): Amount {
  const isWritten = new Map<string, boolean>();
  const amounts = simulateCalls(draft, USUAL).flatMap(({ step, request, lookUps }) => {
    const { model, parts, prompt } = request;
    const start = startOf(draft, step, request);
    const entry = `${step.stops} ${start?.shared.key}`;
    return Array.from({ length: step.readers?.due ?? 1 + lookUps.asksLeft }, (_, asked) => {
      const reads = isWritten.get(entry) === true;
      if (start && !isWritten.has(entry))
        isWritten.set(entry, isWorthWriting(draft, step, request, start, 0));
      const cached = start && isWritten.get(entry) ? start : { tokens: 0, addedTokens: 0 };
      const input = Math.max(
        cached.tokens,
        Math.ceil(likelyInput(parts) + lookUps.spare / 2) + cached.addedTokens,
      );
      const output =
        asked > 0 && !step.readers
          ? 0
          : Math.ceil(replyTokens(prompt) * USUAL.share + model.reasoning_tokens * 0.1);
      const [cached_input, cache_write] = reads ? [cached.tokens, 0] : [0, cached.tokens];
      const usage = { input, output, cached_input, cache_write, reasoning: 0 };
      return { tokens: input + output, cost_micros: costOf(model, usage) };
    });
  });
  return total(amounts);
}
