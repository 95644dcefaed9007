import { existsSync } from "node:fs";

/** An id has no dot and no slash. */
export const isBundle = (target: string): boolean => existsSync(target) || /[./\\]/.test(target);
