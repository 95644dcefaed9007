import { isoTime } from "../base/text.ts";
import type { Waiting } from "../record/delays.ts";

const TRY_NOW = "Resume the council to try now, or with another model.";

export function waitingInWords({ reason, model, until }: Waiting): string {
  const time =
    until === null
      ? null
      : isoTime(until)
          .replace("T", " ")
          .replace(/\.\d+Z$/, " UTC");
  const likely = time ? `, until about ${time}` : "";
  switch (reason) {
    case "rate_limit":
      return `Waiting for the rate limit of ${model}, until ${time}. ${TRY_NOW}`;
    case "retry":
      return `Waiting until ${time} to ask ${model} again, as its last call failed. ${TRY_NOW}`;
    case "pace":
      return `Waiting its turn under the rate limit of ${model}${likely}.`;
    case "max_concurrent":
      return `Waiting its turn behind other calls to ${model} (max_concurrent)${likely || ", until one of them ends"}.`;
    case "monthly_limit":
      return "Waiting for the workspace's calls in flight to end, since what they have reserved leaves no room under its monthly limit.";
    case "backlog":
      return "Waiting its turn to start, behind the many councils that the same caller has just convened.";
    case "loading":
      return `Waiting until the ${model} model has been fetched and started.`;
  }
}
