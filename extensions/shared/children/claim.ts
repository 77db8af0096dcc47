// One writer at a time, across processes. Unlike a lock, a claim does not lapse while its holder is asleep.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isAlive } from "../process-alive.ts";
import { withLock } from "../storage.ts";

/** The start time tells this process from an earlier one with the same id, as in a container. */
const OWN = `1 ${process.pid} ${performance.timeOrigin}`;

const claimFile = (path: string) => `${path}.claim`;

function isHeld(file: string): boolean {
	const holder = existsSync(file) ? readFileSync(file, "utf8") : "";
	const pid = Number(holder.split(" ")[1]);
	if (!pid || pid === process.pid) return holder === OWN;
	return isAlive(pid);
}

/** Returns the way to give the claim up, or nothing if a running Pi, even this one, has it. */
export function claim(path: string): Promise<(() => void) | undefined> {
	const file = claimFile(path);
	return withLock(file, () => {
		if (isHeld(file)) return undefined;
		writeFileSync(file, OWN, { mode: 0o600 });
		return () => rmSync(file, { force: true });
	});
}
