"""CVAT for video, XML 1.1: a task for each split and camera. CVAT renumbers tracks, so our id is an attribute."""

import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from annotator.data.classes import PERSON
from annotator.formats.dataset import BOX_SOURCES, ORIGINS, Dataset, Part
from annotator.formats.datasets import layout
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.keys import FRAMES, Counting
from annotator.formats.views import View
from calibration.camera import Camera
from calibration.readers import cameras_json

_COUNTING = Counting("cvat", first_frame=0)
_NOT_IN_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_LABELS = "labels.json"
_OWN_ATTRIBUTES = ("identity", "origin", "box_source")
# CVAT's flag is for a person who is mostly hidden.
_OCCLUDED_BELOW = 0.5


class _Attribute(NamedTuple):
    name: str
    mutable: bool
    input_type: str
    default_value: str
    # CVAT refuses an empty list, even for text.
    values: Sequence[str]


# By class, and then by the attribute's name.
_Labels = dict[str, dict[str, _Attribute]]
_Blanks = Mapping[str, Mapping[str, object]]


def write(folder: Path, dataset: Dataset) -> list[str]:
    labels: _Labels = {}
    for export in exports(dataset):
        _write_part(folder / export.path, export, blanks := _blanks(export))
        _declare(labels, export, export.ids, blanks)
    layout.write_json(folder / _LABELS, _records(labels))
    return [
        "CVAT drops the attributes that a task does not define, identity too. Before you upload annotations, paste"
        f" {_LABELS} into the Raw tab of the labels of the task or its project.",
        f"CVAT's frames count from 0: {FRAMES} gives their source numbers and times, and which are done.",
    ]


def _write_part(folder: Path, export: PartExport, blanks: _Blanks) -> None:
    part, names = export.part, export.camera_names
    _COUNTING.write_frames(folder / FRAMES, part)
    cameras_json.write(folder / "cameras.json", export.cameras)

    def file_name(camera: int, frame: int) -> str:
        return f"{names[camera]}/images/frame_{part.places(frame):06d}.jpg"

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        tasks = [_Task(Path(scratch, name), part, blanks) for name in names]
        for instants, rows in export.chunks():
            for task, view in zip(tasks, export.views(rows), strict=True):
                task.add(view)
            export.write_pictures(folder, instants, file_name, black=True)
        if export.labelled:
            for task, name, camera in zip(tasks, names, export.cameras, strict=True):
                task.write(folder / name / "annotations.xml", camera, _declare({}, export, task.ids, blanks))


def _blanks(export: PartExport) -> dict[str, dict[str, object]]:
    """By class, the attributes that change, each with what a box says that has no value."""
    found, classes = dict[str, dict[str, object]](), export.dataset.classes_of(export.source)
    for number, spans in export.part.attribute_spans.items():
        for name, value in (item for span in spans for item in span.attributes.items() if number in classes):
            blanks = found.setdefault(classes[number], {})
            blanks[name] = False if isinstance(value, bool) and blanks.get(name) != "" else ""
    return found


class _Task:
    """The file goes track by track, so each person's boxes wait in a file of their own."""

    def __init__(self, scratch: Path, part: Part, blanks: _Blanks) -> None:
        self._scratch, self._part, self._blanks = scratch, part, blanks
        # By id: the last box's frame, and its text from the corners on.
        self._last: dict[int, tuple[int, str]] = {}

    @property
    def ids(self) -> list[int]:
        return sorted(self._last)

    def add(self, view: View) -> None:
        tracks, texts = view.rows.tracks, defaultdict[int, list[str]](list)
        described = list(map(self._attributes, tracks.id.tolist(), tracks.frame.tolist()))
        places, hidden = self._part.places(tracks.frame).tolist(), (view.uncovered < _OCCLUDED_BELOW).tolist()
        for number, attributes, place, (left, top, right, bottom), occluded, origin, source in zip(
            tracks.id.tolist(),
            described,
            places,
            view.clipped.tolist(),
            hidden,
            view.rows.origins,
            view.sources,
            strict=True,
        ):
            how = f'<attribute name="origin">{origin}</attribute>'
            if self._part.source.corrections:
                how += f'<attribute name="box_source">{source}</attribute>'
            rest = (
                f'xtl="{left:.2f}" ytl="{top:.2f}" xbr="{right:.2f}" ybr="{bottom:.2f}" occluded="{occluded:d}"'
                f' keyframe="1" z_order="0">{attributes}{how}</box>\n'
            )
            texts[number].append(f'{self._ending(number, place)}  <box frame="{place}" outside="0" {rest}')
            self._last[number] = place, rest
        for number, boxes in texts.items():
            layout.append(self._scratch / str(number), "".join(boxes))

    def _attributes(self, number: int, frame: int) -> str:
        """Every mutable one is stated, or CVAT would carry the last value on."""
        source = self._part.source
        own = dict(
            sorted({**self._blanks.get(source.classes[number], {}), **source.attributes_at(number, frame)}.items())
        )
        values = {"identity": number, **_renamed(own)}
        return "".join(f"<attribute name={_quoted(name)}>{_text(value)}</attribute>" for name, value in values.items())

    def _ending(self, number: int, before: int) -> str:
        """Without this box after a stretch, CVAT would carry the person on."""
        place, rest = self._last.get(number, (before, ""))
        return f'  <box frame="{place + 1}" outside="1" {rest}' if place + 1 < before else ""

    def write(self, path: Path, camera: Camera, labels: _Labels) -> None:
        source, size = self._part.source, len(self._part.instants)
        frames = _tags(start_frame=0, stop_frame=size - 1, frame_filter="")
        task = _tags(id=0, name=f"{source.name} {self._part.split} {camera.name}", size=size, mode="interpolation")
        with layout.create(path) as file:
            file.write(
                '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n <version>1.1</version>\n'
                f" <meta><task>\n  {task}{_tags(overlap=0)}{frames}\n"
                f"  <segments><segment>{_tags(id=0, start=0, stop=size - 1)}</segment></segments>\n"
                f"  <labels>\n{_as_xml(labels)}  </labels>\n"
                f"  <original_size>{_tags(width=camera.width, height=camera.height)}</original_size>\n </task></meta>\n"
            )
            for index, number in enumerate(self.ids):
                file.write(f' <track id="{index}" label={_quoted(source.classes[number])} source="file">\n')
                with (self._scratch / str(number)).open(encoding="utf-8") as boxes:
                    shutil.copyfileobj(boxes, file)
                file.write(f"{self._ending(number, size)} </track>\n")
            file.write("</annotations>\n")


def _renamed(own: Mapping[str, object]) -> dict[str, object]:
    """A user's attribute that is named like one of ours gets another name."""
    return {f"{name} (own)" if name in _OWN_ATTRIBUTES else name: value for name, value in own.items()}


def _declare(labels: _Labels, export: PartExport, ids: Iterable[int], blanks: _Blanks) -> _Labels:
    """Adds what those people's boxes state. An attribute is a checkbox only while all its values are true or false."""
    source = export.source
    choices = {"origin": ORIGINS} | ({"box_source": BOX_SOURCES} if export.tight else {})
    for number in sorted(ids):
        found = labels.setdefault(_legal(source.classes[number]), {})
        found |= {name: _Attribute(name, True, "select", values[0], values) for name, values in choices.items()}
        changing = _renamed(dict(sorted(blanks.get(source.classes[number], {}).items())))
        own = {"identity": number, **_renamed(source.attributes_of(number))}
        for mutable, values in ((False, own), (True, changing)):
            for name, value in zip(map(_legal, values), values.values(), strict=True):
                known = found.get(name, _Attribute(name, False, "checkbox", "false", ("false",)))
                if not isinstance(value, bool):
                    known = known._replace(input_type="text", default_value="", values=("",))
                found[name] = known._replace(mutable=known.mutable or mutable)
    return labels


def _records(labels: _Labels) -> list[dict[str, Any]]:
    return [
        {"name": name, "type": "rectangle", "attributes": [each._asdict() for each in attributes.values()]}
        for name, attributes in sorted((labels or {PERSON: {}}).items())
    ]


def _as_xml(labels: _Labels) -> str:
    text = ""
    for label in _records(labels):
        specs = (
            _tags(**each | {"mutable": str(each["mutable"]), "values": "\n".join(each["values"])})
            for each in label.pop("attributes")
        )
        listed = "".join(f"<attribute>{spec}</attribute>" for spec in specs)
        text += f"   <label>{_tags(**label)}<attributes>{listed}</attributes></label>\n"
    return text


def _tags(**values: object) -> str:
    return "".join(f"<{tag}>{_text(value)}</{tag}>" for tag, value in values.items())


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else escape(_legal(str(value)))


def _quoted(text: str) -> str:
    return quoteattr(_legal(text))


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
