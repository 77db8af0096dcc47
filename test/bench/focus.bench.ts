// The time to draw a card, against wrapping the same text with Pi's own function and drawing nothing.
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { open } from "../focus/stage.ts";
import { medianMs, ratio } from "./measure.ts";

const SIZE = { width: 120, height: 34 };

async function measure(lineCount) {
	const text = Array.from(
		{ length: lineCount },
		(_, index) => `echo "line ${index} of a long script" >> build/log.txt`,
	).join("\n");
	const card = {
		kind: "card",
		asker: "Guard",
		title: "Run it?",
		body: [{ kind: "code", text }],
		choices: [{ id: "yes", label: "Yes" }],
	};
	const shown = open(card);
	return {
		wrap: await medianMs(9, () => wrapTextWithAnsi(text, SIZE.width)),
		first: await medianMs(9, () => open(card).draw(SIZE)),
		next: await medianMs(30, () => shown.draw(SIZE)),
	};
}

export default async function () {
	await measure(100);
	const [usual, huge] = [await measure(100), await measure(20_000)];
	return {
		frameMs: +usual.next.toFixed(1),
		hugeCardOpensInWraps: ratio(huge.first, huge.wrap),
		hugeCardFrameInUsualFrames: ratio(huge.next, usual.next),
	};
}
