// Apart from models.ts, so that the web app can know the name without loading any schema.

/** The stand-in model's name. */
export const REHEARSAL = "rehearsal";
