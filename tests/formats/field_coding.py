"""Interlaced H.264 with a packet for each field, as camcorders write it. No encoder in PyAV can, so this stores the
pixels uncompressed."""

from fractions import Fraction

import av
import numpy as np


def _ue(value):
    return f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1)


def _bytes(bits):
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def _slice(grey, number, field, is_key):
    """`field` is 0 or 1, or None for a whole frame."""
    bits = _ue(0) + _ue(7) + _ue(0) + f"{number:04b}" + ("0" if field is None else f"1{field}")
    bits += (_ue(0) if is_key else "") + f"{2 * number + (field or 0):08b}" + ("00" if is_key else "0") + _ue(0)
    content = b"\0\0\0\1" + (b"\x65" if is_key else b"\x61")
    for block in grey.reshape(-1, 16, grey.shape[1] // 16, 16).swapaxes(1, 2).reshape(-1, 256):
        content += _bytes(bits + _ue(25)) + block.tobytes() + b"\x80" * 128
        bits = ""
    return content + b"\x80"


def film_fields(path, pictures, second_field_ticks=1800, whole=()):
    """At 25 frames a second, in ticks of 90 kHz. The frames in `whole` are one packet each."""
    height, width, _ = pictures[0].shape
    sizes = _ue(0) + _ue(0) + _ue(0) + _ue(4) + _ue(2) + "0" + _ue(width // 16 - 1) + _ue(height // 32 - 1)
    sets = b"\0\0\0\1\x67\x4d\0\x1e" + _bytes(sizes + "001001") + b"\0\0\0\1\x68\xce\x38\x80"
    with av.open(str(path), "w") as container:
        stream = container.add_mux_stream("h264", rate=25, width=width, height=height)
        stream.time_base = Fraction(1, 90000)
        for index, picture in enumerate(pictures):
            grey = np.clip(picture[..., 0], 16, 235)
            for field in [None] if index in whole else [0, 1]:
                is_key = index % 10 == 0 and not field
                coded = _slice(grey if field is None else grey[field::2], index % 10, field, is_key)
                packet = av.Packet(b"\0\0\0\1\x09\x10" + sets * is_key + coded)
                packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, 90000), is_key
                packet.pts = packet.dts = 3600 * index + second_field_ticks * (field or 0)
                container.mux(packet)
