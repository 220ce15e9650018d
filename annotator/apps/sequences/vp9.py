"""A few pictures of one camera as VP9 packets: a key frame, and others that are each predicted from it alone.

Any picture therefore takes two packets to decode, in any order. The cameras stand still, so that costs little room.
"""

import threading
from collections.abc import Iterator, Sequence
from fractions import Fraction

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import Interpolation
from cachetools import LRUCache

from calibration.arrays import Picture

# At the finest quantiser, people are as sharp as in a JPEG of quality 80. Each step saves about this share.
FINEST, _COARSEST, _SAVED_BY_A_STEP = 27, 39, 0.05
_OPTIONS = {
    # Constant quality, with a finer quantiser for the key frame.
    **{"b": "0", "qmin": "17"},
    **{"deadline": "realtime", "cpu-used": "7", "lag-in-frames": "0", "g": "9999", "aq-mode": "0"},
    # Neither probabilities nor motion vectors are taken from the packet before.
    "error-resilient": "1",
    # BT.601, which a browser also assumes for a small video that does not say.
    **{"colorspace": "bt470bg", "color_range": "tv"},
}
# libvpx's VP8_EFLAG_NO_REF_GF, NO_UPD_LAST, NO_UPD_ENTROPY, NO_REF_ARF, NO_UPD_GF and NO_UPD_ARF.
_FROM_THE_KEY_FRAME = sum(1 << bit for bit in (17, 18, 20, 21, 22, 23))
# FFmpeg's quick conversion needs an even height, and its next best darkens the picture.
_EXACTLY = Interpolation.POINT | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT

# By the key frame that they hold, which takes ten times as long to decode as the other packet.
_decoders = LRUCache[bytes, VideoCodecContext](32)
_lock = threading.Lock()


def quantiser_for(pictures: Sequence[Picture], count: int, most_bytes: float) -> int:
    """The finest at which so many pictures like these, with the first as the key frame, take about that many bytes."""
    key, *others = map(len, encode([pictures[0], *pictures[2 :: max(len(pictures) // 4, 1)]], FINEST))
    excess = np.mean(others or 1) * (count - 1) / max(most_bytes - key, 1)
    return int(np.clip(FINEST + np.ceil(np.log(excess) / _SAVED_BY_A_STEP), FINEST, _COARSEST))


def encode(pictures: Sequence[Picture], quantiser: int) -> Iterator[bytes]:
    """A packet for each picture. The first is the key frame."""
    size = pictures[0].shape[1], pictures[0].shape[0]
    encoder = av.CodecContext.create("libvpx-vp9", "w")
    assert isinstance(encoder, VideoCodecContext)
    (encoder.width, encoder.height), encoder.pix_fmt, encoder.time_base = size, "yuv420p", Fraction(1, 25)
    encoder.thread_count, encoder.options = 1, _OPTIONS | {"crf": str(quantiser), "qmax": str(quantiser)}
    # FFmpeg takes libvpx's flags from a frame's metadata, which only a filter can set.
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_buffer(width=size[0], height=size[1], format=av.VideoFormat("yuv420p"), time_base=encoder.time_base),
        graph.add("metadata", f"mode=add:key=vp8-flags:value={_FROM_THE_KEY_FRAME}"),
        graph.add("buffersink"),
    ).configure()
    for index, picture in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(*size, "yuv420p", threads=1)
        frame.pts = index
        graph.vpush(frame)
        (packet,) = encoder.encode(graph.vpull())
        yield bytes(packet)


def decode(key: bytes, packet: bytes) -> Picture:
    """`packet` may be the key frame itself."""
    with _lock:
        decoder = _decoders.pop(key, None)
    if decoder is None:
        decoder = av.CodecContext.create("vp9", "r")
        assert isinstance(decoder, VideoCodecContext)
        decoder.thread_count = 1
        if packet != key:
            decoder.decode(av.Packet(key))
    (frame,) = decoder.decode(av.Packet(packet))
    method = _EXACTLY if frame.height % 2 else None
    picture = np.asarray(frame.to_ndarray(format="rgb24", interpolation=method, threads=1), np.uint8)
    with _lock:
        _decoders[key] = decoder
    return picture
