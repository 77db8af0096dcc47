import { spawn } from "node:child_process";
import { once } from "node:events";
import { stopLater } from "../harness/scratch.ts";

/** Starts an X server on a free display, and returns its name. */
export async function startXvfb() {
	const args = ["-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"];
	const server = spawn("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] });
	stopLater(() => server.kill());
	return `:${String((await once(server.stdout, "data"))[0]).trim()}`;
}
