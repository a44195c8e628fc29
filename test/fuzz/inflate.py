"""Makes large records out of small ones, which a fuzzer never would.

usage: inflate.py COUNT DIRECTORY <RECORDS

Each block of operations, messages, peers or addresses is followed by one with
COUNT entries, no two alike, and each object by COUNT / 20 more.
"""
import struct
import sys

ALIGN = 64
BLOCK = struct.Struct("=IHHIIII8x")
OBJECT, OPS, PEERS, ADDRESSES, MESSAGES = 2, 4, 5, 6, 7
# By kind, where the word is that makes an entry differ: its tag, or its key.
VARIED = {OPS: 32, PEERS: 0, ADDRESSES: 0, MESSAGES: 8}
OP_STATE, OP_PENDING = 71, 1


def is_model(kind, entry):
    return entry[OP_STATE] == OP_PENDING if kind == OPS else any(entry)


def large_block(block, count):
    _, kind, key, owner, used, stride, size = BLOCK.unpack_from(block)
    entries = [block[BLOCK.size + i * stride:][:size] for i in range(used)]
    model = next((each for each in entries if is_model(kind, each)), None)
    if not model:
        return b""
    model = model.ljust(-(-size // 8) * 8, b"\0")
    at = VARIED[kind]
    first = (kind << 24) + 1
    body = b"".join(model[:at] + struct.pack("=Q", first + i) + model[at + 8:]
                    for i in range(count))
    total = -(-(BLOCK.size + len(body)) // ALIGN) * ALIGN
    head = BLOCK.pack(total, kind, key, owner, count, len(model), size)
    return (head + body).ljust(total, b"\0")


def more_objects(block, count):
    owner = BLOCK.unpack_from(block)[3]
    return b"".join(block[:8] + struct.pack("=I", (owner << 20) + i) +
                    block[12:] for i in range(count))


def inflate(record, count):
    large = bytearray(record)
    offset = struct.unpack_from("=I", record, 12)[0]
    while offset < len(record):
        size, kind, *_ = BLOCK.unpack_from(record, offset)
        block = record[offset:offset + size]
        if kind == OBJECT:
            large += more_objects(block, count // 20)
        elif kind in VARIED:
            large += large_block(block, count)
        offset += size
    struct.pack_into("=Q", large, 16, len(large))
    return large


rest = sys.stdin.buffer.read()
while rest:
    end = struct.unpack_from("=Q", rest, 16)[0]
    with open(f"{sys.argv[2]}/{len(rest)}.fiprof", "wb") as file:
        file.write(inflate(rest[:end], int(sys.argv[1])))
    rest = rest[end:]
