// A read-only transaction lets administrative functions run, so those are refused by name, wherever they are reached.
import { notARead } from "../sql/statement.ts";
import { is, type Token } from "../sql/tokens.ts";

/** The names in some SQL, and those among them that may be calls. PostgreSQL also calls `f` in `(x).f`. */
export interface Names {
	all: string[];
	called: string[];
}

export interface Routine {
	name: string;
	/** The SQL of a function or view, or null for one that is known to have side effects. */
	body: string | null;
}

export function namesIn(tokens: Token[]): Names {
	const isName = ({ kind }: Token) => kind === "word" || kind === "name";
	const isCalled = (index: number) => is(tokens[index + 1], "(") || is(tokens[index - 1], ".");
	return {
		all: tokens.filter(isName).map(({ text }) => text),
		called: tokens.filter((token, index) => isName(token) && isCalled(index)).map(({ text }) => text),
	};
}

/** A body may build SQL in strings, and in any language, so every word in it counts. */
function namesInBody(body: string): Names {
	const words = (pattern: RegExp) => (body.match(pattern) ?? []).flatMap((word) => [word, word.toLowerCase()]);
	return { all: words(/[\p{L}\d_$]+/gu), called: words(/(?<![\p{L}\d_$])[\p{L}\d_$]+(?=["`]?\s*\()/gu) };
}

/** Follows functions and views from a statement, and throws at the first that has side effects. */
export async function refuseSideEffects(tokens: Token[], lookUp: (names: Names) => Promise<Routine[]>): Promise<void> {
	const seen = new Set<string>();
	for (let names = namesIn(tokens); names.all.length; ) {
		const found = await lookUp({ all: [...new Set(names.all)], called: [...new Set(names.called)] });
		const acting = found.find(({ body }) => body === null);
		if (acting) throw notARead(`${acting.name}() can act outside a read-only transaction`);
		const bodies = found.flatMap(({ body }) => (body && !seen.has(body) ? body : []));
		for (const body of bodies) seen.add(body);
		names = namesInBody(bodies.join("\n"));
	}
}
