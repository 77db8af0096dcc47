// A worktree's own Git repository. It borrows the project's objects and is registered nowhere, so a worker can use
// `git diff`, `log` and `stash` without reaching the user's branches, hooks or configuration.
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { git, NOWHERE } from "../shared/git.ts";
import { MODES_FILE } from "../shared/tree/modes.ts";
import { encodeRecords } from "../shared/tree/names.ts";
import { ATTRIBUTES, type Store } from "../shared/tree/store.ts";

const CONFIG = `[core]\n\thooksPath = ${NOWHERE}\n\tfsmonitor = false\n\tlongpaths = true
[commit]\n\tgpgSign = false\n[gc]\n\tauto = 0\n[user]\n\tname = Grunt\n\temail = grunt@localhost\n`;

export interface Checkout {
	/** The project, and the copy of it. */
	parent: string;
	folder: string;
	/** The index from which the files were written. */
	index: string;
	/** What is linked rather than copied. */
	links: string[];
}

const literally = (path: string) => `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`;

/** Its one commit holds the files as the worker gets them, on top of the project's `HEAD`. */
export async function initRepository(store: Store, { parent, folder, index, links }: Checkout): Promise<void> {
	const gitDir = join(folder, ".git");
	const run = (args: string[], input?: Buffer) => git(folder, args, { store: { gitDir, workTree: folder }, input });
	const [found] = await Promise.all([
		git(parent, ["rev-parse", "--git-common-dir", "-q", "--verify", "HEAD"], { here: true, accept: [1] }),
		run(["init", "-q", "--template="]),
	]);
	const [common = "", head] = found.split("\n");
	const parents = (name: string) => resolve(parent, common, name);
	// There is no history before the first commit, and one in SHA-256 cannot be joined to the store's objects.
	const history = head?.length === 40 ? head : undefined;
	const excludes = existsSync(parents("info/exclude")) ? readFileSync(parents("info/exclude"), "utf8") : "";
	const lenders = [join(store.folder, "objects"), ...(history ? [parents("objects")] : [])];

	mkdirSync(join(gitDir, "info"), { recursive: true });
	writeFileSync(join(gitDir, "objects/info/alternates"), `${lenders.join("\n")}\n`);
	writeFileSync(join(gitDir, "info/attributes"), ATTRIBUTES);
	writeFileSync(join(gitDir, "info/exclude"), `${[excludes, ...links.map(literally)].join("\n")}\n`);
	appendFileSync(join(gitDir, "config"), CONFIG);
	if (history && existsSync(parents("shallow"))) cpSync(parents("shallow"), join(gitDir, "shallow"));
	cpSync(index, join(gitDir, "index"), { preserveTimestamps: true });
	await run(["update-index", "--force-remove", "-z", "--stdin"], encodeRecords([MODES_FILE, ...links]));
	const tree = await run(["write-tree"]);
	const commit = await run([
		"commit-tree",
		tree,
		"-m",
		"The files as you got them",
		...(history ? ["-p", history] : []),
	]);
	await run(["update-ref", "HEAD", commit]);
}
