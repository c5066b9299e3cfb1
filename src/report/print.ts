// Has a browser turn the page into a PDF, and a picture into a PDF or a PNG.

import { crc32 } from "node:zlib";
import { SIGNATURE } from "../emit/target.ts";
import { EspalierError } from "../error.ts";
import { figureText } from "../text.ts";
import type { Send } from "./browser.ts";
import { type Picture, svg } from "./look.ts";
import { markup } from "./markup.ts";

const PIXELS_PER_INCH = 96;
const A4 = { paperWidth: 8.27, paperHeight: 11.69 };
/** The longest sides that viewers open: 200 inches of PDF, and a graphics card's largest texture. */
const LONGEST = { pdf: 200 * PIXELS_PER_INCH - 1, png: 16_384 };
const PNG_SCALE = 2;
/** A PNG's signature and header chunk. */
const PNG_HEAD_BYTES = 33;

/** Loads `html` in a new tab, and gives the file that `method` makes of it. */
async function capture(send: Send, html: string, method: string, params: object): Promise<Buffer> {
  const { targetId } = await send<{ targetId: string }>("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await send<{ sessionId: string }>("Target.attachToTarget", { targetId, flatten: true });
  await send("Page.setDocumentContent", { frameId: targetId, html }, sessionId);
  const { data } = await send<{ data: string }>(method, params, sessionId);
  await send("Target.closeTarget", { targetId });
  return Buffer.from(data, "base64");
}

/** With espalier's comment after the two opening lines, so that a later run may replace it. Every offset moves with it. */
function signedPdf(pdf: Buffer): Buffer {
  const comment = `% ${SIGNATURE}.\n`;
  const text = pdf.toString("latin1");
  const table = text.lastIndexOf("\nxref\n");
  const moved = (offset: string): string => String(Number(offset) + comment.length).padStart(offset.length, "0");
  const body = text.slice(0, table).replace(/^.*\n.*\n/, `$&${comment}`);
  return Buffer.from(body + text.slice(table).replace(/^\d{10}(?= \d{5} n)|(?<=startxref\n)\d+/gm, moved), "latin1");
}

/** With espalier's comment in a text chunk. */
function signedPng(png: Buffer): Buffer {
  const content = Buffer.from(`tEXtComment\0${SIGNATURE}.`);
  const chunk = Buffer.alloc(content.length + 8);
  chunk.writeUInt32BE(content.length - "tEXt".length);
  content.copy(chunk, 4);
  chunk.writeUInt32BE(crc32(content), content.length + 4);
  return Buffer.concat([png.subarray(0, PNG_HEAD_BYTES), chunk, png.subarray(PNG_HEAD_BYTES)]);
}

async function pdfOf(send: Send, html: string, paper: object): Promise<Buffer> {
  return signedPdf(await capture(send, html, "Page.printToPDF", { printBackground: true, ...paper }));
}

export function printPage(send: Send, html: string): Promise<Buffer> {
  return pdfOf(send, html, { ...A4, generateTaggedPDF: true, generateDocumentOutline: true });
}

/** A page that holds only the picture, `zoom` times its size. */
function pageOf(picture: Picture, zoom: number): string {
  return markup`<!doctype html><title>${picture.title}</title>
    <style>@page { margin: 0 } body { margin: 0 } svg { display: block; zoom: ${zoom} }</style>${svg(picture)}`.source;
}

export async function printPicture(send: Send, picture: Picture, format: "pdf" | "png"): Promise<Buffer> {
  const { width, height } = picture;
  const room = LONGEST[format] / Math.max(width, height);
  if (format === "pdf") {
    const zoom = Math.min(room, 1);
    const inches = (pixels: number): number => (pixels * zoom + 1) / PIXELS_PER_INCH;
    return pdfOf(send, pageOf(picture, zoom), {
      paperWidth: inches(width),
      paperHeight: inches(height),
      pageRanges: "1",
    });
  }
  if (room < 1) {
    const problem = `a picture of ${figureText(width)} by ${figureText(height)} pixels is too large for a .png file.`;
    throw new EspalierError(problem, { remedy: "Write it as .svg or .pdf." });
  }
  const clip = { x: 0, y: 0, width, height, scale: Math.min(Math.floor(room), PNG_SCALE) };
  const shot = { clip, captureBeyondViewport: true };
  return signedPng(await capture(send, pageOf(picture, 1), "Page.captureScreenshot", shot));
}
