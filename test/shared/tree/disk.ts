import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

/** Every file and link outside `.git`, with its permissions and bytes. Names and bytes are read as Latin-1. */
export function diskState(root, folder = "") {
	const at = (path) => Buffer.from(`${root}/${path}`, "latin1");
	const state = readdirSync(at(folder), "latin1").flatMap((name) => {
		const [path, stats] = [folder + name, lstatSync(at(folder + name))];
		if (name === ".git") return [];
		if (stats.isDirectory()) return Object.entries(diskState(root, `${path}/`));
		if (stats.isSymbolicLink()) return [[path, `link ${readlinkSync(at(path), "latin1")}`]];
		return [[path, `${(stats.mode & 0o777).toString(8)} ${readFileSync(at(path), "latin1")}`]];
	});
	return Object.fromEntries(state);
}
