import { base32 } from "multiformats/bases/base32";
import { CID } from "multiformats/cid";
import { z } from "zod";
import { memoByKey } from "./memo.ts";

/** Each revision links most of what the last one did. */
const parsed = memoByKey<CID>(5000);

/** `toString` would first make a cache for each CID, and ours are spelt once. */
export const textOfLink = (cid: CID): string =>
  cid.version === 1 ? base32.encode(cid.bytes) : cid.toString();

/** A real link in a block, and a string everywhere else. */
export const link = z.codec(
  z.custom<CID>((value) => CID.asCID(value) !== null, "must be a link"),
  z.string(),
  { decode: textOfLink, encode: (text) => parsed(text, () => CID.parse(text)) },
);
