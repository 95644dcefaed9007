// What the worker's bundle holds.
export { council } from "./council.ts";
export { review } from "./review.ts";
