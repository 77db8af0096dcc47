const MOST_KEPT = 1_000_000;
/** Shown to the masker along with what follows it, since a private key spans many lines. */
const CONTEXT = 8000;

export type Mask = (text: string) => string;

/** The end of a job's output. Positions count from its very start, so they outlast trimming. */
export class Log {
	#text = "";
	#start = 0;

	get length(): number {
		return this.#start + this.#text.length;
	}

	append(output: string): void {
		this.#text += output;
		if (this.#text.length < 2 * MOST_KEPT) return;
		const cut = this.#lineStart(this.#text.length - MOST_KEPT);
		this.#text = this.#text.slice(cut);
		this.#start += cut;
	}

	/** The text from a position on, unmasked. */
	from(position: number): string {
		return this.#text.slice(Math.max(0, position - this.#start));
	}

	/**
	 * The masked text from `position`, at most its last `most` characters, and the position after it. Until the job
	 * `hasEnded`, an unfinished line waits: it could be half of a secret.
	 */
	read(position: number, most: number, hasEnded: boolean, mask: Mask): { text: string; skipped: number; next: number } {
		const end = hasEnded ? this.#text.length : this.#text.lastIndexOf("\n") + 1;
		const wanted = Math.min(end, position - this.#start);
		const start = wanted >= Math.max(0, end - most) ? wanted : Math.min(end, this.#lineStart(end - most));
		const context = this.#text.slice(Math.max(0, start - CONTEXT), start);
		const lines = mask(context + this.#text.slice(start, end)).split("\n");
		const text = lines.slice(context.split("\n").length - 1).join("\n");
		return { text, skipped: start - wanted, next: this.#start + end };
	}

	/** The first start of a line from `index` on, or `index` itself within a line that has no end near. */
	#lineStart(index: number): number {
		return index <= 0 ? 0 : index + 1 + this.#text.slice(index, index + CONTEXT).indexOf("\n");
	}
}
