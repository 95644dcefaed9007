// All that the package exports.
export { CouncilClient } from "./client.ts";
export { CouncilError } from "./transport.ts";
export type { CallOptions, ClientOptions, CommandOptions, UploadOptions } from "./transport.ts";
export type * from "./types.ts";
