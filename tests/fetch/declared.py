"""A small resource for the file server of `loopback`, plain or packed."""

import hashlib
import io
import tarfile
import zipfile

from sts.fetch.resource import PinnedFile, Resource, Source

CONTENT = b"sofa couch settee\n" * 50


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def declare(server, served="words.txt", member=None, mirrored="resources/words.txt.xz"):
    upstream = Source(f"{server.url}/{served}", member)
    file = PinnedFile("words.txt", sha256(CONTENT), Source(mirrored), upstream)
    return Resource("words", "a word list", "CC0", (file,))


def stored(folder):
    return [path.name for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"]


def zipped(members):
    """Each member is a name or a `ZipInfo`, with its content."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return packed.getvalue()


def tarred(members):
    """Each member is a name or a `TarInfo`, with its content."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz", preset=0) as archive:
        for member, content in members.items():
            entry = tarfile.TarInfo(member) if isinstance(member, str) else member
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()
