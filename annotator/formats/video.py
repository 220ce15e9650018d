"""Videos, by their own timestamps: the picture that is labelled is the picture that is exported."""

import threading
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard

from annotator.formats.mp4_outline import outline
from annotator.formats.recordings import Recording
from annotator.formats.tones import tone_mapped
from calibration.arrays import Ints, Picture
from calibration.errors import InputError

# People convert these for other programs, and keep the original beside the copy.
_OFTEN_CONVERTED = {".ts", ".m2t", ".mpg", ".mpeg", ".mxf", ".wmv", ".asf", ".flv", ".3gp"}
# Not raw H.264 or Dahua's .dav: after a seek in those, FFmpeg cannot tell which frame it has reached.
VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm", ".mts", ".m2ts"} | _OFTEN_CONVERTED
# FFmpeg goes by a file's content, and would follow a playlist under one of those names to other files and to hosts.
_SAFE = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,mxf", "protocol_whitelist": "file"}
# Decoding forward beats a seek up to about the distance between key frames.
_DECODE_AHEAD = 60
# H.264 puts at most 16 frames between two that it predicts them from.
_REORDERING = 18
_REORDERED = ("h264", "hevc")
# Over 90 hours at 30 a second.
MAX_FRAMES = 10_000_000
# How many times wider than high a pixel may be, or higher than wide.
MAX_PIXEL_ASPECT = 4
# FFmpeg's field orders below this one are "unknown" and "progressive".
_TOP_FIELD_FIRST = 2


def open_video(source: Path | BinaryIO, **options: str) -> InputContainer:
    opened = str(source.absolute()) if isinstance(source, Path) else source
    return av.open(opened, "r", container_options=_SAFE | options, metadata_errors="replace")


def videos_among(folder: Path, names: Sequence[str]) -> list[str]:
    """Without the original of a converted copy, and without TypeScript."""
    videos = {name: Path(name) for name in names if name[name.rfind(".") :].lower() in VIDEO_SUFFIXES}
    copies = {path.stem for path in videos.values() if path.suffix.lower() not in _OFTEN_CONVERTED}
    return [
        name
        for name, path in videos.items()
        if path.suffix.lower() not in _OFTEN_CONVERTED or not (path.stem in copies or _is_text(folder / name))
    ]


def _is_text(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(start := file.read(4096)) and b"\0" not in start
    return False


def pixel_aspect_of(path: Path, turns: int) -> float:
    """A pixel's width over its height after those turns, and so fy / fx, as a recording's file states it.

    Pictures are never resampled to square pixels, because users' boxes and calibrations are in the stored ones.
    """
    if path.suffix.lower() in VIDEO_SUFFIXES:
        with suppress(av.FFmpegError, IndexError):
            return 1 / _stated_aspect(path) if turns % 2 else _stated_aspect(path)
    return 1.0


@lru_cache(maxsize=1024)
def _stated_aspect(path: Path) -> float:
    with open_video(path) as container:
        aspect = float(container.streams.video[0].sample_aspect_ratio or 1)
    return aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1.0


def _deinterlaced(frame: av.VideoFrame) -> av.VideoFrame:
    """The moment of its first field. From this frame alone, so that it does not matter which were read before."""
    graph = av.filter.Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("yadif"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()


def _displayed(frame: av.VideoFrame, size: tuple[int, int] | None = None) -> Picture:
    turns = round(frame.rotation / 90)
    width, height = (size[::-1] if turns % 2 else size) if size else (frame.width, frame.height)
    whole = _deinterlaced(frame) if frame.interlaced_frame else frame
    pixels = whole.to_ndarray(format="rgb24", width=width, height=height, interpolation="AREA")
    return tone_mapped(np.ascontiguousarray(np.rot90(pixels, turns), np.uint8), frame.color_trc, frame.color_primaries)


def _decoded(container: InputContainer, after_seek: bool = False) -> Iterator[av.VideoFrame]:
    packets = container.demux(container.streams.video[0])
    if after_seek and container.format.name == "mpeg":
        # A seek in a program stream lands within a frame, whose rest takes the next one's timestamp. The times are
        # off by one until a packet has its own again.
        packets = dropwhile(lambda packet: packet.pos is None, islice(packets, 1, None))
        packets = dropwhile(lambda packet: not packet.is_keyframe, packets)
    return (frame for packet in packets for frame in packet.decode())


def index_video(folder: Path, names: Sequence[str]) -> Recording:
    """Of one camera's consecutive files. Only each file's first picture is decoded, or a few if it is interlaced."""
    timestamps, times, shapes, start = [], [], [], 0.0
    room = MAX_FRAMES
    for name in names:
        try:
            with open_video(folder / name) as container:
                if not container.streams.video:
                    raise InputError("the file holds no video", folder / name)
                stream = container.streams.video[0]
                first = next(frames := _decoded(container))
                interlaced = first.interlaced_frame or stream.codec_context.field_order >= _TOP_FIELD_FIRST
                shown = [first.pts, *(frame.pts for frame in islice(frames, 4 if interlaced else 0))]
                stamps, end = _timestamps(folder / name, shown, interlaced, room)
                tick = float(stream.time_base or 0)
        except (av.FFmpegError, StopIteration) as error:
            raise InputError("the video is cut off, damaged or not a video", folder / name) from error
        turns = round(first.rotation / 90) % 4
        shapes.append(((first.height, first.width) if turns % 2 else (first.width, first.height), turns))
        if shapes[-1] != shapes[0]:
            raise InputError(f"its pictures have another size or rotation than those of {names[0]}", folder / name)
        room -= len(stamps)
        timestamps.append(stamps)
        times.append(start + (stamps - stamps[0]) * tick)
        start += (end - stamps[0]) * tick
    ((width, height), turns), seconds = shapes[0], np.concatenate(times)
    return Recording(folder.resolve(), (width, height), np.arange(len(seconds)), seconds, [*names], timestamps, turns)


@dataclass
class _Packets:
    stamps: "array[int]" = field(default_factory=lambda: array("q"))
    count: int = 0
    damaged: bool = False
    # Whether any lacks a timestamp, and whether one of those cannot be the second field of the one before.
    untimed: bool = False
    untimed_frame: bool = False
    # When the last picture ends, in the stream's ticks, and when the last stream does, in seconds.
    end: int = 0
    end_s: float = 0.0


def _packets(container: InputContainer, room: int) -> _Packets:
    found, video, was_timed = _Packets(), container.streams.video[0].index, False
    for packet in container.demux():
        if packet.pts is not None and packet.time_base:
            end = packet.pts + (packet.duration or 0)
            found.end_s = max(found.end_s, end * packet.time_base.numerator / packet.time_base.denominator)
        if packet.stream_index == video and packet.size:
            found.count, found.damaged = found.count + 1, found.damaged or packet.is_corrupt
            if packet.pts is None:
                found.untimed, found.untimed_frame = True, found.untimed_frame or not was_timed
            was_timed = packet.pts is not None
            if packet.pts is not None and not packet.is_discard:
                found.stamps.append(packet.pts)
                found.end = max(found.end, packet.pts + (packet.duration or 0))
        if found.count > room:
            break
    return found


def _timestamps(path: Path, shown: Sequence[int | None], interlaced: bool, room: int) -> tuple[Ints, float]:
    """Rising, and the one at which the last picture ends. `shown` are those of the first frames that were decoded."""
    too_long = f"a camera's video may have at most {MAX_FRAMES:,} frames"
    untimed = "the video's frames have no display times of their own; encode it again as MP4"
    with open_video(path) as container:
        stream, family = container.streams.video[0], container.format.name
        if stream.frames > room:
            raise InputError(too_long, path)
        # FFmpeg guesses their times, and guesses otherwise after a seek.
        if family == "asf" and stream.codec_context.name in _REORDERED:
            raise InputError(untimed, path)
        if "mp4" in family and (header := outline(path)):
            with open_video(header, fflags="noparse+nofillin", probesize="32") as empty:
                for other in empty.streams:
                    other.discard = Discard.default if other.index == stream.index else Discard.all
                packets = _packets(empty, room)
            last_byte = max((entry.pos + entry.size for entry in stream.index_entries), default=0)
            short = packets.count < len(stream.index_entries) or last_byte > path.stat().st_size
        else:
            packets = _packets(container, room)
            short = "matroska" in family and packets.end_s < (container.duration or 0) / av.time_base - 0.2
    if packets.count > room:
        raise InputError(too_long, path)
    stamps = np.unique(np.array(packets.stamps, np.int64))
    # Streams can be joined byte by byte, each with its own clock.
    places = np.searchsorted(stamps, packets.stamps)
    if (np.maximum.accumulate(places) - places).max(initial=0) > 2 * _REORDERING:
        raise InputError("the video's clock jumps back; split the file there, or encode it again as MP4", path)
    if packets.damaged or short or not len(stamps):
        raise InputError("the video is cut off or damaged", path)
    repeated = len(stamps) < len(packets.stamps) and not (interlaced and np.bincount(places).max() == 2)
    if repeated or packets.untimed_frame or None in shown[1:] or (packets.untimed and not interlaced):
        raise InputError(untimed, path)
    # A file that was cut out of a stream starts with frames that cannot be decoded.
    if shown[0] is not None and shown[0] in stamps:
        stamps = stamps[stamps >= shown[0]]
    if interlaced:
        stamps = _without_second_fields(path, stamps, [stamp for stamp in shown if stamp is not None])
    period = float(np.median(np.diff(stamps))) if len(stamps) > 1 else 1.0
    # The last packet may be only a field long.
    return stamps, packets.end if packets.end > stamps[-1] and not interlaced else stamps[-1] + period


def _without_second_fields(path: Path, stamps: Ints, shown: Sequence[int]) -> Ints:
    """H.264 may store any frame as two packets, a field each. The second follows within half a frame's period."""
    if len(shown) < 2:
        return stamps[:1] if len(stamps) == 2 else stamps
    least, rows = 0.75 * np.diff(np.sort(shown)).min(), [0]
    for row in range(1, len(stamps)):
        if rows[-1] < row - 1 or stamps[row] - stamps[row - 1] >= least:
            rows.append(row)
    # Whole frames at uneven times come that close too, but the decoder then has a picture for the second.
    for row in np.setdiff1d(np.arange(len(stamps)), rows)[:1].tolist():
        with suppress(InputError):
            _File(path, stamps).frame(row)
            return stamps
    return stamps[rows]


def _in_display_order(frames: Iterator[av.VideoFrame], stamps: Ints) -> Iterator[av.VideoFrame]:
    """Where a file stores no display times, H.264's frames come out in the right order with each other's timestamps."""
    key = next((frame for frame in frames if frame.key_frame and frame.pts is not None), None)
    if key is None or key.pts is None:
        return
    following = list(islice(frames, _REORDERING))
    # Frames that are stored after the key frame and shown before it put it that much later.
    later = [frame.pts for frame in following if frame.pts is not None and frame.pts > key.pts]
    row = int(np.searchsorted(stamps, min(later, default=stamps[-1] + 1))) - 1
    for stamp, frame in zip(stamps[row:], chain([key], following, frames), strict=False):
        frame.pts = int(stamp)
        yield frame


class _File:
    """Decodes forward from the last picture read, and seeks only to go back or far ahead."""

    def __init__(self, path: Path, stamps: Ints) -> None:
        self.path, self._stamps, self._container = path, stamps, open_video(path)
        self._stream = self._container.streams.video[0]
        self._frames: Iterator[av.VideoFrame] = iter(())
        self._last: tuple[int, av.VideoFrame] | None = None
        # Since the last seek.
        self._decoded = 0

    def frame(self, row: int) -> av.VideoFrame:
        last, self._last = self._last, None
        frame = last[1] if last and last[0] == row else None
        if last and 0 < row - last[0] <= _DECODE_AHEAD:
            # A seek may get past a damaged place.
            with suppress(av.FFmpegError):
                frame = self._reach(row)
        # A seek can land past its target, where frames are stored out of order: then start further back.
        # If it landed well before, the frame is damaged, and decoding from the video's start would not find it either.
        back = 0
        while frame is None:
            self._seek(row - back)
            if (frame := self._reach(row)) is None and (back > row or self._decoded > _DECODE_AHEAD):
                raise InputError(f"frame {row} cannot be decoded", self.path)
            back = max(4 * back, _REORDERING)
        self._last = (row, frame)
        return frame

    def _seek(self, row: int) -> None:
        if row < 0:
            # Opened anew, since a transport stream cannot seek to its first frame.
            self._container = open_video(self.path)
            self._stream = self._container.streams.video[0]
        else:
            self._container.seek(int(self._stamps[row]), stream=self._stream)
        self._frames, self._decoded = _decoded(self._container, after_seek=row >= 0), 0
        codec, family = self._stream.codec_context, self._container.format.name
        if family in ("avi", "mxf") and codec.name in _REORDERED and codec.has_b_frames:
            self._frames = _in_display_order(self._frames, self._stamps)

    def _reach(self, row: int) -> av.VideoFrame | None:
        for frame in self._frames:
            self._decoded += 1
            if frame.pts is not None and frame.pts >= self._stamps[row]:
                return frame if frame.pts == self._stamps[row] else None
        return None


class VideoReader:
    """Keeps one of a recording's files open. Threads take turns."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._starts = np.cumsum([0, *map(len, recording.video_timestamps)])
        self._lock = threading.Lock()
        self._file: _File | None = None

    def read(self, index: int, size: tuple[int, int] | None = None) -> Picture:
        part = int(np.searchsorted(self._starts, index, side="right")) - 1
        path = self._recording.path / self._recording.file_names[part]
        with self._lock:
            try:
                if not (self._file and self._file.path == path):
                    self._file = _File(path, self._recording.video_timestamps[part])
                return _displayed(self._file.frame(index - int(self._starts[part])), size)
            except av.FFmpegError as error:
                raise InputError(f"cannot read frame {index}: {error.strerror}", path) from error
