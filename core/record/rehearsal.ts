// Apart from models.ts, so that the web app can know the name without loading any schema.
// Phrases that the reports, the terminal and the web app must put alike.

/** The stand-in model's name. */
export const REHEARSAL = "rehearsal";
