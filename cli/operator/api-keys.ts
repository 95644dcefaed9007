import { Failure } from "../../core/base/failure.ts";
import { isoTime } from "../../core/base/text.ts";
import {
  keyNameSchema,
  roleSchema,
  workspaceNameSchema,
  type Grants,
  type Member,
  type Role,
} from "../../core/contract/roles.ts";
import { DEFAULT_WORKSPACE } from "../../core/record/council.ts";
import { readSettings } from "../../service/settings.ts";
import { withStore } from "../store.ts";

interface Options {
  json?: boolean;
}

function rolesIn(typed: string): Role[] {
  const roles = roleSchema.array().safeParse([
    ...new Set(
      typed
        .toLowerCase()
        .trim()
        .split(/[\s,]+/),
    ),
  ]).data;
  if (!roles) throw new Failure("--roles takes read, run and approve, with commas between.");
  return roles;
}

/** Each is a workspace's name, with any roles of its own after an equals sign. */
function grantsIn(workspaces: string[], roles: Role[]): Grants {
  const grants = workspaces.map((typed): [string, Role[]] => {
    const [name = "", own] = typed.split("=", 2);
    const problem = workspaceNameSchema.safeParse(name).error?.issues[0]?.message;
    if (problem) throw new Failure(`A workspace's name ${problem}. Repeat --workspace for each.`);
    return [name, own === undefined ? roles : rolesIn(own)];
  });
  return new Map(grants);
}

/** `roles` and `workspace` are those of its first workspace. */
function viewOf({ name, grants }: Member) {
  const [workspace = "", roles = []] = [...grants][0] ?? [];
  return { name, roles, workspace, workspaces: Object.fromEntries(grants) };
}

export async function add(
  name: string,
  options: Options & { roles: string; workspace?: string[] },
): Promise<void> {
  const settings = readSettings(process.env);
  const problem = keyNameSchema.safeParse(name).error?.issues[0]?.message;
  if (problem) throw new Failure(`A key's name ${problem}.`);
  const grants = grantsIn(options.workspace ?? [DEFAULT_WORKSPACE], rolesIn(options.roles));
  if ([...settings.access.keys.values()].some((holder) => holder.name === name))
    throw new Failure(`The config file already has a key named ${name}.`);
  const key = await withStore(
    settings,
    ({ apiKeys }) => apiKeys.add({ name, grants }, Date.now()),
    {
      mayCreate: true,
    },
  );
  for (const workspace of grants.keys()) {
    if (workspace !== DEFAULT_WORKSPACE && !settings.workspaceNames.includes(workspace))
      console.error(
        `The config file has no workspace ${workspace}, so that has no rules of its own.`,
      );
  }
  console.error(
    `This is the key of ${name}. Only its hash is stored, so it cannot be shown again.`,
  );
  console.log(options.json ? JSON.stringify({ ...viewOf({ name, grants }), key }) : key);
}

export async function list({ json }: Options): Promise<void> {
  const settings = readSettings(process.env);
  const stored = await withStore(settings, ({ apiKeys }) => apiKeys.list());
  const items = [
    ...[...settings.access.keys.values()].map((holder) => ({
      ...viewOf(holder),
      created_at: null,
      revoked_at: null,
    })),
    ...stored.map((key) => ({
      ...viewOf(key),
      created_at: isoTime(key.created_at),
      revoked_at: key.revoked_at === null ? null : isoTime(key.revoked_at),
    })),
  ];
  const width = Math.max(0, ...items.map(({ name }) => name.length));
  const lines = items.map(({ name, workspaces, created_at, revoked_at }) => {
    const roles = Object.entries(workspaces).map(
      ([workspace, own]) => (workspace === DEFAULT_WORKSPACE ? "" : `${workspace}=`) + own.join(),
    );
    const state = revoked_at
      ? `revoked ${revoked_at}`
      : created_at
        ? `made ${created_at}`
        : "in the config file";
    return `${name.padEnd(width)}  ${roles.join(" ").padEnd(16)}  ${state}`;
  });
  console.log(json ? JSON.stringify({ items }) : lines.join("\n") || "There are no API keys.");
}

export async function revoke(name: string, { json }: Options): Promise<void> {
  const settings = readSettings(process.env);
  if ([...settings.access.keys.values()].some((holder) => holder.name === name))
    throw new Failure(
      `The key ${name} is in the config file. Take it out there, and restart the service.`,
    );
  await withStore(settings, ({ apiKeys }) => apiKeys.revoke(name, Date.now()));
  console.log(json ? JSON.stringify({ name, revoked: true }) : `The key ${name} is revoked.`);
}
