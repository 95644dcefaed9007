// Checks a bundle in the browser. It needs no sign-in, and sends nothing.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Block } from "../council/report.tsx";
import { Verified } from "../council/verified.tsx";
import { Field, FileButton, submitting } from "../forms/field.tsx";
import { Fold } from "../parts/fold.tsx";
import { Loading, Problem } from "../parts/states.tsx";
import { Prose, Said, useTitle } from "../parts/text.tsx";
import type { Checked, Typed } from "./check.ts";

type State = { name: string; checked?: Checked; error?: Error };

async function checked(file: File, typed: Typed): Promise<Checked> {
  await import("./node/globals.ts");
  return (await import("./check.ts")).check(file, typed);
}

const Report = ({ report }: { report: NonNullable<Checked["report"]> }): JSX.Element => (
  <article class="report">
    {report.map((block) => {
      if (block.type === "title")
        return (
          <h2>
            <Said>{block.text}</Said>
          </h2>
        );
      if (block.type === "warning") return <Prose class="note">{block.text}</Prose>;
      // The councils that it names need not be on this service.
      const own = block.type === "line" ? { ...block, council_id: undefined } : block;
      return <Block block={own} known={new Set()} />;
    })}
  </article>
);

export function VerifyPage(): JSX.Element {
  useTitle("Verify a bundle");
  const [typed, setTyped] = useState<Typed>({ keys: "", witnesses: "", root: "" });
  const [[file, setFile], [state, setState]] = [useState<File>(), useState<State>()];

  function verify(given = file): void {
    if (!given) return;
    const begun: State = { name: given.name };
    const end = (fields: Partial<State>): void =>
      setState((now) => (now === begun ? { ...begun, ...fields } : now));
    setFile(given);
    setState(begun);
    checked(given, typed).then(
      (result) => end({ checked: result }),
      (error: unknown) => end({ error: error as Error }),
    );
  }
  const bound = (name: keyof Typed) => ({
    value: typed[name],
    onInput(value: string) {
      setTyped({ ...typed, [name]: value });
      // A verdict holds only for what was trusted when it was reached.
      setState(undefined);
    },
  });

  return (
    <div class="reading stack">
      <h1>Verify a bundle</h1>
      <div class="drop" onDrop={({ dataTransfer }) => verify(dataTransfer?.files[0])}>
        <p>
          <strong>Drop a bundle here.</strong> It is checked in this browser, and sent nowhere.
        </p>
        <div class="row">
          <FileButton onFiles={([first]) => verify(first)}>Choose a bundle</FileButton>
        </div>
      </div>
      <form class="stack tight" onSubmit={submitting(verify)}>
        <Field
          label="Signing keys"
          hint="As the service's operator gave them to you. With none, anyone could have made the bundle."
          placeholder="did:key:z6Mk…"
          {...bound("keys")}
        />
        <Fold name="Witnesses and timestamps">
          <div class="stack tight">
            <Field label="Witnesses' keys" rows={2} {...bound("witnesses")} />
            <Field label="A timestamp authority's root, in PEM" rows={3} {...bound("root")} />
          </div>
        </Fold>
        {file && (
          <div class="row">
            <button class="primary">Verify again</button>
          </div>
        )}
      </form>
      <Problem error={state?.error} />
      {state && !state.error && (
        <section class="card stack tight">
          <h2 class="eyebrow">
            <Said>{state.name}</Said>
          </h2>
          {state.checked ? <Verified {...state.checked.result} /> : <Loading />}
        </section>
      )}
      {state?.checked?.report && <Report report={state.checked.report} />}
    </div>
  );
}
