import type { Host } from "../shared/capability.ts";
import { confirm } from "../shared/ui/ask.ts";
import type { Block } from "../shared/ui/views.ts";

export interface ConsentRequest {
	title: string;
	/** The exact window, tab, port or app. */
	subject: string;
	consequence: string;
	/** The way to say yes. */
	label: string;
	dangerous?: boolean;
}

/** Throws the refusal, which is written for the model. */
export async function askConsent(host: Host, request: ConsentRequest, signal?: AbortSignal): Promise<void> {
	const { title, subject, consequence, label, dangerous } = request;
	const body: Block[] = [
		{ kind: "code", text: subject },
		{ kind: "text", text: consequence },
	];
	const card = { asker: "Helios", title, body, choices: [{ id: "allow", label }], dangerous, guidance: true };
	const decision = await confirm(host, card, signal);
	if (!decision.allowed) throw new Error(decision.reason);
}
