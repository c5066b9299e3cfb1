// Runs an installed Chrome without a window or a network, and sends it DevTools commands through a pipe.

import type { Readable, Writable } from "node:stream";
import { getChromePath, Launcher, launch } from "chrome-launcher";
import { EspalierError } from "../error.ts";
import { deferringSignals } from "../signals.ts";

/** Sends a DevTools command to the browser, or to the tab of `sessionId`. */
export type Send = <Result>(method: string, params: object, sessionId?: string) => Promise<Result>;

interface Reply {
  readonly id?: number;
  readonly result?: unknown;
  readonly error?: { readonly message: string };
}

const REMEDY =
  "Install Chrome or Chromium, or set CHROME_PATH to the program of a browser like them, such as Edge. An .html or .svg file needs none.";

export function findBrowser(): string {
  try {
    return getChromePath();
  } catch {
    throw new EspalierError("a .pdf or .png file is drawn by a browser, and none was found.", { remedy: REMEDY });
  }
}

/**
 * chrome-launcher's flags turn off most background requests, and the resolver rule fails the rest before any look-up.
 * Chrome refuses to start its sandbox as root.
 */
export function browserFlags(isRoot: boolean): string[] {
  return [
    ...Launcher.defaultFlags(),
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ^NOTFOUND",
    ...(isRoot ? ["--no-sandbox"] : []),
  ];
}

/** Each message is JSON that ends in a NUL. */
function connect(incoming: Readable, outgoing: Writable, fail: (reason: string) => void): Send {
  const waiting: ((result: never) => void)[] = [];
  let unfinished = "";
  incoming.setEncoding("utf8").on("data", (chunk: string) => {
    const [first, ...others] = chunk.split("\0");
    const messages = [unfinished + first, ...others];
    unfinished = messages.pop() ?? "";
    for (const message of messages) {
      const { id, result, error }: Reply = JSON.parse(message);
      if (error) fail(error.message);
      else if (id !== undefined) waiting[id - 1](result as never);
      else if (message.includes("Inspector.targetCrashed")) fail("its tab crashed");
    }
  });
  for (const pipe of [incoming, outgoing]) pipe.on("error", () => fail("it stopped"));
  incoming.on("close", () => fail("it stopped"));
  return (method, params, sessionId) =>
    new Promise((resolve) => {
      outgoing.write(`${JSON.stringify({ id: waiting.push(resolve), method, params, sessionId })}\0`);
    });
}

/** The browser, and its new and empty profile, last only as long as `work`. */
export function withBrowser<Result>(work: (send: Send) => Promise<Result>): Promise<Result> {
  const chromePath = findBrowser();
  return deferringSignals(async (interrupted) => {
    const chromeFlags = browserFlags(process.getuid?.() === 0);
    const browser = await launch({ chromePath, chromeFlags, ignoreDefaultFlags: true, handleSIGINT: false });
    try {
      return await new Promise<Result>((resolve, reject) => {
        const fail = (reason: string): void =>
          reject(new EspalierError(`this browser could not draw: ${reason}.`, { file: chromePath, remedy: REMEDY }));
        browser.process.on("error", () => fail("it cannot be run"));
        interrupted.addEventListener("abort", () => reject(interrupted.reason));
        const [outgoing, incoming] = browser.process.stdio.slice(3) as [Writable, Readable];
        work(connect(incoming, outgoing, fail)).then(resolve, reject);
      });
    } finally {
      browser.kill();
    }
  });
}
