// The indexer process: it builds the index in batches, and answers Pi's requests between them. It ends with Pi.
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { takeTurns } from "../../shared/capability.ts";
import { messageOf } from "../../shared/text.ts";
import { Catalog } from "./catalog.ts";
import { DAY_MS, isDamage } from "./database.ts";
import { graph } from "./graph.ts";
import type { Listed, Message, Request, Requests } from "./protocol.ts";
import { digestAll } from "./source.ts";
import { outline, searchSymbols } from "./symbols.ts";
import { searchText } from "./text.ts";
import { withThread } from "./threads.ts";
import { withTrigrams } from "./trigrams.ts";

/** Fewer are indexed before a thread could have started, and with no progress shown. */
const MANY_FILES = 300;
/** One core is left for Pi, and for this thread, which stores what the others parse. */
const THREADS = Math.min(3, Math.max(1, availableParallelism() - 1));
const PRUNE_EVERY_MS = 7 * DAY_MS;

/** Set by the first request. Pi starts this process before it knows the project, to save time. */
let catalog: Catalog;
const send = (message: Message) => process.connected && process.send?.(message);

const queue = takeTurns();

/** Runs jobs one at a time. One that finds the database damaged runs again on a new one. */
function inTurn<Result>(job: () => Result | Promise<Result>): Promise<Result> {
	return queue(async () => {
		try {
			catalog.recheck();
			return await job();
		} catch (error) {
			if (!isDamage(error)) throw error;
			catalog.startOver();
			return job();
		}
	});
}

let building: Promise<void> | undefined;
let isKept = false;

/** Notes what a complete index uses, and does the work that would otherwise fall to the first search. */
function keep() {
	catalog.contents.keep(catalog.root, catalog.rows());
	withTrigrams([...catalog.files.values()], []);
	isKept = true;
}

async function build(): Promise<void> {
	await sleep(0);
	const total = catalog.pending.size;
	const threads = total > MANY_FILES ? THREADS : 0;
	const waiting = catalog.pending.values();
	async function work(digestBatch: typeof digestAll) {
		const next = () => inTurn(() => catalog.read(waiting));
		for (let batch = await next(); batch.length > 0; batch = await next()) {
			const digests = await digestBatch(batch.map(({ source }) => source));
			await inTurn(() => catalog.store(batch, digests));
			if (threads > 0) send({ percent: Math.max(0, Math.floor(100 * (1 - catalog.pending.size / total))) });
			await sleep(0);
		}
	}
	try {
		await (threads > 0 ? Promise.all(Array.from({ length: threads }, () => withThread(work))) : work(digestAll));
	} finally {
		building = undefined;
		send({ percent: 100 });
	}
	if (catalog.pending.size > 0) return keepBuilding();
	if (isKept || catalog.files.size === 0) return;
	await inTurn(() => {
		keep();
		if (Date.now() - catalog.contents.removedAt > PRUNE_EVERY_MS) catalog.contents.prune();
	});
}

function keepBuilding(): Promise<void> {
	building ??= build();
	return building;
}

const staged: Listed[][] = [];

const handlers: {
	[Name in keyof Requests]: (...args: Parameters<Requests[Name]>) => Promise<ReturnType<Requests[Name]>>;
} = {
	async open(root, database) {
		catalog ??= new Catalog(root, database);
	},
	stage: async (listed) => void staged.push(listed),
	update: (listed, isWhole) => inTurn(() => catalog.update([...staged.splice(0), listed].flat(), isWhole)),
	symbols: (search) => inTurn(() => searchSymbols(catalog, search)),
	outline: (within) => inTurn(() => outline(catalog, within)),
	text: (search) => inTurn(() => searchText(catalog, search)),
	graph: (search) => inTurn(() => graph(catalog, search)),
	status: () => inTurn(() => catalog.status()),
	async finish() {
		do await keepBuilding();
		while (await inTurn(() => catalog.pending.size > 0));
		await inTurn(keep);
		return handlers.status();
	},
	forget: () => inTurn(() => catalog.contents.remove(catalog.rows())),
	prune: () =>
		inTurn(() => {
			keep();
			const dropped = catalog.contents.prune();
			catalog.contents.shrink();
			return dropped;
		}),
};

process.on("message", async ({ id, name, args }: Request) => {
	try {
		send({ id, result: await (handlers[name] as (...args: unknown[]) => Promise<unknown>)(...args) });
	} catch (error) {
		send({ id, error: messageOf(error) });
	}
	if (name === "open" || name === "stage" || (catalog.pending.size === 0 && isKept)) return;
	// A query often follows a first listing at once, and should not have to share the processor.
	if (name === "update" && catalog.pending.size > MANY_FILES) await sleep(1000);
	// The next query meets whatever stopped the build, since it indexes the files it needs, and reports it.
	keepBuilding().catch((error) => console.error(messageOf(error)));
});
process.on("disconnect", () => process.exit());
// Ctrl+C in the terminal is meant for Pi.
process.on("SIGINT", () => undefined);
