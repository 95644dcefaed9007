import { isUtf8 } from "node:buffer";
import { decodeBuffer } from "encoding-sniffer";

/** As a browser reads: by a byte order mark, the encoding that is named, or a page's own. Else it is Windows-1252. */
export const textOf = (bytes: Buffer, encoding = isUtf8(bytes) ? "utf-8" : undefined): string =>
  decodeBuffer(bytes, { userEncoding: encoding, maxBytes: 8192 });
