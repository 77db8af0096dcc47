// Work on pictures. It runs in a thread.
import { decode, encode } from "fast-png";

export interface Box {
	left: number;
	top: number;
	right: number;
	bottom: number;
}

const XWD_HEADER_BYTES = 100;
const XWD_COLOUR_BYTES = 12;
const Z_PIXMAP = 2;
const TRUE_COLOUR = 4;

/** An X window dump as a PNG. The header is a row of 32-bit numbers, laid out in X11's `XWDFile.h`. */
export function xwdToPng(bytes: Uint8Array): Uint8Array {
	const dump = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
	if (dump.length < XWD_HEADER_BYTES) throw new Error("The window's picture is incomplete.");
	const field = (index: number) => dump.readUInt32BE(index * 4);
	const [width, height, isBigEndian, pixelBytes, lineBytes] = [field(4), field(5), field(7), field(11) / 8, field(12)];
	if (field(2) !== Z_PIXMAP || field(13) < TRUE_COLOUR || ![2, 3, 4].includes(pixelBytes)) {
		throw new Error("Only true-colour displays can be captured.");
	}
	const start = field(0) + field(19) * XWD_COLOUR_BYTES;
	if (dump.length < start + height * lineBytes) throw new Error("The window's picture is incomplete.");
	const masks = [field(14), field(15), field(16)];
	const data = new Uint8Array(width * height * 3);
	let written = 0;
	for (let y = 0; y < height; y++) {
		for (let x = 0; x < width; x++) {
			const at = start + y * lineBytes + x * pixelBytes;
			const pixel = isBigEndian ? dump.readUIntBE(at, pixelBytes) : dump.readUIntLE(at, pixelBytes);
			for (const mask of masks) data[written++] = Math.round((((pixel & mask) >>> 0) / mask) * 255);
		}
	}
	return encode({ width, height, data, channels: 3 });
}

/** Paints boxes of a PNG grey. */
function cover(png: Uint8Array, boxes: Box[]): Uint8Array {
	const picture = decode(png);
	const { width, height, channels, depth, data } = picture;
	if (depth !== 8 || channels < 3) throw new Error("The screenshot's format does not allow fields to be covered.");
	for (const { left, top, right, bottom } of boxes) {
		for (let y = Math.max(top, 0); y < Math.min(bottom, height); y++) {
			for (let x = Math.max(left, 0); x < Math.min(right, width); x++) {
				data.fill(128, (y * width + x) * channels, (y * width + x) * channels + 3);
			}
		}
	}
	return encode(picture);
}

export const serve = () => ({ xwdToPng, cover });
