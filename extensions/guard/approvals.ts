// What the user has allowed for a session or a project, and which folders they trust.

import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { repositoryKey } from "../shared/repository-key.ts";
import { updateFile } from "../shared/storage.ts";
import { storePath } from "../shared/store-path.ts";

const SESSION_LIFETIME = 30 * 24 * 3600 * 1000;

const Approval = z.object({
	/** A hash of the rule and its exact subject, which may hold a secret. */
	key: z.string(),
	label: z.string(),
	/** With neither, it holds everywhere. */
	project: z.string().optional(),
	session: z.string().optional(),
	at: z.number(),
});
const Store = z.object({
	version: z.literal(1),
	approvals: z.array(Approval),
	trust: z.record(z.string(), z.boolean()),
});
export type Approval = z.infer<typeof Approval>;
type Store = z.infer<typeof Store>;

const approvalsPath = (): string => storePath("guard", "approvals.json");

export const approvalKey = (parts: string[]): string => createHash("sha256").update(parts.join("\0")).digest("hex");

function parse(bytes: Buffer | undefined): Store {
	if (!bytes) return { version: 1, approvals: [], trust: {} };
	try {
		return Store.parse(JSON.parse(bytes.toString()));
	} catch (cause) {
		throw new Error(`${approvalsPath()} is damaged or from a newer Pylon. Repair or delete it.`, { cause });
	}
}

export const readStore = (): Store => parse(existsSync(approvalsPath()) ? readFileSync(approvalsPath()) : undefined);

export function changeStore(change: (store: Store) => Partial<Store>): Promise<void> {
	return updateFile(approvalsPath(), (bytes) => {
		const store = parse(bytes);
		const next = { ...store, ...change(store) };
		const approvals = next.approvals.filter(({ session, at }) => !session || Date.now() - at < SESSION_LIFETIME);
		return `${JSON.stringify({ ...next, approvals }, null, "\t")}\n`;
	});
}

/** The approvals in force in one project and session. */
export function approvalsFor(folder: string, session: string): Approval[] {
	const project = repositoryKey(folder);
	return readStore().approvals.filter(
		(one) => (one.project ?? project) === project && (one.session ?? session) === session,
	);
}
