import { CID } from "multiformats/cid";
import { z } from "zod";
import { memoByKey } from "./memo.ts";

/** Each revision links most of what the last one did. */
const parsed = memoByKey<CID>(5000);

/** A real link in a block, and a string everywhere else. */
export const link = z.codec(
  z.custom<CID>((value) => CID.asCID(value) !== null, "must be a link"),
  z.string(),
  { decode: (cid) => cid.toString(), encode: (text) => parsed(text, () => CID.parse(text)) },
);
