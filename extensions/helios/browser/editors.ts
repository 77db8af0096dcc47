// Playwright does not take an editable element for a text box unless it has that role, and then leaves out the text
// that stands directly in it.
import type { Frame, Page } from "playwright-core";
import { oneLine } from "../../shared/text.ts";
import { BARE_EDITORS, isLoaded } from "./secrets.ts";
import { type AriaNode, everyNode } from "./tree.ts";

const PATIENCE_MS = 2000;
/** Of several roles the first counts, so the second can mark it as lent. */
const LENT_ROLE = "textbox lent-by-pylon";

interface Editor {
	matches(selector: string): boolean;
	childNodes: Iterable<{ nodeName: string; nodeValue: string | null }>;
	innerText: string;
	role: string | null;
}

/** It runs in the page. */
function omittedText(box: Editor): string | undefined {
	if (box.matches("input, textarea")) return undefined;
	const hasOwn = [...box.childNodes].some(({ nodeName, nodeValue }) => nodeName === "#text" && nodeValue?.trim());
	// biome-ignore lint/performance/useDomNodeTextContent: only this keeps lines apart
	return hasOwn ? box.innerText : undefined;
}

/** Runs `read` while the editors that have no role have that of a text box. */
export async function withEditorRoles<Value>(page: Page, read: () => Promise<Value>): Promise<Value> {
	function give(selector: string, role: string | null) {
		const inFrame = (frame: Frame) =>
			frame.locator(selector).evaluateAll((all: Editor[], given) => {
				for (const editor of all) editor.role = given;
			}, role);
		return Promise.allSettled(page.frames().filter(isLoaded).map(inFrame));
	}
	await give(BARE_EDITORS, LENT_ROLE);
	return read().finally(() => give(`[role="${LENT_ROLE}"]`, null));
}

/** Gives such text boxes in the tree their whole text. */
export async function addEditorTexts(page: Page, roots: AriaNode[]): Promise<void> {
	async function complete(node: AriaNode) {
		if (node.role !== "textbox" || !node.ref) return;
		const text = await page.getByRef(node.ref).evaluate(omittedText, undefined, { timeout: PATIENCE_MS });
		if (text) node.children = [oneLine(text)];
	}
	// One that has gone meanwhile stays as it is.
	await Promise.allSettled(everyNode(roots).map(complete));
}
