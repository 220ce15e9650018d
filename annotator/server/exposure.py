"""How the server is reached: its public address, and the proxy in front of it. The settings import this."""

import re
from collections.abc import Mapping
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from django.http import HttpRequest

from calibration.errors import InputError

_ORIGIN = re.compile(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def public_origin(url: str) -> str:
    """As a browser writes it in an Origin header, or empty."""
    if not url.strip():
        return ""
    match = _ORIGIN.fullmatch(url.strip().lower())
    if match is None:
        raise InputError(f"ANNOTATOR_PUBLIC_URL is {url}, but must be like https://labels.example.org, with no path")
    scheme, host, port = match.groups("")
    return f"{scheme}://{host}{'' if port == _DEFAULT_PORTS[scheme] else port}"


def trusted_proxy(behind_tls: bool, proxy: str) -> str:
    """An address, * for any, or empty for none."""
    proxy = proxy.strip() or ("127.0.0.1" if behind_tls else "")
    try:
        return proxy if proxy in ("", "*") else str(ip_address(proxy))
    except ValueError as error:
        raise InputError(f"ANNOTATOR_PROXY is {proxy}, but must be one IP address, or *") from error


def client_address(scope: Mapping[str, Any], proxy: str) -> str:
    """Only the proxy is believed about where a request comes from, and only the address that it added itself."""
    peer: str = (scope["client"] or ("",))[0]
    forwarded = [value for name, value in scope["headers"] if name == b"x-forwarded-for"]
    if not (forwarded and proxy in (peer, "*")):
        return peer
    added: str = forwarded[-1].decode("latin1").rpartition(",")[2].strip()
    # Some proxies add the port.
    return re.sub(r"^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$", r"\1\2", added)


def network_of(request: HttpRequest) -> str | None:
    """Where a request comes from. An IPv6 customer has a whole /64 to choose from, so that counts as one address."""
    try:
        address = ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or IPv6Network((address.packed, 64), strict=False).network_address
    return str(address)
