import { CID } from "multiformats/cid";
import { z } from "zod";

/** A real link in a block, and a string everywhere else. */
export const link = z.codec(
  z.custom<CID>((value) => CID.asCID(value) !== null, "must be a link"),
  z.string(),
  { decode: (cid) => cid.toString(), encode: (text) => CID.parse(text) },
);
