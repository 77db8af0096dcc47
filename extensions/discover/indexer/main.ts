// The indexer process: it builds the index in slices, and answers Pi's requests between them. It ends with Pi.
import { setImmediate as breathe } from "node:timers/promises";
import { messageOf } from "../../shared/text.ts";
import { Catalog } from "./catalog.ts";
import { DAY_MS, isDamage } from "./database.ts";
import { graph } from "./graph.ts";
import type { Message, Request, Requests } from "./protocol.ts";
import { outline, searchSymbols } from "./symbols.ts";
import { searchText } from "./text.ts";

const PRUNE_EVERY_MS = 7 * DAY_MS;

const [root = "", database = ""] = process.argv.slice(2);
const catalog = new Catalog(root, database);
const send = (message: Message) => process.connected && process.send?.(message);

let queue: Promise<unknown> = Promise.resolve();

/** Runs jobs one at a time. One that finds the database damaged runs again on a new one. */
function inTurn<Result>(job: () => Result | Promise<Result>): Promise<Result> {
	const result = queue.then(async () => {
		try {
			catalog.recheck();
			return await job();
		} catch (error) {
			if (!isDamage(error)) throw error;
			catalog.startOver();
			return job();
		}
	});
	queue = Promise.allSettled([result]);
	return result;
}

let building: Promise<void> | undefined;
let isKept = false;

function keep() {
	catalog.contents.keep(root, catalog.rows());
	isKept = true;
}

async function build(): Promise<void> {
	// Counted from here, so that indexing one changed file shows no progress.
	const [startedAt, total] = [performance.now(), catalog.pending.size];
	try {
		for (await breathe(); catalog.pending.size > 0; await breathe()) {
			await inTurn(() => catalog.indexSome(catalog.pending.values()));
			const percent = Math.max(0, Math.floor(100 * (1 - catalog.pending.size / total)));
			if (performance.now() - startedAt > 300) send({ percent });
		}
	} finally {
		building = undefined;
		send({ percent: 100 });
	}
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

const handlers: {
	[Name in keyof Requests]: (...args: Parameters<Requests[Name]>) => Promise<ReturnType<Requests[Name]>>;
} = {
	update: (listed, isWhole) => inTurn(() => catalog.update(listed, isWhole)),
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
	// The next query meets whatever stopped the build, since it indexes the files it needs, and reports it.
	if (catalog.pending.size > 0 || !isKept) keepBuilding().catch((error) => console.error(messageOf(error)));
});
process.on("disconnect", () => process.exit());
// Ctrl+C in the terminal is meant for Pi.
process.on("SIGINT", () => undefined);
