import { appendFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Host, load } from "../capability.ts";
import { messageOf } from "../text.ts";
import { type Store, storesFolder } from "./store.ts";
import type { Limits } from "./tidy.ts";

export const DAY_MS = 24 * 60 * 60 * 1000;
const BYTES_BETWEEN_TIDIES = 500 * 1024 * 1024;

const tidier = () => load(() => import("./tidy.ts"));

/** Notes which trees this Pi session needs, and has the stores tidied now and then. */
export class Keeper {
	readonly #host: Host;
	readonly #store: Store;
	readonly #file: string;
	#newest: string | undefined;
	#tidiedAtBytes = 0;

	constructor(host: Host, store: Store) {
		this.#host = host;
		this.#store = store;
		this.#file = join(store.folder, "sessions", encodeURIComponent(host.ctx.sessionManager.getSessionId()));
	}

	keep(trees: string[], at = Date.now()): void {
		const session = this.#host.ctx.sessionManager.getSessionFile();
		const lines = trees
			.filter((tree) => tree !== this.#newest)
			.map((tree) => `${JSON.stringify({ version: 1, tree, at, session })}\n`);
		if (lines.length > 0) appendFileSync(this.#file, lines.join(""));
		this.#newest = trees.at(-1);
	}

	/** Gives up this Pi session's trees. The next tidying removes those that no other session keeps. */
	release(): void {
		rmSync(this.#file, { force: true });
		this.#newest = undefined;
	}

	/** Tidies in the background once a day, and whenever much has been stored. */
	tidyWhenDue(storedBytes: number): void {
		const stamp = join(storesFolder(), "tidied");
		const last = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs;
		const isDue = Date.now() - (last ?? Infinity) > DAY_MS || storedBytes - this.#tidiedAtBytes > BYTES_BETWEEN_TIDIES;
		if (isDue || last === undefined) writeFileSync(stamp, "");
		if (!isDue) return;
		this.#tidiedAtBytes = storedBytes;
		this.#tidy().catch(async (error) => {
			const { report } = await load(() => import("../ui/show.ts"));
			const title = `Old checkpoints could not be removed: ${messageOf(error)}`;
			if (!this.#host.signal.aborted) await report(this.#host, { title, tone: "warning" });
		});
	}

	/** Removes at once what no session keeps. Says whether that included the last hour's. */
	async tidyNow(): Promise<boolean> {
		return (await tidier()).tidyNow(this.#store, await this.#limits());
	}

	async #tidy(): Promise<void> {
		await (await tidier()).tidyStores(await this.#limits(), this.#host.signal);
	}

	async #limits(): Promise<Limits> {
		const { openSettings } = await load(() => import("../settings/settings.ts"));
		const { STORE_SETTINGS } = await load(() => import("./settings.ts"));
		const values = await openSettings(this.#host, STORE_SETTINGS).get();
		return { days: values["timeline.keepDays"], bytes: values["timeline.maxMegabytes"] * 1e6 };
	}
}
