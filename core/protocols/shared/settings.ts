// The `panel` field of a request.
import { z } from "zod";
import { unknownField } from "../../base/refusal.ts";

export const takes = (protocol: string, shape: z.ZodRawShape): string =>
  `The ${protocol} protocol takes ${Object.keys(shape).join(", ") || "no panel settings"}`;

export const settingsSchema = <Shape extends z.ZodRawShape>(protocol: string, shape: Shape) =>
  z.strictObject(shape, unknownField(takes(protocol, shape)));
