import type { Host } from "../shared/capability.ts";
import { type Confirmation, confirm } from "../shared/ui/ask.ts";
import type { Block } from "../shared/ui/views.ts";

export interface ConsentRequest extends Pick<Confirmation, "title" | "dangerous" | "risky"> {
	/** The exact window, tab, port or app. */
	subject: string;
	consequence: string;
	/** The way to say yes. */
	label: string;
}

/** Throws the refusal, which is written for the model. */
export async function askConsent(host: Host, request: ConsentRequest, signal?: AbortSignal): Promise<void> {
	const { subject, consequence, label, ...rest } = request;
	const body: Block[] = [
		{ kind: "code", text: subject },
		{ kind: "text", text: consequence },
	];
	const card = { ...rest, asker: "Helios", body, choices: [{ id: "allow", label }], guidance: true };
	const decision = await confirm(host, card, signal);
	if (!decision.allowed) throw new Error(decision.reason);
}
