// What was added to a page: its form's values, comments, links, and strokes through words.
import { tick } from "../../core/evidence/legend.ts";
import type { Box } from "./geometry.ts";
import type { Item, Link } from "./looks.ts";

export interface Annotation {
  subtype: string;
  rect: Box;
  url?: string;
  /** The corners of each stretch of text that it marks: top left, top right, bottom left, bottom right. */
  quadPoints?: ArrayLike<number>;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: unknown;
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
  options?: { exportValue: string; displayValue: string }[];
  contentsObj?: { str: string };
}

const isBox = ({ checkBox, radioButton }: Annotation): boolean => !!(checkBox || radioButton);

const tickOf = ({ fieldValue, exportValue, buttonValue }: Annotation): string =>
  tick(!!fieldValue && fieldValue !== "Off" && fieldValue === (buttonValue ?? exportValue));

function valueOf(field: Annotation): string {
  const { fieldValue, buttonValue, exportValue = "Yes", options } = field;
  if (isBox(field))
    return `${tickOf(field)} ${buttonValue ?? exportValue.replace(/^(Yes|On|Off|1)$/, "")}`;
  return [fieldValue]
    .flat()
    .filter((one) => typeof one === "string")
    .map((one) => options?.find((option) => option.exportValue === one)?.displayValue ?? one)
    .join(", ");
}

export function wordsOf(annotation: Annotation): string[] {
  const { subtype, fieldName, alternativeText, contentsObj } = annotation;
  if (subtype === "Widget") {
    const value = valueOf(annotation).trim();
    return value ? [`Form field "${alternativeText || fieldName}": ${value}`] : [];
  }
  return contentsObj?.str.trim() && !/^(Link|Popup)$/.test(subtype)
    ? [`Comment: ${contentsObj.str}`]
    : [];
}

/** A box's name often says nothing, so it is also put in its line, before the words to its right. */
export function withBoxes(items: Item[], annotations: Annotation[]): Item[] {
  const all = [...items];
  for (const box of annotations.filter(isBox)) {
    const [left, bottom, right, top] = box.rect;
    const isBeside = ({ str, transform: [, , , , , y = 0] }: Item): boolean =>
      str.trim() !== "" && bottom - 4 < y && y < top;
    const next = all.findIndex((item) => isBeside(item) && (item.transform[4] ?? 0) > left);
    const near = next < 0 ? all.findLastIndex(isBeside) : next;
    const transform = all[near]?.transform.with(4, left);
    const item = transform && {
      str: ` ${tickOf(box)} `,
      dir: "ltr",
      width: right - left,
      transform,
    };
    if (item) all.splice(next < 0 ? near + 1 : near, 0, item);
  }
  return all;
}

export const linksIn = (annotations: Annotation[]): Link[] =>
  annotations.flatMap(({ subtype, rect, url }) =>
    subtype === "Link" && url ? { box: rect, url } : [],
  );

/** As the lines that a reader would see drawn. */
export const strokesIn = (annotations: Annotation[]): Box[] =>
  annotations
    .filter(({ subtype }) => subtype === "StrikeOut")
    .flatMap(({ rect: [x1, y1, x2, y2], quadPoints }) => {
      const points = Array.from(quadPoints ?? [x1, y2, x2, y2, x1, y1, x2, y1]);
      return Array.from({ length: points.length / 8 }, (_, at): Box => {
        const [left = 0, top = 0, right = 0, , , bottom = 0] = points.slice(at * 8, at * 8 + 8);
        const y = bottom + (top - bottom) * 0.47;
        return [left, y, right, y];
      });
    });
