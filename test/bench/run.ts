// npm run bench [-- NAME...]: runs each NAME.bench.ts, whose default export returns its figures.
import { readdirSync } from "node:fs";
import { stopStarted } from "../harness/scratch.ts";

const all = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !all.includes(name));
if (unknown) {
	console.error(`There is no benchmark "${unknown}". Choose from: ${all.join(", ")}.`);
	process.exit(2);
}

for (const name of wanted.length ? wanted : all) {
	console.log(`\n${name}`);
	const { default: measure } = await import(`./${name}.bench.ts`);
	try {
		console.table(await measure());
	} finally {
		await stopStarted();
	}
}
