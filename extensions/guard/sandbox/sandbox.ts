import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import { type Host, once } from "../../shared/capability.ts";
import { projectRoot } from "../../shared/paths.ts";
import { findProgram, shellPathOf } from "../../shared/programs.ts";
import { quote } from "../../shared/shell-quote.ts";
import { messageOf, oneLine } from "../../shared/text.ts";
import { report, showStatus } from "../../shared/ui/show.ts";
import { type Call, spell } from "../commands/call.ts";
import { handlesFiles } from "../commands/files.ts";
import type { Reading } from "../commands/judge.ts";
import { CATEGORIES, type Finding } from "../findings.ts";
import { entryAt, type Place } from "../paths/place.ts";
import { BACKENDS, type Backend, type Mount } from "./backends.ts";
import { isBystander, loginsFor, movesGit } from "./grants.ts";
import { mountsFor } from "./mounts.ts";
import { splitCommand } from "./pieces.ts";
import { codePaths, configReader } from "./repository.ts";
import type { Seen } from "./watch.ts";

export type Probed = Backend | { problem: string; fix: string };

export interface Request {
	command: string;
	/** Pi's `shellCommandPrefix`, whose aliases and functions would not reach the inner shell. */
	prefix?: string;
	reading: Reading;
	place: Place;
	outcome: { findings: Finding[]; asked: boolean };
	contained: boolean;
	readOnly: boolean;
	canLeave: boolean;
}

export interface Prepared {
	command: string;
	/** The secret paths that some part of it cannot see. */
	hidden: string[];
	/** Whether any part of it runs inside. */
	isInside: boolean;
	/** The paths that hold code, and that nothing keeps it from changing. */
	unprotected: string[];
}

const MAX_PIECES = 24;

/** Whether these calls were allowed something that needs the outside. */
function leaves(calls: Call[], { outcome, canLeave }: Request): boolean {
	const needing = canLeave ? outcome.findings.filter(({ category }) => CATEGORIES[category].outside) : [];
	if (needing.some(({ category }) => category === "unsandboxed")) return true;
	if (needing.length === 0) return false;
	// The calls may come from a second reading of the command, so they are matched by their words.
	const byCall = new Map(needing.toReversed().map((found) => [found.call, found]));
	const byWords = new Map([...byCall].map(([call, found]) => [call && spell(call), found]));
	const findingOf = (call: Call) => byWords.get(spell(call));
	if (!calls.some(findingOf)) return false;
	// With no card, nothing may ride along with what was approved earlier. An approved path approves no program.
	const isCovered = (call: Call) => {
		const found = findingOf(call);
		return (
			call.remote ||
			isBystander(call) ||
			(found && (!found.subject || handlesFiles(call.program) || call.program === "git"))
		);
	};
	return outcome.asked || calls.every(isCovered);
}

export class Sandbox {
	/** Hooks and extensions as the user had them, which Git may bring back without a question. */
	readonly seen: Seen = new Map();
	private readonly host: Host;
	/** Stands in for a hidden file. It ships with Pylon, so the sandbox needs nothing writable. */
	private readonly emptyFile = fileURLToPath(new URL("empty", import.meta.url));
	readonly gitConfig = configReader();

	constructor(host: Host) {
		this.host = host;
	}

	readonly probe = once(async (): Promise<Probed> => {
		const backend = BACKENDS[process.platform];
		if (!backend) return { problem: "this system has none", fix: "Run Pi under WSL 2 or in a container." };
		const program = findProgram([backend.program], projectRoot(this.host.ctx.cwd));
		if (!program) return { problem: `${backend.name} is not installed`, fix: backend.fix };
		try {
			await promisify(execFile)(program, [...backend.arguments([], this.emptyFile), "true"], { timeout: 10_000 });
			return { ...backend, program };
		} catch (error) {
			const said = oneLine((error as { stderr?: string }).stderr || messageOf(error));
			return { problem: `${backend.name} cannot run (${said})`, fix: backend.fix };
		}
	});

	/** Tells the user once if it is not. */
	readonly isUsable = once(async (): Promise<boolean> => {
		const probed = await this.probe();
		if (!("problem" in probed)) return true;
		const title = `No sandbox: ${probed.problem}. Guard still judges commands. ${probed.fix}`;
		showStatus(this.host, "sandbox", { text: "no sandbox", tone: "warning" });
		await report(this.host, { title, tone: "warning" });
		return false;
	});

	async prepare(request: Request): Promise<Prepared> {
		const { command, prefix, reading, place, outcome, readOnly } = request;
		const config = await this.gitConfig(place);
		const { fixed, gitChanges } = codePaths(place, config);
		const code = [...fixed, ...gitChanges];
		const backend = request.contained ? await this.probe() : undefined;
		if (!backend || "problem" in backend) return { command, hidden: [], isInside: false, unprotected: code };

		const revealed = outcome.findings.flatMap(({ category, subject }) =>
			/^secret(Read|Write)$/.test(category) && subject ? subject.replace(/[^/]*\ue001.*/s, "") : [],
		);
		const shell = getShellConfig(shellPathOf(this.host.pi)).shell;
		const used: Mount[][] = [];
		const wrap = (text: string, calls: Call[]) => {
			const inner = [shell, "-c", prefix ? `${prefix}\n${text}` : text];
			if (leaves(calls, request)) return inner.map(quote).join(" ");
			const logins = reading.unclear ? [] : loginsFor(calls, place, config);
			const mounts = mountsFor(place, { calls, logins, revealed, locked: movesGit(calls) ? fixed : code, readOnly });
			used.push(mounts);
			return [backend.program, ...backend.arguments(mounts, this.emptyFile), ...inner].map(quote).join(" ");
		};
		const isSpecial = (call: Call) =>
			leaves([call], request) || movesGit([call]) || loginsFor([call], place, config).length > 0;
		const asksToLeave = outcome.findings.some(({ category }) => category === "unsandboxed");
		const isMixed =
			!asksToLeave &&
			!reading.unclear &&
			reading.calls.length > 1 &&
			reading.calls.length < MAX_PIECES &&
			reading.calls.some(isSpecial);
		const pieces = isMixed ? splitCommand(command, place) : undefined;
		const wrapped = pieces
			? pieces.map((piece) => (typeof piece === "string" ? piece : wrap(piece.text, piece.calls))).join(" ")
			: `exec ${wrap(command, reading.calls)}`;
		const staysLocked = !movesGit(reading.calls) && !leaves(reading.calls, request);
		return {
			command: wrapped,
			hidden: [...new Set(used.flat().flatMap(({ path, mode }) => (mode === "hide" ? path : [])))],
			isInside: used.length > 0,
			unprotected: staysLocked ? code.filter((path) => !entryAt(path)) : code,
		};
	}
}
