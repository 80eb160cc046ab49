"""Writes an archive's checksum and signatures to files of those names, once the checksum proves right."""
import hashlib
import struct
import sys
import zlib
from xml.etree import ElementTree

data = open(sys.argv[1], "rb").read()
header, _, length = struct.unpack_from(">HHQ", data, 4)
packed, heap = data[header : header + length], data[header + length :]
toc = ElementTree.fromstring(zlib.decompress(packed)).find("toc")
for name in "checksum", "signature", "x-signature":
    offset, size = (int(toc.find(name).findtext(field)) for field in ("offset", "size"))
    part = heap[offset : offset + size]
    assert name != "checksum" or part == hashlib.sha256(packed).digest(), "the table of contents was changed"
    open(name, "wb").write(part)
