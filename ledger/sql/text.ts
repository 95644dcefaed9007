/** SQL text cannot hold U+0000, which is legal in a request. */
export const forIndex = (text: string): string => text.replaceAll("\0", "\ufffd");
