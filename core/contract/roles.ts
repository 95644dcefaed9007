// Who may do what.
import { z } from "zod";
import { SERVICE } from "../record/council.ts";

/** `run` and `approve` each include `read`, and neither includes the other. */
export const roleSchema = z.enum(["read", "run", "approve"]);
export type Role = z.infer<typeof roleSchema>;

export const ANONYMOUS = "anonymous";

/** It has no colon, so it cannot pass for an unverified name, nor one of those for it. */
export const keyNameSchema = z
  .string()
  .regex(/^[A-Za-z\d][\w.@-]{0,63}$/, "must be up to 64 letters, digits and . _ @ -")
  .refine(
    (name) => ![SERVICE, ANONYMOUS].includes(name.toLowerCase()),
    "is a name that the record uses itself",
  );

export interface KeyHolder {
  name: string;
  roles: Role[];
}
