// Walks a command's syntax tree, following variables and folders, and lists every call it can make.

import type { Assignment, Command, ParsedScript, Redirection } from "unbash";
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { entryAt, type Place } from "../paths/place.ts";
import { reached } from "../paths/rules.ts";
import { type Call, type Input, options, programName, type Started, SUBSTITUTED, UNKNOWN } from "./call.ts";
import { bracketDepth, MAX_DEPTH, MAX_LENGTH, MAX_STEPS, TOO_DEEP, Unclear } from "./limits.ts";
import { outputOf } from "./output.ts";
import {
	type Expansion,
	expandParts,
	expandText,
	expandWord,
	mergeBranch,
	type Scope,
	withArguments,
} from "./words.ts";
import { startedBy } from "./wrappers.ts";

const NO_INPUT: Input = { from: [] };
const fork = (scope: Scope): Scope => ({ ...scope, variables: new Map(scope.variables) });

export class ShellReader {
	readonly calls: Call[] = [];
	/** The files that the command writes, with their text where that is known. */
	readonly files = new Map<string, string>();
	private readonly functions = new Map<string, SyntaxNode>();
	/** They run when their script ends, with its variables as they are then. */
	private readonly traps: { call: Call; scope: Scope }[] = [];
	private readonly place: Place;
	private depth = 0;
	private steps = 0;

	constructor(place: Place) {
		this.place = place;
	}

	script(text: string, scope: Scope, input = NO_INPUT): void {
		if (text.length > MAX_LENGTH) throw new Unclear(`is longer than ${MAX_LENGTH / 1024} KiB`);
		if (bracketDepth(text) > 2 * MAX_DEPTH) throw new Unclear(TOO_DEEP);
		const outer = this.traps.length;
		this.walk(parse(text), scope, input);
		for (const { call, scope: last } of this.traps.splice(outer)) {
			// The script may also end early, in the folder where the trap was set.
			for (const cwd of new Set([call.cwd, last.cwd]))
				this.start({ script: call.args[0] ?? "", cwd }, call, last, last);
		}
	}

	private spend(steps: number): void {
		this.steps += steps;
		if (this.steps > MAX_STEPS) throw new Unclear("has too many steps to follow");
	}

	private walk(node: SyntaxNode, scope: Scope, input: Input): void {
		this.spend(1 + (scope.variables.size >> 5));
		if (++this.depth > MAX_DEPTH) throw new Unclear(TOO_DEEP);
		this.visit(node, scope, input);
		this.depth--;
	}

	private visit(node: SyntaxNode, scope: Scope, input: Input): void {
		const children = (within: Scope) => forEachChild(node, (child) => this.walk(child, within, input));
		switch (node.type) {
			case "Script": {
				// The parser reads a text again for each level that it is nested in.
				this.spend((node.end - node.pos) >> 5);
				const [error] = node.errors ?? [];
				children(scope);
				if (error) throw new Unclear(`cannot be parsed (${error.message})`);
				break;
			}
			case "Command":
				this.command(node, scope, input);
				break;
			case "Statement":
				this.walk(node.command, node.background ? fork(scope) : scope, input);
				if (node.command.type === "Command" && node.command.name?.value === "cd") this.doubtFolder(scope);
				break;
			case "Pipeline": {
				const start = this.calls.length;
				let piped = input;
				for (const command of node.commands) {
					this.walk(command, node.commands.length > 1 ? fork(scope) : scope, piped);
					const last = this.calls.length > start ? this.calls.at(-1) : undefined;
					piped = { text: last && this.output(last), from: [...input.from, ...this.calls.slice(start)].slice(-20) };
				}
				break;
			}
			case "Redirected": {
				const expansion = this.expansion(scope);
				const { writes, input: redirected } = this.redirections(node.redirects, expansion, input);
				this.call([":"], scope, { writes, input: redirected });
				this.walk(node.command, scope, redirected);
				break;
			}
			case "For": {
				const expansion = this.expansion(scope);
				const values = node.wordlist?.flatMap((word) => expandWord(word, expansion)) ?? [UNKNOWN];
				for (const text of new Set(values)) {
					scope.variables.set(node.name.value, { text, feeds: expansion.feeds });
					this.walk(node.body, scope, input);
				}
				break;
			}
			case "Function":
				this.functions.set(node.name.value, node.body);
				break;
			case "Subshell":
				children(fork(scope));
				break;
			case "If":
			case "Case":
				forEachChild(node, (child) => {
					const branch = fork(scope);
					this.walk(child, branch, input);
					if (node.type === "If" && child === node.clause) Object.assign(scope, branch);
					else mergeBranch(scope, branch);
				});
				break;
			default:
				children(scope);
		}
	}

	/** A `cd` that nothing checks may fail, and leave the rest to run where it was. */
	private doubtFolder(scope: Scope): void {
		const mentions = (call: Call) => call.args.some((arg) => reached(call.cwd, arg).startsWith(scope.cwd));
		const stopsOnError = (call: Call) => call.program === "set" && options(call.args).has("-e");
		const earlier = this.calls.slice(-50, -1);
		const isSure = entryAt(scope.cwd) || scope.cwd.includes("XXX");
		if (!isSure && !earlier.some((call) => stopsOnError(call) || mentions(call))) scope.cwd = UNKNOWN;
	}

	private output(call: Call): string {
		return outputOf(call, this.place, (path) => this.files.get(reached(call.cwd, path)));
	}

	private expansion(scope: Scope): Expansion {
		const substitute = (script: ParsedScript | undefined) => {
			if (!script) throw new Unclear(TOO_DEEP);
			const start = this.calls.length;
			this.walk(script, fork(scope), NO_INPUT);
			const feeds = this.calls.slice(start).slice(-20);
			const last = script.commands.length === 1 ? feeds.at(-1) : undefined;
			return { text: last ? this.output(last).trimEnd() : UNKNOWN, feeds };
		};
		const search = (part: SyntaxNode) => forEachChild(part, (child) => this.walk(child, fork(scope), NO_INPUT));
		return { place: this.place, scope, feeds: [], substitute, search };
	}

	private redirections(redirects: readonly Redirection[], outer: Expansion, piped: Input) {
		const writes: string[] = [];
		let input = piped;
		for (const redirect of redirects) {
			const expansion: Expansion = { ...outer, feeds: [] };
			if (redirect.type === "HereDoc") {
				const { parts, text } = redirect.body;
				input = { text: parts ? expandParts(parts, expansion) : text, from: expansion.feeds };
				continue;
			}
			const target = redirect.target ? expandText(redirect.target, expansion) : UNKNOWN;
			const from = expansion.feeds;
			if (redirect.type === "HereString") input = { text: target, from };
			else if (redirect.operator === "<") {
				const producer = target === SUBSTITUTED ? from.at(-1) : undefined;
				const text = producer ? this.output(producer) : this.files.get(reached(outer.scope.cwd, target));
				input = { file: target, text, from };
			} else if (!(redirect.operator.endsWith("&") && /^\d*-?$/.test(target))) writes.push(target);
		}
		return { writes, input };
	}

	private assign({ name, value, append }: Assignment, scope: Scope): string {
		const expansion = this.expansion(scope);
		const items = value.type === "Word" ? undefined : value.elements.flatMap((word) => expandWord(word, expansion));
		const text = value.type === "Word" ? expandText(value, expansion) : (items?.[0] ?? "");
		const feeds = expansion.feeds.slice(-20);
		scope.variables.set(name, append ? { text: UNKNOWN + name, feeds } : { text, items, feeds });
		return `${name}=${text}`;
	}

	private command(node: Command, scope: Scope, piped: Input): void {
		const own = node.name ? fork(scope) : scope;
		const env = node.prefix.flatMap((part) => (part.type === "Assignment" ? this.assign(part, own) : []));
		const expansion = this.expansion(scope);
		const argv = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
			word.type === "Word" ? expandWord(word, expansion) : this.assign(word, scope),
		);
		const { writes, input } = this.redirections(node.redirects, expansion, piped);
		this.call(argv.length ? argv : [":"], scope, { env, writes, input, feeds: expansion.feeds.slice(-20) }, own);
	}

	/** `exported` is the state that a shell started by this call begins with. */
	call(argv: string[], scope: Scope, given: Partial<Call> = {}, exported = scope): void {
		this.spend(argv.length);
		const [path = ":", ...args] = argv;
		const call: Call = {
			...{ program: programName(path), path, args, cwd: scope.cwd, remote: scope.remote, wraps: false },
			...{ env: [], input: NO_INPUT, writes: [], feeds: [], ...given },
		};
		this.calls.push(call);
		for (const target of call.program === "tee" ? options(args).operands : call.writes) {
			const file = reached(call.cwd, target);
			const text = `${this.files.get(file) ?? ""}${this.output(call)}\n`;
			if (!file.startsWith("/dev/")) this.files.set(file, text.length > MAX_LENGTH ? UNKNOWN : text);
		}
		const body = this.functions.get(path);
		if (body) {
			call.wraps = true;
			this.walk(body, withArguments(scope, args), call.input);
		} else if (!this.builtIn(call, scope)) {
			const written = (file: string) => this.files.get(reached(call.cwd, file));
			for (const started of startedBy(call, written)) this.start(started, call, scope, exported);
		}
	}

	private start(started: Started, by: Call, scope: Scope, exported: Scope): void {
		by.wraps = true;
		if (++this.depth > MAX_DEPTH) throw new Unclear(TOO_DEEP);
		const inner = /^(eval|source|\.|command|builtin)$/.test(by.program) ? scope : fork(exported);
		if (started.cwd) inner.cwd = reached(scope.cwd, started.cwd);
		if (started.remote) Object.assign(inner, { remote: true, cwd: "/remote", variables: new Map() });
		if ("argv" in started) {
			const feeds = by.program === "xargs" ? [...by.feeds, ...by.input.from] : by.feeds;
			const input = by.program === "xargs" ? NO_INPUT : by.input;
			const env = [...by.env, ...by.args.filter((arg) => by.program === "env" && /^\w+=/.test(arg))];
			if (started.argv.length) this.call(started.argv, inner, { env, input, feeds, writes: by.writes });
		} else {
			const input = by.input.text === started.script ? NO_INPUT : by.input;
			this.script(started.script, started.args ? withArguments(inner, started.args) : inner, input);
		}
		this.depth--;
	}

	private builtIn(call: Call, scope: Scope): boolean {
		const { program, args, input } = call;
		const { operands } = options(args, program === "read" ? "-d -p -n -t -u" : "");
		const items = scope.variables.get("@")?.items;
		if (program === "cd" || program === "pushd" || program === "popd") {
			const back = program === "popd" || operands[0] === "-";
			const to = back ? (scope.variables.get("OLDPWD")?.text ?? UNKNOWN) : (operands[0] ?? this.place.home);
			scope.variables.set("OLDPWD", { text: scope.cwd, feeds: [] });
			scope.cwd = reached(scope.cwd, to);
		} else if (program === "read") {
			const isOneLine = operands.length === 1 && input.text && !input.text.trim().includes("\n");
			const text = isOneLine ? input.text?.trim() : undefined;
			for (const name of operands) scope.variables.set(name, { text: text ?? UNKNOWN + name, feeds: input.from });
		} else if (program === "unset")
			for (const name of operands) scope.variables.set(name, { text: UNKNOWN, feeds: [] });
		else if (program === "shift" && items) withArguments(scope, items.slice(Number(operands[0] ?? 1)));
		else if (program === "trap" && args.length > 1) this.traps.push({ call, scope });
		else return false;
		return true;
	}
}
