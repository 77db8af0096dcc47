// A project with unsaved work, in which commands are classified and never run.
import { join } from "node:path";
import { judge, readCommand } from "../../extensions/guard/commands/judge.ts";
import { unexcused } from "../../extensions/guard/excuses.ts";
import { gitFolders } from "../../extensions/guard/paths/place.ts";
import { git, makeRepo, scratch, writeFiles } from "../harness/scratch.ts";

export function placeAt(root, overrides = {}) {
	const home = overrides.home ?? scratch("home");
	const folders = { root, cwd: root, home, agentDir: join(home, ".pi/agent"), temps: ["/tmp", "/var/tmp"] };
	return { ...folders, gitDirs: gitFolders(root), writable: [], readOnly: [], env: {}, ...overrides };
}

export function dirtyProject(files = {}) {
	const committed = { ".gitignore": ".env\n", ".env": "A=1\n", "src/main.ts": "export {};\n", "README.md": "# a\n" };
	const root = makeRepo({ ...committed, ...files });
	git(writeFiles(root, { "README.md": "# stashed\n" }), "stash");
	return placeAt(writeFiles(root, { "src/main.ts": "export const unsaved = 1;\n", "notes.md": "untracked\n" }));
}

export const findingsIn = (place, command, language) =>
	[...judge(readCommand(command, place, language), place, () => false)].flat();

export const standing = (place, command, { language, held = [] } = {}) =>
	unexcused(findingsIn(place, command, language), place, async () => held);

/** Cases are lines that start with "stop " or "pass ". In a command, ⏎ is a line feed. */
export async function misjudged(place, cases, language) {
	const wrong = [];
	for (const line of cases.split("\n").filter((text) => /^(stop|pass) /.test(text))) {
		const rules = (await standing(place, line.slice(5).replaceAll("⏎", "\n"), { language })).map(({ rule }) => rule);
		if (rules.length > 0 !== line.startsWith("stop")) wrong.push(`${line} ${rules.join()}`.trim());
	}
	return wrong;
}
