// Which lines of which files a shell command prints, where its words alone say so.
import { type PipelineNode, parse, type Word, type WordPart } from "unbash";
import { resolveToolPath } from "../../shared/file-changes.ts";

/** What a filter lets through: of the `last` lines, or all, it skips some and takes so many. */
interface Filter {
	last?: number;
	skip?: number;
	take?: number;
	/** Whether it puts each line's number before it. */
	numbers?: boolean;
}

/** One file through some filters or, with no path, the lines of an `echo` between two. */
export interface ShellView {
	path?: string;
	filters: Filter[];
}

const span = (first: string, last: string): Filter => ({
	skip: Number(first) - 1,
	take: last === "$" ? Infinity : Math.max(1, Number(last) - Number(first) + 1),
});

/** Each matches a command's words, without the file. */
const FILTERS: [RegExp, (...groups: (string | undefined)[]) => Filter][] = [
	[/^(?:cat|(?:get-content|gc)(?: -(?:literal)?path)?)$/i, () => ({})],
	[/^(?:cat -n|nl -b ?a)$/, () => ({ numbers: true })],
	[/^sed -n ([1-9]\d*)(?:,(\d+|\$))?p$/, (first = "1", last = first) => span(first, last)],
	[/^head(?: -(?:n ?)?(\d+))?$/, (take = "10") => ({ take: Number(take) })],
	[/^tail (?:-n ?)?\+([1-9]\d*)$/, (first = "1") => span(first, "$")],
	[/^tail(?: -(?:n ?)?(\d+))?$/, (last = "10") => ({ last: Number(last) })],
	[
		/^select(?:-object)?(?: -skip (\d+))? -first (\d+)$/i,
		(skip = "0", take) => ({ skip: Number(skip), take: Number(take) }),
	],
];

function filterOf(words: string[]): Filter | undefined {
	for (const [pattern, toFilter] of FILTERS) {
		const match = pattern.exec(words.join(" "));
		if (match) return toFilter(...match.slice(1));
	}
	return undefined;
}

const isLiteral = (parts: readonly WordPart[] = []): boolean =>
	parts.every((part) =>
		part.type === "DoubleQuoted" ? isLiteral(part.parts) : part.type === "Literal" || part.type === "SingleQuoted",
	);

/** A plain command's words. It has none if the shell would expand one, or send its output elsewhere. */
function wordsOf(node: PipelineNode): string[] {
	if (node.type !== "Command" || !node.name) return [];
	const words = [node.name, ...node.args];
	const movesOnlyErrors = node.redirects.every(
		({ descriptor }) => descriptor?.type === "FileDescriptor" && descriptor.value === 2,
	);
	return movesOnlyErrors && words.every((word): word is Word => word.type === "Word" && isLiteral(word.parts))
		? words.map(({ value }) => value)
		: [];
}

const isPath = (word: string) => !/^(?:-|file:)/.test(word);

function viewsOfPipeline([source = [], ...piped]: string[][], cwd: string): ShellView[] | undefined {
	if (source[0] === "echo" && !piped.length && !/^-[neE]+$/.test(source[1] ?? "")) {
		return [{ filters: [{ take: source.join("").split("\n").length }] }];
	}
	const isConcatenation = source[0] === "cat" && !piped.length && !source[1]?.startsWith("-");
	const files = source.slice(isConcatenation ? 1 : -1);
	const filters = [source.slice(0, -files.length), ...piped].map(filterOf);
	if (!files.every(isPath) || !filters.every((filter) => filter !== undefined)) return undefined;
	return files.map((file) => ({ path: resolveToolPath(file, cwd), filters }));
}

/** All that a command prints, in order, or nothing if any part of it could print something else. */
export function shellViews(command: string, startFolder: string): ShellView[] {
	const script = parse(command);
	const views: ShellView[] = [];
	let cwd = startFolder;
	for (const { command: node, background } of script.commands) {
		if (background || (node.type === "AndOr" && node.operators.includes("||"))) return [];
		for (const pipeline of node.type === "AndOr" ? node.commands : [node]) {
			const stages = (pipeline.type === "Pipeline" ? pipeline.commands : [pipeline]).map(wordsOf);
			const [program, folder] = stages[0] ?? [];
			if (program === "cd" && folder && isPath(folder)) {
				cwd = resolveToolPath(folder, cwd);
				continue;
			}
			const printed = viewsOfPipeline(stages, cwd);
			if (!printed) return [];
			views.push(...printed);
		}
	}
	return script.errors?.length ? [] : views;
}
