// The threads that a branch has made or adopted, and how new ones come about.
import { mkdirSync, statSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { z } from "zod";
import type { Host } from "../shared/capability.ts";
import { CHANGERS } from "../shared/children/tools.ts";
import { resolveToolPath } from "../shared/file-changes.ts";
import { canonical, isWithin, projectRoot } from "../shared/paths.ts";
import { READERS } from "../shared/read-only-tools.ts";
import { storePath } from "../shared/store-path.ts";
import { oneLine, shorten } from "../shared/text.ts";
import { confirm } from "../shared/ui/ask.ts";
import type { Input } from "./index.ts";

export const THREAD_ENTRY = "pylon.thread";

const Thread = z.object({
	version: z.literal(1),
	kind: z.enum(["agent", "session"]),
	id: z.string(),
	name: z.string(),
	file: z.string(),
	cwd: z.string(),
	/** As provider/model[:thinking]. Default: the parent's. */
	model: z.string().optional(),
	instructions: z.string().optional(),
	tools: z.array(z.string()).optional(),
});
export type Thread = z.infer<typeof Thread>;
export type Kind = Thread["kind"];

/** The start of a session's id is a time, so it is the end that tells sessions apart. */
export const shortId = (sessionId: string): string => sessionId.slice(-8);

export function threadsOnBranch({ ctx }: Host): Thread[] {
	const records = ctx.sessionManager
		.getBranch()
		.flatMap(
			(entry) =>
				(entry.type === "custom" && entry.customType === THREAD_ENTRY && Thread.safeParse(entry.data).data) || [],
		);
	return [...new Map(records.map((thread) => [thread.id, thread])).values()];
}

export const projectOf = (cwd: string): string => projectRoot(canonical(cwd));

/** Asks once for each project other than the parent's: a thread there shows that the user has agreed. */
async function clearFolder(host: Host, cwd: string, signal?: AbortSignal): Promise<void> {
	if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${cwd} is not a folder.`);
	const project = projectOf(cwd);
	const known = [host.ctx.cwd, ...threadsOnBranch(host).map((thread) => thread.cwd)].map(projectOf);
	if (known.some((root) => isWithin(project, root))) return;
	const decision = await confirm(
		host,
		{
			asker: "Spawn",
			title: "Let child sessions work in another project?",
			body: [
				{ kind: "code", text: project },
				{ kind: "text", text: "They can read and change its files, and run commands there." },
			],
			choices: [{ id: "allow", label: "Allow for this session" }],
			guidance: true,
		},
		signal,
	);
	if (!decision.allowed) throw new Error(`No session was started in ${project}. ${decision.reason}`);
}

const nameOf = (text: string) => shorten(oneLine(text), 60);

/** The folder in which the parent's `/resume` looks for the sessions of `cwd`, where that is not Pi's default. */
const sessionsFolder = ({ ctx }: Host, cwd: string) =>
	(cwd === ctx.cwd && ctx.sessionManager.getSessionDir()) || undefined;

async function checkTools(host: Host, tools: string[] = []): Promise<void> {
	const search = (await host.bus.ask("discover.tools")) ?? [];
	const known = [
		...READERS,
		...CHANGERS.filter((name) => host.pi.getActiveTools().includes(name)),
		...search.map(({ name }) => name),
	];
	const unknown = tools.find((name) => !known.includes(name));
	if (unknown === undefined) return;
	throw new Error(`A child cannot have "${unknown}", and cannot start children of its own. Use: ${known.join(", ")}.`);
}

export async function createThread(host: Host, kind: Kind, input: Input, signal?: AbortSignal) {
	const { ctx } = host;
	const { model, instructions, tools } = input;
	const cwd = kind === "session" && input.cwd ? resolveToolPath(input.cwd, ctx.cwd) : ctx.cwd;
	await Promise.all([clearFolder(host, cwd, signal), checkTools(host, tools)]);
	const folder = kind === "agent" ? storePath("threads") : sessionsFolder(host, cwd);
	if (folder) mkdirSync(folder, { recursive: true, mode: 0o700 });
	const session = SessionManager.create(cwd, folder, { parentSession: ctx.sessionManager.getSessionFile() });
	const name = nameOf(input.name || input.prompt || "");
	session.appendSessionInfo(name);
	const [id, file = ""] = [shortId(session.getSessionId()), session.getSessionFile()];
	const thread: Thread = { version: 1, kind, id, name, file, cwd, model, instructions, tools };
	return { thread, session };
}

export const sessionsHere = async (host: Host) =>
	(await SessionManager.list(host.ctx.cwd, sessionsFolder(host, host.ctx.cwd))).filter(
		({ id }) => id !== host.ctx.sessionManager.getSessionId(),
	);

/** `wanted` is a session's id, either end of it, or its file. */
export async function adoptThread(host: Host, wanted: string, signal?: AbortSignal): Promise<Thread> {
	const matches = ({ id, path }: { id: string; path: string }) =>
		path === wanted || (wanted.length >= 6 && (id.startsWith(wanted) || id.endsWith(wanted)));
	const near = (await sessionsHere(host)).filter(matches);
	const [found, another] = near.length > 0 ? near : (await SessionManager.listAll(undefined, signal)).filter(matches);
	if (!found) throw new Error(`There is no session "${wanted}". The action recent lists this project's.`);
	if (another) throw new Error(`Several sessions match "${wanted}". Give the whole id.`);
	if (found.id === host.ctx.sessionManager.getSessionId()) throw new Error("That is this session.");
	await clearFolder(host, found.cwd, signal);
	const { id, name, firstMessage, path: file, cwd } = found;
	return { version: 1, kind: "session", id: shortId(id), name: nameOf(name ?? firstMessage), file, cwd };
}
