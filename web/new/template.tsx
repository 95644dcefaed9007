// The choice of a template, which fills the form and keeps what the person has typed.
import type { JSX } from "preact";
import { inWords } from "../../client/shown/words.ts";
import type { Template } from "../../client/types.ts";
import { inSeries, oneLine, plural } from "../../core/base/text.ts";
import { Choice } from "../forms/field.tsx";
import { Prose } from "../parts/text.tsx";
import { BLANK, linesOf, type Draft } from "./draft.ts";

const TEXTS = ["question", "authority_boundary", "required_output", "reference"] as const;
const LISTS = ["options", "success_criteria", "constraints"] as const;

/** The old template's entries give way to the new one's, and the person's own stay. */
const swapped = <T,>(held: T[], old: T[] = [], fresh: T[] = []): T[] => [
  ...new Set([...fresh, ...held.filter((one) => !old.includes(one))]),
];

export function withTemplate(draft: Draft, from?: Template, to?: Template): Draft {
  const [old, fresh] = [from?.request ?? {}, to?.request ?? {}];
  const texts = TEXTS.filter((name) => draft[name] === (old[name] ?? "")).map((name) => [
    name,
    fresh[name] ?? "",
  ]);
  const lists = LISTS.map((name) => [
    name,
    swapped(linesOf(draft[name]), old[name]?.map(oneLine), fresh[name]?.map(oneLine)).join("\n"),
  ]);
  const protocol = fresh.protocol ?? BLANK.protocol;
  return {
    ...draft,
    ...(Object.fromEntries([...texts, ...lists]) as Partial<Draft>),
    template: to?.name ?? "",
    protocol,
    seatsFor: fresh.panel ? protocol : "",
    effort: fresh.effort ?? "",
    reading: fresh.reading ?? BLANK.reading,
    require_approval: swapped(draft.require_approval, old.require_approval, fresh.require_approval),
  };
}

function aboutOf({ description, request: { evidence = [] }, locked }: Template): string {
  const names = locked.map((name) => inWords(name.replace(".", " ")).toLowerCase());
  return [
    description,
    evidence.length > 0 && `It brings ${plural(evidence.length, "item")} of evidence.`,
    names.length > 0 && `It locks ${inSeries(names)}: you can add and tighten, but not take away.`,
  ]
    .filter(Boolean)
    .join(" ");
}

interface Props {
  templates: Template[];
  chosen?: Template;
  isRequired: boolean;
  onChoose: (template?: Template) => void;
}

export const TemplateChoice = ({ templates, chosen, isRequired, onChoose }: Props): JSX.Element => (
  <div class="stack tight">
    <Choice
      label="Start from"
      value={chosen?.name ?? ""}
      choices={[
        ...(isRequired && chosen ? [] : [["", "A blank form"] as [string, string]]),
        ...templates.map(({ name }): [string, string] => [
          name,
          inWords(name.replaceAll("-", " ")),
        ]),
      ]}
      onChange={(picked) => onChoose(templates.find(({ name }) => name === picked))}
    />
    {chosen && <Prose class="soft">{aboutOf(chosen)}</Prose>}
  </div>
);
