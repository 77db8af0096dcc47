/** What Guard puts in place of a secret. The group is its id. */
export const MASK = /\[masked:[\w.-]{1,60}:([\da-f]{8})\]/g;

export const hasMask = (text: string): boolean => text.search(MASK) >= 0;
