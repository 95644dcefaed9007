import { Failure } from "../../core/base/failure.ts";
import { isoTime } from "../../core/base/text.ts";
import { keyNameSchema, roleSchema } from "../../core/contract/roles.ts";
import { readSettings } from "../../service/settings.ts";
import { withStore } from "../store.ts";

interface Options {
  json?: boolean;
}

export async function add(name: string, options: Options & { roles: string }): Promise<void> {
  const settings = readSettings(process.env);
  const problem = keyNameSchema.safeParse(name).error?.issues[0]?.message;
  if (problem) throw new Failure(`A key's name ${problem}.`);
  const roles = roleSchema.array().safeParse([
    ...new Set(
      options.roles
        .toLowerCase()
        .trim()
        .split(/[\s,]+/),
    ),
  ]).data;
  if (!roles) throw new Failure("--roles takes read, run and approve, with commas between.");
  if ([...settings.access.keys.values()].some((holder) => holder.name === name))
    throw new Failure(`The config file already has a key named ${name}.`);
  const key = await withStore(settings, ({ apiKeys }) => apiKeys.add({ name, roles }, Date.now()), {
    mayCreate: true,
  });
  console.error(
    `This is the key of ${name}. Only its hash is stored, so it cannot be shown again.`,
  );
  console.log(options.json ? JSON.stringify({ name, roles, key }) : key);
}

export async function list({ json }: Options): Promise<void> {
  const settings = readSettings(process.env);
  const stored = await withStore(settings, ({ apiKeys }) => apiKeys.list());
  const items = [
    ...[...settings.access.keys.values()].map((holder) => ({
      ...holder,
      created_at: null,
      revoked_at: null,
    })),
    ...stored.map((key) => ({
      ...key,
      created_at: isoTime(key.created_at),
      revoked_at: key.revoked_at === null ? null : isoTime(key.revoked_at),
    })),
  ];
  const width = Math.max(0, ...items.map(({ name }) => name.length));
  const lines = items.map(({ name, roles, created_at, revoked_at }) => {
    const state = revoked_at
      ? `revoked ${revoked_at}`
      : created_at
        ? `made ${created_at}`
        : "in the config file";
    return `${name.padEnd(width)}  ${roles.join().padEnd(16)}  ${state}`;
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
