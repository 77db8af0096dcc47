// Past these limits a command is asked about instead of followed.

/** Linux passes no longer argument to a shell. */
export const MAX_LENGTH = 128 * 1024;
export const MAX_DEPTH = 100;
export const MAX_STEPS = 8000;

export const TOO_DEEP = "is nested too deeply to follow";

/** Why a command cannot be followed to its end. */
export class Unclear extends Error {}

/** A rough measure that needs no parsing, which is slow on deep nesting. */
export function bracketDepth(text: string): number {
	let [depth, deepest] = [0, 0];
	for (const [bracket] of text.matchAll(/[(){}]/g)) {
		depth = Math.max(0, depth + ("({".includes(bracket) ? 1 : -1));
		deepest = Math.max(deepest, depth);
	}
	return deepest;
}
