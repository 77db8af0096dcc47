import type { Api, Model } from "@earendil-works/pi-ai";
import type { Host } from "../capability.ts";
import type { Hub, Role } from "../contract/children.ts";
import { modelName, priceOf } from "../models.ts";
import { confirm } from "../ui/ask.ts";
import { report } from "../ui/show.ts";
import type { Block } from "../ui/views.ts";
import { mainChoice } from "./choice.ts";
import { openChildSettings, ROLES, titleOf } from "./settings.ts";

/** Past this many times the main model's price, a model is a luxury rather than a step up. */
const MOST_FOR_ADVICE = 6;
const MOST_FOR_WORK = 0.7;
const LEAST_CONTEXT = 100_000;

/** An agent reads far more than it writes. */
const blendedPrice = ({ cost }: Model<Api>) => 4 * cost.input + cost.output;
/** Includes the maker's prefix, where one provider sells many makers' models. */
const familyOf = (model: Model<Api>) => modelName(model).replace(/[^/]*$/, "");

/** Models for the roles, by price. Those like the main one come first: the user already trusts its provider. */
export function propose(available: Model<Api>[], main: Model<Api>): Record<Role, Model<Api>> {
	const wishes: ((model: Model<Api>) => boolean)[] = [
		(model) => familyOf(model) === familyOf(main),
		({ contextWindow }) => contextWindow >= LEAST_CONTEXT,
		({ reasoning }) => reasoning,
	];
	const priced = available.filter((model) => blendedPrice(model) > 0);
	const pool = wishes.reduce((left, wish) => (left.filter(wish).length > 1 ? left.filter(wish) : left), priced);
	// Of models at one price, the one with the highest version comes first.
	const newest = pool.toSorted((one, other) => other.id.localeCompare(one.id, "en", { numeric: true }));
	const dearest = newest.toSorted((one, other) => blendedPrice(other) - blendedPrice(one));
	const [cheapest = main] = newest.toSorted((one, other) => blendedPrice(one) - blendedPrice(other));
	const upTo = (share: number) => dearest.find((model) => blendedPrice(model) <= blendedPrice(main) * share);
	const strong = (blendedPrice(main) > 0 ? upTo(MOST_FOR_ADVICE) : dearest[0]) ?? main;
	return {
		advisor: blendedPrice(strong) > blendedPrice(main) ? strong : main,
		scout: blendedPrice(cheapest) < blendedPrice(main) ? cheapest : main,
		grunt: upTo(MOST_FOR_WORK) ?? main,
	};
}

export async function setUp(host: Host, hub: Hub): Promise<void> {
	const { scopedModels, modelRegistry, hasUI } = host.ctx;
	const available = scopedModels.length > 1 ? scopedModels.map(({ model }) => model) : modelRegistry.getAvailable();
	const proposal = propose(available, mainChoice(host).model);
	const roles = ROLES.filter((role) => hub.members.some(({ name }) => name === role));
	const table: Block = {
		kind: "table",
		columns: [{ title: "" }, { title: "" }, { title: "" }],
		rows: roles.map((role) => [titleOf(role), modelName(proposal[role]), priceOf(proposal[role])]),
	};
	const hint = (action: string): Block => ({
		kind: "text",
		tone: "muted",
		text: `Choose one yourself with ${roles.map((role) => `/${role} ${action}`).join(", ")}.`,
	});
	if (!hasUI) return report(host, { title: "Proposed models", blocks: [table, hint("set")] });
	const choices = [{ id: "use", label: "Use them" }];
	const card = { asker: "Setup", title: "Use these models?", body: [table, hint("select")], choices };
	if (!(await confirm(host, card)).allowed) return;
	const settings = openChildSettings(host);
	for (const role of roles) await settings.set(`${role}.model`, modelName(proposal[role]));
	await hub.offer();
	await report(host, { title: "Models chosen", blocks: [table] });
}
