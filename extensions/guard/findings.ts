import type { Call } from "./commands/call.ts";

export const POLICIES = ["allow", "ask", "block"] as const;
export type Policy = (typeof POLICIES)[number];

export interface CategoryInfo {
	/** What the act does, to follow "It". */
	does: string;
	/** Default: ask. */
	policy?: Policy;
	/** It cannot be undone. */
	dangerous?: true;
	/** It destroys something, so the user's own `!` commands are asked about too. */
	destructive?: true;
	/** It cannot work inside the sandbox. */
	outside?: true;
}

const destroys = { dangerous: true, destructive: true } as const;

const TABLE = {
	delete: { does: "deletes files", ...destroys },
	gitDiscard: { does: "discards Git work", ...destroys },
	database: { does: "deletes database data", ...destroys },
	resources: { does: "deletes containers, cloud resources or the like", ...destroys, outside: true },
	disk: { does: "writes to a disk or its partitions", ...destroys, outside: true },
	permissions: { does: "changes permissions recursively", ...destroys },
	kill: { does: "ends processes by name", ...destroys },
	privilege: { does: "runs as another user", outside: true },
	system: { does: "changes this computer's services or programs", outside: true },
	publish: { does: "pushes, publishes or deploys", dangerous: true, outside: true },
	remoteCode: { does: "runs code straight from the network", dangerous: true },
	upload: { does: "sends local files to another computer", dangerous: true },
	address: { does: "sends data in a web address" },
	mcp: { does: "uses an MCP tool that is not marked read-only" },
	secretRead: { does: "reads a secret store" },
	secretWrite: { does: "changes a secret file" },
	extensions: { does: "sets up code that Pi or Git will later run unconfined", outside: true },
	outsideWrite: { does: "writes outside the project", outside: true },
	unsandboxed: { does: "asks to run outside the sandbox", outside: true },
	unclear: { does: "cannot be judged" },
	gitInternals: { does: "writes into .git", policy: "block", outside: true },
	dependencies: { does: "edits an installed dependency", policy: "block" },
	symlink: { does: "follows a symlink out of the project", policy: "block", outside: true },
	/** The one category that no setting reaches. */
	forbidden: { does: "changes what only the user may change", policy: "block" },
} satisfies Record<string, CategoryInfo>;

export type Category = keyof typeof TABLE;
export const CATEGORIES: Record<Category, CategoryInfo> = TABLE;

/** What must hold, in Git or in a checkpoint, for a finding to be dropped. */
export type Excuse =
	| { kind: "held" | "ignored"; path: string }
	| { kind: "noChanges"; cwd: string; paths: string[]; unstagedOnly?: boolean }
	| { kind: "nothingToClean"; cwd: string; args: string[] }
	| { kind: "noCommitsLost"; cwd: string; target: string; branch?: string };

/** One reason to stop an act. */
export interface Finding {
	category: Category;
	rule: string;
	/** What it does, to follow "It". */
	does: string;
	/** Exactly what an approval covers: a path, a site, a tool or a command. Default: the call. */
	subject?: string;
	call?: Call;
	unless?: Excuse;
	/** The work that would be lost. */
	names?: string[];
}

export const finding = (category: Category, rule: string, does = CATEGORIES[category].does): Finding => ({
	category,
	rule,
	does,
});
