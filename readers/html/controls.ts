// What a form's controls show.
import type { Element } from "domhandler";
import { DomUtils } from "htmlparser2";
import { tick } from "../../core/evidence/legend.ts";

function chosenIn(list: Element): string {
  const options = DomUtils.getElementsByTagName("option", list);
  const selected = options.filter(({ attribs }) => "selected" in attribs);
  const shown = selected.length > 0 || "multiple" in list.attribs ? selected : options.slice(0, 1);
  return shown.map((option) => DomUtils.textContent(option).trim()).join(", ");
}

/** Confluence marks its tasks by class alone. */
const isTask = ({ name, parent }: Element): boolean =>
  name === "li" && /\binline-task-list\b/.test((parent as Element | null)?.attribs?.class ?? "");

/** What stands before an element's own words. Empty unless it is a control. */
export function stateOf(element: Element): string {
  const { name, attribs } = element;
  const type = attribs.type?.toLowerCase() ?? "text";
  if (name === "select") return ` ${chosenIn(element)} `;
  if (name === "input" && /^(checkbox|radio)$/.test(type)) return ` ${tick("checked" in attribs)} `;
  if (name === "input")
    return /^(hidden|password|submit|button|reset)$/.test(type) ? "" : ` ${attribs.value ?? ""} `;
  if ("aria-checked" in attribs) return ` ${tick(attribs["aria-checked"] === "true")} `;
  return isTask(element) ? `${tick(/\bchecked\b/.test(attribs.class ?? ""))} ` : "";
}
