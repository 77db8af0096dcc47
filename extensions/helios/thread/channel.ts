import type { MessagePort, Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import { messageOf } from "../../shared/text.ts";

/** The functions of the other side. Their arguments and results are copied. */
export type Remote<Functions extends object> = BirpcReturn<Functions, object>;

/** Not every error can be copied, so only its message crosses. */
const withPlainErrors =
	(answer: (...args: unknown[]) => unknown) =>
	async (...args: unknown[]) => {
		try {
			return await answer(...args);
		} catch (error) {
			throw new Error(messageOf(error));
		}
	};

/** Offers `functions` to the other side of `port`. */
export const openChannel = <Theirs extends object>(port: MessagePort | Worker, functions: object): Remote<Theirs> =>
	createBirpc<Theirs, object>(functions, {
		post: (message) => port.postMessage(message),
		on: (listener) => void port.on("message", listener),
		resolver: (_name, answer) => withPlainErrors(answer),
		bind: "functions",
		timeout: -1,
	});
