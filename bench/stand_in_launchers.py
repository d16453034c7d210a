#!/usr/bin/env python3
"""Queue many tasks in the pool of `wheelmill exec --compile-on`, in the place of real launchers.

Run it as the command of `exec`. Each task runs PROGRAM on a worker, and never on this machine. It prints how
each task ended, as JSON. src/compile/workers/messages.hpp describes the messages.
"""

import argparse
import asyncio
import hashlib
import json
import os
import random
import resource
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

PROTOCOL = b"wheelmill pool 1"
TRY_HERE, RUN_HERE, SEND_TOOL, SEND_INPUTS, STILL_RUNNING, SUCCEEDED, FAILED = range(7)
LOCAL_ATTEMPT_SECONDS = 0.2

Value: TypeAlias = int | str | bytes | Sequence["Value"]


def encode(value: Value) -> bytes:
    """Encode as base/codec.hpp does. A tuple is a struct, and a list is a vector."""
    if isinstance(value, int):
        return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + encode(value // 128)
    if isinstance(value, str | bytes):
        data = value.encode() if isinstance(value, str) else value
        return encode(len(data)) + data
    return (b"" if isinstance(value, tuple) else encode(len(value))) + b"".join(map(encode, value))


def pack(files: list[bytes]) -> bytes:
    """Return a checksum and a zstd frame whose blocks are not compressed."""
    data, block_size = encode(files), 1 << 17
    frame = struct.pack("<IBQ", 0xFD2FB528, 0xE0, len(data))
    for start in range(0, len(data), block_size):
        block = data[start : start + block_size]
        frame += (len(block) << 3 | (start + block_size >= len(data))).to_bytes(3, "little") + block
    parts = b"".join(struct.pack("<Q", len(part)) + part for part in (b"task files", frame))
    return hashlib.sha256(parts).hexdigest().encode() + frame


async def read_string(reader: asyncio.StreamReader) -> bytes:
    size = shift = 0
    while (byte := (await reader.readexactly(1))[0]) >= 128:
        size, shift = size | (byte - 128) << shift, shift + 7
    return await reader.readexactly(size | byte << shift)


async def queue_task(number: int, program: Path, arguments: list[str], inputs: bytes) -> dict[str, object]:
    reader, writer = await asyncio.open_unix_connection(os.environ["WHEELMILL_POOL"])
    tool = program.read_bytes()
    needs = (random.Random(number).randrange(1000), 0, 10_000_000, 1, "stand-in", "one build")
    files = [(program.name, hashlib.sha256(tool).hexdigest())]
    task: Value = (f"task {number}", "", needs, files, arguments, [], "/", "/scratch", ["input"], [])
    del tool
    writer.write(encode(PROTOCOL) + encode(encode(task)))
    while (message := await read_string(reader))[0] not in (RUN_HERE, SUCCEEDED, FAILED):
        if message[0] == TRY_HERE:
            await asyncio.sleep(LOCAL_ATTEMPT_SECONDS)
            writer.write(encode(encode(0)))
        elif message[0] != STILL_RUNNING:
            writer.write(encode(pack([program.read_bytes()]) if message[0] == SEND_TOOL else inputs))
    writer.close()
    fields = asyncio.StreamReader()
    fields.feed_data(message[1:])
    _, output, error = [await read_string(fields) for _ in range(3)]
    return {"succeeded": message[0] == SUCCEEDED, "output": output.decode(), "error": error.decode()}


async def queue_tasks(options: argparse.Namespace) -> list[dict[str, object]]:
    inputs = pack([bytes(options.input_bytes)])
    tasks = [
        queue_task(number, options.program, options.arguments, inputs) for number in range(options.count)
    ]
    return await asyncio.gather(*tasks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--input-bytes", type=int, default=0, help="the size of each task's packed input")
    parser.add_argument("program", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    print(json.dumps(asyncio.run(queue_tasks(parser.parse_args()))))


if __name__ == "__main__":
    main()
