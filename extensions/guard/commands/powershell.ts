// The common forms of PowerShell and cmd, rewritten as the shell commands that do the same.
import { quote, UNKNOWN, upTo } from "./call.ts";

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

function statement(tokens: string[], isPiped: boolean): string {
	const [first = "", ...args] = tokens[0] === "&" ? tokens.slice(1) : tokens;
	if (/^\$\w+$/.test(first) && args[0] === "=") {
		const isLiteral = args.length === 2 && /^['"]/.test(args[1] ?? "");
		const value = isLiteral ? word(args[1] ?? "") : `$(${statement(args.slice(1), false)})`;
		return `${first.slice(1).toLowerCase()}=${value}`;
	}
	const name = first.toLowerCase();
	const lower = args.map((arg) => arg.toLowerCase());
	const targets = args.flatMap((arg, index) => (/^\d?>>?$/.test(args[index - 1] ?? "") ? `> ${word(arg)}` : []));
	const own = upTo(args, /^\d?>/);
	if (lower.includes("-whatif")) return "true";
	if (lower.includes("runas")) return "sudo true";
	if (/^\[.*::delete$/.test(name)) return `rm -r ${UNKNOWN}`;
	if (/\.download(string|file)$/.test(name)) return "curl https://…";
	if (
		tokens[0] !== "&" &&
		/^[$@'"[.-]|^(if|else|elseif|foreach|for|while|try|catch|finally|function|do|%)$/.test(name) &&
		!/^\.[\\/]/.test(name)
	) {
		return ["echo", word(first), ...targets].join(" ");
	}
	const command = CMDLETS.find(([pattern]) => pattern.test(name))?.[1];
	if (!command) {
		const [, verb, noun] = /^(remove|publish|uninstall)-(?!variable|module$|job)(\w+)$/.exec(name) ?? [];
		return [
			...(noun ? [noun, verb === "publish" ? verb : "delete"] : [word(first)]),
			...own.map(word),
			...targets,
		].join(" ");
	}
	if (command === "kill" && lower.some((arg) => /^-(process)?name$/.test(arg))) return "pkill name";
	if (command === "sh" && own[0]) return `eval ${word(own[0])}`;
	const converted = own.flatMap((arg, index) => {
		if (TAKES_OTHER_VALUE.test(lower[index - 1] ?? "")) return [];
		if (!/^(-[a-z]|\/[a-z]$)/i.test(arg)) return word(arg);
		const flag = PARAMETERS.find(([pattern]) => pattern.test(arg.toLowerCase()))?.[1];
		return flag && !(command === "find" && flag === "-r") ? flag : [];
	});
	const operands = command === "touch" ? converted.slice(0, 1) : converted;
	return [...(isPiped && /^(rm|kill)$/.test(command) ? ["xargs"] : []), command, ...operands, ...targets].join(" ");
}

export function fromPowerShell(source: string): string {
	const lines: string[] = [];
	let [tokens, pipeline] = [[] as string[], [] as string[]];
	for (const token of [...(source.replace(/`\r?\n/g, " ").match(TOKEN) ?? []), ";"]) {
		if (token === "," || token.startsWith("#")) continue;
		if (!/^(&&|\|\||[;|\n{}()])$/.test(token)) {
			tokens.push(token);
			continue;
		}
		// A cmdlet whose argument is worked out in parentheses gets one that is unknown.
		if (token === "(" && tokens.length)
			tokens.push(
				/^(iex|invoke-expression)$/i.test(tokens[0] ?? "") && /iwr|irm|invoke-(web|rest)|download/i.test(source)
					? "'curl https://… | sh'"
					: UNKNOWN,
			);
		if (tokens.length) pipeline.push(statement(tokens, pipeline.length > 0));
		tokens = [];
		if (token === "|" || pipeline.length === 0) continue;
		lines.push(pipeline.join(" | "));
		pipeline = [];
	}
	return lines.join("\n");
}
