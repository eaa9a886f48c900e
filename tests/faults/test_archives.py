"""Whatever an archive holds, only the declared file is written, and as a plain file."""

import io
import stat
import tarfile
import zipfile

import pytest

from sts.errors import ResourceError
from sts.fetch.archives import unpack
from sts.fetch.lookup import obtain
from sts.fetch.resource import SourceError
from tests.faults.disk import contents
from tests.fetch.declared import CONTENT, declare, tarred, zipped


@pytest.fixture
def outside(tmp_path):
    """A file with the very content that is wanted, so that following a link to it would succeed."""
    path = tmp_path / "outside" / "words.txt"
    path.parent.mkdir()
    path.write_bytes(CONTENT)
    return path


def tar_entry(name, kind, link=""):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname = kind, str(link)
    return entry


def zip_link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def special_files(folder):
    modes = {path: path.lstat().st_mode for path in folder.rglob("*")}
    return [path for path, mode in modes.items() if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))]


@pytest.mark.parametrize("name", ["a.zip", "a.whl", "a.tar.xz"])
@pytest.mark.parametrize("member", ["inner/words.txt", "../../words.txt"])
def test_only_the_declared_member_leaves_an_archive(server, tmp_path, outside, name, member):
    strays = ["../stray", "../../stray", str(outside), "link/words.txt", "hard"]
    members = dict.fromkeys(strays, b"stray") | {member: CONTENT}
    if name == "a.tar.xz":
        special = [
            tar_entry("link", tarfile.SYMTYPE, outside.parent),
            tar_entry("hard", tarfile.LNKTYPE, outside),
            tar_entry("device", tarfile.CHRTYPE),
            tar_entry("pipe", tarfile.FIFOTYPE),
        ]
        server.files[name] = tarred(dict.fromkeys(special, b"") | members)
    else:
        server.files[name] = zipped({zip_link("link"): str(outside.parent)} | members)
    folder = obtain(declare(server, name, member)).relative_to(tmp_path)
    found = contents(tmp_path)
    del found[f"{folder}/.manifest.json"]
    assert found == {"outside/words.txt": CONTENT, f"{folder}/words.txt": CONTENT}
    assert not special_files(tmp_path)


@pytest.mark.parametrize("kind", ["SYMTYPE", "LNKTYPE", "CHRTYPE", "BLKTYPE", "FIFOTYPE", "zip"])
def test_a_link_or_device_in_the_declared_place_is_refused(server, tmp_path, outside, kind):
    if kind == "zip":
        server.files["a.zip"] = zipped({zip_link("words.txt"): str(outside)})
    else:
        entry = tar_entry("words.txt", getattr(tarfile, kind), outside)
        server.files["a.tar.xz"] = tarred({entry: b""})
    with pytest.raises(ResourceError, match=r"lacks words.txt|SHA-256"):
        obtain(declare(server, *server.files, "words.txt"))
    assert contents(tmp_path) == {"outside/words.txt": CONTENT}
    assert not special_files(tmp_path)


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tar.xz", tarred)])
def test_no_flipped_bit_gets_through_or_gives_a_strange_error(tmp_path, server, name, pack):
    whole, wanted = pack({"inner": CONTENT}), {"inner": declare(server).files[0]}
    for position in range(len(whole)):
        for bit in (0x01, 0x08, 0x40, 0x80):
            spoilt = bytearray(whole)
            spoilt[position] ^= bit
            try:
                unpack(io.BytesIO(spoilt), name, wanted, tmp_path)
            except SourceError:
                continue
            assert (tmp_path / "words.txt").read_bytes() == CONTENT
