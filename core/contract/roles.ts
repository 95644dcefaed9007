// Who may do what.
import { z } from "zod";
import { SERVICE, type Identity } from "../record/council.ts";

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

export const workspaceNameSchema = z
  .string()
  .regex(/^[a-z\d][a-z\d_-]{0,39}$/, "must be up to 40 lower-case letters, digits, _ and -");

/** By workspace, the roles that someone has there. */
export type Grants = Map<string, Role[]>;

export const grantsSchema = z
  .record(workspaceNameSchema, z.array(roleSchema).min(1), {
    error: "must give each workspace, by a name in lower case, a list of roles",
  })
  .transform((grants): Grants => new Map(Object.entries(grants)));

/** A key or a person, in all of their workspaces. */
export interface Member {
  name: string;
  identity?: Identity;
  grants: Grants;
}

/** A member in the one workspace that a request is for. */
export interface Caller extends Member {
  workspace: string;
  roles: Role[];
}

/** What a person is to enter, and where, to sign a terminal in. Times are in seconds. */
export interface DeviceCode {
  device_code: string;
  user_code: string;
  url: string;
  expires_in: number;
  interval: number;
}

export interface DeviceSession {
  name: string;
  /** It is sent as an API key is. */
  token: string;
  expires_at: string;
}
