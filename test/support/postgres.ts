import { afterAll } from "vitest";
import { startPostgres } from "../../bench/postgres.ts";

export async function usePostgres() {
  const postgres = await startPostgres();
  afterAll(postgres.remove);
  return postgres;
}
