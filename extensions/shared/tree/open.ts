import { type Host, load } from "../capability.ts";
import type { WorkingTree } from "./working-tree.ts";

declare module "../bus.ts" {
	interface Questions {
		"tree.open": () => WorkingTree;
	}
}

/** The working tree. All capabilities get the same object: the first to want it makes it, and answers the rest. */
export async function openTree(host: Host): Promise<WorkingTree> {
	const shared = await host.bus.ask("tree.open");
	if (shared) return shared;
	let own: Promise<WorkingTree> | undefined;
	host.bus.answer("tree.open", () => {
		own ??= load(() => import("./working-tree.ts")).then(({ WorkingTree }) => new WorkingTree(host));
		return own;
	});
	// Two may have offered at once. The bus gives both the first one's answer.
	return openTree(host);
}

/** The hash of the files as they are now, or nothing in a folder that is declined, such as the home folder. */
export const currentTree = async (host: Host): Promise<string | undefined> =>
	(await (await openTree(host)).snapshot()).hash;
