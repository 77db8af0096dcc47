import { test } from "vitest";
import { FILES } from "../demo/sample.ts";
import { missing } from "../harness/programs.ts";
import { makeRepo } from "../harness/scratch.ts";
import { playScenario } from "./scenario.ts";

test.skipIf(missing("chromium"))(
	"every capability takes its part in one piece of work",
	() => playScenario(makeRepo(FILES), { source: "cart.js", symbol: "total" }),
	180_000,
);
