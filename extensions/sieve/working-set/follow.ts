import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { z } from "zod";
import { resolveToolPath, shortPath } from "../../shared/file-changes.ts";
import { type FileDetails, parseNumbered, type Revision } from "../../shared/numbered.ts";
import { commandOf, type FinishedCall, pairCalls, pathsChangedBy, SHELLS } from "../../shared/summary/calls.ts";
import type { SieveDetails } from "../details.ts";
import { KnownFile, splitLines } from "./known-file.ts";
import { printedLines } from "./shell-output.ts";
import { shellViews } from "./shell-views.ts";

const Replacement = z.object({ oldText: z.string(), newText: z.string() });
const Replacements = z.array(Replacement);

const MOST_FILES = 40;
/** What is older would hardly be picked, and following it would make a fold ever slower. */
const MOST_MESSAGES = 800;
const PAGING_NOTICE = /\n\n[^\n]*\bUse offset=\d+ to continue[^\n]*$/;
const NOT_TEXT = /^(?:Read image file |\[Line \d+ is )/;

const numberedFrom = (first: number, texts: string[]) => new Map(texts.map((text, index) => [first + index, text]));

/** The files that a transcript has shown. Time is counted in steps: one for each message of the model's. */
export class KnownFiles {
	readonly byPath = new Map<string, KnownFile>();
	/** Whether the model edits by line number. */
	numbered = false;
	step = 0;
	readonly #cwd: string;

	constructor(entries: readonly SessionEntry[], cwd: string) {
		this.#cwd = cwd;
		const finishedBy = pairCalls();
		for (const { message } of entries.filter((entry) => entry.type === "message").slice(-MOST_MESSAGES)) {
			if (message.role === "assistant") this.step++;
			const nested = finishedBy(message);
			const call = nested.pop();
			// The model has not seen what a script read or wrote.
			for (const inner of nested) this.#forgetChanged(inner);
			if (call) this.#follow(call);
		}
	}

	nameOf(path: string): string {
		return shortPath(path, this.#cwd);
	}

	/** Forgets all but the files used last, and of those the ones that have changed on disk, whose names it returns. */
	keepCurrent(readFile?: (path: string) => Buffer | undefined): string[] {
		const lastUse = (file: KnownFile) => Math.max(...file.edits, ...file.reads);
		const newestFirst = [...this.byPath].sort(([, one], [, other]) => lastUse(other) - lastUse(one));
		const changed: string[] = [];
		this.byPath.clear();
		for (const [path, file] of newestFirst.slice(0, MOST_FILES)) {
			if (file.fingerprint === undefined || !readFile || file.confirm(readFile(path))) this.byPath.set(path, file);
			else changed.push(this.nameOf(path));
		}
		return changed;
	}

	#file(path: string): KnownFile {
		const file = this.byPath.get(path) ?? new KnownFile();
		this.byPath.set(path, file);
		return file;
	}

	#follow(call: FinishedCall): void {
		const { view, revisions, sieve } = (call.details ?? {}) as FileDetails & SieveDetails;
		const { path } = call.input;
		if (view?.ranges) {
			const file = this.#file(view.path);
			file.seenAs(view.tag);
			this.numbered = view.ranges.length > 0;
			if (this.numbered) file.show(parseNumbered(call.output), this.step);
			else if (!call.isError) this.#read(file, call);
		} else if (call.isError) return;
		else if (Array.isArray(revisions)) for (const revision of revisions) this.#revise(revision);
		else if (typeof path === "string" && ["read", "edit", "write"].includes(call.name)) {
			const file = this.#file(resolveToolPath(path, this.#cwd));
			const fingerprint = sieve?.fingerprint ?? file.fingerprint;
			if (call.name === "read") {
				file.seenAs(fingerprint);
				this.#read(file, call);
			} else {
				file.fingerprint = fingerprint;
				this.#change(file, call);
			}
		} else if (SHELLS.includes(call.name)) this.#print(call, sieve);
		else this.#forgetChanged(call);
	}

	#print({ name, input, output }: FinishedCall, sieve: SieveDetails["sieve"]): void {
		const views = shellViews(commandOf(name, input) ?? "", this.#cwd);
		if (views.length === 0) return;
		for (const { path, first, texts } of printedLines(views, output, sieve?.printed)) {
			const file = this.#file(path);
			file.seenAs(sieve?.printed?.[path]?.fingerprint ?? file.fingerprint);
			if (first) file.show(numberedFrom(first, texts), this.step, true);
			else file.showLoose(texts, this.step);
		}
	}

	#forgetChanged(call: FinishedCall): void {
		if (!call.isError)
			for (const path of pathsChangedBy(call)) this.byPath.get(resolveToolPath(path, this.#cwd))?.forget();
	}

	#read(file: KnownFile, { input: { offset }, output }: FinishedCall): void {
		if (!output || NOT_TEXT.test(output)) return;
		const first = Math.max(1, Math.trunc(Number(offset)) || 1);
		file.show(numberedFrom(first, splitLines(output.replace(PAGING_NOTICE, ""))), this.step);
	}

	#change(file: KnownFile, { name, input }: FinishedCall): void {
		const edits = Replacements.safeParse([input.edits ?? input].flat()).data;
		if (name === "write" && typeof input.content === "string") file.write(input.content, this.step);
		else if (edits) for (const { oldText, newText } of edits) file.replace(oldText, newText, this.step);
		else file.forget();
	}

	#revise({ path, movedTo = path, before, after, splices }: Revision): void {
		const file = this.#file(path);
		file.seenAs(before);
		file.applySplices(splices, this.step);
		file.fingerprint = after;
		this.byPath.delete(path);
		if (after) this.byPath.set(movedTo, file);
	}
}
