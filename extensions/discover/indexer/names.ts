import { escapePattern } from "./words.ts";

/** A query in lower case is also read as initials, up to this length. */
const MOST_INITIALS = 5;

export interface NameQuery {
	name: string;
	/** From `Server.listen`, `Server::listen` or `Server#listen`, in lower case. */
	container?: string;
	/** Any text that holds a matching name matches one of these. */
	patterns: RegExp[];
	/** How well a name matches: 0 is exact, and there is none for a name that does not. */
	tier(name: string): number | undefined;
}

const anyCase = (text: string) => [...text].map((it) => `[${it.toLowerCase()}${it.toUpperCase()}]`).join("");

/** `parDur`, `par_dur` and `pd` all match `parseDuration` and `parse_duration`. */
function humpPattern(name: string): RegExp | undefined {
	if (!/^[\w -]+$/.test(name)) return undefined;
	const pieces =
		(/^[a-z]+$/.test(name) && name.length <= MOST_INITIALS ? [...name] : null) ??
		name.match(/[^a-z]/.test(name) && /[_ -]/.test(name) ? /[a-z\d]+/gi : /[A-Z][a-z\d]*|[a-z\d]+/g) ??
		[];
	if (pieces.length < 2) return undefined;
	const [first, ...rest] = pieces.map((piece, index) => {
		const [upper, lower] = [piece.charAt(0).toUpperCase(), piece.charAt(0).toLowerCase()];
		return `(?:${upper}|${lower}(?<${index ? "=_" : "![a-zA-Z]"}.))${anyCase(piece.slice(1))}`;
	});
	// Each piece takes the first hump that fits, so the pattern never backtracks.
	return new RegExp(first + rest.map((piece) => `(?:(?!${piece})\\w){0,40}${piece}`).join(""));
}

export function parseNameQuery(query: string): NameQuery {
	// Models ask for "func Server.Listen()" too.
	const bare = query
		.trim()
		.replace(/^((export|async|pub|func|function|def|fn|class|struct|interface|type|enum|const)\s+)+(?=\S)/, "")
		.replace(/(?<=\w)(?<!operator)\(.*$/s, "");
	const path = bare.split(/(?<=\w)(?:::|\.|#|->|\\)(?=\S)/);
	const name = path.at(-1) ?? "";
	const lower = name.toLowerCase();
	const hump = humpPattern(name);
	const literal = new RegExp(escapePattern(name), "i");
	return {
		name,
		container: path.at(-2)?.toLowerCase(),
		patterns: hump ? [literal, hump] : [literal],
		tier(candidate) {
			const at = candidate.toLowerCase().indexOf(lower);
			if (at === 0) return candidate === name ? 0 : candidate.length === name.length ? 1 : 2;
			return hump?.test(candidate) ? 3 : at > 0 ? 4 : undefined;
		},
	};
}
