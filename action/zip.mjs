// Reads a zip archive. Node has no reader for it, and a job's image may have neither unzip nor Python.
import { inflateRawSync } from "node:zlib";

/**
 * Yields the files of an archive that is smaller than 4 GB.
 * @param {Buffer} archive
 * @returns {Generator<{name: string, read: () => Buffer}>}
 */
export function* filesIn(archive) {
  const end = archive.lastIndexOf("PK\x05\x06", undefined, "latin1");
  if (end < 0) throw new Error("the wheel is not a zip archive");
  let record = archive.readUInt32LE(end + 16);
  for (let left = archive.readUInt16LE(end + 10); left > 0; --left) {
    const isDeflated = archive.readUInt16LE(record + 10) === 8;
    const size = archive.readUInt32LE(record + 20);
    const nameEnd = record + 46 + archive.readUInt16LE(record + 28);
    const name = archive.toString("utf8", record + 46, nameEnd);
    const header = archive.readUInt32LE(record + 42);
    const start = header + 30 + archive.readUInt16LE(header + 26) + archive.readUInt16LE(header + 28);
    const stored = archive.subarray(start, start + size);
    if (!name.endsWith("/")) yield { name, read: () => (isDeflated ? inflateRawSync(stored) : stored) };
    record = nameEnd + archive.readUInt16LE(record + 30) + archive.readUInt16LE(record + 32);
  }
}
