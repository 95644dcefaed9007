// Where the service is. Behind a proxy that may be under a path, which the address of this script tells.
const script = import.meta.url;

export const SITE = script.slice(0, script.lastIndexOf("/assets/"));

const path = SITE.slice(location.origin.length);

/** The start of every page's path. */
export const BASE = location.pathname.startsWith(path) ? path : "";
