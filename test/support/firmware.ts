/** Firmware JSON as a tool would write it that adds no checksum. Its other lines stay as they are. */
export function withoutChecksum(json) {
  return json
    .replace(/("pool": ?\[.*?),?2146804681,-?\d+\]/, "$1]")
    .replace(/("words": ?)(\d+)/, (_, name, words) => name + (words - 2));
}
