// A Bloom filter of the runs of three letters in a text. It rules out most files without a look at their names.

const hashAt = (text: string, at: number) =>
	// Setting bit 32 puts an ASCII letter in lower case.
	Math.imul(
		((text.charCodeAt(at) | 32) << 16) ^ ((text.charCodeAt(at + 1) | 32) << 8) ^ (text.charCodeAt(at + 2) | 32),
		0x9e3779b1,
	) >>> 8;

export const trigramsOf = (text: string): number[] =>
	Array.from({ length: Math.max(0, text.length - 2) }, (_, at) => hashAt(text, at));

export function filterOf(text: string): Uint8Array {
	const bits = new Uint8Array(1 + (text.length >> 3));
	for (let at = 0; at < text.length - 2; at++) {
		const hash = hashAt(text, at);
		const byte = (hash >> 3) % bits.length;
		bits[byte] = (bits[byte] ?? 0) | (1 << (hash & 7));
	}
	return bits;
}

export function mayHold(bits: Uint8Array, trigrams: number[]): boolean {
	for (const hash of trigrams) if (!((bits[(hash >> 3) % bits.length] ?? 0) & (1 << (hash & 7)))) return false;
	return true;
}
