import type { ProjectFile } from "./catalog.ts";
import { trigramsOf, withTrigrams } from "./trigrams.ts";
import { escapePattern } from "./words.ts";

/** A query in lower case is also read as initials, up to this length. */
const MOST_INITIALS = 5;

export interface NameQuery {
	name: string;
	/** From `Server.listen`, `Server::listen` or `Server#listen`, in lower case. */
	container?: string;
	/** The files that could declare a name that matches. */
	mayDeclare(files: ProjectFile[]): Set<ProjectFile>;
	/** Whether a text could hold a name that matches. */
	mayMatch(text: string): boolean;
	/** How well a name matches: 0 is exact, and there is none for a name that does not. */
	tier(name: string): number | undefined;
}

const anyCase = (text: string) => [...text].map((it) => `[${it.toLowerCase()}${it.toUpperCase()}]`).join("");

function piecesOf(name: string): string[] {
	if (!/^[\w -]+$/.test(name)) return [];
	if (/^[a-z]+$/.test(name) && name.length <= MOST_INITIALS) return [...name];
	return name.match(/[_ -]/.test(name) ? /[a-z\d]+/gi : /[A-Z][a-z\d]*|[a-z\d]+/g) ?? [];
}

/** `parDur`, `par_dur` and `pd` all match `parseDuration` and `parse_duration`. */
function humpPattern(pieces: string[]): RegExp | undefined {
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
	const pieces = piecesOf(name);
	const hump = humpPattern(pieces);
	// Every match has this, and it is much quicker to look for.
	const longest = new RegExp(pieces.toSorted((one, other) => other.length - one.length)[0] ?? "", "i");
	const literal = new RegExp(escapePattern(name), "i");
	const mayMatch = (text: string) => longest.test(text) && (literal.test(text) || hump?.test(text) === true);
	return {
		name,
		container: path.at(-2)?.toLowerCase(),
		mayMatch,
		mayDeclare(files) {
			// A list of words cannot rule out `empty?` or `operator==`.
			const isPossible = ({ file, names }: { file: ProjectFile; names: string }) =>
				(file.content?.unparsed && pieces.length === 0) || mayMatch(names);
			return new Set(
				withTrigrams(files, pieces.flatMap(trigramsOf))
					.filter(isPossible)
					.map(({ file }) => file),
			);
		},
		tier(candidate) {
			const at = candidate.toLowerCase().indexOf(lower);
			if (at === 0) return candidate === name ? 0 : candidate.length === name.length ? 1 : 2;
			return hump?.test(candidate) ? 3 : at > 0 ? 4 : undefined;
		},
	};
}
