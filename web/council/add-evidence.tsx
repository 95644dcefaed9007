import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { hasCode, sendableName } from "../../client/transport.ts";
import { EvidencePicker } from "../forms/evidence-picker.tsx";
import { Check } from "../forms/field.tsx";
import { releaseFiles } from "../forms/files.ts";
import { asMistakes } from "../forms/mistakes.ts";
import { offering, requireAdded } from "../forms/picked.ts";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { CommandForm } from "./command-form.tsx";
import { useCommands, type Command } from "./commands.ts";

/** With `resumes`, the council goes on at once. */
export function AddEvidence({ resumes }: { resumes?: boolean }): JSX.Element {
  const { client } = useSession();
  const { head, unsent } = useCommands();
  const [id, items] = [head.council_id, unsent.value.added];
  const [replace, setReplace] = useState(true);
  const names = items.flatMap(({ file }) => (file ? sendableName(file.name) : []));
  const { value: pack } = useLoad(
    async (signal) => (names.length > 0 ? client.evidence(id, { file_text: false, signal }) : null),
    [head.evidence_pack_id, names.length > 0],
  );
  const known = names.filter((name) => pack?.evidence.some(({ file }) => file === name));

  const command: Command = async (options) => {
    requireAdded();
    const { evidence, files, sent } = await offering(items);
    if (evidence.length === 0) throw new Error("Choose a file, or write a note.");
    const request = { evidence, replace: replace && known.length > 0 };
    const added = await client
      .addEvidence(id, request, { ...options, files })
      .catch(asMistakes(sent));
    if (added.manifest_id === options.ifMatch)
      throw new Error("The council has that evidence already.");
    unsent.update(() => ({ added: [] }));
    releaseFiles(items);
    if (!resumes) return added;
    return client.resume(id, {}, { ifMatch: added.manifest_id }).catch((error: unknown) => {
      // The evidence is in. The council's next card offers the resume again, with the way past its refusal.
      if (hasCode(error, "budget_too_small", "context_too_small")) return added;
      throw error;
    });
  };

  return (
    <CommandForm
      role="run"
      buttons={[{ name: resumes ? "Add and resume" : "Add evidence", command }]}
    >
      <EvidencePicker
        items={items}
        onChange={(edit) => unsent.update(({ added }) => ({ added: edit(added) }))}
      />
      {known.length > 0 && (
        <Check
          label={`Replace the earlier ${known.join(", ")}`}
          checked={replace}
          onChange={setReplace}
        />
      )}
    </CommandForm>
  );
}
