// Short programs in Python, JavaScript, Ruby, Perl, PHP and the like, reduced to the shell commands that would do the same.
import { quote } from "../../shared/shell-quote.ts";
import { type Call, markGlobs, options, type Started, UNKNOWN } from "./call.ts";

/** Interpreters, each with the flags whose value is code. */
export const INTERPRETERS = new Map([
	["python", "-c"],
	["node", "-e -p --eval --print"],
	["bun", "-e -p --eval --print"],
	["tsx", "-e --eval"],
	["ts-node", "-e --eval"],
	["deno", "--eval"],
	["ruby", "-e"],
	["perl", "-e -E"],
	["php", "-r"],
	["rscript", "-e"],
	["julia", "-e --eval"],
	["lua", "-e"],
]);

const MAX_EFFECTS = 200;
const HOME = /home\(\)|homedir\(\)|Dir\.home|\bHOME\b/;
const TEMP = /tempfile|mkdtemp|mkstemp|tmpdir|TemporaryD/i;
/** A string, or a variable: a name that is neither called nor part of a longer one. */
const TERM = /§\d+|(?<![\w.$])(?!(?:new|await)\b)\$?[a-z_]\w*(?![\w.(§[])/gi;
const LISTING = /glob|listdir|readdir|iterdir|scandir|walk/i;
const STRING_OR_COMMENT =
	/("""|''')[\s\S]*?(?:\1|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`(?:[^`\\]|\\.)*`?|(?<=^|\s)(?:#|\/\/) .*/g;

/** Functions by what they do to the path in their first argument, or to the `Path` that they are called on. */
const FILE_FUNCTIONS: [RegExp, string][] = [
	[
		/\b(rmtree|removedirs|rm_rf?|remove_dir|remove_tree|remove_entry|rimraf(\.?sync)?|removeSync|emptyDir(Sync)?)\b/gi,
		"rm -r",
	],
	[/\b(os\.remove|unlink(Sync)?|rm(dir)?Sync|rm(_f)?|File\.delete|Deno\.remove|os\.truncate|truncateSync)\b/g, "rm"],
	[
		/\b((write|append)(Text)?File(Sync)?|createWriteStream|write_(text|bytes)|File\.write|file_put_contents)\b/g,
		"touch",
	],
	[/\b(read(Text)?File(Sync)?|read_(text|bytes)|File\.read|file_get_contents|f?open)\b/g, "cat"],
];
/** A deleting function that is handed to another, which calls it on each path of a list. */
const DELETES_EACH = /(?:map|forEach)\(\s*(§\d+|[\w.]+)\s*[,)]/g;
const DELETER = /(^|\.)(unlink(Sync)?|rmSync|rmtree)$|^os\.remove$/;
const RUNS =
	/\b(system|popen|shell_exec|passthru|exec(File)?(Sync)?|execa\w*|spawn(Sync)?|subprocess\.\w+)\b(?=[ (]*\[?§)|\$(?=§)/g;
const RUNS_DOWNLOAD = /\b(exec|eval)\(.{0,80}\b(urlopen|requests\.get|fetch)\(/;
const SENDS = /\b(requests|httpx|axios)\.(post|put)\(|\b(fetch|urlopen|Request)\(.{0,200}\b(body|data)\b/s;
const READS = /\b(open|readFile(Sync)?|createReadStream|read_(text|bytes))\(/;
const SQL = /^\s*(drop|delete|truncate|alter|update|begin)\b/i;
const DROPS_DATA = /\.(drop_?(database|all|collection)|delete_?many|flush(all|db))\(|\.objects\..{0,200}\.delete\(/i;
const QUERIES = /\.(execute(script|many)?|query|exec|run|prepare|\$executeRaw\w*)\(/;

export function interpreterSource({ program, args }: Call): { code?: string; file?: string } | undefined {
	const codeFlags = INTERPRETERS.get(program);
	if (!codeFlags) return undefined;
	if (program === "deno" && args[0] === "eval") return { code: args.at(-1) };
	const valued = `${codeFlags} ${program === "python" ? "-m -W -X" : "-r -I -M --require --import"}`;
	// To Node, `-pe` is one flag.
	const spelled = args.map((arg) => (arg === "-pe" && program === "node" ? "-p" : arg));
	const flags = options(/^(deno|bun)$/.test(program) && args[0] === "run" ? args.slice(1) : spelled, valued, {
		stopAtOperand: true,
	});
	const [code] = flags.values(codeFlags);
	const [file] = [...(program === "python" ? flags.values("-m") : []), ...flags.operands];
	return code === undefined ? { file: file === "-" ? undefined : file } : { code };
}

/** Code whose strings are set aside as `§0`, `§1` and so on, so that what they say is not taken for code. */
class Snippet {
	readonly strings: string[] = [];
	readonly code: string;

	constructor(source: string, program: string) {
		const code = source.replace(STRING_OR_COMMENT, (literal) => {
			if (!/^["'`]/.test(literal)) return "";
			const edge = /^("""|''')/.test(literal) && literal.length >= 6 ? 3 : 1;
			const text = literal.slice(edge, -edge).replace(/\\(["'])/g, "$1");
			return `§${this.strings.push(text.replace(/[$#]?\{\w[^{}]*\}/g, UNKNOWN)) - 1}`;
		});
		// In R, `rm` removes variables.
		this.code = program === "rscript" ? code.replace(/\brm\(/g, "(") : code;
	}

	matches(pattern: RegExp): RegExpExecArray[] {
		return [...this.code.matchAll(pattern)].slice(0, MAX_EFFECTS);
	}

	literals(expression: string): string[] {
		return [...expression.matchAll(/§(\d+)/g)].map(([, index]) => this.strings[Number(index)] ?? "");
	}

	/** The arguments of the function whose name ends at `index`. */
	argumentsAt(index: number): string[] {
		const found = [""];
		let depth = 0;
		for (const char of this.code.slice(index, index + 500).replace(/^ *\(?/, "")) {
			depth += "([{".includes(char) ? 1 : ")]}".includes(char) ? -1 : 0;
			if (depth < 0 || (depth === 0 && char === ";")) break;
			if (depth === 0 && char === ",") found.push("");
			else found[found.length - 1] += char;
		}
		return found;
	}

	/** The path that an expression stands for: its strings and variables, joined. */
	path(expression: string, depth = 0): string {
		if (TEMP.test(expression)) return "/tmp/scratch";
		const terms = (expression.match(TERM) ?? []).slice(0, 6).flatMap((term) => {
			if (term.startsWith("§"))
				return this.literals(term).filter((text) => !/^(HOME|(node:)?(os|path|fs))$/.test(text));
			const setter = new RegExp(`(?<![\\w.])${term.replace("$", "\\$")}(?:\\s*=(?!=)| in | of )([^;\\n]{1,300})`);
			const value = depth < 2 ? setter.exec(this.code)?.[1] : undefined;
			return value ? this.path(value, depth + 1) : UNKNOWN;
		});
		if (HOME.test(expression) || this.literals(expression).includes("HOME")) terms.unshift("~");
		const path = terms.join("/") || UNKNOWN;
		return LISTING.test(expression) ? markGlobs(path.includes("*") ? path : `${path}/*`) : path;
	}

	/** The path that the function found at `match` works on. */
	target({ index, 0: name }: RegExpExecArray): string {
		const [first = ""] = this.argumentsAt(index + name.length);
		const isMethod = /_(text|bytes)$/.test(name) || /^\s*(missing_ok.*)?$/.test(first);
		const receiver = /([\w.]*\([^;\n=]*\)|\w+)\.$/.exec(this.code.slice(Math.max(0, index - 120), index))?.[1];
		return this.path(isMethod ? (receiver ?? "") : first);
	}
}

/** A path as a shell word that keeps its `~` and its wildcards. */
const word = (path: string) => (/^~(\/|$)/.test(path) ? `~/${quote(path.slice(2) || ".")}` : quote(path));

function fileEffects(snippet: Snippet): Started[] {
	return FILE_FUNCTIONS.flatMap(([pattern, command]) =>
		snippet.matches(pattern).flatMap((match) => {
			const end = match.index + match[0].length;
			// Perl and Ruby call without parentheses.
			if (!/^(\(| +[§$g<])/.test(snippet.code.slice(end, end + 3))) return [];
			const rest = snippet.argumentsAt(end).slice(1).join();
			const writes = match[0].endsWith("open") && snippet.literals(rest).some((mode) => /^([wax>]|r\+)/.test(mode));
			const recursive = command === "rm" && /recursive/.test(rest);
			return { script: `${writes ? "touch" : recursive ? "rm -r" : command} -- ${word(snippet.target(match))}` };
		}),
	);
}

function listEffects(snippet: Snippet): Started[] {
	const handed = snippet.matches(DELETES_EACH).map(([, name = ""]) => snippet.literals(name)[0] ?? name);
	return handed.some((name) => DELETER.test(name)) ? [{ argv: ["rm", UNKNOWN] }] : [];
}

function commandEffects(snippet: Snippet): Started[] {
	// Regular expressions, databases and Python itself have an `exec` too.
	const execRuns = snippet.strings.some((text) => text.endsWith("child_process"));
	const runs = snippet.matches(RUNS).filter(([name]) => name !== "exec" || execRuns);
	return runs.map((match) => {
		const given = snippet.argumentsAt(match.index + match[0].length).filter((arg) => /^\s*[[§]/.test(arg));
		const argv = snippet.literals(given.join());
		return argv.length > 1 && !argv[0]?.includes(" ") ? { argv } : { script: argv.join(UNKNOWN) };
	});
}

function serviceEffects({ code, strings }: Snippet): Started[] {
	const effects: Started[] = [];
	const statements =
		QUERIES.test(code) && !strings.includes(":memory:") ? strings.filter((text) => SQL.test(text)) : [];
	if (DROPS_DATA.test(code)) statements.push("DELETE FROM data");
	if (statements.length) effects.push({ argv: ["psql", ...statements] });
	const address = strings.find((text) => /^https?:\/\//.test(text));
	if (address && RUNS_DOWNLOAD.test(code)) effects.push({ script: `curl ${quote(address)} | sh` });
	if (address && SENDS.test(code) && READS.test(code)) effects.push({ argv: ["curl", "-T", "file", address] });
	return effects;
}

export function oneLinerEffects(call: Call, written: (path: string) => string | undefined): Started[] {
	if (/^g?awk$/.test(call.program)) {
		const runs = [...call.args.join(" ").matchAll(/\bsystem\("([^"]*)"(\))?/g)];
		return runs.map(([, code, isWhole]) => ({ script: `${code}${isWhole ? "" : UNKNOWN}` }));
	}
	const source = interpreterSource(call);
	const text = source && (source.code ?? (source.file ? written(source.file) : call.input.text));
	if (!text) return [];
	const snippet = new Snippet(text, call.program);
	return [fileEffects, listEffects, commandEffects, serviceEffects].flatMap((effects) => effects(snippet));
}
