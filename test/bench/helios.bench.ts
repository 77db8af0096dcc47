// Actions through real Pi against bare Playwright on the same pages, the size of a snapshot against Playwright's,
// and the longest that Pi's event loop is held up.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { findProgram } from "../../extensions/shared/programs.ts";
import { tokens } from "../harness/model.ts";
import { refOf, serve, startHelios } from "../helios/site.ts";
import { median, ratio, time } from "./measure.ts";

const RUNS = { small: 61, usual: 21, tenfold: 5 };
const FRAME_MS = 17;
const SECTIONS = { usual: 30, tenfold: 300 };
const WORDS =
	"the request client returns a value when its option is set and otherwise waits for every pending stream".split(" ");
const many = (length, make) => Array.from({ length }, (_, index) => make(index)).join("");
const words = (length, seed) => many(length, (index) => `${WORDS[(seed * 7 + index * index) % WORDS.length]} `);
const link = (seed) => `<a href="/reference/topic-${seed}.html">${words(2, seed)}</a>`;

/** Like a page of a manual: a menu, prose with links and code, lists, tables, and a small form. */
function manual(sections) {
	const paragraph = (seed) =>
		`<p>${words(20, seed)}${link(seed)} ${words(15, seed + 1)}<code>option${seed}</code> ${words(12, seed)}</p>`;
	const section = (seed) => `<section><h2>${words(3, seed)}</h2>${many(3, (index) => paragraph(seed * 3 + index))}
		<ul>${many(4, (index) => `<li>${words(8, seed + index)}</li>`)}</ul>
		<table>${many(4, (row) => `<tr>${many(3, (cell) => `<td>${words(2, seed + row + cell)}</td>`)}</tr>`)}</table></section>`;
	return `<title>Manual</title><input aria-label=Query><button onclick="clicks.textContent++">Count</button><p id=clicks>0</p>
		<nav><ul>${many(sections, (index) => `<li>${link(index)}</li>`)}</ul></nav><main>${many(sections, section)}</main>`;
}

export default async function measure() {
	const site = await serve({
		"/small": manual(1),
		"/usual": manual(SECTIONS.usual),
		"/tenfold": manual(SECTIONS.tenfold),
	});
	const pi = await startHelios({ on: ["guard"], packages: [join(import.meta.dirname, "probe.ts")] });
	const stallMs = async () => Math.round(JSON.parse(await pi.command("/probe")).stallMs);
	async function ours(action, input) {
		const result = await pi.browser(action, input);
		if (result.isError) throw new Error(result.text);
		return result;
	}
	// A session's first call of any tool loads Guard.
	await pi.call("helios_capture", { title: "" });
	await stallMs();
	const figures = { startMs: (await ours("start")).ms, startStallMs: await stallMs() };
	const browser = await chromium.launch({ executablePath: findProgram(["chromium"]), args: ["--disable-quic"] });
	const page = await browser.newPage();
	// An agent on bare Playwright also has to look at the page after it acts.
	const look = () => page.ariaSnapshot({ mode: "ai" });
	try {
		for (const size of ["small", "usual", "tenfold"]) {
			const url = `${site.url}/${size}`;
			async function compare(action, input, bare) {
				const [mine, theirs] = [[], []];
				for (let run = 0; run < RUNS[size]; run++) {
					// An action waits for frames. In step with them, either side could get only the good or the bad case.
					await sleep(run % FRAME_MS);
					mine.push((await ours(action, input(run))).ms);
					await sleep(run % FRAME_MS);
					theirs.push(await time(() => bare(run)));
				}
				figures[`${size}.${action}Ratio`] = ratio(median(mine), median(theirs));
				if (action === "click") figures[`${size}.clickMs`] = median(mine);
			}
			await compare(
				"navigate",
				() => ({ url }),
				() => page.goto(url).then(look),
			);
			const { text } = await ours("snapshot");
			const full = await look();
			const bareRef = (name) => page.getByRef(new RegExp(`"${name}" \\[ref=(\\w+)`).exec(full)[1]);
			await compare("snapshot", () => ({}), look);
			await compare(
				"click",
				() => ({ ref: refOf(text, "Count") }),
				() => bareRef("Count").click().then(look),
			);
			const fill = (run) => ({ ref: refOf(text, "Query"), text: `query ${run}` });
			await compare("fill", fill, (run) => bareRef("Query").fill(`query ${run}`).then(look));
			await compare(
				"screenshot",
				() => ({}),
				() => page.screenshot(),
			);
			figures[`${size}.stallMs`] = await stallMs();
			if (size !== "usual") continue;
			let all = 0;
			for (let part = 1; part <= Number(/Page 1 of (\d+)/.exec(text)[1]); part++) {
				all += tokens((await ours("snapshot", { page: part })).text);
			}
			figures.playwrightTokens = tokens(full);
			figures.allPagesTokenRatio = ratio(all, tokens(full));
			figures.firstPageTokenRatio = ratio(tokens(text), tokens(full));
			figures.clickTokens = tokens((await ours("click", { ref: refOf(text, "Count") })).text);
		}
	} finally {
		await browser.close();
	}
	return figures;
}
