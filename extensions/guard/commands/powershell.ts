// The common forms of PowerShell and cmd, rewritten as the shell commands that do the same.
import { quote } from "../../shared/shell-quote.ts";
import { UNKNOWN, upTo } from "./call.ts";

const TOKEN =
	/@(['"])[\s\S]*?(?:\1@|$)|#.*|\d?>>?(?:&\d)?|&&|\|\||[;|\n{}(),]|(?:'[^']*'|"(?:[^"`]|`.)*"|`.|[^\s;|{}(),>'"`])+/g;

/** Cmdlets and their aliases, each with the command that stands for it. */
const CMDLETS: [RegExp, string][] = [
	[/^(remove-item|ri|rm|del|erase|rd|rmdir|clear-content)$/, "rm"],
	[/^(set-content|add-content|out-file|new-item|ni|tee-object|export-csv|md)$/, "touch"],
	[/^(copy-item|copy|cpi|xcopy)$/, "cp"],
	[/^(move-item|move|mi|rename-item|ren)$/, "mv"],
	[/^(get-content|gc|type)$/, "cat"],
	[/^(get-childitem|gci|dir|ls)$/, "find"],
	[/^(set-location|sl|chdir|push-location)$/, "cd"],
	[/^(invoke-webrequest|invoke-restmethod|iwr|irm)$/, "curl"],
	[/^(invoke-expression|iex)$/, "sh"],
	[/^(write-\w+|select-string|sls)$/, "echo"],
	[/^(where-object|where|\?|select-object|sort-object)$/, "sort"],
	[/^(format-volume|clear-disk|initialize-disk|remove-partition|format)$/, "mkfs"],
	[/^(stop|restart)-computer$/, "shutdown"],
	[/^(get-process|gps)$/, "pgrep"],
	[/^(stop-process|spps)$/, "kill"],
];
const PARAMETERS: [RegExp, string][] = [
	[/^(-r(e(c(u(rse?)?)?)?)?(:\$true)?|-rf|-fr|\/s)$/, "-r"],
	[/^-infile$/, "-T"],
	[/^-outfile$/, "-o"],
	[/^-method$/, "-X"],
	[/^-body$/, "-d"],
	[/^-(filter|include)$/, "-name"],
];
const EXPRESSION = /^([$@'"[-]|\.\w)|^(if|else|elseif|foreach|for|while|try|catch|finally|function|do|%)$/;
const TAKES_OTHER_VALUE = /^-(value|itemtype|type|encoding|erroraction|ea|exclude|headers|contenttype|depth|tail)$/;

function word(token: string): string {
	if (token.startsWith("'")) return quote(token.slice(1, -1));
	const pieces = token
		.replaceAll('"', "")
		.replaceAll("\\", "/")
		.split(/(\$(?:env:)?\w+|%\w+%|^~|[*?])/i);
	const spell = (piece: string) => {
		if (/^(\$(env:)?(userprofile|home)|%userprofile%|~)$/i.test(piece)) return '"$HOME"';
		if (/^(\$env:te?mp|%te?mp%)$/i.test(piece)) return "/tmp";
		if (/^\$null$/i.test(piece)) return "/dev/null";
		if (/^[$%]\w/.test(piece)) return /^\$\w+$/.test(piece) ? `"${piece.toLowerCase()}"` : UNKNOWN;
		return /^[*?]?$/.test(piece) ? piece : quote(piece);
	};
	return pieces.map(spell).join("") || "''";
}

function cmdlet(command: string, args: string[], isPiped: boolean): string[] {
	const lower = args.map((arg) => arg.toLowerCase());
	if (lower.includes("-whatif")) return ["true"];
	if (command === "kill" && lower.some((arg) => /^-(process)?name$/.test(arg))) return ["pkill", "name"];
	if (command === "sh" && args[0]) return ["eval", word(args[0])];
	const converted = args.flatMap((arg, index) => {
		if (TAKES_OTHER_VALUE.test(lower[index - 1] ?? "")) return [];
		if (!/^(-[a-z]|\/[a-z]$)/i.test(arg)) return word(arg);
		const flag = PARAMETERS.find(([pattern]) => pattern.test(arg.toLowerCase()))?.[1];
		return flag && !(command === "find" && flag === "-r") ? flag : [];
	});
	if (command === "touch") return [command, ...converted.slice(0, 1)];
	return [...(isPiped && /^(rm|kill)$/.test(command) ? ["xargs"] : []), command, ...converted];
}

function invocation(tokens: string[], isPiped: boolean): string[] {
	const isCalled = tokens[0] === "&" || tokens[0] === ".";
	const [first = "", ...args] = isCalled ? tokens.slice(1) : tokens;
	const name = first.toLowerCase();
	if (args.some((arg) => /^runas$/i.test(arg))) return ["sudo", "true"];
	if (/^\[.*::delete$/.test(name)) return ["rm", "-r", UNKNOWN];
	if (/\.download(string|file)$/.test(name)) return ["curl", "https://…"];
	if (!isCalled && EXPRESSION.test(name)) return ["echo", word(first)];
	const command = CMDLETS.find(([pattern]) => pattern.test(name))?.[1];
	if (command) return cmdlet(command, args, isPiped);
	// A module's `Remove-Thing` is that thing's own delete command.
	const [, verb, noun] = /^(remove|publish|uninstall)-(?!variable|module$|job)(\w+)$/.exec(name) ?? [];
	return [...(noun ? [noun, verb === "publish" ? verb : "delete"] : [word(first)]), ...args.map(word)];
}

function statement(tokens: string[], isPiped: boolean): string {
	const [first = "", operator, ...value] = tokens;
	if (/^\$\w+$/.test(first) && operator === "=")
		return `${first.slice(1).toLowerCase()}=$(${invocation(value, false).join(" ")})`;
	const targets = tokens.flatMap((token, index) =>
		/^\d?>>?$/.test(tokens[index - 1] ?? "") ? `> ${word(token)}` : [],
	);
	return [...invocation(upTo(tokens, /^\d?>/), isPiped), ...targets].join(" ");
}

export function fromPowerShell(source: string): string {
	const downloads = /iwr|irm|invoke-(web|rest)|download/i.test(source);
	const lines: string[] = [];
	let tokens: string[] = [];
	let pipeline: string[] = [];
	for (const token of [...(source.replace(/`\r?\n/g, " ").match(TOKEN) ?? []), ";"]) {
		if (token === "," || token.startsWith("#")) continue;
		if (!/^(&&|\|\||[;|\n{}()])$/.test(token)) {
			tokens.push(token);
			continue;
		}
		// What is in parentheses is read as a statement of its own, and leaves an unknown argument behind.
		const runsDownload = downloads && /^(iex|invoke-expression)$/i.test(tokens[0] ?? "");
		if (token === "(" && tokens.length) tokens.push(runsDownload ? "'curl https://… | sh'" : UNKNOWN);
		if (tokens.length) pipeline.push(statement(tokens, pipeline.length > 0));
		tokens = [];
		if (token === "|" || pipeline.length === 0) continue;
		lines.push(pipeline.join(" | "));
		pipeline = [];
	}
	return lines.join("\n");
}

/** Whether the rewritten form leaves nothing out. Expressions and script blocks are only skimmed. */
export const isPlainPowerShell = (source: string): boolean => !/[$[({&`]/.test(source);
