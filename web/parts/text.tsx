import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { ago } from "../../client/shown/words.ts";
import { clip, oneLine, printable } from "../../core/base/text.ts";

export const shown = (text: string): string => printable(text.replace(/\r\n?/g, "\n"));

/** A person's or a model's words. They take their own direction, and cannot reorder ours. */
export const Said = ({ children }: { children: string }): JSX.Element => (
  <bdi>{shown(children)}</bdi>
);

export const Prose = ({
  children,
  class: more = "",
}: {
  children: string;
  class?: string;
}): JSX.Element => (
  <p class={`prose ${more}`} dir="auto">
    {shown(children)}
  </p>
);

export const timeInWords = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });

export const When = ({ time }: { time: string }): JSX.Element => (
  <time dateTime={time} title={timeInWords(time)}>
    {ago(time)}
  </time>
);

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${clip(printable(oneLine(title)), 80)} · Council`;
  }, [title]);
}
