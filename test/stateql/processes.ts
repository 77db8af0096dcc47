import { execFileSync } from "node:child_process";

/** The processes that run, and are not just waiting to be reaped. */
export const processes = () =>
	execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,rss="], { encoding: "utf8" })
		.trim()
		.split("\n")
		.map((line) => line.trim().split(/\s+/))
		.filter(([, , state]) => !state.startsWith("Z"))
		.map(([pid, parent, , rss]) => ({ pid: Number(pid), parent: Number(parent), megabytes: rss / 1024 }));
