// Most of a file is function bodies and comments, and parsing them is most of the cost of an index. A skeleton is the
// file with the blocks that can declare nothing emptied, and every line where it was. It only saves time: what is a
// declaration is still for the grammar to say.
import type { Grammar } from "./languages.ts";

interface Syntax {
	/** Literals, in which a brace means nothing. */
	literals: RegExp[];
	/** Words that make the next block a list of declarations. */
	opens: RegExp;
	/** Signs of a declaration in the block that holds them. */
	declares: RegExp;
}

const COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
const DOUBLE = /"(?:[^"\\\n]|\\\r?[\s\S])*"/;
const SINGLE = /'(?:[^'\\\n]|\\\r?[\s\S])*'/;
const CHARACTER = /'(?:[^'\\\n]|\\.[\w{}]{0,9})'/;
const MULTILINE = /"(?:[^"\\]|\\[\s\S])*"/;
const TRIPLE = /"""(?:[^\\]|\\[\s\S])*?(?:"""|$)/;

const template = (inner: string) => String.raw`\x60(?:[^\x60\\$]|\\[^]|\$(?!\{)|\$\{[^\x60{}]*${inner}\})*\x60`;
const TEMPLATE = new RegExp(template(String.raw`(?:(?:${template("")}|\{[^\x60{}]*\})[^\x60{}]*)*`));
const PATTERN = /\/(?<=(?:[(,=:[!&|?;>]|\breturn|\n)[ \t]*\/)(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//;

const PARAMETERS = String.raw`\((?:[^()]|\((?:[^()]|\([^()]{0,400}\)){0,400}\)){0,2000}\)`;
const ASSIGNED_ARROW = String.raw`[=:]\s*(?:async\b\s*)?(?=<|[\w$]+\s*=>|${PARAMETERS}\s*(?:=>|:))`;
const METHOD_NAME = String.raw`(?:(?:async|get|set) )?\*? ?(?!(?:if|for|while|switch|await|catch)\b)[\w$.[\]'"-]+\??`;
const METHOD = String.raw`[{,;\n](?=[ \t]*${METHOD_NAME} ?(?:<|${PARAMETERS}\s*[{:]))`;

const SCRIPT: Syntax = {
	literals: [DOUBLE, SINGLE, TEMPLATE, PATTERN],
	opens: /\b(?:class\b|(?:interface|enum|namespace|module|type|declare) (?=[\w$"']))/,
	declares: new RegExp(String.raw`\bfunction\b|${ASSIGNED_ARROW}|${METHOD}`),
};

const SYNTAX: Partial<Record<Grammar, Syntax>> = {
	javascript: SCRIPT,
	typescript: SCRIPT,
	tsx: SCRIPT,
	go: { literals: [DOUBLE, CHARACTER, /`[^`]*`/], opens: /\binterface(?= ?\{[^}])/, declares: /\btype\s/ },
	rust: {
		literals: [/\bb?r(?<hashes>#*)"[\s\S]*?(?:"\k<hashes>|$)/, MULTILINE, CHARACTER],
		opens: /\b(?:enum|macro_rules)\b/,
		declares: /\b(?:fn|struct|union|trait|type|mod|const|static)\s/,
	},
	java: {
		literals: [TRIPLE, DOUBLE, CHARACTER],
		opens: /\b(?:(?:class|interface|enum|record)\s|new\s(?=[^;{}]{0,300}\)\s*\{))/,
		declares: /@Override|\b(?:public|protected|private|void)\s|\)(?<=\w \w+\([^()]{0,200}\))(?= \{)/,
	},
	cpp: {
		literals: [/R"(?<end>\w*)\([\s\S]*?(?:\)\k<end>"|$)/, DOUBLE, CHARACTER],
		opens: /\b(?:class|struct|union|enum|namespace|extern)\b(?=[^;{}]{0,600}\{)/,
		declares: /#\s*define\b|\b(?:typedef\b|using \w+ =)/,
	},
	"c-sharp": {
		literals: [/"""[\s\S]*?(?:"""+|$)/, /@\$?"(?:[^"]|"")*"/, DOUBLE, CHARACTER],
		opens: /\b(?:class|struct|interface|enum|record|namespace)\s/,
		declares: /\)(?<=\n\s*(?!new|else)(?:[\w<>[\]?,.]+ ){1,4}\w+\([^()]{0,200}\))(?=\s*(?:\{|=>))/,
	},
	php: {
		literals: [
			/<<<\s*["']?(?<end>\w+)[\s\S]*?(?:\n\s*\k<end>\b|$)/,
			/\?>[\s\S]*?(?:<\?|$)|#(?!\[).*/,
			MULTILINE,
			/'(?:[^'\\]|\\[\s\S])*'/,
		],
		opens: /\benum\s/,
		declares: /\b(?:function\s+&?\w|(?:class|interface|trait|const)\s)/,
	},
};

const either = (patterns: RegExp[]) => patterns.map(({ source }) => source).join("|");
const LEXERS = new Map(
	Object.entries(SYNTAX).map(([grammar, { literals, opens, declares }]) => [
		grammar,
		new RegExp(`(${COMMENT.source})|(${opens.source})|(${declares.source})|[{};]|${either(literals)}`, "g"),
	]),
);

/** From `start` to `end`, only the line feeds stay. `filler` follows them. */
type Cut = [start: number, end: number, filler?: string];

function cutOut(text: string, cuts: Cut[]): string {
	let [kept, from] = ["", 0];
	for (const [start, end, filler = " "] of cuts) {
		const gone = text.slice(start, end);
		let lines = 0;
		for (let at = gone.indexOf("\n"); at >= 0; at = gone.indexOf("\n", at + 1)) lines++;
		kept += text.slice(from, start) + "\n".repeat(lines) + filler;
		from = end;
	}
	return kept + text.slice(from);
}

/** After a block that is only part of a heading, as in `class A<T extends {}> {`. */
const HEADING_GOES_ON = /[ \t]*[>),|&\]={]/y;

function emptyBraces(text: string, lexer: RegExp): Cut[] {
	const cuts: Cut[] = [];
	const blocks = [{ start: 0, firstCut: 0, declares: true, opens: false }];
	for (const { 0: token, 1: comment, 2: opens, 3: declares, index } of text.matchAll(lexer)) {
		const block = blocks.at(-1);
		if (!block) return [];
		if (comment) cuts.push([index, index + token.length]);
		else if (token === "{") {
			blocks.push({ start: index + 1, firstCut: cuts.length, declares: block.opens || !!declares, opens: false });
		} else if (opens || declares) {
			block.declares = true;
			block.opens ||= !!opens;
		} else if (token === ";") block.opens = false;
		else if (token === "}") {
			blocks.pop();
			const outer = blocks.at(-1);
			if (!outer) return [];
			HEADING_GOES_ON.lastIndex = index + 1;
			outer.opens &&= HEADING_GOES_ON.test(text);
			outer.declares ||= block.declares;
			if (!block.declares) cuts.splice(block.firstCut, Infinity, [block.start, index]);
		}
	}
	// Braces that do not pair up mean that something was misread.
	return blocks.length === 1 ? cuts : [];
}

const PYTHON = new RegExp(
	String.raw`(?:^|\n)([ \t]*)(?=((?:async\s+)?def\s|class\s|\w+ = lambda\b)|[^\s#])|([[({])|([\])}])|#.*|\\\r?\n|` +
		either([TRIPLE, /'''(?:[^\\]|\\[\s\S])*?(?:'''|$)/, DOUBLE, SINGLE]),
	"g",
);

/** Puts `pass` on the last line of each function that has no function or class inside. */
function emptySuites(text: string): Cut[] {
	const cuts: Cut[] = [];
	let open: { indent: number; start?: number; filler?: string } | undefined;
	let depth = 0;
	function close(next: number) {
		let end = next;
		// Blank lines and comments before the next statement are no part of the function.
		for (let line = end; line > (open?.start ?? end); end = line) {
			line = text.lastIndexOf("\n", end - 1);
			if (/^\s*[^\s#]/.test(text.slice(line, end))) break;
		}
		if (open?.start && open.start < end) cuts.push([open.start, end, open.filler]);
		open = undefined;
	}
	for (const { 1: indent, 2: keyword, 3: opening, 4: closing, index } of text.matchAll(PYTHON)) {
		depth += opening ? 1 : closing ? -1 : 0;
		if (indent === undefined || depth > 0) continue;
		if (open && indent.length <= open.indent) close(index);
		if (keyword) open = /^(async\s+)?def\s/.test(keyword) ? { indent: indent.length } : undefined;
		else if (open && !open.start) open = { ...open, start: index, filler: `${indent}pass` };
	}
	close(text.length);
	return depth === 0 ? cuts : [];
}

/** Ruby and shell have too many kinds of literal to be read this way, and stay whole. */
export function skeleton(grammar: Grammar, text: string): string {
	const lexer = LEXERS.get(grammar);
	return cutOut(text, lexer ? emptyBraces(text, lexer) : grammar === "python" ? emptySuites(text) : []);
}
