/** An address, which may hold a pair of brackets but ends in no punctuation, and the marks that close around it. */
const ADDRESS = /(https?:\/\/(?:[^\s<>()[\]"`]|\([^\s()]*\))+(?<![.,;:!?'*]))[)>`]?/g;

const pageOf = (address: string) => (URL.parse(address)?.href ?? address).replace(/#.*/, "").replace(/\/$/, "");

/** Marks each address in a report that was not opened, and counts the pages that it cites. */
export function checkSources(report: string, opened: Iterable<string>) {
	const read = new Set([...opened].map(pageOf));
	const cited = new Set<string>();
	const text = report.replace(ADDRESS, (whole, address: string) => {
		cited.add(pageOf(address));
		return read.has(pageOf(address)) ? whole : `${whole} [✗ not opened]`;
	});
	return { text, total: cited.size, unread: [...cited].filter((page) => !read.has(page)).length };
}
