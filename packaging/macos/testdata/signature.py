"""Checks a Mach-O program's code signature against its pages, and prints what it says as JSON.

The code directory and the CMS signature over it are written beside the program, for openssl.
"""
import hashlib
import json
import struct
import sys

path = sys.argv[1]
data = open(path, "rb").read()
at = 32
for _ in range(struct.unpack_from("<I", data, 16)[0]):
    command, size = struct.unpack_from("<II", data, at)
    if command == 0x1D:  # LC_CODE_SIGNATURE
        start, length = struct.unpack_from("<II", data, at + 8)
    if command == 0x19 and data[at + 8 :].startswith(b"__LINKEDIT"):
        mapped, offset, stored = struct.unpack_from("<QQQ", data, at + 32)
    at += size
assert start + length == offset + stored == len(data), "the signature does not end the file"
assert stored <= mapped and start % 16 == 0, "the signature is misplaced"

blobs = {}
for i in range(struct.unpack_from(">I", data, start + 8)[0]):
    slot, at = struct.unpack_from(">II", data, start + 12 + 8 * i)
    blobs[slot] = data[start + at : start + at + struct.unpack_from(">I", data, start + at + 4)[0]]
directory = blobs[0]
flags, hashes, name, _, pages, limit, width, _, _, shift = struct.unpack_from(">6I4B", directory, 12)
assert limit == start and pages == -(-limit >> shift), "not every page is signed"
for i in range(pages):
    page = data[i << shift : min(limit, (i + 1) << shift)]
    assert hashlib.sha256(page).digest() == directory[hashes + i * width :][:width], f"page {i} differs"

open(path + ".directory", "wb").write(directory)
open(path + ".cms", "wb").write(blobs[0x10000][8:])
identifier = directory[name:].split(b"\0")[0].decode()
print(json.dumps({"identifier": identifier, "adhoc": bool(flags & 2), "hardened": bool(flags & 0x10000)}))
