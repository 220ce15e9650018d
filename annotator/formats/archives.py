"""Unpacking a user's zip: all of it inside one folder, or none of it."""

import lzma
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from annotator.formats.inventory import MAX_FILES, is_litter
from calibration.errors import InputError

# Text packs to a twentieth at best. Past a first free amount, much more than that is not a data set.
_MAX_RATIO, _FREE_BYTES = 200, 2**28
_LONGEST_NAME_BYTES, _LONGEST_PATH_BYTES = 255, 1000
# The database and the previews share the disk.
_RESERVE_BYTES = 2**30
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, UnicodeDecodeError)


def inner_path(name: str) -> PurePosixPath:
    """A path that a user's archive or browser names, once it is known to stay inside whatever folder it is put in."""
    path = PurePosixPath(name.replace("\\", "/"))
    if (
        not path.parts
        or path.is_absolute()
        or ".." in path.parts
        or any(re.match("[A-Za-z]:", part) for part in path.parts)
    ):
        raise InputError(f"the path {name[:200]!r} points outside its own folder")
    if re.search("[\0-\x1f\ud800-\udfff]", name):
        raise InputError(f"the path {name[:200]!r} holds a character that no file's name can")
    if len(name.encode()) > _LONGEST_PATH_BYTES or max(len(part.encode()) for part in path.parts) > _LONGEST_NAME_BYTES:
        raise InputError(f"the path {name[:200]!r} is too long")
    return path


def check_room(folder: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"it needs {size / 2**30:,.1f} GB, which is more than ANNOTATOR_UPLOAD_GB leaves an import")
    if size > (free := max(shutil.disk_usage(folder).free - _RESERVE_BYTES, 0)):
        raise InputError(f"it needs {size / 2**30:,.1f} GB, but the server's disk has room for {free / 2**30:,.1f}")


def unpack(archive: Path, folder: Path, limit: int) -> list[int]:
    """Into `folder`, over any files of the same names. Returns the files' sizes, which add up to at most `limit`."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with zipfile.ZipFile(archive) as opened, tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as draft:
            members = _checked_members(opened)
            # zipfile stops at a member's stated size, so the statement can be trusted.
            size = sum(member.file_size for member in members.values())
            if size > _FREE_BYTES + _MAX_RATIO * archive.stat().st_size:
                raise InputError(f"it would unpack to {size / 2**30:,.1f} GB, over {_MAX_RATIO} times its own size")
            check_room(folder.parent, size, limit)
            for path, member in members.items():
                (target := Path(draft, "all", path)).parent.mkdir(parents=True, exist_ok=True)
                with opened.open(member) as packed, target.open("xb") as file:
                    shutil.copyfileobj(packed, file)
            shutil.copytree(Path(draft, "all"), folder, copy_function=os.replace, dirs_exist_ok=True)
            return [member.file_size for member in members.values()]
    except InputError as error:
        raise InputError(str(error), archive) from error
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError("it has a file and a folder of one name", archive) from error
    except NotImplementedError as error:
        raise InputError("it is packed by a method that cannot be read; zip it again with Deflate", archive) from error
    except (*_DAMAGE, OSError) as error:
        raise InputError(f"the zip is cut off or damaged, or could not be written ({error})", archive) from error


def _checked_members(opened: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    if len(opened.infolist()) > MAX_FILES:
        raise InputError(f"it holds more than {MAX_FILES:,} files")
    members: dict[PurePosixPath, zipfile.ZipInfo] = {}
    for member in opened.infolist():
        if member.filename in ("./", "/"):
            continue
        path = inner_path(member.filename)
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{path} is a link, which could point outside the archive")
        if member.flag_bits & 1:
            raise InputError("it has a password")
        is_file = not (member.filename.endswith(("/", "\\")) or any(map(is_litter, path.parts)))
        if is_file and members.setdefault(path, member) is not member:
            raise InputError(f"it holds {path} twice")
    if not members:
        raise InputError("it is empty")
    return members
