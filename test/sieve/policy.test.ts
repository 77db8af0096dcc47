import { convertToLlm } from "@earendil-works/pi-coding-agent";
import { expect, test } from "vitest";
import { replay } from "../../extensions/sieve/savings/replay.ts";
import { PRICES } from "../harness/home.ts";
import { transcript } from "../shared/summary/transcript.ts";
import { endTurn, policy, source, workOn } from "./work.ts";

const sent = ({ session }) => convertToLlm(session.buildSessionProjection().messages);

async function play(rounds, chosen, script = transcript()) {
	const folds = [];
	const note = async () => folds.push(...(await endTurn(script.session, chosen)).filter(({ data }) => data?.before));
	for (let round = 0; round < rounds; round++) await workOn(script, round, note);
	return folds.map(({ data }) => data);
}

function started(prompt = "Rename the sevens.") {
	const script = transcript();
	script.user(prompt);
	return script;
}

test("the cheaper a fold is against rereading, the sooner it comes; a short session has none", async () => {
	const firstFold = async (cost) => (await play(30, policy({ cost: { ...PRICES, ...cost } }), started()))[0].before;
	const usual = await firstFold({});
	const noCache = await firstFold({ cacheRead: 0, cacheWrite: 0 });
	expect(await firstFold({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0 })).toBe(usual);
	expect(await firstFold({ cacheWrite: 0 })).toBeLessThan(usual);
	expect(noCache).toBeLessThan(await firstFold({ cacheWrite: 0 }));
	expect(noCache).toBeGreaterThan(32_500);
	expect(await firstFold({ cacheRead: 0.25 })).toBeGreaterThan(usual);
});

test("the one setting, and a small window, set how much a fold keeps", async () => {
	const kept = async (options) => (await play(40, policy(options), started())).at(-1).after;
	expect(await kept({ keep: 5000 })).toBeLessThan((await kept({})) / 1.5);
	expect(await kept({ contextWindow: 32_000 })).toBeLessThan(12_000);
});

test("the newest results stay whole, however large", async () => {
	const script = started();
	for (let round = 0; round < 40; round++) await workOn(script, round);
	script.call("read", { path: "big.ts" }, source("big", 2000));
	expect(await endTurn(script.session)).not.toEqual([]);
	expect(sent(script).map(({ role }) => role)).toEqual(["user", "assistant", "toolResult"]);
	expect(sent(script)[2].content[0].text).toBe(source("big", 2000));
});

test("another extension's message is in the context whole or not at all, and the prompt's picture stays", async () => {
	const script = transcript();
	const picture = { type: "image", data: "AAAA", mimeType: "image/png" };
	const note = (text) => script.session.appendCustomMessageEntry("other", text, false);
	note("An early note");
	script.session.appendMessage({
		role: "user",
		content: [{ type: "text", text: "Like this." }, picture],
		timestamp: 0,
	});
	for (let round = 0; round < 40; round++) await workOn(script, round);
	note("A job has ended");
	await endTurn(script.session);
	const { messages } = script.session.buildSessionProjection();
	expect(messages.filter(({ role }) => role === "custom").map(({ content }) => content)).toEqual(["A job has ended"]);
	expect(messages[0].content).toEqual([
		{ type: "text", text: expect.stringContaining("<notice>An early note") },
		picture,
	]);
});

test.each([
	["a compaction", (session) => session.appendCompaction("The plan", null, 0)],
	["a custom message", (session) => session.appendCustomMessageEntry("other", "The plan", false)],
])(
	"a run that starts from %s and has no prompt folds too, and always opens on the user's side",
	async (_name, open) => {
		const script = transcript();
		open(script.session);
		let folds = 0;
		for (let round = 0; round < 60; round++) {
			await workOn(script, round);
			if ((await endTurn(script.session)).length === 0) continue;
			folds++;
			expect(sent(script)[0]).toMatchObject({ role: "user" });
			expect(JSON.stringify(sent(script)[0])).toContain("The plan");
			expect(JSON.stringify(sent(script)).match(/## Working set/g)).toHaveLength(1);
		}
		expect(folds).toBeGreaterThan(2);
	},
);

test("the plan outlives a fresh context whose summary does not have it", async () => {
	const script = started();
	const plan = { goal: "Rename", approach: "File by file", workingSet: [], assumptions: [], constraints: [] };
	script.record("plan", { phase: "approved", plan: { ...plan, acceptance: ["No sevens"], steps: [] }, todos: [] });
	script.session.appendCompaction("Planning is over.", null, 0);
	await play(30, policy(), script);
	expect(JSON.stringify(sent(script))).toMatch(/Plan \(approved.*No sevens/);
});

test("after thousands of entries a fold compacts too, and keeps the prompts and the working set", async () => {
	const script = started("The first task");
	for (let round = 0; round < 700; round++) await workOn(script, round);
	expect((await endTurn(script.session))[0].type).toBe("compaction");
	expect(script.session.buildContextEntries().length).toBeLessThan(1000);
	expect(JSON.stringify(sent(script))).toMatch(/<user>The first task<\/user>.*file698_seven/);
});

test("the replay folds as a session does, and bills what a prefix cache would", async () => {
	const script = started();
	const folds = await play(60, policy(), script);
	const [bare, sieve, recorded] = await Promise.all(
		["bare", "sieve", "recorded"].map((variant) => replay(script.branch(), "/project", policy(), variant)),
	);
	expect(sieve).toMatchObject({ requests: 180, folds: folds.length, edits: 60, editsInSight: 60 });
	expect(sieve.usd).toBeCloseTo(recorded.usd, 1);
	expect(sieve.usd).toBeLessThan(bare.usd * 0.7);

	const short = started("x".repeat(4000));
	short.agent("y".repeat(400));
	short.agent("");
	const { usd } = await replay(short.branch(), "/project", policy(), "bare");
	expect(usd * 1e6).toBeCloseTo(2400 * PRICES.cacheWrite + 2400 * PRICES.cacheRead + 100 * PRICES.cacheWrite);
});
