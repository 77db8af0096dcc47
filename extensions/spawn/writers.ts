// A thread has one writer. Children claim its file; a Pi that a user has opened on it does not.
import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import type { InputEventResult, SessionManager } from "@earendil-works/pi-coding-agent";
import type { Host } from "../shared/capability.ts";
import { claim } from "../shared/children/claim.ts";
import { report } from "../shared/ui/show.ts";

/** Refuses the user's prompt while a child of another Pi is at work in this session. */
export async function holdInput(host: Host, file: string): Promise<InputEventResult | undefined> {
	const release = await claim(file);
	release?.();
	if (release) return undefined;
	const title = "Not sent: a child of another Pi is at work in this session. When it has ended, /resume it again.";
	await report(host, { title, tone: "error" });
	return { action: "handled" };
}

function countLines(file: string, from: number, to: number): number {
	const [descriptor, bytes] = [openSync(file, "r"), Buffer.alloc(Math.max(0, to - from))];
	readSync(descriptor, bytes, { position: from });
	closeSync(descriptor);
	return bytes.toString("latin1").split("\n").length - 1;
}

/** Returns a check that throws once the file has grown by lines that `session` did not write. */
export function watchForWriters(session: SessionManager, file: string): () => void {
	const look = () => (existsSync(file) ? { size: statSync(file).size, entries: session.getEntryCount() } : undefined);
	let known = look();
	return () => {
		const [before, now] = [known, look()];
		known = now;
		if (before && now && countLines(file, before.size, now.size) > now.entries - before.entries) {
			throw new Error("another Pi is writing to this session");
		}
	};
}
