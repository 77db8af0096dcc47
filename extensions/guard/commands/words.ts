// Expands words as far as that can be done without running anything.
import { dirname } from "node:path";
import type { ParameterExpansionPart, ParsedScript, Word, WordPart } from "unbash";
import { type Place, slashed } from "../paths/place.ts";
import { SECRET_NAME } from "../secrets/names.ts";
import { type Call, isUnknown, markGlobs, SUBSTITUTED, UNKNOWN } from "./call.ts";

export interface Value {
	text: string;
	/** The calls whose output it holds. */
	feeds: Call[];
	/** The elements, if it is an array. */
	items?: string[];
}

/** The state of one shell. */
export interface Scope {
	cwd: string;
	variables: Map<string, Value>;
	remote: boolean;
}

export interface Expansion {
	place: Place;
	scope: Scope;
	/** Collects the calls whose output goes into the words. */
	feeds: Call[];
	substitute(script: ParsedScript | undefined): Value;
	/** Finds the substitutions in a part whose value is not followed. */
	search(part: WordPart): void;
}

const MAX_FIELDS = 64;
const MAX_VALUE = 1 << 16;
/** Separates the fields that one word turns into. No command can hold it. */
const SPLIT = "\0";

function variable(name: string, { scope, place, feeds }: Expansion): string | undefined {
	const set = scope.variables.get(name);
	if (set) {
		feeds.push(...set.feeds);
		return set.text.length > MAX_VALUE ? UNKNOWN : set.text;
	}
	if (/^([$!?#]|RANDOM|BASHPID)$/.test(name)) return "4242";
	if (scope.remote || SECRET_NAME.test(name)) return undefined;
	return name === "PWD" ? slashed(scope.cwd) : name === "HOME" ? slashed(place.home) : place.env[name] || undefined;
}

function parameter(part: ParameterExpansionPart, expansion: Expansion): string {
	const { parameter: name, operation, index, prefix } = part;
	const value = variable(name, expansion);
	if (prefix === undefined && !index && operation?.type === "Default" && !operation.operator.endsWith("+")) {
		const fallback = expandText(operation.operand, expansion);
		return value || (operation.operator.endsWith("?") ? UNKNOWN + name : fallback);
	}
	const items = expansion.scope.variables.get(name)?.items;
	if (items && !prefix && !operation && /^[@*]$/.test(index?.text ?? name)) return items.join(SPLIT);
	expansion.search(part);
	// Cutting off an ending, as in `${file%.js}.ts`, leaves a path in its folder.
	if (value && operation?.type === "Remove" && /^%+\.\w+$/.test(operation.operator + operation.operand.text)) {
		return value.replace(operation.operand.text, "");
	}
	return value === undefined || prefix || index || operation ? UNKNOWN + name : value;
}

/** The alternatives that a part stands for: several only for braces. */
function expandPart(part: WordPart, expansion: Expansion, quoted: boolean): string[] {
	const loose = (text: string) => [quoted ? text : markGlobs(text).replace(/\s+/g, SPLIT)];
	switch (part.type) {
		case "Literal":
		case "SingleQuoted":
		case "AnsiCQuoted":
			return [part.value];
		case "DoubleQuoted":
		case "LocaleString":
			return [part.parts.map((inner) => expandPart(inner, expansion, true)).join("")];
		case "Glob":
			expansion.search(part);
			return [quoted ? part.text : markGlobs(part.text)];
		case "ExtendedGlob":
			expansion.search(part);
			return [markGlobs("*")];
		case "SimpleExpansion": {
			const name = part.text.slice(1);
			const items = name === "@" ? expansion.scope.variables.get(name)?.items : undefined;
			return items ? [items.join(SPLIT)] : loose(variable(name, expansion) ?? UNKNOWN + name);
		}
		case "ParameterExpansion":
			return loose(parameter(part, expansion));
		case "CommandExpansion":
		case "ProcessSubstitution": {
			const { text, feeds } = expansion.substitute(part.script);
			expansion.feeds.push(...feeds);
			return part.type === "CommandExpansion" ? loose(text) : [SUBSTITUTED];
		}
		case "BraceExpansion": {
			expansion.search(part);
			const inner = part.text.slice(1, -1);
			if (/^\w+\.\.\w+$/.test(inner)) return inner.split("..");
			return /[{$`'"\\]/.test(inner) ? [UNKNOWN] : inner.split(",").map(markGlobs);
		}
		case "ArithmeticExpansion":
			expansion.search(part);
			return ["1"];
	}
}

function withHome(text: string, { place, scope }: Expansion): string {
	return text.replace(/^~([\w-]*)(?=\/|$)/, (_, user) => {
		if (scope.remote) return "/home/remote";
		return slashed(user ? `${user === "root" ? "" : dirname(place.home)}/${user}` : place.home);
	});
}

/** The arguments that a word becomes. */
export function expandWord(word: Word, expansion: Expansion): string[] {
	let texts = [word.parts ? "" : word.value];
	for (const part of word.parts ?? []) {
		const endings = expandPart(part, expansion, false);
		const fits = texts.length * endings.length <= MAX_FIELDS;
		texts = texts.flatMap((text) => (fits ? endings : [UNKNOWN]).map((ending) => text + ending));
	}
	const fields = texts.flatMap((text) => (text.includes(SPLIT) ? text.split(SPLIT).filter(Boolean) : text));
	return word.text.startsWith("~") ? fields.map((field) => withHome(field, expansion)) : fields;
}

export const expandParts = (parts: readonly WordPart[], expansion: Expansion): string =>
	parts
		.map((part) => expandPart(part, expansion, true)[0])
		.join("")
		.replaceAll(SPLIT, " ");

/** A word where the shell neither splits nor matches files, such as an assignment's value. */
export function expandText(word: Word, expansion: Expansion): string {
	const text = word.parts ? expandParts(word.parts, expansion) : word.value;
	return word.text.startsWith("~") ? withHome(text, expansion) : text;
}

/** After code that may or may not have run, whatever it would have changed is unknown. */
export function mergeBranch(scope: Scope, branch: Scope): void {
	for (const [name, value] of branch.variables) {
		const before = scope.variables.get(name)?.text;
		const differs = before && before !== value.text && !isUnknown(value.text);
		scope.variables.set(name, differs ? { text: UNKNOWN + name, feeds: value.feeds } : value);
	}
	if (branch.cwd !== scope.cwd) scope.cwd = UNKNOWN;
}

/** Sets `$1` to `$9` and `$@`. */
export function withArguments(scope: Scope, items: string[]): Scope {
	for (let index = 1; index <= 9; index++) scope.variables.set(`${index}`, { text: items[index - 1] ?? "", feeds: [] });
	for (const name of "@*") scope.variables.set(name, { text: items.join(" "), items, feeds: [] });
	return scope;
}
