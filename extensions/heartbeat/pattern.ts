import { createContext, Script } from "node:vm";
import { clean } from "../shared/text.ts";

const TEST = new Script("new RegExp(pattern, 'im').test(text)");
const PATIENCE_MS = 50;

/** Looks for a pattern as plain text and as a regular expression, in any letter case. */
export function matcherFor(pattern: string): (output: string) => boolean {
	const context = createContext({ pattern });
	let isExpression = true;
	return (output) => {
		context.text = clean(output);
		if (context.text.toLowerCase().includes(pattern.toLowerCase())) return true;
		try {
			return isExpression && TEST.runInContext(context, { timeout: PATIENCE_MS });
		} catch {
			// It is not an expression, or one that would freeze Pi.
			isExpression = false;
			return false;
		}
	};
}
