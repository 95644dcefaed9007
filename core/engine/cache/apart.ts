// A provider says how much of a request it had cached, which would tell one workspace that another had sent the same evidence.
import type { Turn } from "../../protocols/protocol.ts";
import { DEFAULT_WORKSPACE } from "../../record/council.ts";

/** A cache goes by the start of a request, so a line ahead of all evidence keeps each workspace's entries its own. */
export const keptApart = (turn: Turn, workspace: string): Turn =>
  workspace === DEFAULT_WORKSPACE
    ? turn
    : {
        ...turn,
        prompt(allowance) {
          const prompt = turn.prompt(allowance);
          const parts = prompt.parts.map((part, at) =>
            at === 0
              ? { ...part, text: `${part.text}\nThe council's workspace is ${workspace}.` }
              : part,
          );
          return { ...prompt, parts };
        },
      };
