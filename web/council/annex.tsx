// What has become of a decision, and what a person can add to that.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { revisitIf } from "../../client/shown/life.ts";
import type { Annex, AnnexRequest, Manifest } from "../../client/types.ts";
import type { Result } from "../../core/record/annex.ts";
import { entryInWords } from "../../core/wording/phrases.ts";
import { Choice } from "../forms/field.tsx";
import { Fold } from "../parts/fold.tsx";
import { Problem } from "../parts/states.tsx";
import { Said } from "../parts/text.tsx";
import type { Loaded } from "../requests.ts";
import { useSession } from "../session.ts";
import { CommandForm } from "./command-form.tsx";
import { useCommands, type Command } from "./commands.ts";
import { Acts } from "./people.tsx";
import { Reopen } from "./reopen.tsx";
import { TypedField } from "./typed-field.tsx";

interface Adding {
  onAdded: () => void;
}

interface AdditionProps extends Adding {
  name: string;
  button: string;
  /** Of its one field for words. */
  label: string;
  request: (typed: string) => AnnexRequest;
  children: ComponentChildren;
}

function Addition({ name, button, label, request, onAdded, children }: AdditionProps): JSX.Element {
  const { client } = useSession();
  const { head, unsent } = useCommands();
  const typed = unsent.value.typed[label] ?? "";
  // An entry cannot be taken back, so the form folds away from a second press.
  const [sent, setSent] = useState(0);
  const command: Command = async () => {
    await client.addToAnnex(head.council_id, request(typed.trim()));
    onAdded();
    setSent(sent + 1);
    return head;
  };
  return (
    <Fold key={sent} name={name} startsOpen={sent === 0 && typed !== ""}>
      <CommandForm
        role="run"
        orRole="approve"
        labels={[label]}
        buttons={[{ name: button, command }]}
      >
        {children}
      </CommandForm>
    </Fold>
  );
}

const RESULTS: [Result | "", string][] = [
  ["", "Choose"],
  ["right", "Right"],
  ["wrong", "Wrong"],
  ["mixed", "Mixed"],
];

function Outcome({ onAdded }: Adding): JSX.Element {
  const { brief, ruling } = useCommands().head;
  const [[result, setResult], [option, setOption]] = [useState(""), useState("")];
  const others = brief.options.filter((one) => one !== ruling?.option);
  const asksOption = ["wrong", "mixed"].includes(result) && !ruling?.consensus && others.length > 0;
  const label = "What happened";
  const request = (note: string): AnnexRequest => ({
    kind: "outcome",
    result: result as Result,
    right_option: (asksOption && option) || undefined,
    note: note || undefined,
  });
  return (
    <Addition
      name="Record how it turned out"
      button="Record the outcome"
      {...{ label, request, onAdded }}
    >
      <Choice
        required
        label="The ruling was"
        value={result}
        choices={RESULTS}
        onChange={setResult}
      />
      {asksOption && (
        <Choice
          label="What would have been right"
          value={option}
          choices={[["", "Not known"], ...others.map((one): [string, string] => [one, one])]}
          onChange={setOption}
        />
      )}
      <TypedField label={label} field="/note" rows={2} />
    </Addition>
  );
}

const Review = ({ onAdded }: Adding): JSX.Element => (
  <Addition
    name="Set a review"
    button="Set the review"
    label="Review on"
    request={(date) => ({ kind: "review", review_at: date || null })}
    onAdded={onAdded}
  >
    <TypedField
      label="Review on"
      field="/review_at"
      placeholder="YYYY-MM-DD"
      hint="Leave it empty to call a review off."
    />
  </Addition>
);

const Note = ({ onAdded }: Adding): JSX.Element => (
  <Addition
    name="Add a note"
    button="Add the note"
    label="Your note"
    request={(note) => ({ kind: "note", note })}
    onAdded={onAdded}
  >
    <TypedField required label="Your note" field="/note" rows={2} />
  </Addition>
);

export const ReviewDue = ({ head }: { head: Manifest }): JSX.Element => (
  <section class="card action stack tight" aria-labelledby="action">
    <h2 id="action">This decision is due for review</h2>
    {revisitIf(head).length > 0 && (
      <>
        <p>The ruling said to revisit it if:</p>
        <ul>
          {revisitIf(head).map((sign) => (
            <li>
              <Said>{sign}</Said>
            </li>
          ))}
        </ul>
      </>
    )}
    <p>Record how it turned out, set a later review, or reopen it.</p>
  </section>
);

export function AfterTheRuling({ annex }: { annex: Loaded<Annex | undefined> }): JSX.Element {
  const { may } = useSession();
  const { value, error, reload } = annex;
  const acts = (value?.items ?? []).map((entry) => ({
    what: entryInWords(entry),
    said: entry.note,
    by: entry.actor,
    at: entry.at,
  }));
  const stands = !value?.superseded_by;
  return (
    <section class="stack tight">
      <h2>After the ruling</h2>
      <Problem error={error} retry={reload} />
      {acts.length > 0 && <Acts acts={acts} />}
      {stands && value?.review_at && !value.items.some(({ kind }) => kind === "review") && (
        <p>Review set for {value.review_at}</p>
      )}
      {(may("run") || may("approve")) && (
        <>
          <Outcome onAdded={reload} />
          {stands && <Review onAdded={reload} />}
          <Note onAdded={reload} />
        </>
      )}
      {stands && may("run") && <Reopen />}
    </section>
  );
}
