import { oneLine, shorten } from "../text.ts";
import { defuse, keepEnds } from "./fit.ts";
import type { Remark } from "./ledger.ts";

/** The lengths, in characters, to which the user's messages are cut in turn while they do not fit. */
const SHORTER = [8000, 2000, 600, 160];

/** For each other speaker: the length of the newest remark, of each older one, and of all together. */
const ALLOWANCES = [
	{ speaker: "picked", newest: 400, older: 400, total: 4800 },
	{ speaker: "agent", newest: 2400, older: 400, total: 4800 },
	{ speaker: "injected", newest: 8000, older: 400, total: 9600 },
	{ speaker: "notice", newest: 1200, older: 400, total: 2400 },
	{ speaker: "other-branch", newest: 3000, older: 400, total: 3600 },
	{ speaker: "aside", newest: 600, older: 300, total: 1500 },
] as const;

function tagged({ speaker, text, about }: Remark, length: number): string {
	const attribute = about ? ` about=${JSON.stringify(defuse(shorten(oneLine(about), 200)))}` : "";
	const kept = keepEnds(text, length);
	return `<${speaker}${attribute}>${speaker === "user" ? kept : defuse(kept)}</${speaker}>\n`;
}

const sizeOf = (shown: Map<Remark, string>) => [...shown.values()].reduce((sum, text) => sum + text.length, 0);

/** Older messages give way first, but the first, which set the task, only with the newest. */
function fitUser(remarks: Remark[], room: number): Map<Remark, string> {
	const [first, ...later] = remarks;
	const newest = later.pop();
	const ends = [first, newest].filter((remark) => remark !== undefined);
	const shown = new Map(ends.map((remark) => [remark, tagged(remark, Math.floor(room / 3))]));
	for (const remark of later) shown.set(remark, tagged(remark, SHORTER[0] ?? 0));
	let excess = sizeOf(shown) - room;
	for (const length of [...SHORTER, 0]) {
		for (const remark of later) {
			if (excess <= 0) return shown;
			const text = length ? tagged(remark, length) : "";
			excess -= (shown.get(remark)?.length ?? 0) - text.length;
			shown.set(remark, text);
		}
	}
	return shown;
}

/** The remarks in order, in about `room` characters. The user's have first call on all but a tenth of it. */
export function conversation(remarks: readonly Remark[], room: number): string {
	const bySpeaker = Map.groupBy(remarks, ({ speaker }) => speaker);
	const others = bySpeaker.size > 1 ? Math.floor(room / 10) : 0;
	const shown = fitUser(bySpeaker.get("user") ?? [], room - others);
	const dropped = [...shown.values()].filter((text) => !text).length;
	let left = room - sizeOf(shown);
	for (const { speaker, newest, older, total } of ALLOWANCES) {
		const floor = Math.max(0, left - total);
		let length = Math.min(newest, Math.floor(left / 2));
		for (const remark of (bySpeaker.get(speaker) ?? []).toReversed()) {
			const text = tagged(remark, Math.max(length, 100));
			if (left - text.length < floor) break;
			shown.set(remark, text);
			left -= text.length;
			length = older;
		}
	}
	const note = dropped ? `(${dropped} of the user's older messages are left out.)\n` : "";
	return (note + remarks.map((remark) => shown.get(remark) ?? "").join("")).trimEnd();
}
