// What line numbers cost and save, on real source files (Pi's own), and how fast the tools are beside Pi's.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { createEditToolDefinition, createReadToolDefinition } from "@earendil-works/pi-coding-agent";
import { workbench } from "../edit/workbench.ts";
import { PRICES, ROOT } from "../harness/home.ts";
import { tokens } from "../harness/model.ts";
import { medianMs, ratio, time } from "./measure.ts";

const SOURCES = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/core");
const EDIT_SIZES = [1, 3, 10, 30];
/** How many later requests carry a read or an edit, from the cache. */
const REQUESTS_IN_CONTEXT = 20;

/** The fewest whole lines from `start` on that hold the change and occur once: the best that Pi's form allows. */
function uniqueLines(text, lines, start, size) {
	for (let end = start + size; end <= lines.length; end++) {
		const block = lines.slice(start, end).join("\n");
		if (block.trim() && text.indexOf(block) === text.lastIndexOf(block)) return lines.slice(start, end);
	}
}

async function tokenFigures() {
	const sum = { plain: 0, numbered: 0, lines: 0 };
	const saved = new Map(EDIT_SIZES.map((size) => [size, []]));
	const longerResults = [];
	for (const name of readdirSync(SOURCES).filter((file) => file.endsWith(".js"))) {
		const text = readFileSync(join(SOURCES, name), "utf8");
		const lines = text.split("\n");
		if (lines.length < 100 || Buffer.byteLength(text) > 50_000) continue;
		for (const size of EDIT_SIZES) {
			const bench = workbench({ [name]: text });
			const read = await bench.read(name);
			const start = lines.length >> 1;
			const old = uniqueLines(text, lines, start, size);
			const changed = old.slice(0, size).map((line) => `${line} // changed`);
			const byLines = { start: start + 1, end: start + size, newText: changed.join("\n") };
			const byText = { oldText: old.join("\n"), newText: [...changed, ...old.slice(size)].join("\n") };
			const result = await bench.edit(name, read.tag, byLines);
			if (result.isError) throw new Error(result.text);
			saved.get(size).push(tokens({ edits: [byText] }) - tokens({ tag: read.tag, edits: [byLines] }));
			longerResults.push(tokens(result.text) - tokens(`Successfully replaced 1 block(s) in ${name}.`));
			sum.plain += tokens(text);
			sum.numbered += tokens(read.text);
			sum.lines += lines.length;
		}
	}
	const mean = (values) => values.reduce((total, value) => total + value) / values.length;
	const perLine = (sum.numbered - sum.plain) / sum.lines;
	const carried = PRICES.cacheWrite + REQUESTS_IN_CONTEXT * PRICES.cacheRead;
	const gain = mean([...saved.values()].flat()) * (PRICES.output + carried) - mean(longerResults) * carried;
	return {
		numberedReadInPlainReads: ratio(sum.numbered, sum.plain),
		inputTokensPerLineRead: ratio(perLine, 1),
		...Object.fromEntries([...saved].map(([size, all]) => [`outputTokensSavedOn${size}Lines`, Math.round(mean(all))])),
		linesReadThatOneEditPaysFor: Math.round(gain / (perLine * carried)),
	};
}

async function speedFigures(label, lineCount) {
	const line = (index) => `\tconst value${index} = compute(${index}, "text");`;
	const text = Array.from({ length: lineCount }, (_, index) => `${line(index)}\n`).join("");
	const bench = workbench({ ours: text, pis: text });
	const [piRead, piEdit] = [createReadToolDefinition(bench.cwd), createEditToolDefinition(bench.cwd)];
	const range = { offset: lineCount - 99, limit: 100 };
	const timed = (action) =>
		medianMs(9, async (run) => {
			const result = await action(lineCount - 90 + run);
			if (result.isError) throw new Error(result.text);
		});
	const piReadMs = await timed(() => piRead.execute("id", { path: "pis", ...range }));
	const piEditMs = await timed((at) =>
		piEdit.execute("id", { path: "pis", edits: [{ oldText: line(at), newText: "x" }] }),
	);

	const stalls = monitorEventLoopDelay({ resolution: 1 });
	stalls.enable();
	let latest;
	const readMs = await timed(async () => (latest = await bench.read("ours", range)));
	const linesMs = await timed(
		async (at) => (latest = await bench.edit("ours", latest.tag, { start: at, newText: "x" })),
	);
	const textMs = await timed((at) => bench.replace("ours", line(at + 20), "x"));
	const patchMs = await timed((at) => bench.patch("*** Update File: ours", `-${line(at + 40)}`, "+x"));
	const sections = Array.from({ length: 200 }, (_, at) => `*** Update File: ours\n-${line(lineCount - 300 + at)}\n+x`);
	const sectionsMs = await time(async () => {
		const { isError, text } = await bench.patch(...sections);
		if (isError) throw new Error(text);
	});
	stalls.disable();
	return {
		[`${label}ReadInPiReads`]: ratio(readMs, piReadMs),
		[`${label}LineEditInPiEdits`]: ratio(linesMs, piEditMs),
		[`${label}TextEditInPiEdits`]: ratio(textMs, piEditMs),
		[`${label}PatchInPiEdits`]: ratio(patchMs, piEditMs),
		[`${label}PatchOf200SectionsInPatches`]: ratio(sectionsMs, patchMs),
		[`${label}PiEditMs`]: ratio(piEditMs, 1),
		[`${label}LongestStallMs`]: Math.round(stalls.max / 1e6),
	};
}

export default async () => ({
	...(await tokenFigures()),
	...(await speedFigures("small", 1000)),
	...(await speedFigures("large", 100_000)),
	...(await speedFigures("huge", 1_000_000)),
});
