import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./command.ts";

/** A table in which a room is occupied from `threshold` lux up. */
export function roomTable(threshold) {
  const rows = Array.from({ length: 200 }, (_, row) => {
    const light = (row * 37) % 100;
    return `${light},${(row * 11) % 7},${light >= threshold ? "occupied" : "empty"}\n`;
  });
  return `light,noise,state\n${rows.join("")}`;
}

export const ROOM_MODEL = { data: "room.csv", target: "state", out: ["src/room.js", "room.json"] };

/** A scratch project whose config file lists `models`. */
export function project(models = [ROOM_MODEL], files = {}) {
  const folder = scratch({ "espalier.config.json": JSON.stringify({ models }), "room.csv": roomTable(40), ...files });
  const path = (name) => join(folder, name);
  return {
    folder,
    path,
    config: path("espalier.config.json"),
    read: (name) => readFileSync(path(name), "utf8"),
    write: (name, text) => writeFileSync(path(name), text),
  };
}
