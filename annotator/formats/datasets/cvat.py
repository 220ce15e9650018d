"""CVAT for video, XML 1.1: a task for each split and camera. CVAT renumbers tracks, so our id is an attribute."""

import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from annotator.data.classes import PERSON
from annotator.formats.dataset import BOX_SOURCES, ORIGINS, Dataset, DatasetSequence, Part
from annotator.formats.datasets import layout
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.keys import FRAMES, Counting
from annotator.formats.views import View
from calibration.camera import Camera
from calibration.readers import cameras_json

_COUNTING = Counting("cvat", first_frame=0)
_NOT_IN_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_OWN_ATTRIBUTES = ("identity", "origin", "box_source")
# CVAT's flag is for a person who is mostly hidden.
_OCCLUDED_BELOW = 0.5


def write(folder: Path, dataset: Dataset) -> list[str]:
    for export in exports(dataset):
        _write_part(folder / export.path, export)
    return [f"CVAT's frames count from 0: {FRAMES} gives their source numbers and times, and which are done."]


def _write_part(folder: Path, export: PartExport) -> None:
    part, names = export.part, export.camera_names
    _COUNTING.write_frames(folder / FRAMES, part)
    cameras_json.write(folder / "cameras.json", export.cameras)

    def file_name(camera: int, frame: int) -> str:
        return f"{names[camera]}/images/frame_{part.places(frame):06d}.jpg"

    blanks = _blanks(export)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        tasks = [_Task(Path(scratch, name), part, blanks) for name in names]
        for instants, rows in export.chunks():
            for task, view in zip(tasks, export.views(rows), strict=True):
                task.add(view)
            export.write_pictures(folder, instants, file_name, black=True)
        if export.labelled:
            for task, name, camera in zip(tasks, names, export.cameras, strict=True):
                task.write(folder / name / "annotations.xml", camera)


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

    def __init__(self, scratch: Path, part: Part, blanks: Mapping[str, Mapping[str, object]]) -> None:
        self._scratch, self._part, self._blanks = scratch, part, blanks
        # By id: the last box's frame, and its text from the corners on.
        self._last: dict[int, tuple[int, str]] = {}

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

    def write(self, path: Path, camera: Camera) -> None:
        source, size = self._part.source, len(self._part.instants)
        frames = _tags(start_frame=0, stop_frame=size - 1, frame_filter="")
        task = _tags(id=0, name=f"{source.name} {self._part.split} {camera.name}", size=size, mode="interpolation")
        with layout.create(path) as file:
            file.write(
                '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n <version>1.1</version>\n'
                f" <meta><task>\n  {task}{_tags(overlap=0)}{frames}\n"
                f"  <segments><segment>{_tags(id=0, start=0, stop=size - 1)}</segment></segments>\n"
                f"  <labels>\n{_labels(source, sorted(self._last), self._blanks)}  </labels>\n"
                f"  <original_size>{_tags(width=camera.width, height=camera.height)}</original_size>\n </task></meta>\n"
            )
            for index, number in enumerate(sorted(self._last)):
                file.write(f' <track id="{index}" label={_quoted(source.classes[number])} source="file">\n')
                with (self._scratch / str(number)).open(encoding="utf-8") as boxes:
                    shutil.copyfileobj(boxes, file)
                file.write(f"{self._ending(number, size)} </track>\n")
            file.write("</annotations>\n")


def _renamed(own: Mapping[str, object]) -> dict[str, object]:
    """A user's attribute that is named like one of ours gets another name."""
    return {f"{name} (own)" if name in _OWN_ATTRIBUTES else name: value for name, value in own.items()}


def _labels(source: DatasetSequence, ids: list[int], blanks: Mapping[str, Mapping[str, object]]) -> str:
    kinds: dict[str, dict[str, str]] = {} if ids else {PERSON: {}}
    for number in ids:
        label = source.classes[number]
        values = _renamed(source.attributes_of(number) | dict(sorted(blanks.get(label, {}).items())))
        found = kinds.setdefault(label, {})
        found |= {name: "checkbox" if isinstance(each, bool) else "text" for name, each in values.items()}
    text = ""
    for label, attributes in sorted(kinds.items()):
        specs = [
            _tags(name=name, mutable="True", input_type="select", default_value=values[0], values="\n".join(values))
            for name, values in (
                {"origin": ORIGINS} | ({"box_source": BOX_SOURCES} if source.corrections else {})
            ).items()
        ]
        for name, kind in {"identity": "text", **attributes}.items():
            default = "false" if kind == "checkbox" else ""
            mutable = str(name in _renamed(blanks.get(label, {})))
            specs.append(_tags(name=name, mutable=mutable, input_type=kind, default_value=default, values=default))
        listed = "".join(f"<attribute>{spec}</attribute>" for spec in specs)
        text += f"   <label>{_tags(name=label, type='rectangle')}<attributes>{listed}</attributes></label>\n"
    return text


def _tags(**values: object) -> str:
    return "".join(f"<{tag}>{_text(value)}</{tag}>" for tag, value in values.items())


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else escape(_NOT_IN_XML.sub(" ", str(value)))


def _quoted(text: str) -> str:
    return quoteattr(_NOT_IN_XML.sub(" ", text))
