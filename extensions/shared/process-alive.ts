import { codeOf } from "./text.ts";

/** Another user's process cannot be signalled, but it is running. */
export function isAlive(pid: number): boolean {
	try {
		return process.kill(pid, 0);
	} catch (error) {
		return codeOf(error) === "EPERM";
	}
}
