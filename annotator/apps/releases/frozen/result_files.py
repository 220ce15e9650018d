"""Finding each sequence's tracks CSV among the files of a tracker's result."""

from collections.abc import Callable, Mapping
from pathlib import Path

from annotator.apps.releases.frozen.snapshot import Snapshot
from annotator.formats import archives, tracks_csv
from annotator.formats.datasets.layout import plain_names
from annotator.formats.pairing import plain_name
from calibration.errors import InputError

MAX_RESULT_BYTES = 64 * 2**20


def opened(files: Mapping[str, Path], split: str, scratch: Path) -> Mapping[str, Path]:
    """`files` are by the names that their owner knows. A zip or a folder, given alone, stands for its CSVs."""
    (name, path), *others = files.items()
    if others or not (path.is_dir() or name.lower().endswith(".zip")):
        return files
    folder = path if path.is_dir() else _unpacked(name, path, scratch / "files")
    found = {each.relative_to(folder).as_posix(): each for each in sorted(folder.rglob("*")) if each.is_file()}
    if not (found := {inner: each for inner, each in found.items() if tracks_csv.recognises(each)}):
        raise InputError(f"{name} holds no CSV with the columns frame, id, x and y")
    # It may be laid out like an export, with a folder for each split.
    return {inner: each for inner, each in found.items() if split in Path(inner).parts[:-1]} or found


def _unpacked(name: str, archive: Path, folder: Path) -> Path:
    try:
        archives.unpack(archive, folder, MAX_RESULT_BYTES)
    except InputError as error:
        too_large = "ANNOTATOR_UPLOAD_GB" in str(error)
        cause = (
            f"{name}: it unpacks to over {MAX_RESULT_BYTES >> 20} MB; unpack it, and give its files to score_release"
        )
        raise InputError(cause if too_large else str(error).replace(str(archive), name)) from None
    return folder


def paired(snapshot: Snapshot, split: str, files: list[str]) -> list[str]:
    """The file of each of the split's parts. It is named after the sequence, or as the release's exports name that."""
    names = [each.name for each in snapshot.contents.sequences]
    exported, wanted = plain_names(names, "sequence"), [part.about.sequence for part in snapshot.parts_of(split)]
    if len(wanted) == len(files) == 1:
        return files
    # An export's folder may have the name of another sequence, so a whole layout is tried before any name.
    laid_out = [[file for file in files if Path(file).parent.name == exported[each]] for each in wanted]
    if all(len(own) == 1 for own in laid_out):
        return [own[0] for own in laid_out]

    rules: list[Callable[[int, tuple[str, ...]], bool]] = [
        lambda sequence, path: names[sequence] == path[-1],
        lambda sequence, path: exported[sequence] == path[-1],
        lambda sequence, path: names[sequence] in path,
        lambda sequence, path: plain_name(names[sequence]) in map(plain_name, path),
    ]
    free, found = {file: Path(file).with_suffix("").parts for file in files}, dict[int, str]()
    ambiguous = set[int]()
    for fits in rules:
        fitting = {each: [file for file in free if fits(each, free[file])] for each in wanted if each not in found}
        claimed = [file for own in fitting.values() for file in own]
        for sequence, own in fitting.items():
            if len(own) > 1:
                ambiguous.add(sequence)
            elif own and claimed.count(own[0]) == 1:
                found[sequence] = own[0]
                del free[own[0]]
    for sequence in wanted:
        if sequence not in found:
            cause = f"{'several files are' if sequence in ambiguous else 'no file is'} named after {names[sequence]}"
            listed = ", ".join(names[each] for each in wanted)
            raise InputError(f"{cause}; give one CSV for each of {listed}, named after it or laid out like an export")
    return [found[sequence] for sequence in wanted]
