"""Videos, by their own timestamps: the picture that is labelled is the picture that is exported."""

import threading
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard

from annotator.formats.mp4_outline import outline
from annotator.formats.recordings import Recording
from calibration.arrays import Ints, Picture
from calibration.errors import InputError

VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm", ".mts", ".m2ts"}
# FFmpeg goes by a file's content, and would follow a playlist under one of those names to other files and to hosts.
_SAFE = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf", "protocol_whitelist": "file"}
# Decoding forward beats a seek up to about the distance between key frames.
_DECODE_AHEAD = 60
# H.264 puts at most 16 frames between two that it predicts them from.
_REORDERING = 18
# Over 90 hours at 30 a second.
MAX_FRAMES = 10_000_000


def open_video(source: Path | BinaryIO, **options: str) -> InputContainer:
    opened = str(source.absolute()) if isinstance(source, Path) else source
    return av.open(opened, "r", container_options=_SAFE | options, metadata_errors="replace")


def _upright(frame: av.VideoFrame, size: tuple[int, int] | None = None) -> Picture:
    turns = round(frame.rotation / 90)
    width, height = (size[::-1] if turns % 2 else size) if size else (frame.width, frame.height)
    pixels = frame.to_ndarray(format="rgb24", width=width, height=height, interpolation="AREA")
    return np.ascontiguousarray(np.rot90(pixels, turns), np.uint8)


def index_video(folder: Path, names: Sequence[str]) -> Recording:
    """Of one camera's consecutive files. Only each file's first picture is decoded."""
    timestamps, times, shapes, start = [], [], [], 0.0
    room = MAX_FRAMES
    for name in names:
        try:
            with open_video(folder / name) as container:
                if not container.streams.video:
                    raise InputError("the file holds no video", folder / name)
                stream = container.streams.video[0]
                first = next(container.decode(stream))
                stamps, end = _timestamps(folder / name, first.pts, room)
                tick = float(stream.time_base or 0)
        except (av.FFmpegError, StopIteration) as error:
            raise InputError("the video is cut off, damaged or not a video", folder / name) from error
        shapes.append((_upright(first).shape[1::-1], round(first.rotation / 90) % 4))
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
    # When the last picture ends, in the stream's ticks, and when the last stream does, in seconds.
    end: int = 0
    end_s: float = 0.0


def _packets(container: InputContainer, room: int) -> _Packets:
    found, video = _Packets(), container.streams.video[0].index
    for packet in container.demux():
        if packet.pts is not None and packet.time_base:
            end = packet.pts + (packet.duration or 0)
            found.end_s = max(found.end_s, end * packet.time_base.numerator / packet.time_base.denominator)
        if packet.stream_index == video and packet.size:
            found.count, found.damaged = found.count + 1, found.damaged or packet.is_corrupt or packet.pts is None
            if packet.pts is not None and not packet.is_discard:
                found.stamps.append(packet.pts)
                found.end = max(found.end, packet.pts + (packet.duration or 0))
        if found.count > room:
            break
    return found


def _timestamps(path: Path, first_shown: int | None, room: int) -> tuple[Ints, float]:
    """Rising, and the one at which the last picture ends."""
    too_long = f"a camera's video may have at most {MAX_FRAMES:,} frames"
    with open_video(path) as container:
        stream, family = container.streams.video[0], container.format.name
        if stream.frames > room:
            raise InputError(too_long, path)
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
    if packets.damaged or short or not len(stamps):
        raise InputError("the video is cut off or damaged", path)
    if len(stamps) < len(packets.stamps):
        raise InputError("the video's frames have no display times of their own; encode it again as MP4", path)
    # A file that was cut out of a stream starts with frames that cannot be decoded.
    if first_shown is not None and first_shown in stamps:
        stamps = stamps[stamps >= first_shown]
    period = float(np.median(np.diff(stamps))) if len(stamps) > 1 else 1.0
    return stamps, packets.end if packets.end > stamps[-1] else stamps[-1] + period


def _in_display_order(frames: Iterator[av.VideoFrame], stamps: Ints) -> Iterator[av.VideoFrame]:
    """AVI stores no display times, so H.264's frames come out in the right order with each other's timestamps."""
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
        self._frames, self._decoded = self._container.decode(self._stream), 0
        codec = self._stream.codec_context
        if self._container.format.name == "avi" and codec.name in ("h264", "hevc") and codec.has_b_frames:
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
                return _upright(self._file.frame(index - int(self._starts[part])), size)
            except av.FFmpegError as error:
                raise InputError(f"cannot read frame {index}: {error.strerror}", path) from error
