import { spawnSync } from "node:child_process";

/** For `describe.skipIf(missing("tmux"))`. In CI nothing skips, so there a missing program fails its tests. */
export function missing(...programs) {
	const absent = programs.filter((program) => spawnSync("sh", ["-c", 'command -v "$0"', program]).status !== 0);
	if (absent.length === 0 || process.env.CI) return false;
	process.stderr.write(`Skipping the tests that need ${absent.join(" and ")}: not installed.\n`);
	return true;
}
